use std::collections::BTreeSet;

use engine_core::{
    gpu::{Lowering, Rule, ShaderError, VariantOptions},
    prelude::*,
    wgsl::{BindingRole, Variant, check_shader, generate, portable_profile},
};

use crate::support::{Result, corpus, variants};

fn variant(text: &str, level: Level, lowering: Lowering) -> std::result::Result<Variant, ShaderError> {
    generate(
        &Shader::new("test.wesl", text),
        &portable_profile(level),
        &VariantOptions::default().lowering(lowering),
    )
}

fn broken_rules(text: &str, lowering: Lowering) -> Vec<Rule> {
    variant(text, Level::Compat, lowering)
        .unwrap()
        .violations
        .iter()
        .map(|violation| violation.rule())
        .collect()
}

#[test]
fn the_check_tells_the_two_sides_of_each_rule_apart() -> Result {
    for pair in corpus::webgpu_pairs() {
        let violations = check_shader(&Shader::new("breaking", &pair.breaking))?;
        assert!(
            violations
                .iter()
                .any(|violation| violation.rule() == pair.rule && violation.location().is_some()),
            "{}: {violations:?}",
            pair.breaking
        );
        assert_eq!(check_shader(&Shader::new("near", &pair.near))?, [], "{}", pair.near);
    }
    Ok(())
}

#[test]
fn each_kind_of_lowering_mends_its_own_rules() {
    let exact = [Rule::VertexStorage, Rule::FragmentStorage, Rule::DepthLoad, Rule::DepthSampler];
    for pair in corpus::webgpu_pairs() {
        let is_exact = exact.contains(&pair.rule) && !pair.breaking.contains("texture_storage");
        let is_approximate = matches!(pair.rule, Rule::FlatEither | Rule::FineDerivative);
        assert_eq!(broken_rules(&pair.breaking, Lowering::Exact).is_empty(), is_exact, "{}", pair.breaking);
        assert_eq!(
            broken_rules(&pair.breaking, Lowering::Approximate).is_empty(),
            is_exact || is_approximate,
            "{}",
            pair.breaking
        );
        let [as_written, lowered] = [Lowering::Off, Lowering::Approximate]
            .map(|lowering| variant(&pair.breaking, Level::Core, lowering).unwrap().wgsl);
        assert_eq!(lowered.trim_start_matches("diagnostic(off, derivative_uniformity); "), as_written);
    }
}

#[test]
fn less_usual_forms_are_lowered_too() {
    let depth = |helpers: &str, value: &str| {
        format!(
            "@group(0) @binding(0) var d: texture_depth_2d; {helpers} @fragment fn main() -> @location(0) vec4f {{ return vec4f({value}); }}"
        )
    };
    let size = "fn size(t: texture_depth_2d) -> vec2u { return textureDimensions(t); }";
    let buffers: String = (0..5)
        .map(|index| format!("@group(0) @binding({index}) var<storage> b{index}: array<f32>;"))
        .collect();
    let texts = [
        depth(
            &format!(
                "{size} fn middle(t: texture_depth_2d) -> f32 {{ return textureLoad(t, size(t) / 2, 0); }}"
            ),
            "middle(d)",
        ),
        depth("fn d_loaded_depth() {} const lowered_depth_load = 1;", "textureLoad(d, vec2u(), 0)"),
        format!(
            "{buffers} fn b1_data_word() {{}} @vertex fn main() -> @builtin(position) vec4f {{ return vec4f(b1[0]); }}"
        ),
        depth(size, "textureLoad(d, size(d) - 1, 0)"),
        depth("", "textureLoad(d, array<vec2<i32>, 2>()[1], 0)"),
        depth(
            "fn pick(a: array<i32, 2>, t: texture_depth_2d) -> f32 { return textureLoad(t, vec2i(a[0]), 0); }",
            "pick(array(1, 2), d)",
        ),
        format!(
            "{buffers} @vertex fn main() -> @builtin(position) vec4f {{ _ = &b0; return vec4f(b1[0]); }}"
        ),
        format!(
            "{buffers} @fragment fn main() -> @location(0) vec4f {{ let last = &b4; return vec4f(b0[0], b1[0], b2[0], b3[0] + (*last)[0]); }}"
        ),
    ];
    for text in texts {
        assert!(
            !broken_rules(&text, Lowering::Off).is_empty() && broken_rules(&text, Lowering::Exact).is_empty(),
            "{text}"
        );
    }
}

