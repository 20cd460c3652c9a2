//! What reaches the canvas, and what the engine does to the page around it.

use image::RgbaImage;
use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    url,
};
use crate::support::panels;

/// A page 300 pixels wide, whose game has not started.
pub(super) fn guest_page(mut browser: Chromium) -> Chromium {
    browser.resize([300, 400]);
    browser.call("Page.navigate", json!({ "url": url("guest", "") }));
    browser.wait_for("globalThis.guest");
    browser
}

pub(super) fn start(browser: &mut Chromium) {
    browser.eval("guest.start(false)");
    next_frames(browser);
}

pub(super) fn guest(offer: Offer) -> Chromium {
    let mut browser = guest_page(Chromium::start(offer));
    start(&mut browser);
    browser
}

/// Waits for a few frames, and then until nothing is left to compile or upload.
pub(super) fn next_frames(browser: &mut Chromium) {
    let count = browser.eval("guest.deltas.length");
    browser
        .wait_for(&format!("(guest.deltas.length > {count} + 5 && guest.isWhole) || seen.failures.length"));
    assert_eq!(browser.eval("seen.failures"), json!([]));
}

pub(super) fn order(browser: &mut Chromium, order: &str) {
    browser.eval(&format!("guest.orders.push({})", json!(order)));
    next_frames(browser);
}

#[track_caller]
pub(super) fn assert_card_on_green(photo: &RgbaImage, what: impl std::fmt::Debug) {
    let [card, corner] = [(150, 100), (295, 195)].map(|pixel| photo[pixel].0);
    assert!(
        card[0] > 200 && card[1] < 80 && corner[1] > 200 && corner[2] < 150,
        "{what:?}: {card:?}, {corner:?}"
    );
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_viewer_shows_its_scene_between_its_panels() {
    for (offer, level) in [(Offer::WebGl2, "fallback"), (Offer::CompatOnly, "compat"), (Offer::Core, "core")]
    {
        let mut browser = Chromium::start(offer);
        browser.resize(panels::SIZE);
        browser.visit(&url("viewer", &format!("{}&level={level}", panels::query())));
        browser.settle();
        panels::check(&browser.screenshot()).unwrap_or_else(|problem| panic!("{offer:?}: {problem}"));
        browser.assert_no_errors(offer);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_small_last_pass_does_not_clip_the_canvas() {
    let mut browser = guest(Offer::WebGl2);
    order(&mut browser, "EndOnSmallTexture");
    assert_card_on_green(&browser.screenshot(), "WebGL2");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_hud_comes_along_from_core_to_compat() {
    let mut browser = guest(Offer::Core);
    assert_eq!(browser.eval("guest.level"), "core");
    order(&mut browser, "MoveToCompat");
    browser.wait_for("guest.level == 'compat' || seen.failures.length");
    next_frames(&mut browser);
    let photo = browser.screenshot();
    assert_card_on_green(&photo, "compat");
    assert!(panels::is_panel(&photo, [8, 8, 70, 50]));
    browser.assert_no_errors("compat");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn starting_takes_neither_the_focus_nor_the_scroll_position() {
    let far_down = "document.querySelector('canvas').style.marginTop = '3000px'";
    let typing =
        "document.body.prepend(document.createElement('input')); document.querySelector('input').focus()";
    for (set_up, focused) in
        [(&[far_down, typing][..], "INPUT"), (&[typing], "INPUT"), (&[far_down], "BODY"), (&[], "CANVAS")]
    {
        let mut browser = guest_page(Chromium::start(Offer::CompatOnly));
        set_up.iter().for_each(|script| _ = browser.eval(script));
        start(&mut browser);
        let page = browser.eval("[document.activeElement.tagName, scrollY, document.title, seen.events]");
        assert_eq!(page, json!([focused, 0, "A page of its own", ["ready"]]), "{set_up:?}");
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_canvas_with_only_a_width_keeps_its_shape_and_is_cleared_at_the_end() {
    for offer in [Offer::CompatOnly, Offer::WebGl2] {
        let mut browser = guest(offer);
        for width in [301, 187, 23, 95, 10, 333, 300] {
            browser.resize([width, 400]);
            next_frames(&mut browser);
        }
        assert_eq!(browser.eval("document.querySelector('canvas').getBoundingClientRect().height"), 200);
        assert_card_on_green(&browser.screenshot(), offer);
        browser.eval("guest.orders.push('Exit')");
        browser.wait_for("seen.events.includes('exit')");
        let stale =
            browser.screenshot().pixels().map(|pixel| pixel.0).find(|&pixel| pixel != [0, 0, 255, 255]);
        assert_eq!(stale, None, "{offer:?}");
        browser.assert_no_errors(offer);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn webgl2_reads_every_format_back_and_needs_only_half_float_targets() {
    let mut browser = guest_page(Chromium::start(Offer::WebGl2));
    browser.eval("guest.start(true)");
    next_frames(&mut browser);
    browser.assert_no_errors("formats");

    // A context has an extension only once it is asked for.
    browser.before_each_page(
        "const hidden = ['EXT_color_buffer_float', 'EXT_float_blend', 'OES_texture_float_linear'];
        const gl = WebGL2RenderingContext.prototype, { getExtension, getSupportedExtensions } = gl;
        gl.getExtension = function (name) { return hidden.includes(name) ? null : getExtension.call(this, name); };
        gl.getSupportedExtensions = function () { return getSupportedExtensions.call(this).filter((name) => !hidden.includes(name)); };",
    );
    browser.resize(super::pictures::SIZE);
    browser.visit(&url("viewer", "show=gbuffer&paused&panels=off"));
    browser.settle();
    browser.assert_no_errors("half floats");
    let expected = super::pictures::native_viewer(&["gbuffer"]);
    crate::support::assert_pictures_within(super::MARGIN, &browser.screenshot(), &expected, "half floats");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_page_says_that_its_program_did_not_download() {
    let mut browser = Chromium::start(Offer::Nothing);
    browser.call("Network.enable", json!({}));
    for (program, blocked) in [("hello", "*.wasm"), ("hello", "*game.js"), ("configurator", "*.wasm")] {
        browser.call("Network.setBlockedURLs", json!({ "urls": [blocked] }));
        browser.call("Page.navigate", json!({ "url": url(program, "") }));
        browser
            .wait_for("document.querySelector('[role=status]')?.textContent.includes('could not be loaded')");
    }
}
