//! Each exact lowering draws the same pixels as the shader as written does at core.

use engine_core::{
    device::Restrictions,
    gpu::{
        BufferUsages, ColorTarget, CompareFunction, DepthState, DepthTarget, Load, Lowering, RenderTargets,
        Resource, SamplerDesc, TextureDesc, TextureFormat,
    },
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, Result, core_gpu, draw, gpu, gpu_with, read};

/// A shader whose vertex stage gives every pixel one `vec4u`.
fn vertex_reader(declarations: &str, body: &str) -> PipelineDesc {
    let text = format!(
        "{declarations}
        struct Out {{ @builtin(position) position: vec4f, @location(0) @interpolate(flat, either) value: vec4u }}
        fn value(one: u32) -> vec4u {{ {body} }}
        @vertex fn vertex(@builtin(vertex_index) i: u32, @builtin(instance_index) zero: u32) -> Out {{
            return Out(vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0), value(zero + 1u));
        }}
        @fragment fn fragment(in: Out) -> @location(0) vec4u {{ return in.value; }}"
    );
    PipelineDesc::new(Shader::new("reader.wgsl", text))
}

fn value_of(gpu: &Gpu, desc: &PipelineDesc, data: impl Into<Resource>) -> Result<[u32; 4]> {
    Ok(draw(gpu, desc, &[("data", data.into())], TextureFormat::Rgba32Uint, [1, 1])?[0])
}

/// Words that say where they lie. Every second one is a float that arithmetic would change: a denormal.
fn word(index: u32) -> u32 {
    if index.is_multiple_of(2) { index } else { 0xbf80_0000 + index }
}

const TYPES: &str = "
    struct Inner { a: f32, b: vec2i, }                                  // 16 bytes; b at 8
    struct Item { id: u32, pose: mat3x3f, inner: array<Inner, 2>, tail: vec3f, last: i32 }   // 112 bytes
    struct Tight { x: f32, y: i32, z: u32 }
    struct Whole { count: u32, basis: mat2x2f, items: array<Tight> }    // items at 24
    alias Items = array<Item>;";

#[test]
fn a_vertex_stage_reads_storage_bit_for_bit() -> Result {
    let cases: [(&str, &str, [u32; 4]); 9] = [
        (
            "array<u32>",
            "return vec4u(data[0], data[one], data[5], data[data[2] + one * 100u]);",
            [0, 1, 5, 102].map(word),
        ),
        (
            "array<vec3f>",
            "return vec4u(bitcast<vec3u>(data[one * 2u]), bitcast<u32>(data[3].y));",
            [8, 9, 10, 13].map(word),
        ),
        (
            "Items",
            "return vec4u(data[one].id, bitcast<vec3u>(data[one].pose[2]));",
            [28, 40, 41, 42].map(word),
        ),
        (
            "Items",
            "let item = data[2]; return bitcast<vec4u>(vec4i(item.inner[one].b, item.last, bitcast<i32>(item.tail.z)));",
            [78, 79, 83, 82].map(word),
        ),
        (
            "Items",
            "return vec4u(bitcast<vec2u>(data /* ] */ [ one ] . inner[one].b.yx), bitcast<u32>(data[0].pose[one][one]), 0u);",
            [51, 50, 9, 0].map(word),
        ),
        (
            "Items",
            "let item = &data[one]; return vec4u((*item).id, bitcast<u32>((*item).last), 0u, 0u);",
            [28, 55, 0, 0].map(word),
        ),
        (
            "array<Tight>",
            "let t = data[one * 5u]; return vec4u(bitcast<u32>(t.x), bitcast<u32>(t.y), t.z, arrayLength(&data));",
            [word(15), word(16), word(17), 373],
        ),
        (
            "Whole",
            "return vec4u(bitcast<vec2u>(data.basis[1]), data.items[i32(one)].z, arrayLength(&data.items));",
            [word(4), word(5), word(11), 371],
        ),
        (
            "array<mat4x4f, 70>",
            "return bitcast<vec4u>(data[68u + one][3]);",
            [1116, 1117, 1118, 1119].map(word),
        ),
    ];
    let words: Vec<_> = (0..1120).map(word).collect();
    for (gpu, lowering) in [(gpu(), Lowering::Exact), (core_gpu(Requirements::none()), Lowering::Off)] {
        let data = gpu.buffer_with("data", BufferUsages::STORAGE, &words)?;
        for (ty, body, expected) in cases {
            let desc = vertex_reader(
                &format!("{TYPES}\n@group(0) @binding(0) var<storage, read> data: {ty};"),
                body,
            );
            assert_eq!(value_of(&gpu, &desc.lowering(lowering), &data)?, expected, "{lowering:?}: {body}");
        }
    }
    Ok(())
}

const WORDS: &str = "@group(0) @binding(0) var<storage, read> data: array<u32>;";

#[test]
fn a_data_array_grows_by_rows_and_layers_and_follows_its_buffer() -> Result {
    // At this limit a row holds 256 words, and a layer 16,384.
    let gpu = gpu_with(
        Requirements::none().restrict(Restrictions::default().lower_limit(Limit::TextureDimension2d, 64)),
    );
    let data = gpu.buffer_with("data", BufferUsages::STORAGE, &(0..40_001_u32).collect::<Vec<_>>())?;
    let desc = vertex_reader(
        WORDS,
        "return vec4u(data[300], data[16384], data[arrayLength(&data) - 1u], arrayLength(&data));",
    );
    assert_eq!(value_of(&gpu, &desc, &data)?, [300, 16_384, 40_000, 40_001]);

    gpu.write_buffer(&data, 299 * 4, &vec![7_u32; 16_100])?;
    assert_eq!(value_of(&gpu, &desc, &data)?, [7, 7, 40_000, 40_001]);
    let mut encoder = gpu.encoder("copy");
    encoder.copy_buffer(
        &gpu.buffer_with("source", BufferUsages::STORAGE, &[9_u32])?,
        data.slice(160_000..160_004)?,
    )?;
    encoder.submit()?;
    assert_eq!(value_of(&gpu, &desc, &data)?, [7, 7, 9, 40_001]);
    assert_eq!(value_of(&gpu, &desc, data.slice(65_536..140_000)?)?, [16_684, 32_768, 34_999, 18_616]);
    Ok(())
}

