//! Installs `engine-ship`, and ships two new games that depend on the engine by a git URL, as a user would. It sees what
//! is committed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    process::{self, EVERYTHING, built, cargo, root, target_folder},
    testing,
    web::with_wasm_compiler,
};

/// The most gzipped kB of code that a browser may fetch for the README's program: what it takes, and 5% to spare.
const MAX_KB: [(&str, u32); 2] = [("webgpu", 803), ("webgl2", 1462)];

/// Texts that only the shader checker has.
const CHECKER_TEXTS: [&str; 2] = ["texture-sampler pairs; this device allows", "a workgroup length of"];

struct Game {
    name: &'static str,
    features: &'static str,
    /// Each file's path in the checkout, and in the game.
    files: &'static [(&'static str, &'static str)],
}

const HELLO: Game = Game {
    name: "shipped-hello",
    features: "",
    files: &[("examples/hello/main.rs", "src/main.rs"), ("assets/robot.gltf", "assets/robot.gltf")],
};

const STAND: Game = Game {
    name: "shipped-stand",
    features: "draco",
    files: &[("tests/stand/main.rs", "src/main.rs"), ("tests/stand/stripes.wesl", "src/stripes.wesl")],
};

struct Shipyard {
    scratch: tempfile::TempDir,
    url: String,
}

impl Shipyard {
    fn make(&self, game: &Game) -> Result<PathBuf> {
        let folder = self.scratch.path().join(game.name);
        process::run(cargo().args(["new", "--vcs=none"]).arg(&folder))?;
        process::run(cargo().args(["add", "anyhow"]).current_dir(&folder))?;
        process::run(
            cargo()
                .args(["add", "engine-core", "--git", &self.url, "--features", game.features])
                .current_dir(&folder),
        )?;
        fs::create_dir(folder.join("assets"))?;
        game.files
            .iter()
            .try_for_each(|(from, to)| fs::copy(root().join(from), folder.join(to)).map(drop))?;
        Ok(folder)
    }

    /// What the command says, and whether it has succeeded.
    fn ship(&self, folder: &Path) -> Result<(String, bool)> {
        let mut command = with_wasm_compiler(Command::new(self.scratch.path().join("bin/engine-ship")))?;
        let output = command.env("CARGO_TARGET_DIR", target_folder()?).current_dir(folder).output()?;
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        said.lines()
            .filter(|line| !line.trim_start().starts_with("Compiling"))
            .for_each(|line| eprintln!("{line}"));
        Ok((said, output.status.success()))
    }
}

fn check_hello(report: &str) -> Result<()> {
    for (backend, limit) in MAX_KB {
        let size = report
            .lines()
            .find_map(|line| line.trim().strip_prefix(backend)?.split(' ').nth(1)?.parse::<u32>().ok());
        ensure!(size.context("the command gives no size")? <= limit, "the limit for {backend} is {limit} kB");
    }
    let site = target_folder()?.join("sites").join(HELLO.name);
    for code in site
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?
        .iter()
        .filter(|path| path.join("worker.js").exists())
    {
        for (backend, _) in MAX_KB {
            let text =
                String::from_utf8_lossy(&fs::read(code.join(backend).join("program_bg.wasm"))?).into_owned();
            ensure!(
                !CHECKER_TEXTS.iter().any(|needle| text.contains(needle)),
                "the {backend} program has the checker"
            );
            ensure!(
                text.contains("naga") == (backend == "webgl2"),
                "only the program for WebGL2 should have naga"
            );
        }
    }
    Ok(())
}

pub(super) fn run() -> Result<()> {
    let checkout =
        process::output(Command::new("git").args(["rev-parse", "--show-toplevel"]).current_dir(root()))?;
    let yard = Shipyard { scratch: tempfile::tempdir()?, url: format!("file://{checkout}") };
    let install = ["install", "engine-ship", "--debug", "--locked", "--git", &yard.url, "--root"];
    process::run(
        cargo()
            .args(install)
            .arg(yard.scratch.path())
            .env("CARGO_TARGET_DIR", target_folder()?.join("release-check")),
    )?;

    let (report, has_shipped) = yard.ship(&yard.make(&HELLO)?)?;
    ensure!(has_shipped, "the README's program does not ship");
    check_hello(&report)?;

    let stand = yard.make(&STAND)?;
    let (shader, text) =
        (stand.join("src/stripes.wesl"), fs::read_to_string(root().join("tests/stand/stripes.wesl"))?);
    fs::write(&shader, text.replace("striped.base_color", "striped.base_colour"))?;
    let (report, has_shipped) = yard.ship(&stand)?;
    ensure!(!has_shipped && report.contains("stripes.wesl:5:"), "a game with a wrong shader ships");
    fs::write(shader, text)?;
    ensure!(yard.ship(&stand)?.1, "the game with a custom material does not ship");

    built("stand", &EVERYTHING)?;
    testing::shipped_in_browsers()
}
