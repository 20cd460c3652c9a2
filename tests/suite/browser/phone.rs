//! The viewer, for someone with only a phone.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpListener},
};

use image::RgbaImage;
use serde_json::json;

use super::{
    MARGIN,
    chromium::{Chromium, Offer},
    native, sites, url,
};
use crate::support::{Result, assert_pictures_within, assert_same_picture, gltf::Gltf, panels::is_panel};

const SIZE: [u32; 2] = [390, 760];

const HIDE: [u32; 2] = [36, 31];
const OPEN: [u32; 2] = [96, 31];
const SCENE_TAB: [u32; 2] = [160, 31];
const DEVICE_TAB: [u32; 2] = [220, 31];
const PATH_FIELD: [u32; 2] = [110, 67];
/// The control below the list of scenes.
const SECOND_ROW: [u32; 2] = [110, 139];
const THIRD_ITEM_OF_ITS_LIST: [u32; 2] = [120, 248];
const OK_OR_CANCEL: [u32; 2] = [32, 729];

const BAR: [u32; 4] = [12, 12, 230, 36];
const STATUS: [u32; 4] = [12, 690, 120, 56];

fn phone(query: &str) -> Chromium {
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.resize(SIZE);
    browser.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
    browser.visit(&url("viewer", &format!("paused=true&quality=low&{query}")));
    browser.settle();
    browser
}

fn tap(browser: &mut Chromium, point: [u32; 2]) {
    browser.act(|browser| browser.swipe(&[point]));
}

fn on_the_desktop(args: &[&str]) -> RgbaImage {
    native("viewer", &[&["--size=390x760", "--paused", "--panels=off", "--quality=low"], args].concat())
}

