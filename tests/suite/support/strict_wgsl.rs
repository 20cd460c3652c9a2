//! Shaders that naga takes and WGSL does not, each beside a near one that is valid.

use engine_core::gpu::Rule;

use super::corpus::{Pair, compute, fragment, into_pairs, render};

const GIVEN: &str =
    "struct Given { f: f32, i: i32, n: u32, m: u32 } @group(0) @binding(0) var<uniform> given: Given;
    @group(0) @binding(1) var t: texture_2d<f32>; @group(0) @binding(2) var s: sampler;";

/// Each `#` in a body takes the first text, and then the second.
fn both(declarations: &str, body: &str, texts: [&str; 2]) -> [String; 2] {
    let prelude = "let f = given.f; let i = given.i; let n = given.n; let b = between.position.x > 1.0;";
    texts.map(|text| {
        fragment(&format!("{GIVEN} {declarations}"), &format!("{prelude} {body}")).replace('#', text)
    })
}

fn values(texts: [&str; 2]) -> [String; 2] {
    both("", "let value = #;", texts)
}

fn kernels(body: &str, texts: [&str; 2]) -> [String; 2] {
    let declarations = "var<workgroup> counts: array<u32, 8>; fn wait() { workgroupBarrier(); }
        fn set_to(to: ptr<function, u32>, value: u32) { *to = value; }
        fn peek(at: ptr<function, u32>) -> u32 { return *at; }";
    let inputs = "main(@builtin(local_invocation_index) own: u32, @builtin(workgroup_id) group: vec3u)";
    texts.map(|text| compute(declarations, "8", &body.replace('#', text)).replace("main()", inputs))
}

fn precedence() -> Vec<[String; 2]> {
    [
        ["b && b || b", "(b && b) || b"],
        ["n ^ n * 3u", "n ^ (n * 3u)"],
        ["n & n | n", "n & n & ~n"],
        ["n + 1u << n", "n + 1u < n"],
        ["n >> n >> n", "vec2<u32>(n) >> vec2<u32>(n)"],
        ["f < 1e-3 == b", "f < 1e-3 && f * 2. > -.5e+1"],
    ]
    .map(values)
    .into()
}

fn constants() -> Vec<[String; 2]> {
    let mut pairs = [
        ["f * 3.4028235e38", "f * 3.4028234e38"],
        ["1 << 31", "1u << 31"],
        ["bitcast<f32>(0x7f800000u | 1u)", "bitcast<f32>(0x7f700000u | 1u)"],
        ["unpack2x16float(0x7c00u)", "unpack2x16float(0x7bffu)"],
        ["pack2x16float(vec2f(70000.0))", "pack2x16float(vec2f(65504.0))"],
        ["sqrt(mix(1f, -3f, 0.5))", "sqrt(mix(1f, -3f, 0.125))"],
        ["i / bitcast<i32>(0u)", "i / bitcast<i32>(1u)"],
        ["n / select(0u, 2u, false && true)", "n / select(0u, 2u, true && true)"],
        ["n / u32((false || false) || !true)", "n / u32((false || b) || !true)"],
        ["n / pack4x8unorm(vec4f(-1.0))", "n / pack4x8snorm(vec4f(-1.0))"],
        ["vec4f(f)[bitcast<u32>(4i)]", "vec4f(f)[bitcast<u32>(3i)]"],
        ["clamp(vec2f(f), vec2f(0.0, 2.0), vec2f(1.0))", "clamp(vec2f(f), vec2f(0.0, 1.0), vec2f(1.0))"],
        [
            "vec2f(vec2i(clamp(i32(f), frexp(64.0f).exp, 6)))",
            "vec2f(vec2i(clamp(i32(f), frexp(63.0f).exp, 6)))",
        ],
        [
            "clamp(vec2f(f), modf(vec2f(2.5)).whole, vec2f(1.0))",
            "clamp(vec2f(f), modf(vec2f(2.5)).fract, vec2f(1.0))",
        ],
        ["smoothstep(0.5, 0.5, f)", "smoothstep(1.0, 0.5, f)"],
        ["ldexp(f, 129)", "ldexp(f, 128)"],
        ["textureSample(t, s, vec2f(f), vec2i(8, 0))", "textureSample(t, s, vec2f(f), vec2i(7, -8))"],
    ]
    .map(values)
    .to_vec();
    pairs.push(both("", "# low = 1.0; sum.x = clamp(f, low, 0.0);", ["const", "let"]));
    pairs
}

fn control_flow() -> Vec<[String; 2]> {
    vec![
        both("", "loop { switch i { default: { break; } } # }", ["", "break;"]),
        both("fn shade() -> f32 { discard; # }", "sum.x = shade();", ["", "return 0.0;"]),
        both(
            "",
            "loop { # continuing { break if last; } }",
            ["if b { continue; } let last = b;", "let last = b; if b { continue; }"],
        ),
    ]
}

fn uniformity() -> Vec<[String; 2]> {
    vec![
        both("", "if # { return sum; } sum = textureSample(t, s, vec2f(f));", ["b", "f > 0.0"]),
        both("", "if b { # } sum.x = dpdx(f);", ["return sum;", "discard;"]),
        kernels("if # < 4u { wait(); }", ["own", "group.x"]),
        kernels(
            "var steps = 1u; if own == 0u { # } for (; steps > 0u; steps--) { wait(); }",
            ["steps = 2u;", "counts[0] = 2u;"],
        ),
        kernels(
            "var last = 0u; var next = 0u; loop { wait(); if last > 0u { break; } last = next; next = #; }",
            ["own", "1u"],
        ),
        kernels(
            "var count = own; set_to(&count, #); if count > 0u { wait(); }",
            ["counts[0]", "workgroupUniformLoad(&counts[0])"],
        ),
        kernels(
            "var count = 1u; if # == 0u { _ = peek(&count); } if count > 0u { wait(); }",
            ["own", "group.x"],
        ),
        kernels("_ = workgroupUniformLoad(&counts[#]);", ["own", "group.x"]),
    ]
}

