//! What other compilers say of our shaders, and of our verdicts. `cargo xtask test-shaders` installs them.

pub(crate) mod dawn;
pub(crate) mod translation;

use std::collections::BTreeSet;

use engine_core::{
    gpu::Profile,
    prelude::*,
    wgsl::{check_shader, generate_unchecked},
};

use crate::support::{Result, corpus, reflection::assert_agrees_with_naga, strict_wgsl, variants};

/// The distinct texts of the built-in shaders at a level, each with a name for messages.
fn built_in_texts(level: Level) -> Vec<(String, String)> {
    let mut seen = BTreeSet::new();
    let texts = variants::built_in().into_iter().chain(variants::of_effects()).map(|(shader, flags)| {
        (format!("{} {flags:?}", shader.name()), variants::legal_variant(&shader, &flags, level).wgsl)
    });
    texts.filter(|(_, text)| seen.insert(text.clone())).collect()
}

#[test]
#[ignore = "needs Dawn: run `cargo xtask test-shaders`"]
fn the_check_agrees_with_dawn() -> Result {
    let texts: BTreeSet<_> =
        corpus::webgpu_pairs().into_iter().flat_map(|pair| [pair.breaking, pair.near]).collect();
    let texts: Vec<_> = texts.into_iter().collect();
    for (text, verdict) in texts.iter().zip(dawn::judge(&texts)?) {
        assert_eq!(verdict.core, None, "{text}");
        let ours = check_shader(&Shader::new("corpus", text))?;
        assert_eq!(
            ours.iter().all(|violation| violation.rule().is_gl_trap()),
            verdict.compat.is_none(),
            "{text}\nours: {ours:?}\nDawn: {:?}",
            verdict.compat
        );
    }
    println!("the check agrees with Dawn on {} shaders", texts.len());
    assert!(texts.len() >= 60);
    assert_eq!(
        dawn::judge(&[corpus::sample_mask_input()])?[0].compat,
        None,
        "docs/shaders.md says that Dawn accepts this"
    );
    Ok(())
}

#[test]
#[ignore = "needs Dawn: run `cargo xtask test-shaders`"]
fn dawn_refuses_what_the_rules_of_wgsl_refuse_and_takes_their_near_misses() -> Result {
    let texts = Vec::from_iter(strict_wgsl::pairs().into_iter().flat_map(|pair| [pair.breaking, pair.near]));
    for (index, (text, verdict)) in texts.iter().zip(dawn::judge(&texts)?).enumerate() {
        assert_eq!(verdict.core.is_some(), index % 2 == 0, "{text}\nDawn: {:?}", verdict.core);
    }
    Ok(())
}

#[test]
#[ignore = "needs Dawn: run `cargo xtask test-shaders`"]
fn every_compat_variant_is_portable_and_translates_to_hlsl_and_msl() -> Result {
    let (names, texts): (Vec<_>, Vec<_>) = built_in_texts(Level::Compat).into_iter().unzip();
    for ((name, text), verdict) in names.iter().zip(&texts).zip(dawn::judge(&texts)?) {
        assert_eq!(verdict.compat, None, "{name}");
        translation::to_hlsl_and_msl(text).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
    println!("{} compat variants are portable", texts.len());
    Ok(())
}

#[test]
#[ignore = "needs glslang: run `cargo xtask test-shaders`"]
fn every_fallback_variant_compiles_as_glsl_330_and_es_300() {
    let texts = built_in_texts(Level::Fallback);
    for (name, text) in &texts {
        translation::compile_as_glsl(text).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
    println!("{} fallback variants compile", texts.len());

    let beyond = corpus::pairs().into_iter().find(|pair| pair.breaking.contains("textureGather(0")).unwrap();
    assert!(
        translation::compile_as_glsl(&beyond.breaking).is_err()
            && translation::compile_as_glsl(&beyond.near).is_ok()
    );
}

#[test]
#[ignore = "it is slow: run `cargo xtask test-shaders`"]
fn a_shipped_site_makes_every_variant_as_the_desktop_does() -> Result {
    for (shader, flags) in variants::built_in().into_iter().chain(variants::of_effects()) {
        for level in Level::ALL {
            let checked = variants::legal_variant(&shader, &flags, level);
            let shipped = generate_unchecked(&shader, &Profile::floor(level), &variants::options(&flags))?;
            assert_eq!((&shipped.wgsl, &shipped.bindings), (&checked.wgsl, &checked.bindings));
            assert_agrees_with_naga(&shipped);
        }
    }
    Ok(())
}