#[test]
fn a_write_between_recording_and_submitting_is_seen_and_a_dropped_encoder_loses_nothing() -> Result {
    let gpu = gpu();
    let data = gpu.buffer_with("data", BufferUsages::STORAGE, &[1_u32])?;
    let pipeline = gpu.pipeline(&vertex_reader(WORDS, "return vec4u(data[0]);"))?;
    let group = gpu.bind_group(pipeline.layout(), 0, &[("data", (&data).into())])?;
    let target = gpu.texture(&TextureDesc::d2("result", TextureFormat::Rgba32Uint, 1, 1))?;
    let record = || {
        let mut encoder = gpu.encoder("test");
        let recorded = encoder.render(
            &RenderTargets::new("test").color(ColorTarget::clear(&target, [0.0; 4])),
            |pass| {
                pass.set_pipeline(&pipeline).and(pass.set_bind_group(&group))?;
                pass.draw(0..3, 0..1)
            },
        );
        recorded.map(|()| encoder)
    };
    drop(record()?);
    record()?.submit()?;
    assert_eq!(read::<u32>(&gpu, &target.region())?, [1; 4]);
    let encoder = record()?;
    gpu.write_buffer(&data, 0, &[2_u32])?;
    encoder.submit()?;
    assert_eq!(read::<u32>(&gpu, &target.region())?, [2; 4]);
    Ok(())
}

/// A depth array of 4x4 texels, where texel (x, y) of a layer holds (x + 4y + 16 layer + 1) / 64.
fn depth_ramp(gpu: &Gpu, desc: TextureDesc) -> Result<Resource> {
    let depth = gpu.texture(&desc)?;
    let mut encoder = gpu.encoder("ramp");
    for layer in 0..depth.layers() {
        let text = format!(
            "{FULLSCREEN_VERTEX} @fragment fn fragment(@builtin(position) p: vec4f) -> @builtin(frag_depth) f32 {{
                return (floor(p.x) + 4.0 * floor(p.y) + 16.0 * {layer} + 1.0) / 64.0;
            }}"
        );
        let pipeline = gpu.pipeline(
            &PipelineDesc::new(Shader::new("ramp", text))
                .depth(DepthState::test_and_write(CompareFunction::Always)),
        )?;
        let targets =
            RenderTargets::new("ramp").depth(DepthTarget::new(depth.attachment(layer, 0)?, Load::Clear(0.0)));
        encoder.render(&targets, |pass| pass.set_pipeline(&pipeline).and_then(|()| pass.draw(0..3, 0..1)))?;
    }
    encoder.submit()?;
    Ok(depth.into())
}

#[test]
fn depth_is_loaded_sampled_and_compared_in_one_shader() -> Result {
    let text = format!(
        "{FULLSCREEN_VERTEX}
        @group(0) @binding(0) var flat_depth: texture_depth_2d;
        @group(0) @binding(1) var layers: texture_depth_2d_array;
        @group(0) @binding(2) var nearest: sampler;
        @group(0) @binding(3) var less: sampler_comparison;
        fn load_through(depth: texture_depth_2d, at: vec2i) -> f32 {{
            return textureLoad(depth, min(at, vec2i(textureDimensions(depth)) - 1), 0);
        }}
        @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4u {{
            let uv = p.xy / 4.0;
            let loaded = load_through(flat_depth, vec2i(p.xy)) + textureLoad(layers, vec2u(p.xy), 1u, 0);
            let sampled = textureSample(flat_depth, nearest, uv);
            let at_level = textureSampleLevel(layers, nearest, uv, 1, 0);
            let compared = textureSampleCompareLevel(flat_depth, less, uv, 8.5 / 64.0);
            return vec4u(round(vec4f(loaded, sampled, at_level, compared) * 64.0));
        }}"
    );
    let expected: Vec<_> =
        (1..=16).map(|texel| [2 * texel + 16, texel, texel + 16, if texel > 8 { 64 } else { 0 }]).collect();
    for (gpu, lowering) in [(gpu(), Lowering::Exact), (core_gpu(Requirements::none()), Lowering::Off)] {
        let bindings = [
            ("flat_depth", depth_ramp(&gpu, TextureDesc::d2("flat", TextureFormat::Depth32Float, 4, 4))?),
            (
                "layers",
                depth_ramp(&gpu, TextureDesc::d2_array("layers", TextureFormat::Depth32Float, 4, 4, 2))?,
            ),
            ("nearest", gpu.sampler(SamplerDesc::NEAREST)?.into()),
            ("less", gpu.sampler(SamplerDesc::NEAREST.compare(CompareFunction::Less))?.into()),
        ];
        let desc = PipelineDesc::new(Shader::new("depth.wgsl", &text)).lowering(lowering);
        assert_eq!(
            draw::<[u32; 4]>(&gpu, &desc, &bindings, TextureFormat::Rgba32Uint, [4, 4])?,
            expected,
            "{lowering:?}"
        );
    }
    Ok(())
}