#[test]
fn what_needs_more_than_core_offers_is_refused_at_every_level() {
    let storing = |ty: &str| {
        format!(
            "@group(0) @binding(0) var t: texture_storage_2d<{ty}>; @compute @workgroup_size(1) fn main() {{ textureStore(t, vec2u(), vec4()); }}"
        )
    };
    let external = |uniforms: u32| {
        let declarations: String = (0..uniforms)
            .map(|index| format!("@group(1) @binding({index}) var<uniform> u{index}: vec4f;"))
            .collect();
        let uses: String = (0..uniforms).map(|index| format!(" + u{index}")).collect();
        format!(
            "{declarations} @group(0) @binding(0) var t: texture_external; @fragment fn main() -> @location(0) vec4f {{ return textureLoad(t, vec2u()){uses}; }}"
        )
    };
    let cases = [
        (Rule::Feature, ["rgba8unorm, read_write", "r32float, read_write"].map(storing)),
        (Rule::Feature, ["r8unorm, write", "rgba8unorm, write"].map(storing)),
        (Rule::Feature, ["rg16float, write", "rgba16float, write"].map(storing)),
        (Rule::Limit, [12, 11].map(external)),
    ];
    for (rule, [breaking, near]) in cases {
        assert_eq!(
            variant(&breaking, Level::Core, Lowering::Off).unwrap().violations[0].rule(),
            rule,
            "{breaking}"
        );
        assert_eq!(
            (broken_rules(&breaking, Lowering::Off), broken_rules(&near, Lowering::Off)),
            (vec![rule], vec![]),
            "{near}"
        );
    }
}

#[test]
fn what_cannot_be_lowered_is_reported_at_its_line() -> Result {
    let text = "\u{feff}// Windows line ends.\r\n@group(0) @binding(0) var<storage> lowered: array<vec4f>;\r\n\
        @group(0) @binding(1)\r\nvar<storage> aliased: array<vec4f>;\r\n\
        @vertex fn vertex() -> @builtin(position) vec4f { let all = &aliased; return lowered[0] + (*all)[1]; }\r\n\
        @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4f { return lowered[\r\n0] + dpdxFine(p); }";
    let violations = variant(text, Level::Compat, Lowering::Exact)?.violations;
    let places: Vec<_> = violations
        .iter()
        .map(|violation| (violation.rule(), violation.location().unwrap().to_string()))
        .collect();
    assert_eq!(
        places,
        [
            (Rule::VertexStorage, "test.wesl:4:14".to_owned()),
            (Rule::FineDerivative, "test.wesl:7:6".to_owned())
        ]
    );
    Ok(())
}

#[test]
fn an_error_in_an_imported_module_points_at_that_file() {
    let root = "import package::helper::slope;\n\n@fragment fn fragment() -> @location(0) vec4f {\n    return vec4f(slope(1.0));\n}";
    let check = |helper: &str| {
        check_shader(
            &Shader::new("root.wesl", root).with_module("helper", Shader::new("helper.wesl", helper)),
        )
    };
    let violations = check("// A comment.\n\nfn slope(x: f32) -> f32 {\n    let plain = dpdx(x);\n\n    return plain + dpdxFine(x);\n}").unwrap();
    assert_eq!(violations[0].location().unwrap().to_string(), "helper.wesl:6:20");
    for (helper, place) in [
        ("\nfn slope(x: f32) -> f32 {\n    return missing;\n}", "helper.wesl:3:12"),
        ("\n\nfn slope(x: f32 -> f32 {}", "helper.wesl:3:"),
    ] {
        let message = check(helper).unwrap_err().to_string();
        assert!(message.starts_with(place) && !message.contains('\n'), "{message}");
    }
    let message = check_shader(&Shader::new("root.wesl", root)).unwrap_err().to_string();
    assert!(message.starts_with("root.wesl") && message.contains("helper"), "{message}");
}

