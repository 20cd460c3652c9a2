//! Every rule, from both sides. A case takes a device, and whether to break the rule or only come near to it.

use engine_core::{
    device::{LevelRequest, Restrictions},
    gpu::{TextureFormat::*, TextureViewDimension as Dimension, *},
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, core_gpu, corpus, draw, gpu, gpu_with, logged_warnings};

type Outcome = Result<(), GpuError>;

type Call = fn(&Gpu, bool) -> Outcome;

enum Case {
    Call(Call),
    /// A shader that breaks the rule, and one that comes near.
    Shaders([String; 2]),
}

fn pick<T>(breaks: bool, breaking: T, near: T) -> T {
    if breaks { breaking } else { near }
}

fn make(gpu: &Gpu, desc: TextureDesc) -> Outcome {
    gpu.texture(&desc).map(drop)
}

fn small(format: TextureFormat) -> TextureDesc {
    TextureDesc::d2("subject", format, 4, 4)
}

fn compressed(gpu: &Gpu) -> TextureFormat {
    if gpu.profile().has(Feature::TextureCompressionBc) { Bc1RgbaUnorm } else { Etc2Rgb8Unorm }
}

fn fragment(declarations: &str, value: &str) -> PipelineDesc {
    let text = format!(
        "{FULLSCREEN_VERTEX} {declarations} @fragment fn fragment() -> @location(0) vec4f {{ return {value}; }}"
    );
    PipelineDesc::new(Shader::new("subject", text)).lowering(Lowering::Off)
}

fn draw_with(gpu: &Gpu, desc: &PipelineDesc, bindings: &[(&str, Resource)]) -> Outcome {
    draw::<u8>(gpu, desc, bindings, Rgba8Unorm, [1, 1]).map(drop)
}

fn encode(gpu: &Gpu, record: impl FnOnce(&mut Encoder) -> Outcome) -> Outcome {
    let mut encoder = gpu.encoder("case");
    record(&mut encoder)?;
    encoder.submit().map(drop)
}

fn copy(gpu: &Gpu, desc: TextureDesc) -> Outcome {
    let desc =
        desc.usage(TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT);
    encode(gpu, |encoder| encoder.copy_texture(&gpu.texture(&desc)?.region(), &gpu.texture(&desc)?.region()))
}

fn copy_to_buffer(gpu: &Gpu, desc: TextureDesc) -> Outcome {
    encode(gpu, |encoder| {
        encoder.copy_texture_to_buffer(
            &gpu.texture(&desc)?.region(),
            &gpu.buffer("copy", BufferUsages::STORAGE, 1 << 14)?,
        )
    })
}

fn in_pass(
    gpu: &Gpu,
    depth: Option<DepthTarget>,
    desc: &PipelineDesc,
    record: impl FnOnce(&mut RenderPass, &Pipeline) -> Outcome,
) -> Outcome {
    let pipeline = gpu.pipeline(desc)?;
    let targets =
        RenderTargets::new("subject").color(ColorTarget::clear(&gpu.texture(&small(Rgba8Unorm))?, [0.0; 4]));
    let targets = depth.into_iter().fold(targets, RenderTargets::depth);
    encode(gpu, |encoder| {
        encoder.render(&targets, |pass| pass.set_pipeline(&pipeline).and_then(|()| record(pass, &pipeline)))
    })
}

const SAMPLED_DEPTH: [&str; 2] = [
    "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;",
    "textureSample(t, s, vec2f())",
];

