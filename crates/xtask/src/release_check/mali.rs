//! Counts the cycles of Low's surface shaders on a Mali-G52, with Mesa's compiler for it.
//!
//! Debian builds that compiler for arm64 alone, so it is unpacked into the target folder and run under QEMU.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use xtask::Target;

use crate::{
    packages::{self, QEMU},
    process::{self, EVERYTHING, built, root, target_folder},
};

/// A scene of the viewer, and the most arithmetic cycles that a pixel of its longest shader may take.
#[derive(Clone, Copy)]
struct Budget {
    scene: &'static str,
    has_baked_light: bool,
    cycles: f32,
    /// The most registers that it may spill.
    spills: u32,
}

const BUDGETS: [Budget; 4] = [
    Budget { scene: "assets/robot.gltf", has_baked_light: false, cycles: 12.0, spills: 0 },
    Budget { scene: "shadows", has_baked_light: false, cycles: 18.6, spills: 0 },
    Budget { scene: "lights", has_baked_light: false, cycles: 15.6, spills: 0 },
    Budget { scene: "one-cube", has_baked_light: true, cycles: 32.5, spills: 12 },
];

const ARM_PACKAGES: [&str; 5] = ["libegl1", "libgles2", "libgl1-mesa-dri", "mesa-drm-shim", "python3.11"];

/// The release whose Mesa the budgets were counted with.
const SUITE: &str = "bookworm-backports";

/// Unpacks the arm64 packages once, with a package database of their own, and returns their root folder.
fn arm_root() -> Result<PathBuf> {
    let folder = target_folder()?.join("mali");
    let (apt, unpacked) = (folder.join("apt"), folder.join("root"));
    if unpacked.exists() {
        return Ok(unpacked);
    }
    let archives = apt.join("archives");
    fs::create_dir_all(archives.join("partial"))?;
    fs::create_dir_all(apt.join("lists/partial"))?;
    fs::write(apt.join("status"), "")?;
    let mirrors = process::output(Command::new("apt-get").args([
        "indextargets",
        "--format",
        "$(REPO_URI)",
        "Label: Debian",
    ]))?;
    let mirror = mirrors.lines().next().context("apt knows no Debian mirror: run `apt-get update`")?;
    let source = |suite| {
        format!("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} {suite} main\n")
    };
    fs::write(apt.join("sources.list"), ["bookworm", SUITE].map(source).concat())?;
    let place = apt.display();
    let settings = format!(
        r#"Dir::Etc::SourceList "{place}/sources.list"; Dir::Etc::SourceParts "-"; Dir::Cache "{place}";
Dir::State::Lists "{place}/lists"; Dir::State::status "{place}/status"; APT::Architecture "arm64";"#
    );
    fs::write(apt.join("apt.conf"), settings)?;
    let apt_get = |args: &[&str]| {
        let options = ["-qq", "-o", "APT::Architectures=arm64", "--config-file"];
        process::run(Command::new("apt-get").args(options).arg(apt.join("apt.conf")).args(args))
    };
    apt_get(&["update"])?;
    let download = ["install", "--download-only", "--no-install-recommends", "--target-release", SUITE];
    apt_get(&[&download[..], &ARM_PACKAGES].concat())?;
    let partial = folder.join("partial");
    for package in files_in(&archives)?.into_iter().filter(|file| file.extension() == Some("deb".as_ref())) {
        process::run(Command::new("dpkg").arg("--extract").args([&package, &partial]))?;
    }
    fs::rename(partial, &unpacked)?;
    Ok(unpacked)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// Draws a scene at Low on GLES 3.0, and returns a folder with the longest shader of each stage.
fn surface_program(viewer: &Path, &Budget { scene, has_baked_light, .. }: &Budget) -> Result<PathBuf> {
    let folder = target_folder()?.join("mali/program");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let light = has_baked_light.then(|| folder.join("scene.light"));
    if let Some(light) = &light {
        process::succeeds(
            Command::new(viewer)
                .args(["bake", scene, "--out"])
                .arg(light)
                .envs(Target::Lavapipe.environment()),
        )?;
    }
    process::succeeds(
        Command::new(viewer)
            .args(["render", scene, "--quality", "low", "--size", "64x64", "--out"])
            .arg(folder.join("picture.png"))
            .args(light.iter().flat_map(|light| [Path::new("--light"), light]))
            .current_dir(root())
            .envs(Target::Gles30.environment())
            .envs([("ENGINE_DEVICE", "hardware"), ("MESA_SHADER_CACHE_DISABLE", "true")])
            .env("MESA_SHADER_DUMP_PATH", &folder),
    )?;
    for (prefix, name) in [("VS_", "shader.vert"), ("FS_", "shader.frag")] {
        let is_of_stage =
            |file: &PathBuf| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix));
        let longest = files_in(&folder)?
            .into_iter()
            .filter(is_of_stage)
            .max_by_key(|file| file.metadata().map_or(0, |file| file.len()));
        fs::copy(longest.context("Mesa dumped no shader")?, folder.join(name))?;
    }
    Ok(folder)
}

