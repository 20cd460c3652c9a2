//! Lists the variants of the built-in shaders.

use std::collections::BTreeSet;

use engine_core::{
    gpu::{Profile, ShaderStage, VariantOptions},
    prelude::*,
    wgsl::{Variant, generate},
};

/// The flags that are set in one variant.
type Flags = Vec<&'static str>;

const MESH: [&str; 5] = ["normals", "uv0", "uv1", "tangents", "colors"];
const TEXTURES: [&str; 5] = [
    "has_base_color_texture",
    "has_metallic_roughness_texture",
    "has_normal_texture",
    "has_occlusion_texture",
    "has_emissive_texture",
];
const LIGHTS: [&str; 2] = ["environment", "local_lights"];

fn any_of(flags: &[&'static str]) -> Vec<Flags> {
    (0..1 << flags.len())
        .map(|bits| {
            (0..).zip(flags).filter(|(index, _)| bits >> index & 1 == 1).map(|(_, &flag)| flag).collect()
        })
        .collect()
}

fn at_most_one_of(flags: &[&'static str]) -> Vec<Flags> {
    flags.iter().map(|&flag| vec![flag]).chain([Vec::new()]).collect()
}

fn product(choices: &[Vec<Flags>]) -> Vec<Flags> {
    choices.iter().fold(vec![Vec::new()], |all, choice| {
        all.iter().flat_map(|flags| choice.iter().map(|more| [&flags[..], more].concat())).collect()
    })
}

/// Every set of flags that the engine can give a shader.
fn flag_sets(file: engine_shaders::File) -> Vec<Flags> {
    use engine_shaders::*;
    let display = any_of(&["encode_srgb"]);
    let source = at_most_one_of(&["cube", "layered", "volume"]);
    product(&match file {
        GBUFFER => vec![any_of(&MESH), any_of(&TEXTURES), any_of(&["masked"])],
        FORWARD => {
            vec![any_of(&MESH), any_of(&TEXTURES), at_most_one_of(&["masked", "blended"]), any_of(&LIGHTS)]
        }
        DEFERRED_LIGHTING => vec![any_of(&LIGHTS)],
        TONE_MAP => vec![display, at_most_one_of(&["curve_aces", "curve_agx", "curve_neutral"])],
        DEBUG_VIEW => vec![
            display,
            at_most_one_of(&[
                "show_emissive",
                "show_normal",
                "show_roughness",
                "show_metallic",
                "show_occlusion",
                "show_depth",
            ]),
        ],
        PRESENT => vec![display],
        MIP => vec![source],
        READBACK => vec![source, any_of(&["depth"])],
        _ => Vec::new(),
    })
}

/// With `ALL_VARIANTS` set, every variant. Otherwise the geometry shaders, which have over 14,000, are thinned to
/// a set in which any four flags still meet in every combination that they can.
pub(crate) fn built_in() -> Vec<(Shader, Flags)> {
    let of_file = |&file: &engine_shaders::File| {
        let all = flag_sets(file);
        let chosen =
            if all.len() > 100 && std::env::var_os("ALL_VARIANTS").is_none() { covering(all) } else { all };
        chosen.into_iter().map(move |flags| (Shader::from(file), flags))
    };
    engine_shaders::PROGRAMS.iter().flat_map(of_file).collect()
}

fn covering(mut all: Vec<Flags>) -> Vec<Flags> {
    let names: Vec<_> = all.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
    let fours: Vec<_> = (0_u32..1 << names.len()).filter(|mask| mask.count_ones() == 4).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut all);
    // The plainest and the fullest come first.
    all.sort_by_key(|flags| (1..names.len() - 1).contains(&flags.len()));
    let mut seen = vec![[false; 16]; fours.len()];
    all.retain(|flags| {
        let bits: u32 = (0..).zip(&names).map(|(index, name)| u32::from(flags.contains(name)) << index).sum();
        let pattern = |mask: u32| {
            (0..32)
                .filter(|bit| mask >> bit & 1 == 1)
                .fold(0, |pattern, bit| pattern << 1 | (bits >> bit & 1) as usize)
        };
        fours
            .iter()
            .zip(&mut seen)
            .filter_map(|(&mask, seen)| (!std::mem::replace(&mut seen[pattern(mask)], true)).then_some(()))
            .count()
            > 0
    });
    all
}

/// The variant at a level's floor. It must break no rule.
pub(crate) fn legal_variant(shader: &Shader, flags: &[&'static str], level: Level) -> Variant {
    let options = VariantOptions::default().stage(ShaderStage::Vertex).stage(ShaderStage::Fragment);
    let options = flags.iter().fold(options, |options, &flag| options.flag(flag, true));
    let variant = generate(shader, &Profile::floor(level), &options)
        .unwrap_or_else(|error| panic!("{flags:?}: {error}"));
    assert_eq!(variant.violations, [], "{} with {flags:?} at {level}", shader.name());
    variant
}
