use engine_core::{
    bytemuck,
    device::Restrictions,
    gpu::{Buffer, BufferUsages, Rule, TextureDesc, TextureFormat, TextureUsages, VariantOptions},
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, Result, Studio, assert_near, core_gpu, draw, gpu, gpu_with};

const COUNT_VISITS: &str = "
    import engine::dispatch::element_index;
    @group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;
    @compute @workgroup_size(4, 2)
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u, @builtin(local_invocation_index) local: u32) {
        let index = element_index(id, count, local, 8u);
        if index < arrayLength(&visits) { atomicAdd(&visits[index], 1u); }
    }";

fn visit(gpu: &Gpu, visits: &Buffer) -> Result {
    let pipeline =
        gpu.compute_pipeline(Shader::new("visit.wesl", COUNT_VISITS), VariantOptions::default())?;
    let group = gpu.bind_group(pipeline.layout(), 0, &[("visits", visits.into())])?;
    let mut encoder = gpu.encoder("visit");
    encoder.compute("visit", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(&group);
        pass.dispatch_elements(visits.size() as u32 / 4)
    })?;
    Ok(encoder.submit().map(drop)?)
}

fn words(gpu: &Gpu, buffer: &Buffer) -> Result<Vec<u32>> {
    Ok(bytemuck::pod_collect_to_vec(&pollster::block_on(gpu.read_buffer(buffer)?.finish())?))
}

#[test]
fn a_folded_dispatch_visits_each_element_once() -> Result {
    let gpu = gpu();
    for count in [1, 8, 9, 65_535 * 8, 65_535 * 8 + 1, 1_200_003] {
        let visits = gpu.buffer("visits", BufferUsages::STORAGE, count * 4)?;
        visit(&gpu, &visits)?;
        assert!(words(&gpu, &visits)? == vec![1; count as usize], "{count} elements");
    }
    Ok(())
}

