//! Shaders on both sides of every shader rule and limit.

use engine_core::{
    gpu::{
        GpuError, Lowering, Rule, TargetFormats, TextureFormat, VariantOptions, VertexFormat, VertexLayout,
    },
    prelude::*,
};

use super::strict_wgsl;

pub(crate) struct Pair {
    pub(crate) rule: Rule,
    pub(crate) breaking: String,
    pub(crate) near: String,
}

fn repeat(count: u32, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect()
}

/// A vertex and a fragment entry point. `varyings` are members of the struct between them.
pub(super) fn render(
    declarations: &str,
    inputs: &str,
    varyings: &str,
    vertex: &str,
    parameters: &str,
    fragment: &str,
) -> String {
    format!(
        "{declarations}
struct Between {{ @builtin(position) position: vec4f, {varyings} }}
@vertex fn vertex({inputs}) -> Between {{ var out: Between; out.position = {vertex}; return out; }}
@fragment fn fragment(between: Between, {parameters}) -> @location(0) vec4f {{ var sum = vec4f(); {fragment} return sum; }}
"
    )
}

pub(super) fn fragment(declarations: &str, body: &str) -> String {
    render(declarations, "", "", "vec4f()", "", body)
}

fn vertex(declarations: &str, position: &str) -> String {
    render(declarations, "", "", position, "", "")
}

fn varying(member: &str) -> String {
    render("", "", member, "vec4f()", "", "")
}

pub(super) fn compute(declarations: &str, size: &str, body: &str) -> String {
    format!("{declarations}\n@compute @workgroup_size({size}) fn main() {{ {body} }}\n")
}

/// Declares and uses `count` resources in the fragment stage. `#` stands for each one's number.
fn many(count: u32, shared: &str, declaration: &str, usage: &str) -> String {
    let numbered = |text: &str, index: u32| text.replace('#', &index.to_string());
    let declarations =
        repeat(count, |index| format!("@group(0) @binding({index}) {}\n", numbered(declaration, index)));
    fragment(&format!("{shared}\n{declarations}"), &repeat(count, |index| numbered(usage, index)))
}

fn attributes(count: u32, builtins: &str) -> String {
    render(
        "",
        &(repeat(count, |index| format!("@location({index}) a{index}: f32, ")) + builtins),
        "",
        "vec4f()",
        "",
        "",
    )
}

fn varyings(count: u32, parameters: &str) -> String {
    render(
        "",
        "",
        &repeat(count, |index| format!("@location({index}) v{index}: vec4f, ")),
        "vec4f()",
        parameters,
        "",
    )
}

const DEPTH: &str =
    "@group(0) @binding(0) var depth: texture_depth_2d; @group(0) @binding(1) var plain: sampler;
@group(0) @binding(2) var compare: sampler_comparison; @group(0) @binding(3) var floats: texture_2d<f32>;";
const SAMPLERS: &str = "@group(1) @binding(0) var first: sampler; @group(1) @binding(1) var second: sampler;";
const COMPARE: &str = "sum.x = textureSampleCompare(depth, compare, vec2f(), 0.5);";
const INDICES: &str =
    "@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32";

