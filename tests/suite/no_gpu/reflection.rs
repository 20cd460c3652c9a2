//! The generator reads resources and sizes without naga, which is its oracle here.

use engine_core::{
    gpu::{Profile, VariantOptions},
    prelude::*,
    wgsl::generate,
};

use crate::support::{Result, corpus, reflection::assert_agrees_with_naga};

#[test]
fn layouts_are_nagas() -> Result {
    let declarations =
        "enable f16; const N = 3u; const SIZE = vec2(N * 2, 0x5); alias Row = array<Inner, (SIZE.x - 1) / 2>;
        struct Inner { a: f32, b: vec3<i32>, c: u32 } alias Real = f32;
        struct Padded { @size(20) a: f32, @align(1 << 5) b: vec2u, c: mat3x2f, }
        struct Shifted { a: array<vec4f, 1u << N>, b: vec3<f32,>, c: f32 } const IS_MORE = 1.5 > 1.0;
        struct Halves { a: f16, b: vec3h, c: mat3x3h, d: f16 }
        struct Tail { count: atomic<u32>, rows: Row, rest: array<vec3<Real>> }";
    let types = [
        "Inner",
        "Padded",
        "Halves",
        "Tail",
        "Row",
        "array<array<mat2x3<f32>, 2>, SIZE[1]>",
        "array<Padded>",
        "vec3f",
        "Shifted",
        "array<f32, u32(ceil(f32(100) * 0.07))>",
        "array<f32, u32(0.29f * 100f)>",
        "array<f32, select(2u, 5u, IS_MORE) / 2u * 2u>",
        "array<f32,max(N,4)>",
    ];
    let mut profile = Profile::floor(Level::Core);
    profile.features.insert(Feature::ShaderF16);
    for ty in types {
        let text = format!(
            "{declarations} @group(N - 2) @binding(7 % 4) var<storage, read_write> data: {ty};
            @compute @workgroup_size(1) fn main() {{ _ = &data; }}"
        );
        let variant = generate(&Shader::new(ty, text), &profile, &VariantOptions::default())?;
        assert_eq!((variant.bindings[0].group, variant.bindings[0].binding), (1, 3));
        assert_agrees_with_naga(&variant);
    }
    Ok(())
}

#[test]
fn the_corpus_binds_what_naga_says() {
    let helpers = "@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: texture_2d<u32>;
        @group(0) @binding(2) var s: sampler; @group(0) @binding(3) var t: sampler; @group(0) @binding(4) var unused: texture_2d<f32>;
        fn inner(by: sampler, from_texture: texture_2d<f32>) -> vec4f { return textureSample((from_texture), by, vec2f()); }
        fn outer(s: texture_2d<f32>) -> vec4f { let unused = s; return inner(t, unused); }
        @fragment fn main() -> @location(0) vec4f { return outer(a) + vec4f(textureGather(0, b, s, vec2f())); }"
        .to_owned();
    let texts =
        corpus::webgpu_pairs().into_iter().flat_map(|pair| [pair.breaking, pair.near]).chain([helpers]);
    let mut count = 0;
    for (text, level) in texts.flat_map(|text| Level::ALL.map(|level| (text.clone(), level))) {
        let variant =
            generate(&Shader::new("corpus", &text), &Profile::floor(level), &VariantOptions::default());
        count += variant
            .iter()
            .filter(|variant| variant.violations.is_empty())
            .map(assert_agrees_with_naga)
            .count();
    }
    assert!(count > 100, "{count}");
}

#[test]
fn a_workgroups_size_follows_constants_and_overrides() -> Result {
    let head = "override WIDE: bool = false; override SIDE = 4u; @id(7) override DEPTH: u32 = 1; const TILE = vec2<u32>(8, 2);";
    let sizes = [
        ("select(2, 16, WIDE), SIDE * 2, DEPTH", [2, 8, 1], [16, 6, 2]),
        ("TILE.x, u32(ceil(f32(TILE.y) * 1.25)), 7 / 2", [8, 3, 3], [8, 3, 3]),
        ("select(1u, 5u, SIDE >= 4 && !WIDE),", [5, 1, 1], [1, 1, 1]),
    ];
    let given = VariantOptions::default().constant("WIDE", 1.0).constant("SIDE", 3.0).constant("7", 2.0);
    for (size, by_default, when_given) in sizes {
        let shader = Shader::new("sizes", format!("{head} @compute @workgroup_size({size}) fn main() {{}}"));
        for (options, expected) in [(&VariantOptions::default(), by_default), (&given, when_given)] {
            let variant = generate(&shader, &Profile::floor(Level::Core), options)?;
            assert_eq!(variant.entry_points[0].workgroup_size, expected, "{size}");
        }
    }
    let beyond = Shader::new("beyond", "@compute @workgroup_size(countOneBits(7)) fn main() {}");
    let error = generate(&beyond, &Profile::floor(Level::Core), &VariantOptions::default()).unwrap_err();
    assert!(error.to_string().starts_with("beyond:1:26: the engine cannot evaluate"), "{error}");
    Ok(())
}
