//! A browser draws what the desktop draws.

use std::{collections::BTreeMap, ffi::OsStr, sync::Mutex};

use image::RgbaImage;
use serde_json::json;
use xtask::BROWSER_EXAMPLES;

use super::{
    chromium::{Chromium, Offer},
    url,
};
use crate::{
    programs::{examples::assert_shows_adventure, open, program, quietly, targets},
    support::assert_pictures_within,
};

/// Another rasteriser gets twice the margin of "the same picture".
pub(crate) const MARGIN: f32 = 2.0;
pub(super) const SIZE: [u32; 2] = [480, 270];

/// The second is skinned.
const SCENES: [&str; 2] = ["gbuffer", "assets/robot.gltf"];
const PARTICLES: &str = "100000";

pub(crate) fn native(name: &str, args: &[&str]) -> RgbaImage {
    native_with(name, args, &[])
}

pub(super) fn native_with(name: &str, args: &[&str], settings: &[(&str, &OsStr)]) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut command) = (folder.path().join("out.png"), program(name));
    command.args(args).envs(targets().swap_remove(0).1).envs(settings.iter().copied());
    quietly(command.env("ENGINE_SCREENSHOT", &path).env("PARTICLES", PARTICLES));
    open(&path)
}

pub(super) fn native_viewer(args: &[&str]) -> RgbaImage {
    native("viewer", &[&["--size=480x270", "--paused", "--panels=off"], args].concat())
}

/// The desktop's picture of a scene or an example, which is drawn once for all browsers.
fn expected(name: &'static str, draw: impl FnOnce() -> RgbaImage) -> RgbaImage {
    static DRAWN: Mutex<BTreeMap<&str, RgbaImage>> = Mutex::new(BTreeMap::new());
    DRAWN.lock().unwrap().entry(name).or_insert_with(draw).clone()
}

fn draws_what_the_desktop_draws(offer: Offer, scenes: &[&'static str], examples: &[&'static str]) {
    let (query, core_features) = match offer {
        Offer::Core => ("ENGINE_DEVICE=level=core", json!([true])),
        Offer::CompatOnly => ("", json!([false])),
        _ => ("", json!([])),
    };
    let check = |browser: &mut Chromium, name| {
        browser.assert_no_errors(name);
        assert_eq!(
            browser.eval("seen.devices.map((device) => device.features.has('core-features-and-limits'))"),
            core_features,
            "{name}"
        );
    };

    let mut browser = Chromium::start(offer);
    browser.resize(SIZE);
    for &scene in scenes {
        browser.visit(&url("viewer", &format!("show={scene}&time=0.3&paused&panels=off&{query}")));
        browser.settle();
        let picture = browser.screenshot();
        check(&mut browser, scene);
        assert_pictures_within(
            MARGIN,
            &picture,
            &expected(scene, || native_viewer(&["--time=0.3", scene])),
            scene,
        );
    }
    for &name in examples {
        browser.visit(&url(name, &format!("ENGINE_SCREENSHOT=out.png&PARTICLES={PARTICLES}&{query}")));
        if (name, offer) == ("compute", Offer::WebGl2) {
            assert!(browser.eval("seen.failures").to_string().contains("[fallback::compute]"));
            continue;
        }
        check(&mut browser, name);
        assert_pictures_within(
            MARGIN,
            &browser.download(),
            &expected(name, || native(&format!("examples/{name}"), &[])),
            name,
        );
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn on_a_compat_only_adapter() {
    draws_what_the_desktop_draws(Offer::CompatOnly, &SCENES, &BROWSER_EXAMPLES);
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn upgraded_to_core() {
    // Core differs only in lowering less, which these few show.
    draws_what_the_desktop_draws(Offer::Core, &["gbuffer"], &["hello", "wireframe", "compute"]);
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn on_webgl2() {
    draws_what_the_desktop_draws(Offer::WebGl2, &SCENES, &BROWSER_EXAMPLES);
}

mod more {
    use super::{Offer, draws_what_the_desktop_draws};

    #[test]
    #[ignore = "is slow: run `cargo xtask release-check browser`"]
    fn on_a_compat_only_adapter_and_on_webgl2() {
        for offer in [Offer::CompatOnly, Offer::WebGl2] {
            draws_what_the_desktop_draws(offer, &["showcase", "cubemap"], &xtask::MORE_BROWSER_EXAMPLES);
        }
    }
}

/// Its governor starts at another render scale where a browser does not say that its adapter is software.
#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn adventure_runs_on_a_compat_only_adapter_and_on_webgl2() {
    for offer in [Offer::CompatOnly, Offer::WebGl2] {
        let mut browser = Chromium::start(offer);
        browser.visit(&url("adventure", "ENGINE_SCREENSHOT=out.png"));
        browser.assert_no_errors(offer);
        assert_shows_adventure(&browser.download());
    }
}

/// The control: these tests can fail.
#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_violation_through_the_hatch_passes_on_the_desktop_and_at_core_and_is_caught_at_compat() {
    native("examples/unchecked", &[]);
    let mut browser = Chromium::start(Offer::Core);
    browser.visit(&url("unchecked", "ENGINE_SCREENSHOT=out.png&ENGINE_DEVICE=level=core"));
    browser.assert_no_errors("core");
    browser.visit(&url("unchecked", "ENGINE_SCREENSHOT=out.png"));
    assert_eq!(browser.eval("seen.events"), json!(["error"]));
    for list in ["seen.errors", "seen.failures"] {
        let text = browser.eval(list).to_string();
        assert!(text.contains("viewFormats") && text.contains("compatibility mode"), "{text}");
    }
}
