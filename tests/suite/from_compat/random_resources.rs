//! Whatever the engine accepts also runs without error. On bare GLES 3.1, that is the guarantee itself.

use engine_core::gpu::{TextureFormat::*, TextureViewDimension as Dimension, *};
use fastrand::Rng;

use crate::support::{FULLSCREEN_VERTEX, gpu};

const ROUNDS: u64 = 1500;

const FORMATS: [TextureFormat; 40] = [
    R8Unorm,
    R8Snorm,
    R8Uint,
    R8Sint,
    Rg8Unorm,
    Rg8Snorm,
    Rg8Uint,
    R16Uint,
    R16Float,
    Rg16Sint,
    Rg16Float,
    Rgba8Unorm,
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Rgba8Snorm,
    Rgba8Uint,
    Rgba8Sint,
    Bgra8Unorm,
    Bgra8UnormSrgb,
    Rgb9e5Ufloat,
    Rgb10a2Uint,
    Rgb10a2Unorm,
    Rg11b10Ufloat,
    R32Uint,
    R32Sint,
    R32Float,
    Rg32Uint,
    Rg32Float,
    Rgba16Uint,
    Rgba16Float,
    Rgba32Uint,
    Rgba32Float,
    Stencil8,
    Depth16Unorm,
    Depth24Plus,
    Depth24PlusStencil8,
    Depth32Float,
    Bc1RgbaUnorm,
    Bc7RgbaUnormSrgb,
    Etc2Rgb8Unorm,
];

/// Each dimension, with its WGSL name and coordinates to sample it at.
const DIMENSIONS: [(Dimension, &str, &str); 6] = [
    (Dimension::D2, "2d", "vec2f()"),
    (Dimension::D2Array, "2d_array", "vec2f(), 0"),
    (Dimension::Cube, "cube", "vec3f(1.0)"),
    (Dimension::D3, "3d", "vec3f()"),
    (Dimension::CubeArray, "cube_array", "vec3f(1.0), 0"),
    (Dimension::D1, "1d", "0.0"),
];

type Outcome = Result<(), GpuError>;

fn choose<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// Mostly the natural choice, so that many rounds get past creation.
fn usually<T: Copy>(random: &mut Rng, natural: T, others: &[T]) -> T {
    if random.u8(..7) > 0 { natural } else { choose(random, others) }
}

fn random_desc(random: &mut Rng) -> TextureDesc {
    let dimension = DIMENSIONS[choose(random, &[0, 0, 0, 1, 1, 2, 2, 3, 4, 5])].0;
    let layers = match dimension {
        Dimension::Cube | Dimension::CubeArray => usually(random, 6, &[1, 7, 12]),
        Dimension::D2 | Dimension::D1 => usually(random, 1, &[2, 6]),
        _ => choose(random, &[1, 2, 6, 7]),
    };
    let width = choose(random, &[1, 4, 8, 13, 16]);
    let height = usually(random, if dimension == Dimension::D1 { 1 } else { width }, &[1, 4, 7]);
    let mut desc = TextureDesc::new("random", choose(random, &FORMATS), dimension, [width, height, layers]);
    desc = if random.bool() {
        desc.all_mips()
    } else {
        desc.mips(usually(random, 1, &[2, 3])).samples(usually(random, 1, &[4, 4, 2]))
    };
    if random.u8(..5) == 0 { desc.usage(TextureUsages::from_bits_truncate(random.u32(1..32))) } else { desc }
}

fn scalar_of(format: TextureFormat) -> &'static str {
    match format_name(format) {
        name if name.ends_with("uint") || format == Stencil8 => "u32",
        name if name.ends_with("sint") => "i32",
        _ => "f32",
    }
}

fn random_region(random: &mut Rng, texture: &Texture) -> Region {
    texture.region().mip(random.u32(..texture.mips())).layer(random.u32(..texture.desc().size()[2]))
}

fn submit(gpu: &Gpu, record: impl FnOnce(&mut Encoder) -> Outcome) -> Outcome {
    let mut encoder = gpu.encoder("random");
    record(&mut encoder)?;
    encoder.submit().map(drop)
}