/// The compiler's statistics of a program's fragment shader, as "12.0 arith, ..., 0:0 spills:fills".
fn fragment_statistics(arm: &Path, program: &Path) -> Result<String> {
    let libraries = arm.join("usr/lib/aarch64-linux-gnu");
    let guest = [
        "PAN_GPU_ID=7212".to_owned(),
        "MESA_SHADER_CACHE_DISABLE=true".to_owned(),
        "GALLIUM_THREAD=0".to_owned(),
        // A browser has variables start at zero.
        "glsl_zero_init=true".to_owned(),
        format!("LD_PRELOAD={}/libpanfrost_noop_drm_shim.so", libraries.display()),
        format!("LD_LIBRARY_PATH={}:{}/lib/aarch64-linux-gnu", libraries.display(), arm.display()),
        format!("__EGL_VENDOR_LIBRARY_DIRS={}/usr/share/glvnd/egl_vendor.d", arm.display()),
        format!("PYTHONHOME={}/usr", arm.display()),
    ];
    let report = process::output(
        Command::new("qemu-aarch64-static")
            .arg("-L")
            .arg(arm)
            .args(guest.iter().flat_map(|variable| ["-E", variable]))
            .args([&arm.join("usr/bin/python3.11"), &root().join("benches/race/mali.py"), program]),
    )?;
    let line = report.lines().find(|line| line.contains("FRAGMENT shader"));
    Ok(line.with_context(|| format!("the compiler says only: {report}"))?.to_owned())
}

pub(super) fn run() -> Result<()> {
    packages::ensure(&QEMU, || process::succeeds(Command::new("qemu-aarch64-static").arg("--version")))?;
    let (viewer, arm) = (built("viewer", &EVERYTHING)?, arm_root()?);
    for budget @ Budget { scene, cycles, spills, .. } in BUDGETS {
        let statistics = fragment_statistics(&arm, &surface_program(&viewer, &budget)?)?;
        let arithmetic = statistics.split(", ").find_map(|field| field.strip_suffix(" arith"));
        let arithmetic: f32 = arithmetic.with_context(|| format!("no cycles in: {statistics}"))?.parse()?;
        println!("{scene}: {arithmetic:.1} arithmetic cycles a pixel on a Mali-G52");
        ensure!(arithmetic <= cycles, "that is above {cycles}");
        let spilled = statistics
            .split(", ")
            .find_map(|field| field.strip_suffix(" spills:fills")?.split(':').next()?.parse::<u32>().ok());
        ensure!(
            spilled.is_some_and(|spilled| spilled <= spills),
            "its shader spills more than {spills} registers: {statistics}"
        );
    }
    Ok(())
}
