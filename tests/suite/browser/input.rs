//! Fingers, the pointer, the clipboard and time, as a game in a page sees them.

use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    screen::{guest, guest_page, next_frames, order, start},
};

const HAS_POINTER: &str = "document.pointerLockElement";

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_swipe_that_becomes_a_scroll_moves_no_further_than_the_finger() {
    let mut browser = guest(Offer::CompatOnly);
    browser.eval("addEventListener('pointercancel', () => (guest.wasCancelled = true))");
    browser.swipe(&[[250, 180], [250, 175], [250, 160], [250, 140]]);
    browser.wait_for("guest.wasCancelled");
    next_frames(&mut browser);
    let travel = browser.eval("guest.fingers").as_f64().unwrap();
    assert!(travel <= 40.0, "{travel}");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_finger_on_the_hud_does_not_reach_the_game() {
    let mut browser = guest(Offer::CompatOnly);
    for (from, travel) in [([20, 20], 0), ([150, 150], 60)] {
        browser.swipe(&[from, [from[0] + 30, from[1]], [from[0] + 60, from[1]]]);
        next_frames(&mut browser);
        assert_eq!(browser.eval("guest.fingers"), travel);
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn an_iphone_has_no_pointer_lock_and_no_fullscreen_and_the_game_goes_on() {
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.before_each_page(
        "for (const owner of [Element.prototype, Document.prototype])
            for (const name of Object.getOwnPropertyNames(owner))
                if (/fullscreen|pointerlock/i.test(name)) delete owner[name];",
    );
    let mut browser = guest_page(browser);
    start(&mut browser);
    for name in ["LockPointer", "Fullscreen", "Window", "FreePointer"] {
        order(&mut browser, name);
        browser.click([200, 150]);
    }
    browser.eval("guest.orders.push('Exit')");
    browser.wait_for("seen.events.includes('exit') || seen.failures.length");
    let warnings = std::mem::take(&mut browser.complaints).join("\n");
    assert!(
        ["no pointer lock", "no fullscreen"].iter().all(|cause| warnings.matches(cause).count() == 1),
        "{warnings}"
    );
    browser.assert_no_errors("iPhone");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn mouse_look_ends_when_the_browser_frees_the_pointer_and_comes_back_with_a_click() {
    let mut browser = guest(Offer::CompatOnly);
    let travel = |browser: &mut Chromium| {
        browser.eval("guest.mouse = 0");
        [150, 170, 190].into_iter().for_each(|x| browser.mouse("mouseMoved", [x, 150], json!({})));
        next_frames(browser);
        browser.eval("guest.mouse").as_f64().unwrap()
    };
    order(&mut browser, "LockPointer");
    for _ in 0..2 {
        browser.click([200, 150]);
        browser.wait_for(HAS_POINTER);
        assert!(travel(&mut browser) > 0.0);
        // This is what Escape does, which no page can press.
        browser.eval("document.exitPointerLock()");
        browser.wait_for(&format!("!{HAS_POINTER}"));
        next_frames(&mut browser);
        assert_eq!(travel(&mut browser), 0.0);
        assert_ne!(browser.eval("getComputedStyle(document.querySelector('canvas')).cursor"), "none");
    }
    browser.assert_no_errors("pointer lock");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_time_in_a_hidden_tab_does_not_count() {
    let mut browser = guest(Offer::CompatOnly);
    browser.call("Target.createTarget", json!({ "url": "about:blank" }));
    browser.wait_for("document.hidden");
    browser.eval("guest.deltas = []");
    std::thread::sleep(std::time::Duration::from_secs(4));
    browser.call("Page.bringToFront", json!({}));
    next_frames(&mut browser);
    let longest = browser.eval("Math.max(...guest.deltas)").as_f64().unwrap();
    assert!(longest < 2.0, "{longest}");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn text_is_pasted_into_the_hud_though_the_canvas_captures_keys() {
    let mut browser = guest_page(Chromium::start(Offer::CompatOnly));
    browser.eval("document.querySelector('canvas').toggleAttribute('data-captures-input')");
    start(&mut browser);
    let copy = "addEventListener('copy', (event) => (event.clipboardData.setData('text/plain', 'ü.glb'), event.preventDefault()));
        document.execCommand('copy')";
    browser.call("Runtime.evaluate", json!({ "expression": copy, "userGesture": true }));
    order(&mut browser, "Type");
    let key =
        json!({ "type": "keyDown", "key": "v", "code": "KeyV", "windowsVirtualKeyCode": 86, "modifiers": 2 });
    browser.call("Input.dispatchKeyEvent", key);
    next_frames(&mut browser);
    assert_eq!(browser.eval("guest.text"), "ü.glb");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn tab_does_not_give_the_keys_to_the_hud() {
    let mut browser = guest_page(Chromium::start(Offer::CompatOnly));
    browser.eval("document.querySelector('canvas').toggleAttribute('data-captures-input')");
    start(&mut browser);
    let press = |browser: &mut Chromium, key: &str, code: &str| {
        for kind in ["keyDown", "keyUp"] {
            browser.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key, "code": code }));
        }
        next_frames(browser);
    };
    // The window's own button comes before its text field.
    for _ in 0..3 {
        press(&mut browser, "Tab", "Tab");
        press(&mut browser, "w", "KeyW");
    }
    order(&mut browser, "Type");
    press(&mut browser, "a", "KeyA");
    assert_eq!(browser.eval("guest.text"), "a");
}
