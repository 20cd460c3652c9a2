//! Lists the variants of the built-in shaders.

use std::collections::BTreeSet;

use engine_core::{
    gpu::{Profile, Rule, ShaderStage, VariantOptions},
    prelude::*,
    wgsl::{Variant, generate},
};

/// The flags that are set in one variant.
type Flags = Vec<&'static str>;

/// Sets of flags, of which a variant has one.
type Choice = Vec<Flags>;

pub(crate) const TEXTURES: [&str; 20] = [
    "has_base_color_texture",
    "has_normal_texture",
    "has_metallic_roughness_texture",
    "has_emissive_texture",
    "has_lightmap_texture",
    "has_transmission_texture",
    "has_occlusion_texture",
    "has_clearcoat_texture",
    "has_sheen_color_texture",
    "has_specular_color_texture",
    "has_specular_texture",
    "has_clearcoat_roughness_texture",
    "has_clearcoat_normal_texture",
    "has_sheen_roughness_texture",
    "has_thickness_texture",
    "has_iridescence_texture",
    "has_iridescence_thickness_texture",
    "has_anisotropy_texture",
    "has_diffuse_transmission_texture",
    "has_diffuse_transmission_color_texture",
];
pub(crate) const LIGHTING: [&str; 8] = [
    "environment",
    "local_lights",
    "provided_shadows",
    "sun_shadows",
    "local_shadows",
    "probes",
    "provided_fog",
    "provided_occlusion",
];

/// A shader with more variants than this is thinned.
const MOST_VARIANTS: usize = 40;