#[test]
fn a_split_buffer_stays_within_the_limits_and_keeps_its_order() -> Result {
    let weak = Restrictions::default()
        .lower_limit(Limit::StorageBufferBindingSize, 4000)
        .lower_limit(Limit::BufferSize, 6000);
    let gpu = gpu_with(Requirements::none().restrict(weak));
    assert_eq!(gpu.buffer("whole", BufferUsages::STORAGE, 10_000).unwrap_err().rule(), Some(Rule::Limit));
    assert_eq!(gpu.split_buffer("vertices", BufferUsages::VERTEX, 12, 600)?.parts()[0].count(), 500);

    let split = gpu.split_buffer("split", BufferUsages::STORAGE, 4, 2500)?;
    assert_eq!(
        split.parts().iter().map(|part| part.elements.clone()).collect::<Vec<_>>(),
        [0..1000, 1000..2000, 2000..2500]
    );
    split.write(&gpu, 900, &(900..2500).collect::<Vec<u32>>())?;
    let mut all = Vec::new();
    for part in split.parts() {
        visit(&gpu, &part.buffer)?;
        all.extend(words(&gpu, &part.buffer)?);
    }
    assert_eq!(all, (0..2500).map(|index| if index < 900 { 1 } else { index + 1 }).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_vertex_stage_sees_what_a_compute_shader_wrote() -> Result {
    let text = "
        @group(0) @binding(0) var<storage, read> visits: array<u32>;
        struct Out { @builtin(position) position: vec4f, @location(0) @interpolate(flat, either) value: u32 }
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> Out {
            return Out(vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0), visits[9999]);
        }
        @fragment fn fragment(in: Out) -> @location(0) vec4u { return vec4u(in.value); }";
    let gpu = gpu();
    let visits = gpu.buffer("visits", BufferUsages::STORAGE, 40_000)?;
    for round in 1..=3 {
        visit(&gpu, &visits)?;
        let desc = PipelineDesc::new(Shader::new("show", text));
        assert_eq!(
            draw::<u32>(&gpu, &desc, &[("visits", (&visits).into())], TextureFormat::Rgba32Uint, [1, 1])?,
            [round; 4]
        );
    }
    Ok(())
}

#[test]
fn a_fifth_fragment_array_is_lowered() -> Result {
    let names = ["a", "b", "c", "d", "e", "f"];
    let declarations: String = (0..)
        .zip(names)
        .map(|(index, name)| format!("@group(0) @binding({index}) var<storage> {name}: array<u32>;"))
        .collect();
    let text = format!(
        "{FULLSCREEN_VERTEX} {declarations} @fragment fn fragment() -> @location(0) vec4u {{ return vec4u(a[0] + b[0], c[0] + d[0], e[0], f[0]); }}"
    );
    let gpu = gpu();
    let bindings: Vec<_> = (0..)
        .zip(names)
        .map(|(index, name)| {
            (name, gpu.buffer_with(name, BufferUsages::STORAGE, &[1_u32 << index]).unwrap().into())
        })
        .collect();
    assert_eq!(
        draw::<u32>(
            &gpu,
            &PipelineDesc::new(Shader::new("six", text)),
            &bindings,
            TextureFormat::Rgba32Uint,
            [1, 1]
        )?,
        [3, 12, 16, 32]
    );
    Ok(())
}

#[test]
fn one_source_gives_an_f16_and_an_f32_variant_and_the_buffer_follows() -> Result {
    let text = "
        import engine::real::{real, real3};
        struct Item { weight: real, color: real3, id: u32 }
        @group(0) @binding(0) var<storage, read> items: array<Item>;
        struct Out { @builtin(position) position: vec4f, @location(0) @interpolate(flat, either) value: vec4f }
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> Out {
            let item = items[1];
            return Out(vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0), vec4f(vec3f(item.color * item.weight), f32(item.id)));
        }
        @fragment fn fragment(in: Out) -> @location(0) vec4u { return vec4u(in.value); }";
    let wants_f16 = || Requirements::none().require_feature(Feature::ShaderF16);
    let no_vertex_storage = Restrictions::default().lower_limit(Limit::StorageBuffersInVertexStage, 0);
    for (gpu, item_bytes) in
        [(gpu(), 32), (core_gpu(wants_f16()), 24), (core_gpu(wants_f16().restrict(no_vertex_storage)), 24)]
    {
        let desc = PipelineDesc::new(Shader::new("items.wesl", text));
        let bytes = gpu
            .pipeline(&desc)?
            .layout()
            .pack("items", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 2.0, 4.0, 6.0, 70_001.0])?;
        assert_eq!(bytes.len(), 2 * item_bytes);
        let items = gpu.buffer_with("items", BufferUsages::STORAGE, &bytes)?;
        assert_eq!(
            draw::<u32>(&gpu, &desc, &[("items", items.into())], TextureFormat::Rgba32Uint, [1, 1])?,
            [1, 2, 3, 70_001]
        );
    }
    Ok(())
}

struct Paint;

impl Pass for Paint {
    type State = engine_core::gpu::ComputePipeline;

    fn create(&self, gpu: &Gpu) -> std::result::Result<Self::State, RenderError> {
        let text = "
            import engine::camera::camera;
            @group(1) @binding(0) var picture: texture_storage_2d<rgba16float, write>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
                textureStore(picture, id.xy, vec4f(vec2f(id.xy) / camera.size, 0.0, 1.0));
            }";
        Ok(gpu.compute_pipeline(Shader::new("paint.wesl", text), VariantOptions::default())?)
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(
        &'f self,
        pipeline: &'f Self::State,
        view: &mut View<'f>,
    ) -> std::result::Result<(), RenderError> {
        let [width, height] = view.camera().size;
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
        let picture = view.transient_from(
            TextureDesc::d2("painted", TextureFormat::Rgba16Float, width, height).usage(usage),
        );
        view.set_color(picture);
        view.compute("paint").write("picture", picture).record(move |dispatch| {
            dispatch.set_pipeline(pipeline);
            Ok(dispatch.bound()?.dispatch([width, height, 1])?)
        })
    }
}