#[test]
fn a_local_of_the_same_name_is_not_lowered() -> Result {
    let text = "@group(0) @binding(0) var<storage> data: array<u32>;
        fn local() -> u32 { let data = array(1u, 2u); return data[1]; }
        @vertex fn vertex() -> @builtin(position) vec4f { return vec4f(f32(local() & data[0])); }";
    let lowered = variant(text, Level::Compat, Lowering::Exact)?;
    assert!(lowered.violations.is_empty() && lowered.wgsl.contains("return data[1];"), "{}", lowered.wgsl);
    assert_eq!(lowered.bindings[0].role, BindingRole::DataTexture);
    Ok(())
}

#[test]
fn a_data_array_stays_storage_where_the_stage_may_have_it() {
    let role = |level, name| {
        let variant = variants::legal_variant(&engine_shaders::GBUFFER.into(), &[], level);
        variant.bindings.into_iter().find(|binding| binding.name == name).unwrap().role
    };
    use BindingRole::{AsWritten, DataTexture};
    assert_eq!(Level::ALL.map(|level| role(level, "instances")), [DataTexture, DataTexture, AsWritten]);
    assert_eq!(Level::ALL.map(|level| role(level, "object_data")), [DataTexture, AsWritten, AsWritten]);
}

#[test]
fn the_engine_leaves_a_material_eight_textures_at_the_fallback_level() {
    // Occlusion is for opaque surfaces, and transmission for sorted ones.
    for last in ["provided_occlusion", "transmission"] {
        let flags = [&variants::LIGHTING[..7], &["skinned", "morphed", last]].concat();
        let variant = variants::legal_variant(
            &variants::with_providers(engine_shaders::FORWARD.into()),
            &flags,
            Level::Fallback,
        );
        let textures =
            variant.bindings.iter().filter(|binding| format!("{:?}", binding.ty).starts_with("Texture"));
        // The eighth is for a provider of indirect light or reflections.
        assert_eq!(textures.count(), 7);
    }
}

/// A flag that the list of variants lacks would never be shown to Dawn or glslang.
#[test]
fn the_list_of_variants_has_every_flag_of_the_built_in_shaders() -> Result {
    let mut in_files = BTreeSet::new();
    for folder in ["modules", "passes", "providers", "resources"] {
        for entry in
            std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders").join(folder).read_dir()?
        {
            let text = std::fs::read_to_string(entry?.path())?;
            let conditions = text
                .split("if(")
                .skip(1)
                .filter_map(|rest| Some(rest.split_once(") ").or(rest.split_once(")\n"))?.0));
            let flags = conditions.flat_map(|condition| condition.split(['!', '&', '|', ' ', '(', ')']));
            in_files.extend(flags.filter(|flag| !flag.is_empty()).map(str::to_owned));
        }
    }
    let listed = variants::built_in().into_iter().flat_map(|(_, flags)| flags).chain(["f16"]);
    assert_eq!(in_files, listed.map(str::to_owned).collect());
    Ok(())
}

#[test]
fn a_write_that_fxc_cannot_address_is_a_warning_at_its_line() -> Result {
    let writes = [
        ("v[i] = 1.0;", true),
        ("v[i] += 1.0;", true),
        ("m[i] = v;", true),
        ("m[i].x = 1.0;", true),
        ("a[0][i] = 1.0;", true),
        ("shared_vector[i] = 1.0;", true),
        ("v[1] = v[i];", false),
        ("a[i].y = m[i][i];", false),
        ("stored[i] = 1.0;", false),
    ];
    for (write, is_refused) in writes {
        let text = format!(
            "@group(0) @binding(0) var<storage, read_write> stored: vec4f; var<workgroup> shared_vector: vec4f;
            @compute @workgroup_size(1) fn main() {{ var v: vec4f; var m: mat4x4f; var a: array<vec4f, 4>;
            for (var i = 0; i < 4; i++) {{ if i > 0 {{ {write} }} }} }}"
        );
        let variant = variant(&text, Level::Core, Lowering::Exact)?;
        let found =
            variant.warnings.iter().map(|warning| (warning.rule(), warning.location().map(|at| at.line)));
        assert!(
            found.eq(is_refused.then_some((Rule::FxcIndexedWrite, Some(3)))),
            "{write}: {:?}",
            variant.warnings
        );
        assert_eq!(check_shader(&Shader::new("released", text))?, []);
    }
    Ok(())
}