fn calls() -> Vec<(Rule, Call)> {
    vec![
        (Rule::BindingDimension, |gpu, breaks| {
            let texture = gpu.texture(&pick(
                breaks,
                small(Rgba8Unorm),
                TextureDesc::d2_array("subject", Rgba8Unorm, 4, 4, 1),
            ))?;
            draw_with(
                gpu,
                &fragment(
                    "@group(0) @binding(0) var t: texture_2d_array<f32>;",
                    "textureLoad(t, vec2u(), 0, 0)",
                ),
                &[("t", texture.into())],
            )
        }),
        (Rule::BindingDimension, |gpu, breaks| {
            let cube = gpu.texture(&TextureDesc::cube("subject", Rgba8Unorm, 4))?;
            cube.view(&ViewDesc::default().dimension(pick(breaks, Dimension::D2Array, Dimension::Cube)))
                .map(drop)
        }),
        (Rule::DimensionLayers, |gpu, breaks| {
            make(gpu, TextureDesc::new("subject", Rgba8Unorm, Dimension::Cube, [4, 4, pick(breaks, 7, 6)]))
        }),
        (Rule::DimensionLayers, |gpu, breaks| {
            make(gpu, TextureDesc::new("subject", Rgba8Unorm, Dimension::D2, [4, 4, pick(breaks, 2, 1)]))
        }),
        (Rule::CubeArray, |gpu, breaks| {
            make(
                gpu,
                TextureDesc::new(
                    "subject",
                    Rgba8Unorm,
                    pick(breaks, Dimension::CubeArray, Dimension::D2Array),
                    [4, 4, 12],
                ),
            )
        }),
        (Rule::AllLayers, |gpu, breaks| {
            let view = gpu
                .texture(&TextureDesc::d2_array("subject", Rgba8Unorm, 4, 4, 3))?
                .view(&ViewDesc::default().layers(pick(breaks, 1..3, 0..3)))?;
            draw_with(
                gpu,
                &fragment(
                    "@group(0) @binding(0) var t: texture_2d_array<f32>;",
                    "textureLoad(t, vec2u(), 0, 0)",
                ),
                &[("t", view.into())],
            )
        }),
        (Rule::MatchingViews, |gpu, breaks| {
            let texture = gpu.texture(&small(Rgba8Unorm).all_mips())?;
            let desc = fragment(
                "@group(0) @binding(0) var a: texture_2d<f32>; @group(1) @binding(0) var b: texture_2d<f32>;",
                "textureLoad(a, vec2u(), 0) + textureLoad(b, vec2u(), 0)",
            );
            draw_with(
                gpu,
                &desc,
                &[("a", texture.mip(1)?.into()), ("b", texture.mip(pick(breaks, 2, 1))?.into())],
            )
        }),
        (Rule::ViewFormat, |gpu, breaks| {
            let format = pick(breaks, Rgba8UnormSrgb, Rgba8Unorm);
            gpu.texture(&small(Rgba8Unorm).view_format(format))?
                .view(&ViewDesc::default().format(format))
                .map(drop)
        }),
        (Rule::BgraSrgb, |gpu, breaks| make(gpu, small(pick(breaks, Bgra8UnormSrgb, Bgra8Unorm)))),
        (Rule::Rg32Storage, |gpu, breaks| {
            make(gpu, small(pick(breaks, Rg32Float, Rgba32Float)).usage(TextureUsages::STORAGE_BINDING))
        }),
        (Rule::MultisampledFloat, |gpu, breaks| {
            make(gpu, small(pick(breaks, Rgba16Float, Rgb10a2Unorm)).samples(4))
        }),
        (Rule::MultisampledFloat, |gpu, breaks| {
            make(gpu, small(pick(breaks, R32Float, R16Float)).samples(4))
        }),
        (Rule::MultisampledInteger, |gpu, breaks| {
            make(gpu, small(pick(breaks, Rgba8Uint, Rgba8Unorm)).samples(4))
        }),
        (Rule::CompressedCopy, |gpu, breaks| {
            copy_to_buffer(gpu, small(pick(breaks, compressed(gpu), Rgba8Unorm)))
        }),
        (Rule::CompressedCopy, |gpu, breaks| {
            let [from, to] = [(); 2].map(|()| gpu.texture(&small(compressed(gpu))).unwrap().region());
            if breaks {
                encode(gpu, |encoder| encoder.copy_texture(&from, &to))
            } else {
                gpu.read_texture(&from).map(drop)
            }
        }),
        (Rule::GlCompressedFromBuffer, |gpu, breaks| {
            let (region, blocks) = (
                gpu.texture(&small(compressed(gpu)))?.region(),
                gpu.buffer("blocks", BufferUsages::STORAGE, 8)?,
            );
            if breaks {
                encode(gpu, |encoder| encoder.copy_buffer_to_texture(&blocks, &region))
            } else {
                gpu.write_texture(&region, &[0_u8; 8])
            }
        }),
        (Rule::GlUnrenderableCopy, |gpu, breaks| {
            copy_to_buffer(gpu, small(pick(breaks, Rg8Snorm, Rg8Unorm)))
        }),
        (Rule::MultisampledCopy, |gpu, breaks| copy(gpu, small(Rgba8Unorm).samples(pick(breaks, 4, 1)))),
        (Rule::UniformBlend, |gpu, breaks| {
            let first = (Some(BlendState::ALPHA_BLENDING), ColorWrites::ALL);
            gpu.pipeline(
                &fragment("", "vec4f()").targets([first, pick(breaks, (None, ColorWrites::ALL), first)]),
            )
            .map(drop)
        }),
        (Rule::UniformBlend, |gpu, breaks| {
            gpu.pipeline(&fragment("", "vec4f()").targets([
                (None, ColorWrites::RED),
                (None, pick(breaks, ColorWrites::ALL, ColorWrites::RED)),
            ]))
            .map(drop)
        }),
        (Rule::DepthBiasClamp, |gpu, breaks| {
            let depth = DepthState::ignore().bias(2, 1.0).bias_clamp(pick(breaks, 0.1, 0.0));
            let target = DepthTarget::new(&gpu.texture(&small(Depth32Float))?, Load::Clear(0.0));
            in_pass(gpu, Some(target), &fragment("", "vec4f()").depth(depth), |pass, _| pass.draw(0..3, 0..1))
        }),
        (Rule::IndexAttributes, |gpu, breaks| {
            let layout = (0..pick(breaks, 16, 15)).fold(VertexLayout::per_vertex(), |layout, location| {
                layout.attribute(location, VertexFormat::Float32)
            });
            in_pass(gpu, None, &fragment("", "vec4f()").vertex_buffer(layout), |_, _| Ok(()))
        }),
        (Rule::GlSampledDepthAttachment, |gpu, breaks| {
            let (attached, other) = (gpu.texture(&small(Depth32Float))?, gpu.texture(&small(Depth32Float))?);
            let bindings = [
                ("t", pick(breaks, &attached, &other).into()),
                ("s", gpu.sampler(SamplerDesc::NEAREST)?.into()),
            ];
            in_pass(
                gpu,
                Some(DepthTarget::read_only(&attached)),
                &fragment(SAMPLED_DEPTH[0], SAMPLED_DEPTH[1]).unfiltered("t"),
                |pass, pipeline| {
                    pass.set_bind_group(&gpu.bind_group(pipeline.layout(), 0, &bindings)?)?;
                    pass.draw(0..3, 0..1)
                },
            )
        }),
        (Rule::GlDepthCopy, |gpu, breaks| copy(gpu, small(pick(breaks, Depth32Float, R32Uint)))),
        (Rule::GlCubeCopy, |gpu, breaks| {
            copy_to_buffer(
                gpu,
                TextureDesc::new(
                    "subject",
                    Rgba8Unorm,
                    pick(breaks, Dimension::Cube, Dimension::D2Array),
                    [4, 4, 6],
                ),
            )
        }),
        (Rule::GlMultisampledBinding, |gpu, breaks| {
            make(
                gpu,
                small(Rgba8Unorm).samples(4).usage(
                    TextureUsages::RENDER_ATTACHMENT
                        | pick(breaks, TextureUsages::TEXTURE_BINDING, TextureUsages::empty()),
                ),
            )
        }),
        (Rule::GlDepthAsFloatLoad, |gpu, breaks| {
            let desc =
                fragment(SAMPLED_DEPTH[0], pick(breaks, "textureLoad(t, vec2u(), 0)", SAMPLED_DEPTH[1]))
                    .unfiltered("t");
            draw_with(
                gpu,
                &desc,
                &[
                    ("t", gpu.texture(&small(Depth32Float))?.into()),
                    ("s", gpu.sampler(SamplerDesc::NEAREST)?.into()),
                ],
            )
        }),
        (Rule::GlBaseVertex, |gpu, breaks| {
            in_pass(gpu, None, &fragment("", "vec4f()"), |pass, _| {
                pass.set_index_buffer(
                    &gpu.buffer_with("indices", BufferUsages::INDEX, &[0_u16, 1, 2])?,
                    IndexFormat::Uint16,
                )?;
                pass.draw_indexed(0..3, pick(breaks, 1, 0), 5..6)
            })
        }),
        (Rule::GlIndirectFirstInstance, |gpu, breaks| {
            let arguments = gpu.indirect_buffer(
                "subject",
                &[IndirectDraw::Plain { vertices: 0..3, instances: pick(breaks, 1..2, 0..2) }],
            )?;
            in_pass(gpu, None, &fragment("", "vec4f()"), |pass, _| pass.draw_indirect(&arguments))
        }),
        (Rule::NoCompute, |gpu, breaks| {
            encode(gpu, |encoder| if breaks { encoder.compute("subject", |_| Ok(())) } else { Ok(()) })
        }),
        (Rule::NoStorage, |gpu, breaks| {
            make(
                gpu,
                small(Rgba8Unorm).usage(pick(
                    breaks,
                    TextureUsages::STORAGE_BINDING,
                    TextureUsages::RENDER_ATTACHMENT,
                )),
            )
        }),
        (Rule::IndexBufferUsage, |gpu, breaks| {
            gpu.buffer(
                "subject",
                BufferUsages::VERTEX | pick(breaks, BufferUsages::INDEX, BufferUsages::STORAGE),
                16,
            )
            .map(drop)
        }),
        (Rule::Limit, |gpu, breaks| {
            make(gpu, TextureDesc::d2("subject", R8Unorm, pick(breaks, 4097, 4096), 1))
        }),
        (Rule::Limit, |gpu, breaks| {
            let uniform = gpu.buffer("subject", BufferUsages::UNIFORM, pick(breaks, 16_400, 16_384))?;
            draw_with(
                gpu,
                &fragment("@group(0) @binding(0) var<uniform> u: vec4f;", "u"),
                &[("u", uniform.into())],
            )
        }),
        (Rule::Limit, |gpu, breaks| clear_all(gpu, &vec![R8Unorm; pick(breaks, 5, 4)])),
        (Rule::AttachmentBytes, |gpu, breaks| {
            clear_all(gpu, &[Rgba32Uint, Rgba8Unorm, Rgba8Unorm, R8Unorm][..pick(breaks, 4, 3)])
        }),
        (Rule::Feature, |gpu, breaks| {
            let bindings = [
                ("t", gpu.texture(&small(R32Float))?.into()),
                ("s", gpu.sampler(SamplerDesc::NEAREST)?.into()),
            ];
            let desc = fragment(SAMPLED_DEPTH[0], SAMPLED_DEPTH[1]);
            draw_with(gpu, &pick(breaks, desc.clone(), desc.unfiltered("t")), &bindings)
        }),
    ]
}

