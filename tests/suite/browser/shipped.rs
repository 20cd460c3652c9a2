//! The sites that `cargo xtask release-check ship` has built for players, from new crates.

use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    url,
    workers::shows,
};
use crate::support::rigs;

const PROGRAMS: &str =
    "performance.getEntriesByType('resource').filter(({ responseStatus }) => responseStatus === 200)
    .flatMap(({ name }) => name.match(/(web\\w+).program_bg.wasm/)?.[1] ?? [])";

#[test]
#[ignore = "needs shipped sites: run `cargo xtask release-check ship`"]
fn a_new_game_draws_a_draco_model_and_a_custom_material_on_each_backend() {
    for (offer, program) in [(Offer::CompatOnly, "webgpu"), (Offer::WebGl2, "webgl2")] {
        let mut browser = Chromium::start(offer);
        assert_eq!(shows(&mut browser, "shipped-stand", &rigs::draco(&rigs::ring()), None), ["draco", "png"]);
        let programs = browser.eval(PROGRAMS);
        assert_eq!(programs.as_array().unwrap().last(), Some(&json!(program)));
        assert!(offer == Offer::WebGl2 || programs == json!(["webgpu"]), "{programs}");
    }
}

#[test]
#[ignore = "needs shipped sites: run `cargo xtask release-check ship`"]
fn webgl2_takes_over_where_an_adapter_gives_no_device() {
    let mut browser = Chromium::start(Offer::CompatOnly);
    browser.resize([160, 90]);
    browser.before_each_page(
        "GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('out of memory'));",
    );
    browser.visit(&url("shipped-hello", ""));
    assert_eq!(
        [browser.eval("seen.events"), browser.eval(PROGRAMS)],
        [json!(["ready"]), json!(["webgpu", "webgl2"])]
    );
}

#[test]
#[ignore = "needs shipped sites: run `cargo xtask release-check ship`"]
fn the_program_for_webgl2_takes_over_where_webgpu_draws_wrongly() {
    let mut browser = Chromium::start(Offer::CompatOnly);
    browser.resize([160, 90]);
    browser.visit(&url("shipped-hello", "ENGINE_DEVICE=fault=wrong-drawing"));
    assert_eq!(
        [browser.eval("seen.events"), browser.eval(PROGRAMS)],
        [json!(["ready"]), json!(["webgpu", "webgl2"])]
    );
}