#[test]
fn a_compute_pass_can_paint_the_picture() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Stage::HdrPost, Paint)?;
    assert_near(studio.render(8)?.at(2, 6), vec3(0.25, 0.75, 0.0), 0.001, "painted");
    Ok(())
}

#[test]
fn an_indirect_dispatch_takes_its_size_from_a_buffer() -> Result {
    let gpu = gpu();
    let visits = gpu.buffer("visits", BufferUsages::STORAGE, 24 * 4)?;
    let workgroups = gpu.buffer_with("workgroups", BufferUsages::INDIRECT, &[2_u32, 1, 1])?;
    let pipeline =
        gpu.compute_pipeline(Shader::new("visit.wesl", COUNT_VISITS), VariantOptions::default())?;
    let group = gpu.bind_group(pipeline.layout(), 0, &[("visits", (&visits).into())])?;
    let mut encoder = gpu.encoder("visit");
    encoder.compute("visit", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(&group);
        pass.dispatch_indirect(&workgroups)
    })?;
    encoder.submit()?;
    assert_eq!(words(&gpu, &visits)?, [[1; 8], [1; 8], [0; 8]].concat());
    Ok(())
}

#[test]
fn a_write_that_is_shared_among_threads_arrives_whole() -> Result {
    let (gpu, values) = (gpu(), (0..1_000_003).collect::<Vec<u32>>());
    let buffer = gpu.buffer("large", BufferUsages::STORAGE, 1_000_004 * 4)?;
    gpu.write_buffer(&buffer, 4, &values)?;
    assert!(words(&gpu, &buffer)?[1..] == values);
    Ok(())
}

/// Scatters to one of the scene's arrays, and stores to one of its textures.
struct Scatter(engine_core::scene::ArrayId, engine_core::scene::TextureId);

impl Pass for Scatter {
    type State = engine_core::gpu::ComputePipeline;

    fn create(&self, gpu: &Gpu) -> Result<Self::State, RenderError> {
        let text = "@group(0) @binding(0) var<storage, read_write> values: array<vec4f>;
            @group(0) @binding(1) var picture: texture_storage_2d<rgba16float, write>;
            @compute @workgroup_size(1) fn main() {
                values[1] = vec4f(0.25, 0.0, 0.0, 0.0);
                textureStore(picture, vec2u(0u), vec4f(0.0, 0.5, 0.0, 1.0));
            }";
        Ok(gpu.compute_pipeline(Shader::new("scatter", text), Default::default())?)
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, pipeline: &'f Self::State, view: &mut View<'f>) -> Result<(), RenderError> {
        let (array, texture) = (view.scene_array(self.0)?, view.scene_texture(self.1)?);
        view.compute("scatter").read("values", array).write("picture", texture).record(|dispatch| {
            dispatch.set_pipeline(pipeline);
            dispatch.elements(1)
        })
    }
}

#[test]
fn a_material_reads_the_array_and_the_texture_that_a_compute_step_has_written() -> crate::support::Result {
    let mut studio = crate::support::Studio::new()?;
    let array = studio.scene().add_array([Vec4::Z; 2])?;
    let texture = studio.scene().add_texture(engine_core::scene::Texture::storage(1, 1)?);
    let text = "import engine::{point::Point, surface::Surface};
        fn light(found: Surface, at: Point, parameters: Parameters) -> vec3f {
            return (values[0] + values[1] + textureLoad(map, vec2u(0u), 0)).rgb;
        }";
    let code = engine_core::scene::CustomMaterial::new("sum.wesl", text)
        .array("values", array)
        .texture("map", texture);
    studio.add_card(2.0, Material::default().custom(code), Vec3::ZERO)?;
    studio.engine.add_pass(Stage::Once, Scatter(array, texture))?;
    assert_eq!(studio.render(3)?.center(), vec3(0.25, 0.5, 1.0));
    Ok(())
}
