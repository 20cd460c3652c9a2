//! Drives headless Chromium through its DevTools pipe, which carries JSON messages that end in a zero byte.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

use image::RgbaImage;
use serde_json::{Value, json};

/// It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(240);

/// What the browser offers a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    /// A WebGPU adapter that cannot be upgraded.
    CompatOnly,
    Core,
    /// `navigator.gpu` exists, and has no adapter.
    WebGl2,
    Nothing,
}

impl Offer {
    fn flags(self) -> Vec<&'static str> {
        let webgpu = [
            "--enable-unsafe-webgpu",
            "--use-angle=swiftshader",
            "--enable-features=Vulkan",
            "--use-vulkan=swiftshader",
        ];
        match self {
            Self::CompatOnly => [&webgpu[..], &["--use-webgpu-adapter=opengles"]].concat(),
            Self::Core => webgpu.into(),
            Self::WebGl2 => vec!["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
            Self::Nothing => vec!["--disable-3d-apis"],
        }
    }
}

pub(crate) struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// The warnings and errors in the console, since the last visit.
    pub(super) complaints: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Chromium {
    pub(crate) fn start(offer: Offer) -> Self {
        Self::with_pixel_ratio(offer, 1)
    }

    /// An emulated ratio would not reach a `ResizeObserver`.
    pub(super) fn with_pixel_ratio(offer: Offer, ratio: u8) -> Self {
        let profile = tempfile::tempdir().unwrap();
        // It reads descriptor 3 and writes 4. The sandbox does not start as root, and every page is our own.
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#,
                "sh",
                "--headless",
                "--no-sandbox",
            ])
            .args([
                "--remote-debugging-pipe",
                "--hide-scrollbars",
                "--disable-gpu-watchdog",
                "--disable-dev-shm-usage",
            ])
            .args(["--disable-background-networking", "--disable-component-update", "--no-first-run"])
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg(format!("--force-device-scale-factor={ratio}"))
            .args(offer.flags())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let mut browser =
            Self { process, messages, session: None, calls: 0, complaints: Vec::new(), _profile: profile };
        browser.call("Browser.setDownloadBehavior", json!({ "behavior": "deny" }));
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached =
            browser.call("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        ["Page.enable", "Runtime.enable", "Log.enable"]
            .into_iter()
            .for_each(|method| _ = browser.call(method, json!({})));
        browser.before_each_page(include_str!("watch.js"));
        browser
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message =
                self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{method}: {error}"));
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let (params, entry) = (&message["params"], &message["params"]["entry"]);
            let is_serious = |level: &Value| level == "error" || level == "warning";
            if is_serious(&params["type"]) {
                self.complaints.push(params["args"][0]["value"].to_string());
            } else if is_serious(&entry["level"]) {
                self.complaints.push(entry["text"].to_string());
            }
        }
    }

    pub(super) fn before_each_page(&mut self, script: &str) {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": format!("{{\n{script}\n}}") }));
    }

    pub(super) fn resize(&mut self, [width, height]: [u32; 2]) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Returns once the engine has drawn, ended or failed.
    pub(super) fn visit(&mut self, url: &str) {
        self.eval("globalThis.seen = undefined");
        self.complaints.clear();
        self.call("Page.navigate", json!({ "url": url }));
        self.wait_for("globalThis.seen?.events.length || globalThis.seen?.failures.length");
    }

    pub(crate) fn eval(&mut self, script: &str) -> Value {
        let mut outcome = self.call(
            "Runtime.evaluate",
            json!({ "expression": script, "returnByValue": true, "awaitPromise": true }),
        );
        assert!(outcome["exceptionDetails"].is_null(), "{script}: {outcome}");
        outcome["result"]["value"].take()
    }

    pub(super) fn wait_for(&mut self, condition: &str) {
        let started = Instant::now();
        while self.eval(&format!("Boolean({condition})")) != true {
            assert!(started.elapsed() < PATIENCE, "never true: {condition}\n{:#?}", self.complaints);
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Waits until the page has let 20 chances to draw go by.
    pub(super) fn settle(&mut self) {
        self.eval(
            "(async () => {
                for (let quiet = 0, last; quiet < 20; last = seen.frames) {
                    await new Promise(requestAnimationFrame);
                    quiet = last === seen.frames ? quiet + 1 : 0;
                }
            })()",
        );
    }

    /// Does something, and waits for the frames that follow from it.
    pub(super) fn act(&mut self, action: impl FnOnce(&mut Self)) {
        let before = self.eval("seen.frames");
        action(self);
        self.wait_for(&format!("seen.frames > {before} || seen.failures.length"));
        self.settle();
    }

    pub(super) fn mouse(&mut self, kind: &str, [x, y]: [u32; 2], more: Value) {
        let mut event = json!({ "type": kind, "x": x, "y": y });
        event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.call("Input.dispatchMouseEvent", event);
    }

    pub(super) fn click(&mut self, point: [u32; 2]) {
        for kind in ["mousePressed", "mouseReleased"] {
            self.mouse(kind, point, json!({ "button": "left", "clickCount": 1 }));
        }
    }

    /// One finger, which comes down at the first point and is lifted at the last.
    pub(super) fn swipe(&mut self, points: &[[u32; 2]]) {
        for (index, [x, y]) in points.iter().enumerate() {
            let kind = if index == 0 { "touchStart" } else { "touchMove" };
            self.call(
                "Input.dispatchTouchEvent",
                json!({ "type": kind, "touchPoints": [{ "x": x, "y": y }] }),
            );
        }
        self.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
    }

    pub(super) fn press(&mut self, code: &str) {
        self.act(|browser| {
            for kind in ["keyDown", "keyUp"] {
                browser.call("Input.dispatchKeyEvent", json!({ "type": kind, "code": code }));
            }
        });
    }

    pub(super) fn drop_files(&mut self, files: &Value) {
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
            self.call("Input.dispatchDragEvent", json!({ "type": kind, "x": 240, "y": 100, "data": data }));
        }
    }

    /// The page as its user sees it.
    pub(super) fn screenshot(&mut self) -> RgbaImage {
        png(&self.call("Page.captureScreenshot", json!({}))["data"])
    }

    pub(super) fn download(&mut self) -> RgbaImage {
        self.wait_for("seen.downloads.length");
        png(&self.eval("seen.downloads.pop()"))
    }

    #[track_caller]
    pub(super) fn assert_no_errors(&mut self, what: impl std::fmt::Debug) {
        assert_eq!(self.eval("[...seen.errors, ...seen.failures]"), json!([]), "{what:?}");
        // The first is how a page learns that it needs WebGL2, and the others are advice on the speed of a readback.
        let harmless = ["No available adapters", "GPU stall due to ReadPixels", "READ-usage buffer"];
        self.complaints.retain(|text| !harmless.iter().any(|known| text.contains(known)));
        assert_eq!(self.complaints, [""; 0], "{what:?}");
    }
}

fn png(base64: &Value) -> RgbaImage {
    let url = format!("data:;base64,{}", base64.as_str().unwrap());
    image::load_from_memory(&data_url::DataUrl::process(&url).unwrap().decode_to_vec().unwrap().0)
        .unwrap()
        .into_rgba8()
}

impl Drop for Chromium {
    /// It exits when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