fn advisory_calls() -> [(Rule, Call); 5] {
    [
        (Rule::GlReadbackFormat, |gpu, breaks| {
            copy_to_buffer(gpu, small(pick(breaks, Rgba16Float, Rgba32Uint)))
        }),
        (Rule::GlBgraFromBuffer, |gpu, breaks| {
            let (texels, texture) = (
                gpu.buffer("texels", BufferUsages::STORAGE, 1024)?,
                gpu.texture(&small(pick(breaks, Bgra8Unorm, Rgba8Unorm)))?,
            );
            // It is not submitted, since GLES may log an error.
            gpu.encoder("case").copy_buffer_to_texture(&texels, &texture.region())
        }),
        (Rule::Float32Target, |gpu, breaks| clear_all(gpu, &[pick(breaks, R32Float, R16Float)])),
        (Rule::DerivativeUniformity, |gpu, breaks| {
            let helper = format!(
                "var<private> x: f32; fn f() -> vec4f {{ if {} {{ return vec4f(dpdx(x)); }} return vec4f(); }}",
                pick(breaks, "x > 0.0", "true")
            );
            draw_with(gpu, &fragment(&helper, "f()").lowering(Lowering::Exact), &[])
        }),
        (Rule::FxcIndexedWrite, |gpu, breaks| {
            let write = pick(breaks, "v[i] = 1.0", "v += 1.0");
            let helper = format!(
                "fn f() -> vec4f {{ var v: vec4f; for (var i = 0; i < 2; i++) {{ {write}; }} return v; }}"
            );
            draw_with(gpu, &fragment(&helper, "f()"), &[])
        }),
    ]
}

