//! Whatever the engine accepts of seeded random shaders must pass Dawn and Chromium's WebGL2, and give the same values on
//! Vulkan and on GLES.
//!
//! The environment chooses the GLES, and so the level. `SHADER_SEEDS=FIRST,COUNT` sets the first seed and how many shaders must
//! be accepted. A shader that fails is saved in `target/tmp`, with only the lines that its values need to differ.

mod expressions;
mod generate;
mod run;
mod statements;
mod types;

use std::{collections::BTreeMap, path::Path};

use engine_core::{
    device::{Backend, Restrictions},
    gpu::{Profile, ShaderError, ShaderStage, VariantOptions},
    prelude::*,
    wgsl::{generate, portable_profile},
};
use run::{Runner, Texels};
use serde_json::{Value, json};

use crate::{
    browser::chromium::{Chromium, Offer},
    oracles::{dawn, translation},
    support::{Result, gpu},
};

const QUICK_RUN: &str = "0,100";

/// A device keeps every pipeline, so each batch has new ones.
const BATCH: usize = 250;

/// How many of a batch's failures are shrunk, which takes seconds for each.
const MOST_SHRUNK: usize = 4;

/// The loosest accuracy that WGSL gives a function of these: `atan`'s 4096 ULP, and 2^-11 of `sin` over that of `cos`.
const ACCURACY: f32 = 1.0 / 512.0;

struct Accepted {
    seed: u64,
    written: String,
    /// What a browser is given.
    variant: String,
}

/// The variant's text, or the ID of the rule that refuses it.
fn verdict(text: &str, profile: &Profile) -> Result<String, &'static str> {
    let stages: &[_] = if text.contains("@compute") {
        &[ShaderStage::Compute]
    } else {
        &[ShaderStage::Vertex, ShaderStage::Fragment]
    };
    let options = stages.iter().copied().fold(VariantOptions::default(), VariantOptions::stage);
    match generate(&Shader::new("generated", text), profile, &options) {
        Ok(variant) => {
            variant.violations.first().map_or(Ok(variant.wgsl), |violation| Err(violation.rule().id()))
        }
        Err(ShaderError::Violation(violation)) => Err(violation.rule().id()),
        Err(_) => Err("naga"),
    }
}

fn agree(first: &Texels, second: &Texels) -> bool {
    let is_near = |a: f32, b: f32| (a - b).abs() <= ACCURACY * a.abs().max(1.0);
    let agree = |a: &[u32; 4], b: &[u32; 4]| {
        a[0] == b[0] && (1..4).all(|at| is_near(f32::from_bits(a[at]), f32::from_bits(b[at])))
    };
    first.iter().zip(second).all(|(a, b)| agree(a, b))
}

/// A text without the statements that it does not need to fail. Those that end a loop stay.
fn shrunk(text: &str, mut fails: impl FnMut(&str) -> bool) -> String {
    let mut lines = Vec::from_iter(text.lines());
    for count in [16, 4, 1] {
        for start in (0..lines.len()).step_by(count).rev() {
            let removed = start..lines.len().min(start + count);
            let rest = [&lines[..removed.start], &lines[removed.end..]].concat();
            if !lines[removed].iter().any(|line| line.starts_with('n') || line.starts_with("break if"))
                && fails(&rest.join("\n"))
            {
                lines = rest;
            }
        }
    }
    lines.join("\n")
}

/// What is wrong with each shader of a batch, if anything.
fn faults(
    batch: &mut [Accepted],
    level: Level,
    browser: Option<&mut Chromium>,
) -> Result<Vec<Option<String>>> {
    let by_dawn = dawn::judge(&Vec::from_iter(batch.iter().map(|shader| shader.variant.clone())))?;
    let mut faults = Vec::from_iter(
        by_dawn
            .into_iter()
            .map(|verdict| verdict.compat.or(verdict.core).map(|error| format!("Dawn: {error}"))),
    );
    if let Some(browser) = browser {
        for (shader, fault) in batch.iter().zip(&mut faults) {
            let verdict = match translation::to_glsl(&shader.variant, translation::WEBGL2) {
                Ok(stages) => browser.eval(&format!("judge({})", json!([stages[0].1, stages[1].1]))),
                Err(error) => format!("{error:#}").into(),
            };
            *fault = fault.take().or((verdict != Value::Null).then(|| format!("WebGL2: {verdict}")));
        }
    }
    let on_vulkan =
        Requirements::default().backend(Backend::Vulkan).restrict(Restrictions::default().max_level(level));
    let mut runners = [Runner::new(on_vulkan)?, Runner::new(Requirements::default())?];
    let mut difference = |text: &str| match runners.each_mut().map(|runner| runner.run(text)) {
        [Ok(first), Ok(second)] if agree(&first, &second) => None,
        [first, second] => Some(format!("Vulkan gives {first:x?}, and GLES {second:x?}")),
    };
    let mut shrinkings = 0..MOST_SHRUNK;
    for (shader, fault) in batch.iter_mut().zip(&mut faults) {
        *fault = fault.take().or_else(|| difference(&shader.written));
        if fault.is_some() && shrinkings.next().is_some() && difference(&shader.written).is_some() {
            let differs =
                |text: &str| verdict(text, &portable_profile(level)).is_ok() && difference(text).is_some();
            shader.written = shrunk(&shader.written, differs);
        }
    }
    Ok(faults)
}

#[test]
#[ignore = "needs Dawn, Chromium and GLES: run `cargo xtask test-shaders`"]
fn what_the_engine_accepts_runs_alike_everywhere() -> Result {
    let seeds = std::env::var("SHADER_SEEDS").unwrap_or(QUICK_RUN.to_owned());
    let (first, count) = seeds.split_once(',').expect("SHADER_SEEDS is FIRST,COUNT");
    let (level, is_gles) = (gpu().profile().level, gpu().device().is_gles());
    assert!(is_gles, "the environment must choose GLES");
    let (profile, mut refused) = (portable_profile(level), BTreeMap::<_, u32>::new());
    let accept = |seed| {
        let written = generate::shader(seed, level == Level::Fallback);
        let variant =
            verdict(&written, &profile).inspect_err(|&rule| *refused.entry(rule).or_default() += 1).ok()?;
        Some(Accepted { seed, written, variant })
    };
    let mut accepted = Vec::from_iter((first.parse()?..).filter_map(accept).take(count.parse()?));

    let mut browser = (level == Level::Fallback).then(|| Chromium::start(Offer::WebGl2));
    browser.iter_mut().for_each(|browser| _ = browser.eval(include_str!("webgl.js")));
    let mut failures = 0;
    for batch in accepted.chunks_mut(BATCH) {
        let faults = faults(batch, level, browser.as_mut())?;
        for (shader, fault) in batch.iter().zip(faults) {
            if let Some(fault) = fault {
                let path =
                    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{level}-{}.wgsl", shader.seed));
                std::fs::write(&path, &shader.written)?;
                println!("{}: {fault}", path.display());
                failures += 1;
            }
        }
    }
    let all_refused: u32 = refused.values().sum();
    println!("at {level}, {} shaders were accepted and {all_refused} refused: {refused:?}", accepted.len());
    assert_eq!(failures, 0);
    assert!(
        all_refused > 0 && (all_refused as usize) < 2 * accepted.len(),
        "the generator has lost its balance"
    );
    Ok(())
}