fn any_of(flags: &[&'static str]) -> Vec<Choice> {
    flags.iter().flat_map(|&flag| at_most_one_of(&[flag])).collect()
}

fn at_most_one_of(flags: &[&'static str]) -> Vec<Choice> {
    vec![[Vec::new()].into_iter().chain(flags.iter().map(|&flag| vec![flag])).collect()]
}

/// The first flag alone, with one of the others, or none at all.
fn refined(flag: &'static str, others: &[&'static str]) -> Vec<Choice> {
    vec![[Vec::new(), vec![flag]].into_iter().chain(others.iter().map(|&other| vec![flag, other])).collect()]
}

fn choices(file: engine_shaders::File) -> Vec<Choice> {
    use engine_shaders::*;
    let display = any_of(&["encode_srgb"]);
    let source = at_most_one_of(&["cube", "layered", "volume"]);
    // The last two UV sets and a game's code take the locations of what is read for each vertex.
    let custom = refined(
        "custom_code",
        &["custom_displace", "custom_cut", "custom_surface", "custom_light", "custom_final_color"],
    )
    .concat();
    let per_pixel = refined("uv2", &["uv3"])
        .concat()
        .into_iter()
        .flat_map(|sets| custom.iter().map(move |code| [&sets[..], code].concat()))
        .skip(1);
    let shape = [
        any_of(&["normals", "uv0", "uv1", "tangents", "colors", "thin"]),
        at_most_one_of(&["morphed", "morphed_surface"]),
        refined("skinned", &["eight_joints"]),
        vec![[refined("factors_per_vertex", &["uvs_per_vertex"]).concat(), per_pixel.collect()].concat()],
    ];
    let surface = [
        shape.concat(),
        any_of(&[
            "alpha_tested",
            "fading",
            "unlit",
            "clearcoat",
            "sheen",
            "specular_anti_aliasing",
            "packed_occlusion",
            "textures_in_arrays",
        ]),
        any_of(&["mip_biased"]),
        refined("long_record", &["iridescence", "anisotropy", "diffuse_transmission"]),
        // Eight textures at most.
        TEXTURES.chunks(3).flat_map(at_most_one_of).collect(),
    ];
    match file {
        SHADOWS => {
            vec![shape.concat(), refined("masked", &["alpha_tested", "fading"]), any_of(&TEXTURES[..1])]
        }
        HULL => vec![
            shape.concat(),
            vec![vec![vec!["hull"]]],
            refined("masked", &["fading"]),
            any_of(&["provided_fog", "tone_in_shader"]),
        ],
        DEPTH_PREPASS => vec![
            shape.concat(),
            any_of(&TEXTURES[..1]),
            any_of(&["depth_biased"]),
            vec![vec![
                vec![],
                vec!["masked", "alpha_tested"],
                vec!["blended", "solid_part"],
                vec!["beside_color"],
            ]],
        ],
        MOTION => vec![
            shape.concat(),
            vec![vec![vec!["with_previous_frame"], vec!["with_previous_frame", "hull"]]],
            any_of(&TEXTURES[..1]),
            vec![vec![
                vec![],
                vec!["masked", "alpha_tested"],
                vec!["blended", "solid_part"],
                vec!["blended", "reactive_mask"],
            ]],
        ],
        GBUFFER => vec![
            surface.concat(),
            vec![vec![
                vec![],
                vec!["float_channel"],
                vec!["uint_channel"],
                vec!["only_color"],
                vec!["only_fields"],
                vec!["float_channel", "only_channel"],
                vec!["uint_channel", "only_channel"],
            ]],
        ],
        FORWARD => vec![
            surface.concat(),
            refined("blended", &["solid_part", "multiply", "fading_alpha"]),
            any_of(&LIGHTING[..7]),
            refined("tone_in_shader", &["dither", "curve_aces"]),
            any_of(&["coverage"]),
            refined("provided_indirect_light", &["joint_indirect_light"]),
            refined("provided_reflections", &["joint_reflections"]),
            any_of(&["depth_biased", "several_suns", "dielectric", "gray_specular"]),
            refined("multisampled", &["sharp_texels"]),
            refined("lit_per_pixel", &["glsl", "manual_comparison"]),
            vec![vec![
                vec![],
                vec!["provided_occlusion"],
                vec!["transmission"],
                vec!["transmission", "dispersion"],
            ]],
        ],
        DEFERRED_LIGHTING => vec![
            any_of(&LIGHTING),
            any_of(&["narrow_pcf", "sized_lights", "several_suns"]),
            refined("lit_per_pixel", &["glsl", "manual_comparison"]),
        ],
        TONE_MAP => {
            vec![
                display,
                any_of(&["dither", "glow", "provided_exposure", "provided_grading"]),
                at_most_one_of(&["curve_aces", "curve_agx", "curve_neutral"]),
            ]
        }
        DEBUG_VIEW => vec![
            display,
            at_most_one_of(&[
                "show_emissive",
                "show_normal",
                "show_roughness",
                "show_metallic",
                "show_occlusion",
                "show_depth",
            ])
            .into_iter()
            .map(|mut shown| {
                shown.extend([vec!["show_cascades", "sun_shadows"], vec!["show_clusters", "local_lights"]]);
                shown
            })
            .collect(),
        ],
        PRESENT => {
            vec![display, any_of(&["shrink", "weigh_alpha"]), at_most_one_of(&["as_radiance", "premultiply"])]
        }
        HUD => vec![display, refined("of_scene", &["curve_aces"])],
        ANTI_ALIASING => vec![display],
        TEMPORAL => vec![display, any_of(&["transparent"]), at_most_one_of(&["only_color", "only_state"])],
        SHARPEN => vec![display, any_of(&["dither"])],
        SKY => vec![any_of(&["provided_fog", "tone_in_shader"])],
        OCCLUSION_BLUR => vec![any_of(&["wide"])],
        LINES => vec![any_of(&["tone_in_shader"])],
        SNAPSHOT => vec![any_of(&["environment"])],
        WIDEN => vec![at_most_one_of(&["unsigned", "signed"])],
        MIP => vec![source, any_of(&["cut_out"])],
        READBACK => vec![source, any_of(&["depth"])],
        _ => Vec::new(),
    }
    .concat()
}

/// Every variant of a small shader. Of a large one, enough for any two choices to meet in every way.
fn flag_sets(choices: &[Choice]) -> Vec<Flags> {
    if choices.iter().map(Vec::len).fold(1, usize::saturating_mul) <= MOST_VARIANTS {
        return choices.iter().fold(vec![Vec::new()], |all, choice| {
            all.iter().flat_map(|flags| choice.iter().map(|more| [&flags[..], more].concat())).collect()
        });
    }
    let pairs = |picks: &[usize]| -> Vec<_> {
        (0..picks.len()).flat_map(|a| (0..a).map(move |b| [a, picks[a], b, picks[b]])).collect()
    };
    let all_pairs: usize =
        (0..choices.len()).flat_map(|a| (0..a).map(move |b| choices[a].len() * choices[b].len())).sum();
    let (mut random, mut met, mut sets) = (fastrand::Rng::with_seed(0), BTreeSet::new(), Vec::new());
    // The plainest and the fullest come first.
    let mut ends = vec![choices.iter().map(|choice| choice.len() - 1).collect(), vec![0; choices.len()]];
    while met.len() < all_pairs {
        let candidates =
            (0..100).map(|_| choices.iter().map(|choice| random.usize(..choice.len())).collect::<Vec<_>>());
        let best =
            candidates.max_by_key(|picks| pairs(picks).iter().filter(|&pair| !met.contains(pair)).count());
        let picks = ends.pop().or(best).unwrap();
        met.extend(pairs(&picks));
        sets.push(choices.iter().zip(picks).flat_map(|(choice, pick)| choice[pick].clone()).collect());
    }
    sets
}

/// Every term of the lighting: the built-in ones, and plain ones for the rest.
pub(crate) fn with_providers(shader: Shader) -> Shader {
    let indirect =
        "fn indirect_light(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec3f { return normal; }
        fn indirect_light_and_reflection(relative: vec3f, normal: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> mat2x3f { return mat2x3f(normal, towards); }";
    let glossy = "fn reflection(relative: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> vec3f { return towards; }";
    shader
        .with_module("provided_shadows", engine_shaders::SHADOW_MAPS.into())
        .with_module("provided_soft_shadows", engine_shaders::SOFT_SHADOWS.into())
        .with_module("provided_occlusion", engine_shaders::OCCLUSION_MAP.into())
        .with_module("provided_fog", engine_shaders::HEIGHT_FOG.into())
        .with_module("provided_indirect_light", Shader::new("indirect", indirect))
        .with_module("provided_reflections", Shader::new("glossy", glossy))
        .with_module("provided_exposure", Shader::new("exposure", "fn exposure() -> f32 { return 2.0; }"))
        .with_module(
            "provided_grading",
            Shader::new("grading", "fn graded(written: vec3f) -> vec3f { return written; }"),
        )
}

/// A game's code that changes nothing.
fn with_custom_code(shader: Shader) -> Shader {
    let calls = [
        ("DISPLACEMENTS", "at = moved_alike(at, at);"),
        ("CUTS", "is_cut = engine::globals::global_parameter(1u).x > 0.0;"),
        ("SURFACES", "found = with_unit_normal(found, found);"),
        ("LIGHT", "found.base_color"),
        ("COLORS", ""),
    ];
    let hooks = calls
        .iter()
        .fold(engine_shaders::CUSTOM_MATERIAL.to_owned(), |text, (place, call)| text.replace(place, call));
    with_providers(shader).with_module("engine_hooks", Shader::new("hooks", hooks)).with_module(
        "effect",
        Shader::new("effect", "fn effect(color: vec4f, uv: vec2f) -> vec4f { return color; }"),
    )
}

pub(crate) fn built_in() -> Vec<(Shader, Flags)> {
    let of_file = |&file: &engine_shaders::File| {
        flag_sets(&choices(file)).into_iter().map(move |flags| (with_custom_code(file.into()), flags))
    };
    engine_shaders::PROGRAMS.iter().flat_map(of_file).collect()
}

/// Those of what is attached to nodes, of the sky and of the looks.
pub(crate) fn of_effects() -> impl Iterator<Item = (Shader, Flags)> {
    let read = |name: &str| {
        let path = format!("{}/../crates/engine-effects/shaders/{name}.wesl", env!("CARGO_MANIFEST_DIR"));
        Shader::new(name, std::fs::read_to_string(path).unwrap())
    };
    let programs: [(&str, &[&[&str]]); 13] = [
        ("clip_cap", &[&LIGHTING, &["cap_mask"], &["cap_coverage", "tone_in_shader"]]),
        ("clip_count", &[&[], &["fading"]]),
        ("contact", &[&[], &["of_heights"]]),
        ("kernel", &[&[], &["to_texture"]]),
        ("decals", &[&["instance_per_triangle"], &LIGHTING]),
        ("grading", &[&["grading_shaper"], &["encode_srgb"]]),
        ("outline", &[&[], &["line"]]),
        ("outline_mask", &[&[], &["masked"], &["masked", "only_depth"]]),
        (
            "particles",
            &[
                &[],
                &["tone_in_shader"],
                &["soft", "tone_in_shader", "multisampled"],
                &["lit", "soft", "local_lights", "provided_shadows", "sun_shadows", "provided_fog"],
            ],
        ),
        ("polyline", &[&["reactive_mask"], &["overlay"]]),
        ("quads", &[&[], &["glyphs", "overlay", "tone_in_shader"]]),
        ("sky", &[&[]]),
        ("sky_light", &[&[]]),
    ];
    programs.into_iter().flat_map(move |(name, sets)| {
        let shader = with_providers(read(name))
            .with_module("kernel", read("kernel_copy"))
            .with_module("quad", read("quad"))
            .with_module("table", read("grading_table"))
            .with_module("atmosphere", read("atmosphere"));
        sets.iter().map(move |flags| (shader.clone(), flags.to_vec()))
    })
}

/// The options of a render pipeline.
pub(crate) fn options(flags: &[&'static str]) -> VariantOptions {
    let options = VariantOptions::default().stage(ShaderStage::Vertex).stage(ShaderStage::Fragment);
    flags.iter().fold(options, |options, &flag| options.flag(flag, true))
}

/// The variant at a level's floor. It must break no rule.
pub(crate) fn legal_variant(shader: &Shader, flags: &[&'static str], level: Level) -> Variant {
    let variant = generate(shader, &Profile::floor(level), &options(flags))
        .unwrap_or_else(|error| panic!("{flags:?}: {error}"));
    // These have several outputs on purpose: one finds that fault, and the others then draw each alone.
    let has_struct = [engine_shaders::DRIVER_PROBE, engine_shaders::GBUFFER, engine_shaders::TEMPORAL]
        .iter()
        .any(|file| file.path == shader.name())
        && !flags.iter().any(|flag| flag.starts_with("only_"));
    let warnings =
        variant.warnings.iter().filter(|warning| !has_struct || warning.rule() != Rule::GlStructPrecision);
    assert_eq!(
        Vec::from_iter(variant.violations.iter().chain(warnings).cloned()),
        [],
        "{} with {flags:?} at {level}",
        shader.name()
    );
    variant
}