fn compat_pairs() -> Vec<(Rule, [String; 2])> {
    let storage =
        "@group(0) @binding(0) var<storage> data: array<vec4f>; fn helper() -> vec4f { return data[0]; }";
    let storage_image = "@group(0) @binding(0) var image: texture_storage_2d<r32float, read>;";
    let write = |format| {
        compute(
            &format!("@group(0) @binding(0) var image: texture_storage_2d<{format}, write>;"),
            "1",
            "textureStore(image, vec2u(), vec4());",
        )
    };
    let sample_cube = |(ty, layer)| {
        fragment(
            &format!("{SAMPLERS} @group(0) @binding(0) var sky: {ty}<f32>;"),
            &format!("sum = textureSample(sky, first, vec3f(){layer});"),
        )
    };
    let masked = |output| {
        format!(
            "struct Out {{ @location(0) color: vec4f, {output} }}\n{}",
            fragment("", "").replace("@location(0) vec4f", "Out").replace("return sum", "return Out()")
        )
    };
    let helper = |call: &str| {
        fragment(
            "fn fine(x: f32) -> f32 { return dpdyFine(x); } fn outer(x: f32) -> f32 { return fine(x); }",
            call,
        )
    };
    let through_alias = |call| {
        fragment(
            &format!(
                "{DEPTH} alias Depth = texture_depth_2d; fn load(d: Depth) -> f32 {{ return textureLoad(d, vec2u(), 0); }}"
            ),
            call,
        )
    };
    let both_samplers = "sum += textureSample(t#, first, vec2f()) + textureSample(t#, second, vec2f());";
    let pairs = |count, usage| many(count, SAMPLERS, "var t#: texture_2d<f32>;", usage);
    vec![
        (Rule::CubeArray, [("texture_cube_array", ", 0"), ("texture_cube", "")].map(sample_cube)),
        (Rule::Rg32Storage, ["rg32float", "rgba32float"].map(write)),
        (Rule::Rg32Storage, ["rg32uint", "r32uint"].map(write)),
        (Rule::Rg32Storage, ["rg32sint", "rgba32sint"].map(write)),
        (Rule::VertexStorage, [vertex(storage, "helper()"), fragment(storage, "sum = helper();")]),
        (
            Rule::VertexStorage,
            [vertex(storage, "vec4f(f32(arrayLength(&data)))"), vertex(storage, "vec4f()")],
        ),
        (
            Rule::VertexStorage,
            [
                vertex(storage_image, "textureLoad(image, vec2u())"),
                fragment(storage_image, "sum = textureLoad(image, vec2u());"),
            ],
        ),
        (Rule::FragmentStorage, [5, 4].map(|count| many(count, "", "var<storage> b#: vec4f;", "sum += b#;"))),
        (Rule::IndexAttributes, [16, 15].map(|count| attributes(count, "@builtin(vertex_index) index: u32"))),
        (Rule::IndexAttributes, [15, 14].map(|count| attributes(count, INDICES))),
        (Rule::IndexAttributes, [attributes(16, "@builtin(instance_index) index: u32"), attributes(16, "")]),
        (
            Rule::SampleMask,
            ["@builtin(sample_mask) mask: u32", "@builtin(frag_depth) depth: f32"].map(masked),
        ),
        (Rule::SampleIndex, ["@builtin(sample_index) index: u32", ""].map(|input| varyings(1, input))),
        (
            Rule::Interpolation,
            ["@location(0) @interpolate(linear) v: f32", "@location(0) @interpolate(perspective) v: f32"]
                .map(varying),
        ),
        (
            Rule::Interpolation,
            [
                "@location(0) @interpolate(perspective, sample) v: f32",
                "@location(0) @interpolate(perspective, centroid) v: f32",
            ]
            .map(varying),
        ),
        (
            Rule::FlatEither,
            ["@location(0) @interpolate(flat) v: u32", "@location(0) @interpolate(flat, either) v: u32"]
                .map(varying),
        ),
        (
            Rule::FlatEither,
            [
                "@location(0) @interpolate(flat, first) v: vec2f",
                "@location(0) @interpolate(flat, either) v: vec2f",
            ]
            .map(varying),
        ),
        (
            Rule::DepthLoad,
            ["sum.x = textureLoad(depth, vec2u(), 0);", "sum = textureLoad(floats, vec2u(), 0);"]
                .map(|body| fragment(DEPTH, body)),
        ),
        (Rule::DepthLoad, ["sum.x = load(depth);", COMPARE].map(through_alias)),
        (
            Rule::DepthSampler,
            ["sum.x = textureSample(depth, plain, vec2f());", COMPARE].map(|body| fragment(DEPTH, body)),
        ),
        (
            Rule::DepthSampler,
            [
                "sum.x = textureSampleLevel(depth, plain, vec2f(), 0);",
                "sum.x = textureSampleCompareLevel(depth, compare, vec2f(), 0.5);",
            ]
            .map(|body| fragment(DEPTH, body)),
        ),
        (
            Rule::DepthSampler,
            [
                "sum = textureGather(depth, plain, vec2f());",
                "sum = textureGatherCompare(depth, compare, vec2f(), 0.5);",
            ]
            .map(|body| fragment(DEPTH, body)),
        ),
        (
            Rule::FineDerivative,
            ["sum = dpdxFine(between.position);", "sum = dpdxCoarse(between.position);"]
                .map(|body| fragment("", body)),
        ),
        (
            Rule::FineDerivative,
            ["sum = fwidthFine(between.position);", "sum = fwidth(between.position); // not fwidthFine\n"]
                .map(|body| fragment("", body)),
        ),
        (Rule::FineDerivative, ["if false { sum.x = outer(1.0); }", ""].map(helper)),
        (
            Rule::TextureSamplerPairs,
            [pairs(9, both_samplers), pairs(16, "sum += textureSample(t#, first, vec2f());")],
        ),
    ]
}

fn limit_pairs() -> Vec<[String; 2]> {
    let sized = |size| compute("", size, "");
    let uniform = |count| {
        fragment(
            &format!("const COUNT = {count}; @group(0) @binding(0) var<uniform> table: array<vec4f, COUNT>;"),
            "sum = table[0];",
        )
    };
    let output = |location| fragment("", "").replace("-> @location(0)", &format!("-> @location({location})"));
    vec![
        ["129", "128"].map(sized),
        ["1, 256", "1, 128"].map(sized),
        ["16, 16", "16, 8"].map(sized),
        ["4, 4, 9", "2, 1, 64"].map(sized),
        ["const SIDE = 6 * 2;", "const SIDE = 11;"].map(|constant| compute(constant, "SIDE, SIDE", "")),
        ["override size = 256u;", "override size = 64u;"].map(|constant| compute(constant, "size", "")),
        ["override half = 65u;", "override half = 64u;"].map(|constant| compute(constant, "half * 2u", "")),
        [1025, 1024].map(uniform),
        [16, 15].map(|count| varyings(count, "")),
        [15, 14].map(|count| varyings(count, "@builtin(front_facing) front: bool")),
        ["@location(15) v: f32", "@location(14) v: f32"].map(varying),
        [4, 3].map(output),
    ]
}