fn draw_once(
    gpu: &Gpu,
    targets: &RenderTargets,
    desc: &PipelineDesc,
    bindings: &[(&str, Resource)],
) -> Outcome {
    let pipeline = gpu.pipeline(desc)?;
    submit(gpu, |encoder| {
        encoder.render(targets, |pass| {
            pass.set_pipeline(&pipeline)?;
            pipeline.layout().groups().try_for_each(|group| {
                pass.set_bind_group(&gpu.bind_group(pipeline.layout(), group, bindings)?)
            })?;
            pass.draw(0..3, 0..1)
        })
    })
}

fn write(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    let (format, mip) = (texture.format(), random.u32(..texture.mips()));
    let (block_width, block_height) = format.block_dimensions();
    let blocks = (texture.width() >> mip).max(1).div_ceil(block_width)
        * (texture.height() >> mip).max(1).div_ceil(block_height);
    let bytes = vec![1_u8; (blocks * format.block_copy_size(None).unwrap_or(4)) as usize];
    gpu.write_texture(&random_region(random, texture).mip(mip), &bytes)
}

fn sample(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    let own = DIMENSIONS.into_iter().find(|(dimension, ..)| *dimension == texture.dimension()).unwrap();
    let (dimension, name, at) = usually(random, own, &DIMENSIONS);
    let first_mip = random.u32(..texture.mips());
    let view = ViewDesc::default()
        .mips(first_mip..random.u32(first_mip..texture.mips()) + 1)
        .layers(usually(random, 0, &[1])..texture.layers());
    let view = texture.view(&view.dimension(usually(random, texture.dimension(), &[dimension])))?;

    let is_depth = texture.format().has_depth_aspect() && random.u8(..4) > 0;
    let ty = if is_depth {
        format!("texture_depth_{name}")
    } else {
        format!("texture_{name}<{}>", scalar_of(texture.format()))
    };
    let load = format!("textureLoad(t, {}, 0)", at.replace('f', "u").replace(".0", ""));
    let compare = format!("textureSampleCompare(t, c, {at}, 0.5)");
    let reads = [&format!("textureSample(t, s, {at})"), if is_depth { &compare } else { &load }, &load];
    let text = format!(
        "{FULLSCREEN_VERTEX} @group(0) @binding(0) var t: {ty};
        @group(0) @binding(1) var s: sampler; @group(0) @binding(2) var c: sampler_comparison;
        @fragment fn fragment() -> @location(0) vec4f {{ return vec4f({}); }}",
        choose(random, &reads),
    );
    let mut desc = PipelineDesc::new(Shader::new("sample", text)).lowering(usually(
        random,
        Lowering::Exact,
        &[Lowering::Off],
    ));
    desc = if random.bool() { desc.unfiltered("t") } else { desc };
    let bindings = [
        ("t", view.into()),
        ("s", gpu.sampler(usually(random, SamplerDesc::NEAREST, &[SamplerDesc::LINEAR]))?.into()),
        ("c", gpu.sampler(SamplerDesc::LINEAR.compare(CompareFunction::Less))?.into()),
    ];
    let target = gpu.texture(&TextureDesc::d2("target", Rgba8Unorm, 1, 1))?;
    draw_once(
        gpu,
        &RenderTargets::new("sample").color(ColorTarget::clear(&target, [0.0; 4])),
        &desc,
        &bindings,
    )
}

