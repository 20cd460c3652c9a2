//! What the engine does about the drivers beneath a browser.

use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    screen::{assert_card_on_green, guest_page, start},
    url,
};

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn webgl2_asks_for_the_fast_gpu_and_for_flat_varyings_that_angle_need_not_emulate() {
    let mut browser = Chromium::start(Offer::WebGl2);
    // ANGLE has the extension only on Metal and Direct3D.
    browser.before_each_page(
        "const gl = WebGL2RenderingContext.prototype, { getExtension, drawArraysInstanced } = gl;
        const provoking = { FIRST_VERTEX_CONVENTION_WEBGL: 0x8e4d, provokingVertexWEBGL: (mode) => (globalThis.mode = mode) };
        gl.getExtension = function (name) { return name == 'WEBGL_provoking_vertex' ? provoking : getExtension.call(this, name); };
        gl.drawArraysInstanced = function (...args) {
            globalThis.atFirstDraw ??= [globalThis.mode, this.getContextAttributes().powerPreference];
            drawArraysInstanced.apply(this, args);
        };",
    );
    let mut browser = guest_page(browser);
    start(&mut browser);
    assert_eq!(browser.eval("atFirstDraw"), json!([0x8e4d, "high-performance"]));
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn webgl2_takes_over_where_webgpu_draws_wrongly_or_the_canvas_has_its_context() {
    for (query, script) in [
        ("ENGINE_DEVICE=fault=wrong-drawing", ""),
        ("", "document.querySelector('canvas').getContext('webgl2', { antialias: false }) && 0"),
    ] {
        let mut browser = guest_page(Chromium::start(Offer::CompatOnly));
        browser.eval(&format!("history.replaceState(null, '', '?{query}'); {script}"));
        start(&mut browser);
        assert_eq!(
            browser.eval("[guest.level, seen.events]"),
            json!(["fallback", ["ready"]]),
            "{query}{script}"
        );
        assert_card_on_green(&browser.screenshot(), query);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_doctors_page_reports_as_text_and_sends_nothing() {
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.call("Page.navigate", json!({ "url": url("viewer", "doctor&size=32x18&seconds=5") }));
    browser.wait_for("document.querySelector('button')");
    let report = browser.eval("document.querySelector('button').click(); getSelection().toString()");
    let report = report.as_str().unwrap();
    assert!(
        report.starts_with("PASS")
            && ["showcase   low     pass", "(gl", "Chrome/"].iter().all(|text| report.contains(text)),
        "{report}"
    );
    let others = "performance.getEntriesByType('resource').map(({ name }) => name).filter((name) => !/\\.(js|wasm)$/.test(name))";
    assert_eq!(browser.eval(others), json!([]));
}