fn saved_picture(browser: &mut Chromium) -> RgbaImage {
    browser.press("KeyP");
    browser.download()
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_panels_fit_and_come_back_by_touch() {
    let mut browser = phone("show=cubemap&qualty=low");
    assert_eq!(browser.eval("document.title"), "viewer: cubemap");
    assert!(is_panel(&browser.screenshot(), STATUS), "the misspelt flag has no note");
    tap(&mut browser, OK_OR_CANCEL);
    let closed = browser.screenshot();
    for tab in [SCENE_TAB, DEVICE_TAB] {
        tap(&mut browser, tab);
        let open = browser.screenshot();
        let is_scene_at_edge =
            (0..SIZE[1]).all(|y| [2, 387].iter().all(|&x| open[(x, y)][0] != open[(x, y)][2]));
        assert!(
            is_panel(&open, [12, 60, 230, 280]) && is_scene_at_edge && !is_panel(&open, [12, 390, 230, 280])
        );
    }
    for (point, shows_bar) in [(DEVICE_TAB, true), (HIDE, false), (HIDE, true)] {
        tap(&mut browser, point);
        assert_eq!(is_panel(&browser.screenshot(), BAR), shows_bar);
    }
    assert_same_picture(&browser.screenshot(), &closed, "after Hide");

    browser.act(|browser| browser.resize([760, 390]));
    let expected = native("viewer", &["cubemap", "--size=760x390", "--panels=off", "--quality=low"]);
    assert_pictures_within(MARGIN, &saved_picture(&mut browser), &expected, "turned");
    saved_picture(&mut browser);
    assert_eq!(browser.eval("seen.names"), json!(["viewer-1.png", "viewer-2.png"]));
    browser.assert_no_errors("panels");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_link_with_a_bad_value_or_a_missing_file_leaves_a_viewer_that_says_so() {
    let expected = on_the_desktop(&["cubemap"]);
    for query in ["show=cubemap&view=<b>", "show=cubemap&env=absent.hdr", "show=cubemap&camera=absent"] {
        let mut browser = phone(query);
        assert!(is_panel(&browser.screenshot(), STATUS), "{query}");
        assert_pictures_within(MARGIN, &saved_picture(&mut browser), &expected, query);
    }
    assert_eq!(
        phone("show=absent.glb").eval("[document.title, seen.failures]"),
        json!(["viewer: showcase", []])
    );
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn files_are_chosen_and_their_environment_is_cleared() -> Result {
    let folder = tempfile::tempdir()?;
    let (model, sky) = (Gltf::square().save(folder.path()), folder.path().join("sky.hdr"));
    image::Rgb32FImage::from_pixel(8, 4, [0.1, 0.5, 0.1].into()).save(&sky)?;
    let mut browser = phone("show=one-cube");
    browser.call("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
    tap(&mut browser, OPEN);
    let input = browser
        .call("Runtime.evaluate", json!({ "expression": "document.querySelector('input[type=file]')" }));
    let files: Vec<_> = folder.path().read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    let chosen = json!({ "objectId": input["result"]["objectId"], "files": files });
    browser.act(|browser| _ = browser.call("DOM.setFileInputFiles", chosen));
    let [model, sky] = [&model, &sky].map(|path| path.to_str().unwrap());
    assert_pictures_within(
        MARGIN,
        &saved_picture(&mut browser),
        &on_the_desktop(&[model, "--env", sky]),
        "chosen",
    );

    tap(&mut browser, SCENE_TAB);
    tap(&mut browser, SECOND_ROW);
    assert_pictures_within(MARGIN, &saved_picture(&mut browser), &on_the_desktop(&[model]), "cleared");
    browser.assert_no_errors("files");
    Ok(())
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_download_that_never_ends_holds_up_no_drop_and_is_cancelled() -> Result {
    let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (mut browser, folder) = (phone("show=one-cube"), tempfile::tempdir_in(sites())?);
    browser.eval(&format!("prompt = () => 'http://{}/slow.hdr?size=4k'", server.local_addr()?));
    tap(&mut browser, SCENE_TAB);
    browser.swipe(&[PATH_FIELD]);
    let (mut connection, _) = server.accept()?;
    connection
        .write_all(b"HTTP/1.1 200 OK\r\nAccess-Control-Allow-Origin: *\r\nContent-Length: 999\r\n\r\n#?")?;

    let model = folder.path().join("square.glb");
    std::fs::write(&model, Gltf::square().glb())?;
    browser.drop_files(&json!([model]));
    browser.wait_for("document.title == 'viewer: square.glb'");
    // The status window takes a frame to shrink, once the bar for the model has gone.
    let shown = browser.eval("seen.frames");
    browser.wait_for(&format!("seen.frames > {shown} + 3"));
    assert!(is_panel(&browser.screenshot(), STATUS));
    tap(&mut browser, OK_OR_CANCEL);
    assert!(!is_panel(&browser.screenshot(), STATUS));
    connection.set_read_timeout(Some(std::time::Duration::from_secs(60)))?;
    let mut request = String::new();
    connection.read_to_string(&mut request)?;
    assert!(request.starts_with("GET /slow.hdr"), "{request}");
    browser.assert_no_errors("cancelled");

    // Before the first frame, the page itself names it.
    let stuck = format!("show=http://{}/large.glb&quality=low", server.local_addr()?);
    browser.call("Page.navigate", json!({ "url": url("viewer", &stuck) }));
    browser.wait_for("document.querySelector('[role=status]')?.textContent.includes('large.glb')");
    assert_eq!(browser.eval("document.querySelector('[role=status] a').search"), "?quality=low");
    Ok(())
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_new_clip_starts_at_its_beginning() {
    let mut browser = phone("show=assets/robot.gltf&time=0.25");
    [SCENE_TAB, SECOND_ROW, THIRD_ITEM_OF_ITS_LIST].into_iter().for_each(|point| tap(&mut browser, point));
    browser.press("KeyF");
    let expected = on_the_desktop(&["assets/robot.gltf", "--animation=walk"]);
    assert_pictures_within(MARGIN, &saved_picture(&mut browser), &expected, "walk");
}
