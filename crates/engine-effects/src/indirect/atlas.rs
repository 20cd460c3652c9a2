//! The texture that holds the probes' light, and its part in a view's lighting.

use bytemuck::{Pod, Zeroable};
use engine_render::{Provider, Result, Term, View};
use engine_resources::{Gpu, Shader, Texture, TextureDesc, TextureFormat};

use super::grid::{Grid, GridRecord, MAX_GRIDS};

pub(super) const ATLAS: &str = "probe_atlas";
pub(super) const FIELD_MODULE: &str = "provided_probe_field";

/// The atlas's layout, as `probe_field.wesl` describes it.
pub(super) const PROBES_IN_ROW: u32 = 128;
pub(super) const ATLAS_TILE: [u32; 2] = [16, 7];

/// The most probes that an atlas can hold on every device.
pub(super) const MAX_PROBES: usize = 32_768;

/// Ambient occlusion's radius, in cells.
const OCCLUSION_RADIUS: f32 = 1.0;

/// `ProbeField` in `probe_field.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FieldUniform {
    grids: [GridRecord; MAX_GRIDS],
    count: u32,
    scale: f32,
    fade_in: f32,
    row_height: f32,
}

/// A texture with a tile for each probe of some rows.
pub(super) fn tiled(label: &'static str, [width, height]: [u32; 2], rows: u32) -> TextureDesc {
    TextureDesc::d2(label, TextureFormat::Rgba16Float, PROBES_IN_ROW * width, rows * height)
}

/// The number of probes that an atlas can hold.
pub(super) fn probes_in(atlas: &TextureDesc) -> u32 {
    atlas.size()[1] / ATLAS_TILE[1] * PROBES_IN_ROW
}

/// The shader modules that look light up in an atlas.
pub(super) struct Lookup {
    pub(super) field: Shader,
    terms: Shader,
}

impl Lookup {
    pub(super) fn new() -> Self {
        Self { field: embedded!("probe_field"), terms: embedded!("probe_terms") }
    }
}

pub(super) struct Atlas {
    pub(super) texture: Texture,
    /// Finest first. With none, the sky lights everything.
    pub(super) grids: Vec<Grid>,
    /// The texels hold radiance times this.
    pub(super) exposure: f32,
    /// The blend from the sky's light (0) to the probes' (1).
    pub(super) fade_in: f32,
}

impl Atlas {
    pub(super) fn new(gpu: &Gpu, grids: Vec<Grid>, exposure: f32) -> Result<Self> {
        let rows = (grids.iter().map(Grid::count).sum::<usize>() as u32).div_ceil(PROBES_IN_ROW).max(1);
        Ok(Self {
            texture: gpu.texture(&tiled("probe atlas", ATLAS_TILE, rows))?,
            grids,
            exposure,
            fade_in: 0.0,
        })
    }

    pub(super) fn rows(&self) -> u32 {
        self.texture.height() / ATLAS_TILE[1]
    }

    pub(super) fn uniform(&self, view: &View) -> FieldUniform {
        let mut grids = [GridRecord::zeroed(); MAX_GRIDS];
        for (record, grid) in grids.iter_mut().zip(&self.grids) {
            *record = grid.record(view.camera().exact_position());
        }
        FieldUniform {
            grids,
            count: self.grids.len() as u32,
            scale: view.camera().camera.exposure / self.exposure,
            fade_in: self.fade_in,
            row_height: (self.rows() as f32).recip(),
        }
    }

    /// Provides the probes as the view's indirect light and reflections.
    pub(super) fn provide(&self, view: &mut View, lookup: &Lookup) -> Result<()> {
        let (atlas, uniform) = (view.import(&self.texture), view.uniform(&self.uniform(view))?);
        let finest = self.grids.first().filter(|_| self.fade_in > 0.5);
        let detail = finest.map(|grid| grid.spacing as f32 * OCCLUSION_RADIUS);
        view.publish(ATLAS, atlas);
        for (term, flag) in
            [(Term::IndirectLight, "joint_indirect_light"), (Term::Reflections, "joint_reflections")]
        {
            let provider = Provider::new(term, lookup.terms.clone())
                .flag(flag, true)
                .helper(FIELD_MODULE, lookup.field.clone())
                .read("probe_field", uniform.clone())
                .read(ATLAS, atlas);
            view.provide(detail.into_iter().fold(provider, Provider::detail));
        }
        Ok(())
    }
}
