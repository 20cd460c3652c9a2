//! An X server with no monitor, whose pixels are a file.

use std::{
    fmt::Debug,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use image::RgbaImage;

use crate::support::Result;

/// It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Screen {
    size: [u32; 2],
    display: String,
    /// The server comes first.
    programs: Vec<Child>,
    folder: tempfile::TempDir,
}

impl Screen {
    pub(super) fn new(size @ [width, height]: [u32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nocursor",
            "-noreset",
            "-screen",
            "0",
            &format!("{width}x{height}x24"),
        ]);
        let mut server = server
            .arg("-fbdir")
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { size, display: format!(":{number}"), programs: vec![server], folder }
    }

    /// The home of its programs.
    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn start(&mut self, program: &mut Command) {
        let log = std::fs::File::options().create(true).append(true).open(self.folder().join("log")).unwrap();
        program
            .env("DISPLAY", &self.display)
            .envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.folder())));
        self.programs.push(program.stdout(Stdio::null()).stderr(log).spawn().unwrap());
    }

    pub(super) fn xdotool(&self, args: &[&str]) {
        let mut command = Command::new("timeout");
        command.arg(PATIENCE.as_secs().to_string()).arg("xdotool").args(args).env("DISPLAY", &self.display);
        assert!(command.status().unwrap().success(), "xdotool {args:?}");
    }

    /// Returns once the program has shown the click.
    pub(super) fn click(&self, [x, y]: [u32; 2]) {
        for action in [&["mousemove", &x.to_string(), &y.to_string()][..], &["click", "1"]] {
            let before = self.photo();
            self.xdotool(action);
            self.wait_until(action, |photo| {
                (*photo != before).then_some(()).ok_or(anyhow::anyhow!("no change"))
            });
        }
    }

    /// The file ends in the pixels, as BGRX.
    fn photo(&self) -> RgbaImage {
        let (bytes, [width, height]) =
            (std::fs::read(self.folder().join("Xvfb_screen0")).unwrap(), self.size);
        let pixels = bytes[bytes.len() - (width * height * 4) as usize..].as_chunks().0;
        RgbaImage::from_raw(width, height, pixels.iter().flat_map(|&[b, g, r, _]| [r, g, b, 255]).collect())
            .unwrap()
    }

    #[track_caller]
    pub(super) fn wait_until(&self, what: impl Debug, check: impl Fn(&RgbaImage) -> Result) {
        let started = Instant::now();
        while let Err(problem) = check(&self.photo()) {
            if started.elapsed() > PATIENCE {
                let photo = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screen.png");
                self.photo().save(&photo).unwrap();
                let log = std::fs::read_to_string(self.folder().join("log")).unwrap_or_default();
                panic!("{what:?}: {problem}; see {photo:?}\n{log}");
            }
            std::thread::sleep(Duration::from_millis(250));
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        for program in self.programs.iter_mut().rev() {
            // Unlike `kill`, this lets the server remove its socket.
            _ = Command::new("kill").arg(program.id().to_string()).status();
            _ = program.wait();
        }
    }
}
