//! The engine as a guest in a page.

use image::RgbaImage;
use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    pictures::{MARGIN, SIZE, native_viewer},
    sites, url,
};
use crate::support::{assert_pictures_within, assert_same_picture, gltf::Gltf};

const STILL: &str = "paused&panels=off&quality=low";
const CANVAS_SIZE: &str = "(({ width, height }) => [width, height])(document.querySelector('canvas'))";

fn viewer(offer: Offer, query: &str) -> Chromium {
    let mut browser = Chromium::start(offer);
    browser.resize(SIZE);
    browser.visit(&url("viewer", &format!("{STILL}&{query}")));
    browser.settle();
    browser
}

fn click(browser: &mut Chromium, id: &str) {
    browser.act(|browser| _ = browser.eval(&format!("document.getElementById('{id}').click()")));
}

/// The pixels in which one channel is far above the others.
fn count_of(picture: &RgbaImage, channel: usize) -> usize {
    picture
        .pixels()
        .filter(|pixel| {
            [1, 2].iter().all(|other| pixel[channel].saturating_sub(pixel[(channel + other) % 3]) > 50)
        })
        .count()
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn html_buttons_drive_a_transparent_canvas_that_scrolls_and_can_be_made_again() {
    for offer in [Offer::CompatOnly, Offer::WebGl2] {
        let mut browser = Chromium::start(offer);
        browser.resize([480, 560]);
        browser.visit(&url("configurator", ""));
        browser.settle();
        let plain = browser.screenshot();
        assert_eq!(browser.eval(CANVAS_SIZE), json!([448, 320]));
        assert!(
            (100..380).all(|y| plain[(40, y)].0 == [250, 235, 200, 255]),
            "{offer:?}: the page does not show through"
        );
        assert!(count_of(&plain, 2) == 0 && count_of(&plain, 1) < 200);
        click(&mut browser, "blue");
        let blue = count_of(&browser.screenshot(), 2);
        click(&mut browser, "write");
        let written = count_of(&browser.screenshot(), 2);
        click(&mut browser, "star");
        let design = browser.screenshot();
        let star = count_of(&design, 1);
        assert!(blue > 20_000 && written < blue - 500 && star > 2000, "{offer:?}: {blue}, {written}, {star}");

        browser.eval("document.getElementById('close').click()");
        browser.wait_for("seen.events.length == 2");
        assert_eq!(browser.eval("Promise.all(seen.devices.map(async (device) => (await device.lost).reason)).then((all) => all.every((reason) => reason == 'destroyed'))"), true);
        click(&mut browser, "open");
        assert_eq!(browser.eval("seen.events"), json!(["ready", "exit", "ready"]));
        let canvas = |photo: &RgbaImage| image::imageops::crop_imm(photo, 16, 90, 448, 300).to_image();
        assert_same_picture(&canvas(&browser.screenshot()), &canvas(&design), offer);

        browser.mouse("mouseWheel", [240, 240], json!({ "deltaX": 0, "deltaY": 100 }));
        browser.wait_for("scrollY == 100");
        browser.assert_no_errors(offer);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_configurator_keeps_a_click_that_comes_while_it_loads() {
    let mut browser = Chromium::start(Offer::CompatOnly);
    browser.resize([480, 560]);
    browser.before_each_page(
        "addEventListener('DOMContentLoaded', () => document.getElementById('blue').click())",
    );
    browser.visit(&url("configurator", ""));
    browser.settle();
    assert!(count_of(&browser.screenshot(), 2) > 20_000);
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_configurator_outlives_an_image_that_has_not_loaded_and_turns_alike_on_a_dense_display() {
    let [plain, dense] = [1, 2].map(|ratio| {
        let mut browser = Chromium::with_pixel_ratio(Offer::CompatOnly, ratio);
        browser.resize([480, 560]);
        browser.visit(&url("configurator", ""));
        browser.eval("document.body.append(Object.assign(new Image(), { id: 'blank' }))");
        browser.act(|browser| {
            _ = browser.eval("import('./game.js').then((game) => game.sendOrder({ print: 'blank' }))")
        });
        browser.wait_for("document.getElementById('status').textContent.startsWith('Nothing is printed')");
        browser.eval("document.getElementById('status').textContent = '.'");
        assert_eq!(browser.eval("seen.events"), json!(["ready"]));
        browser.act(|browser| browser.swipe(&[[200, 240], [240, 240], [290, 240]]));
        let canvas = [16, 90, 448, 300].map(|length| length * u32::from(ratio));
        let photo =
            image::imageops::crop_imm(&browser.screenshot(), canvas[0], canvas[1], canvas[2], canvas[3])
                .to_image();
        image::imageops::thumbnail(&photo, 448, 300)
    });
    assert_pictures_within(MARGIN, &plain, &dense, "dragged");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_canvas_follows_its_size_and_pixel_ratio_within_the_texture_limit() {
    let mut browser = Chromium::with_pixel_ratio(Offer::CompatOnly, 2);
    browser.resize([100, 100]);
    browser.visit(&url("viewer", &format!("{STILL}&show=one-cube&ENGINE_DEVICE=floor")));
    for (size, pixels) in [([200, 100], [400, 200]), ([4096, 32], [4096, 32])] {
        browser.act(|browser| browser.resize(size));
        assert_eq!(browser.eval(CANVAS_SIZE), json!(pixels));
    }
    browser.assert_no_errors("resizing");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_picture_comes_back_after_a_lost_device_or_context() {
    let lose_context = "new Promise((done) => {
        const canvas = document.querySelector('canvas');
        const control = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
        canvas.addEventListener('webglcontextlost', () => setTimeout(() => done(control.restoreContext()), 500));
        control.loseContext();
    })";
    for (offer, loss) in [(Offer::CompatOnly, "seen.devices[0].destroy()"), (Offer::WebGl2, lose_context)] {
        let mut browser = viewer(offer, "show=cubemap");
        let before = browser.screenshot();
        browser.act(|browser| _ = browser.eval(loss));
        assert_eq!(browser.eval("seen.failures"), json!([]), "{offer:?}");
        assert_same_picture(&browser.screenshot(), &before, offer);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_page_hears_why_nothing_can_be_drawn() {
    for (offer, query, cause) in [
        (Offer::Nothing, "", "no graphics adapter was found (tried webgpu, gl)"),
        (Offer::CompatOnly, "level=core", "level needs core, has compat"),
        (Offer::CompatOnly, "ENGINE_DEVICE=no-such", "ENGINE_DEVICE is not valid"),
    ] {
        let mut browser = viewer(offer, query);
        let shown = browser.eval("document.querySelector('p').textContent");
        assert!(shown.as_str().unwrap().contains(cause), "{query}: {shown}");
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_query_blocks_features_and_our_rules_hold_where_the_feature_level_is_ignored() {
    let mut browser = viewer(Offer::Core, "show=one-cube");
    let has = |feature: &str| format!("seen.devices[0].features.has('{feature}')");
    assert_eq!(
        browser.eval(&format!("[{}, {}]", has("timestamp-query"), has("core-features-and-limits"))),
        json!([true, false])
    );
    browser.before_each_page(
        "const original = GPU.prototype.requestAdapter;
        GPU.prototype.requestAdapter = function () { return original.call(this); };",
    );
    browser.visit(&url("viewer", &format!("{STILL}&show=one-cube&ENGINE_DEVICE=no-timestamp-query")));
    assert_eq!(
        browser.eval(&format!("[{}, {}]", has("timestamp-query"), has("core-features-and-limits"))),
        json!([false, true])
    );
    browser.assert_no_errors("ignored");
    browser.visit(&url("viewer", "show=one-cube&size=5000x10&ENGINE_SCREENSHOT=out.png"));
    assert!(browser.eval("seen.failures").to_string().contains("maxTextureDimension2D is 4096"));
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_gltf_file_loads_with_its_sibling_from_a_url_and_from_a_drop() {
    let (folder, square) = (tempfile::tempdir_in(sites()).unwrap(), Gltf::square());
    let files = ["square.gltf", "a #1?.bin"].map(|name| folder.path().join(name));
    std::fs::write(&files[0], square.text("a%20%231%3F.bin")).unwrap();
    std::fs::write(&files[1], &square.binary).unwrap();
    let expected = native_viewer(&["--quality=low", files[0].to_str().unwrap()]);

    let name = folder.path().file_name().unwrap().display();
    let mut browser = viewer(Offer::CompatOnly, &format!("show=../{name}/square.gltf%3Fversion=1/2"));
    assert_pictures_within(MARGIN, &browser.screenshot(), &expected, "URL");
    // A chooser gives no folders, so a file that lies in one is found by its name.
    let elsewhere = tempfile::tempdir().unwrap();
    let nested = elsewhere.path().join("nested.gltf");
    std::fs::write(&nested, square.text("buffers/a%20%231%3F.bin")).unwrap();
    for dropped in [json!(files), json!([folder.path()]), json!([nested, files[1]])] {
        browser.visit(&url("viewer", &format!("{STILL}&show=one-cube")));
        browser.act(|browser| browser.drop_files(&dropped));
        browser.assert_no_errors(&dropped);
        assert_pictures_within(MARGIN, &browser.screenshot(), &expected, &dropped);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_finger_orbits_and_keys_frame_the_scene_and_save_a_screenshot() {
    let mut browser = viewer(Offer::CompatOnly, "show=cubemap");
    let start = browser.screenshot();
    browser.act(|browser| browser.swipe(&[[100, 100], [362, 100]]));
    // 262 pixels are a quarter turn, from the yellow face of the sky to the red one.
    let (turned, is_red) = (browser.screenshot(), |pixel: &image::Rgba<u8>| pixel[1] < pixel[0] / 2);
    assert!(is_red(&turned[(240, 10)]) && !is_red(&start[(240, 10)]), "{:?}", turned[(240, 10)]);
    ["KeyF", "KeyP"].into_iter().for_each(|code| browser.press(code));
    assert_same_picture(&browser.download(), &start, "framed again");
    browser.assert_no_errors("input");
}