#[test]
fn an_advisory_rule_warns_once_and_refuses_nothing() -> Outcome {
    let fallback = gpu_with(Requirements::none().level(LevelRequest::Exactly(Level::Fallback)));
    for (rule, call) in advisory_calls() {
        call(&fallback, false)?;
        assert_eq!(logged_warnings(), [""; 0], "{rule}");
        call(&fallback, true).and(call(&fallback, true))?;
        let warnings = logged_warnings();
        let is_clear =
            |warning: &String| [rule.id(), "subject", "help: "].iter().all(|part| warning.contains(part));
        assert!(rule.is_advisory() && warnings.len() == 1 && is_clear(&warnings[0]), "{rule}: {warnings:?}");
    }
    Ok(())
}

#[test]
fn structs_that_cannot_be_taken_apart_are_logged_only_where_they_lose_bits() -> Outcome {
    let outputs = |ty: &str| {
        let text = format!(
            "{FULLSCREEN_VERTEX} struct Out {{ @location(0) color: vec4f, @location(1) id: {ty} }} @fragment fn fragment() -> Out {{ return Out(); }}"
        );
        PipelineDesc::new(Shader::new("subject", text))
    };
    let rows = fragment(
        "struct Row { cells: array<f32, 2> } var<private> rows: array<Row, 2>; fn f() -> Row { return rows[0]; }",
        "vec4f(f().cells[0])",
    );
    let faulty =
        Requirements::default().restrict(Restrictions::default().imitate(DriverFault::NarrowStructs));
    for (requirements, count) in [(Requirements::default(), 0), (faulty, 1)] {
        let engine = crate::support::engine(Config::default().requirements(requirements));
        for (desc, count) in [(outputs("u32"), count), (outputs("f32"), 0), (rows.clone(), count)] {
            engine.gpu().pipeline(&desc)?;
            let warnings = logged_warnings();
            assert!(
                warnings.len() == count && warnings.iter().all(|text| text.contains("gl::struct-precision")),
                "{warnings:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_helper_that_chrome_would_pair_wrongly_is_refused() {
    let declarations =
        "@group(0) @binding(0) var color: texture_2d<f32>; @group(0) @binding(1) var smooth_sampler: sampler;
        @group(0) @binding(2) var heights: texture_2d<f32>; @group(0) @binding(3) var nearest: sampler;
        fn tap(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSampleLevel(t, s, vec2f(), 0.0); }";
    let rule = |second: &str| {
        let desc =
            fragment(declarations, &format!("tap(color, smooth_sampler) * {second}")).unfiltered("heights");
        gpu().pipeline(&desc).err().map(|error| error.rule())
    };
    assert_eq!(rule("tap(heights, nearest)"), Some(Some(Rule::HelperPairs)));
    assert_eq!(rule("textureSampleLevel(heights, nearest, vec2f(), 0.0)"), None);
}

fn clear_all(gpu: &Gpu, formats: &[TextureFormat]) -> Outcome {
    let add = |targets: RenderTargets, &format| {
        gpu.texture(&small(format)).map(|texture| targets.color(ColorTarget::clear(&texture, [0.0; 4])))
    };
    let targets = formats.iter().try_fold(RenderTargets::new("subject"), add)?;
    encode(gpu, |encoder| encoder.render(&targets, |_| Ok(())))
}

impl Case {
    fn run(&self, gpu: &Gpu, breaks: bool) -> Outcome {
        match self {
            Self::Call(call) => call(gpu, breaks),
            Self::Shaders(texts) => corpus::compile(gpu, &texts[usize::from(!breaks)]),
        }
    }
}

fn cases() -> Vec<(Rule, Case)> {
    let shaders =
        corpus::pairs().into_iter().map(|pair| (pair.rule, Case::Shaders([pair.breaking, pair.near])));
    calls().into_iter().map(|(rule, call)| (rule, Case::Call(call))).chain(shaders).collect()
}

const WITH_TESTS_OF_THEIR_OWN: [Rule; 2] = [Rule::GlStructPrecision, Rule::HelperPairs];

#[test]
fn every_rule_has_a_case() {
    let tested: Vec<_> = cases()
        .iter()
        .map(|(rule, _)| *rule)
        .chain(advisory_calls().map(|(rule, _)| rule))
        .chain(WITH_TESTS_OF_THEIR_OWN)
        .collect();
    let untested: Vec<_> = Rule::ALL.iter().filter(|rule| !tested.contains(rule)).collect();
    assert!(untested.is_empty(), "{untested:?}");
}

#[test]
fn each_rule_is_refused_with_its_id_and_its_near_miss_is_accepted() {
    let (compat, floor) = (gpu(), gpu_with(Requirements::none().restrict(Restrictions::default().floor())));
    let fallback = gpu_with(Requirements::none().level(LevelRequest::Exactly(Level::Fallback)));
    assert_eq!(compat.profile().level, Level::Compat);
    for (index, (rule, case)) in cases().into_iter().enumerate() {
        let weak = match rule {
            Rule::LanguageFeature => &floor,
            _ if rule.applies_up_to() == Level::Fallback => &fallback,
            _ => &compat,
        };
        let error = case.run(weak, true).expect_err(&format!("case {index} of {rule} was accepted"));
        let message = error.to_string();
        assert_eq!(error.rule(), Some(rule), "case {index}: {message}");
        assert!(
            [rule.id(), "subject", "help: "].iter().all(|part| message.contains(part)),
            "case {index}: {message}"
        );
        case.run(weak, false)
            .unwrap_or_else(|error| panic!("the near miss of case {index} of {rule} was refused: {error}"));
        assert_eq!(weak.take_errors(), [""; 0], "case {index} of {rule}");
    }
}

#[test]
fn core_accepts_what_weaker_levels_refuse() {
    let features = [Feature::Float32Filterable, Feature::IndirectFirstInstance, Feature::ShaderF16];
    let needs = features.into_iter().fold(Requirements::default(), Requirements::require_feature);
    let core = core_gpu(needs.require_limit(Limit::ColorAttachmentBytesPerSample, 64));
    for (index, (rule, case)) in
        cases().into_iter().enumerate().filter(|(_, (rule, _))| !rule.id().starts_with("wgsl::"))
    {
        case.run(&core, true).unwrap_or_else(|error| panic!("case {index} of {rule} was refused: {error}"));
    }
}

/// wgpu makes this check, against the limit that the engine asked it for.
#[test]
fn points_use_up_one_inter_stage_variable() {
    let floor = gpu_with(Requirements::none().restrict(Restrictions::default().floor()));
    let draw = |topology, count| {
        let members: String = (0..count).map(|index| format!("@location({index}) v{index}: f32,")).collect();
        let text = format!(
            "struct Out {{ @builtin(position) position: vec4f, {members} }}
            @vertex fn vertex() -> Out {{ return Out(); }}
            @fragment fn fragment() -> @location(0) vec4f {{ return vec4f(); }}"
        );
        draw_with(&floor, &PipelineDesc::new(Shader::new("subject", text)).topology(topology), &[])
    };
    draw(PrimitiveTopology::TriangleList, 15).unwrap();
    draw(PrimitiveTopology::PointList, 14).unwrap();
    let message = draw(PrimitiveTopology::PointList, 15).unwrap_err().to_string();
    assert!(message.contains("PointList"), "{message}");
}