fn validity() -> Vec<[String; 2]> {
    let atomic = "@group(1) @binding(0) var<storage, #> count: atomic<u32>;";
    vec![
        both("", "# one = 1; switch i { case one: {} default: {} }", ["let", "const"]),
        both("# fn helper() {}", "helper();", ["@workgroup_size(1)", ""]),
        both("struct Spare { @location(0) a: f32, @location(#) b: f32 }", "var spare: Spare;", ["0", "1"]),
        both("var<#> shared_sum: f32;", "sum.x = shared_sum;", ["workgroup", "private"]),
        both(atomic, "sum.x = f32(atomicLoad(&count));", ["read", "read_write"]),
        both(&atomic.replace('#', "read_write"), "#;", ["count = 1u", "atomicStore(&count, 1u)"]),
        both(
            "@group(1) @binding(0) var sky: texture_cube<f32>;",
            "sum = textureSample(sky, s, vec3f(f)#);",
            [", vec3i(1)", ""],
        ),
        ["1i, 1u", "1, 1u"].map(|size| compute("", size, "")),
    ]
}

fn complexity() -> Vec<[String; 2]> {
    vec![
        [130, 100].map(|count| {
            both("", &format!("if b {{}} {}", "else if b {}".repeat(count)), ["", ""])[0].clone()
        }),
        both(
            "fn first() -> f32 { var all: array<f32, #>; return all[0]; }",
            "sum.x = first();",
            ["70000", "7"],
        ),
    ]
}

/// The pairs whose first shader no device at any level may be given. Dawn refuses each.
pub(crate) fn pairs() -> Vec<Pair> {
    let swap = "fn swap(a: ptr<function, f32>, b: ptr<function, f32>) { let old = *a; *a = *b; *b = old; }";
    let add =
        "var<private> total: f32; var<private> other: f32; fn add(to: ptr<private, f32>) { *to += total; }";
    let aliasing = vec![
        both(swap, "var x = f; var y = f; swap(&x, &#);", ["x", "y"]),
        both(add, "add(&#);", ["total", "other"]),
    ];
    let interface = ["vec2f", "vec4f"].map(|ty| {
        render("", "", "@location(0) color: vec4f", "vec4f()", "", "")
            .replace("between: Between", &format!("@location(0) color: {ty}"))
    });
    let lists = [
        (Rule::Precedence, precedence()),
        (Rule::Constant, constants()),
        (Rule::ControlFlow, control_flow()),
        (Rule::Uniformity, uniformity()),
        (Rule::Aliasing, aliasing),
        (Rule::Validity, validity()),
        (Rule::Complexity, complexity()),
        (Rule::StageInterface, vec![interface]),
    ];
    into_pairs(lists.into_iter().flat_map(|(rule, pairs)| pairs.into_iter().map(move |pair| (rule, pair))))
}

/// Valid WGSL that a compiler beneath wgpu cannot take.
pub(crate) fn beyond_compilers() -> Vec<Pair> {
    let depths = "@group(1) @binding(0) var depths: texture_depth_2d_array; @group(1) @binding(1) var compare: sampler_comparison;";
    let nested = "struct D { x: vec4f } struct C { d: D } struct B { c: C } struct A { b: B } @group(1) @binding(0) var<uniform> deep: #;";
    let unused = "var<private> total: f32; var<private> other: f32; fn count(unused: ptr<private, f32>) { total += 1.0; }";
    into_pairs([
        (
            Rule::GlShaderBuiltin,
            both(
                depths,
                "sum.x = textureSampleCompare#(depths, compare, vec2f(f), 0, f, vec2i(1));",
                ["", "Level"],
            ),
        ),
        (
            Rule::GlShaderBuiltin,
            both(
                "@group(1) @binding(0) var ramp: texture_#<f32>;",
                "_ = textureDimensions(ramp);",
                ["1d", "2d"],
            ),
        ),
        (
            Rule::GlLayout,
            both(
                "@group(1) @binding(0) var<uniform> affine: #;",
                "sum.x = affine[0].x;",
                ["mat3x2f", "mat4x2f"],
            ),
        ),
        (Rule::GlAliasing, both(unused, "count(&#);", ["total", "other"])),
        (Rule::ShaderLimit, both(nested, "_ = deep;", ["A", "B"])),
        (Rule::ShaderLimit, both("", "let #_x = f;", ["webgl", "web"])),
        (Rule::LanguageFeature, both("", "let to = &sum; #.x = f;", ["to", "(*to)"])),
        (Rule::LanguageFeature, values(["pack4xU8(vec4(n))", "pack4x8unorm(vec4(f))"])),
        (
            Rule::SpirvConstant,
            both("override bits = 1u;", "# value = bitcast<f32>(bits); sum.x = value;", ["var", "let"]),
        ),
        (
            Rule::SpirvConstant,
            both("struct Pair { xy: vec2f }", "sum = vec4f(#, 0.0, 1.0);", ["Pair().xy", "vec2f()"]),
        ),
        (
            Rule::SpirvConstant,
            both(
                "override more = 1u; struct Frame { axes: mat4x4f }",
                "# frame = Frame(mat4x4f()); sum = vec4f(sum.x, sum.y, frame.axes[0][1], frame.axes[n + more][n]);",
                ["let", "var"],
            ),
        ),
    ])
}
