use engine_resources::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, PipelineDesc, PrimitiveTopology, Shader,
    VertexFormat, VertexLayout,
};

use super::atlas::{FIELD_MODULE, Lookup};

pub(super) struct Shaders {
    pub(super) lookup: Lookup,
    pub(super) thumbnail: PipelineDesc,
    pub(super) erase: PipelineDesc,
    pub(super) seed: PipelineDesc,
    pub(super) first_rays: PipelineDesc,
    pub(super) moved_rays: PipelineDesc,
    pub(super) scores: PipelineDesc,
    pub(super) placements: PipelineDesc,
    pub(super) fade: PipelineDesc,
    pub(super) rays: PipelineDesc,
    pub(super) merge: PipelineDesc,
    pub(super) convolve: PipelineDesc,
    pub(super) seams: PipelineDesc,
}

fn blend(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendState {
    let both = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
    BlendState { color: both, alpha: both }
}

impl Shaders {
    pub(super) fn new() -> Self {
        let lookup = Lookup::new();
        let modules = [
            (FIELD_MODULE, lookup.field.clone()),
            ("probe_batch", embedded!("probe_batch")),
            ("rays", embedded!("rays")),
            ("probe_placement", embedded!("probe_placement")),
        ];
        let job = VertexLayout::per_instance()
            .attribute(0, VertexFormat::Float32x4)
            .attribute(1, VertexFormat::Uint32x4)
            .attribute(2, VertexFormat::Float32x4);
        let tiles = |shader: Shader| {
            let shader = modules
                .iter()
                .fold(shader, |shader, (name, module)| shader.with_module(*name, module.clone()));
            PipelineDesc::new(shader).vertex_buffer(job.clone()).topology(PrimitiveTopology::TriangleStrip)
        };
        let (placement_rays, fade) = (tiles(embedded!("placement_rays")), tiles(embedded!("probe_fade")));
        Self {
            lookup,
            thumbnail: PipelineDesc::new(embedded!("thumbnail")),
            erase: fade.clone().flag("erase", true),
            seed: tiles(embedded!("probe_seed")),
            first_rays: placement_rays.clone(),
            moved_rays: placement_rays.flag("moved", true),
            scores: tiles(embedded!("placement_scores")),
            placements: tiles(embedded!("placement_planes")),
            fade: fade.blend(blend(BlendFactor::Zero, BlendFactor::Src)),
            rays: tiles(embedded!("probe_rays"))
                .flag("bouncing", true)
                .blend(blend(BlendFactor::One, BlendFactor::One)),
            merge: tiles(embedded!("probe_merge")),
            convolve: tiles(embedded!("probe_convolve")),
            seams: tiles(embedded!("probe_seams")),
        }
    }
}