fn draw_into(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    let attachment =
        texture.attachment(random.u32(..texture.desc().size()[2]), random.u32(..texture.mips()))?;
    let [width, height] = attachment.size();
    let mut colors = Vec::new();
    let mut targets = RenderTargets::new("draw");
    let mut depth = DepthState::ignore();
    if texture.format().is_depth_stencil_format() {
        depth.write = texture.format().has_depth_aspect();
        depth = depth.bias(1, 1.0).bias_clamp(usually(random, 0.0, &[0.5]));
        targets = targets.depth(
            DepthTarget::new(attachment, choose(random, &[Load::Keep, Load::Clear(0.5)]))
                .store(random.bool()),
        );
    } else {
        colors.push(attachment);
    }
    for _ in 0..choose(random, &[0, 0, 1, 2, 4]) {
        colors.push(
            (&gpu.texture(&TextureDesc::d2("extra", choose(random, &FORMATS[..32]), width, height))?).into(),
        );
    }
    let outputs: String = (0..)
        .zip(&colors)
        .map(|(index, color)| {
            format!("@location({index}) c{index}: vec4<{}>,", scalar_of(color.texture().format()))
        })
        .collect();
    let fragment = if colors.is_empty() {
        String::new()
    } else {
        format!("struct Out {{ {outputs} }} @fragment fn fragment() -> Out {{ return Out(); }}")
    };
    let state = (
        choose(random, &[None, None, Some(BlendState::ALPHA_BLENDING)]),
        choose(random, &[ColorWrites::ALL, ColorWrites::RED]),
    );
    let desc = PipelineDesc::new(Shader::new("draw", format!("{FULLSCREEN_VERTEX} {fragment}")))
        .targets([state, usually(random, state, &[(None, ColorWrites::GREEN)])])
        .depth(depth);
    let add = |targets: RenderTargets, color| {
        targets.color(
            ColorTarget::new(color, choose(random, &[Load::Keep, Load::Clear([1.0; 4])]))
                .store(random.bool()),
        )
    };
    draw_once(gpu, &colors.into_iter().fold(targets, add), &desc, &[])
}

fn copy(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    let (other, region) = (gpu.texture(texture.desc())?, random_region(random, texture).mip(0));
    submit(gpu, |encoder| encoder.copy_texture(&region, &random_region(random, &other).mip(0)))
}

fn read_back(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    pollster::block_on(gpu.read_texture(&random_region(random, texture))?.finish()).map(drop)
}

fn copy_to_buffer(gpu: &Gpu, random: &mut Rng, texture: &Texture) -> Outcome {
    let buffer = gpu.buffer("copy", BufferUsages::STORAGE, 1 << 16)?;
    submit(gpu, |encoder| {
        encoder.copy_texture_to_buffer(&texture.region().mip(random.u32(..texture.mips())), &buffer)
    })
}

fn make_mips(gpu: &Gpu, _: &mut Rng, texture: &Texture) -> Outcome {
    submit(gpu, |encoder| encoder.generate_mips(texture))
}

type Operation = fn(&Gpu, &mut Rng, &Texture) -> Outcome;

#[test]
fn whatever_is_accepted_runs_without_error() {
    let operations: [(&str, Operation); 7] = [
        ("write", write),
        ("sample", sample),
        ("draw into", draw_into),
        ("copy", copy),
        ("read back", read_back),
        ("copy to a buffer", copy_to_buffer),
        ("make mips", make_mips),
    ];
    let gpu = gpu();
    let (mut accepted, mut broke_rules, mut failures) = ([0; 7], 0, Vec::new());
    for seed in 0..ROUNDS {
        let random = &mut Rng::with_seed(seed);
        let (desc, operation) = (random_desc(random), random.usize(..operations.len()));
        let outcome = gpu.texture(&desc).and_then(|texture| operations[operation].1(&gpu, random, &texture));
        let mut errors = gpu.take_errors();
        match outcome {
            Ok(()) => accepted[operation] += 1,
            Err(GpuError::Violation(_)) => broke_rules += 1,
            // wgpu's own validation of WebGPU is the same on every device.
            Err(
                GpuError::Invalid { .. }
                | GpuError::Shader(_)
                | GpuError::Backend(engine_core::device::BackendError::Validation(_)),
            ) if errors.is_empty() => {}
            Err(error) => errors.push(error.to_string()),
        }
        failures.extend(
            errors.first().map(|error| format!("seed {seed}: {} {desc:?}: {error}", operations[operation].0)),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(
        accepted.iter().all(|&count| count >= 20) && broke_rules >= 100,
        "{accepted:?} accepted, and {broke_rules} broke rules"
    );
}