/// What the engine refuses and Dawn does not.
fn engine_pairs() -> Vec<(Rule, [String; 2])> {
    let texture = format!(
        "{SAMPLERS} @group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var u: texture_2d<f32>;"
    );
    let textured = |body| fragment(&texture, body);
    let spread = |count| {
        many(
            count,
            "@group(1) @binding(0) var height: texture_2d<f32>;",
            "var t#: texture_2d<f32>;",
            "sum += textureLoad(t#, vec2u(), 0);",
        )
    };
    let uniform = |ty| fragment(&format!("@group(0) @binding(0) var<uniform> u: {ty};"), "sum.x = u.x;");
    let pixel = "let bits = u32(between.position.x);";
    vec![
        (
            Rule::GlTwoSamplers,
            ["t", "u"].map(|other| {
                textured("sum = textureSample(t, first, vec2f()) + textureSample(#, second, vec2f());")
                    .replace('#', other)
            }),
        ),
        (
            Rule::GlBindingCount,
            [16, 15].map(|count| {
                spread(count)
                    .replace("out.position = vec4f()", "out.position = textureLoad(height, vec2u(), 0)")
            }),
        ),
        (
            Rule::GlTextureNumLevels,
            ["sum.x = f32(textureNumLevels(t));", "sum.x = f32(textureDimensions(t, 1).x);"].map(textured),
        ),
        (Rule::SampleMask, [sample_mask_input(), varyings(0, "@builtin(front_facing) front: bool")]),
        (Rule::NoCompute, [compute("", "1", ""), fragment("", "")]),
        (
            Rule::NoStorage,
            [
                many(1, "", "var<storage, read_write> b#: vec4f;", "b# = sum;"),
                many(1, "", "var<uniform> b#: vec4f;", "sum = b#;"),
            ],
        ),
        (
            Rule::ShaderBuiltin,
            ["sum = textureGather(0, t, first, vec2f());", "sum = textureSample(t, first, vec2f());"]
                .map(textured),
        ),
        (
            Rule::ShaderBuiltin,
            ["array<array<f32, 2>, 2>", "mat2x2f"]
                .map(|ty| fragment("", &format!("{pixel} var grid: {ty}; sum.x = grid[bits][0];"))),
        ),
        (Rule::UniformSize, ["vec2f", "vec4f"].map(uniform)),
        (Rule::Feature, ["enable f16;", ""].map(|directive| fragment(directive, ""))),
        (
            Rule::LanguageFeature,
            ["requires pointer_composite_access;", ""].map(|directive| fragment(directive, "")),
        ),
    ]
}

/// The one place where the check is stricter than Dawn, which refuses `sample_mask` only as an output.
pub(crate) fn sample_mask_input() -> String {
    varyings(0, "@builtin(sample_mask) mask: u32")
}

pub(super) fn into_pairs(pairs: impl IntoIterator<Item = (Rule, [String; 2])>) -> Vec<Pair> {
    pairs.into_iter().map(|(rule, [breaking, near])| Pair { rule, breaking, near }).collect()
}

/// The pairs for WebGPU's own rules and limits.
pub(crate) fn webgpu_pairs() -> Vec<Pair> {
    into_pairs(compat_pairs().into_iter().chain(limit_pairs().into_iter().map(|pair| (Rule::Limit, pair))))
}

pub(crate) fn pairs() -> Vec<Pair> {
    [webgpu_pairs(), into_pairs(engine_pairs()), strict_wgsl::pairs(), strict_wgsl::beyond_compilers()]
        .into_iter()
        .flatten()
        .collect()
}

/// Has the driver compile a shader of the corpus, with lowering off.
pub(crate) fn compile(gpu: &Gpu, text: &str) -> Result<(), GpuError> {
    let shader = Shader::new("subject", text);
    if text.contains("@compute") {
        return gpu.compute_pipeline(shader, VariantOptions::default().lowering(Lowering::Off)).map(drop);
    }
    let inputs = (0..16).filter(|index| text.contains(&format!(" a{index}: f32")));
    let layout = inputs.fold(VertexLayout::per_vertex(), |layout, location| {
        layout.attribute(location, VertexFormat::Float32)
    });
    let desc = PipelineDesc::new(shader).lowering(Lowering::Off).vertex_buffer(layout);
    // Only the targets that the shader writes may have a write mask.
    let output = (0..8).find(|location| text.contains(&format!("-> @location({location})"))).unwrap_or(0);
    let desc = if output > 0 { desc.targets([(None, engine_core::gpu::ColorWrites::empty())]) } else { desc };
    let formats =
        TargetFormats::new(vec![TextureFormat::R8Unorm; output + 1], Some(TextureFormat::Depth32Float));
    gpu.pipeline(&desc)?.prepare(gpu, &formats)
}
