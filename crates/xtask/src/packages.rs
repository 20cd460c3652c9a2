//! Installs what is missing on Debian and Ubuntu, and names it elsewhere.

use std::{
    io::{IsTerminal, stdin},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::process::run;

pub(crate) struct Packages {
    purpose: &'static str,
    debian: &'static [&'static str],
}

pub(crate) const MESA: Packages = Packages {
    purpose: "a graphics driver (on Linux: Mesa with lavapipe, llvmpipe and EGL, and the Vulkan loader)",
    debian: &["mesa-vulkan-drivers", "libvulkan1", "libegl1", "libegl-mesa0", "libgles2", "libgl1-mesa-dri"],
};

pub(crate) const WINDOW_LIBRARIES: Packages = Packages {
    purpose: "the X11 libraries that a window needs",
    debian: &["libxkbcommon-x11-0", "libxcursor1", "libxi6", "libx11-xcb1"],
};

pub(crate) const SHADER_TOOLS: Packages =
    Packages { purpose: "glslangValidator", debian: &["glslang-tools"] };

pub(crate) const CHROMIUM: Packages =
    Packages { purpose: "a Chromium with WebGPU's compatibility mode, as `chromium`", debian: &["chromium"] };

pub(crate) const QEMU: Packages =
    Packages { purpose: "QEMU for arm64 programs", debian: &["qemu-user-static"] };

pub(crate) const DESKTOPS: Packages = Packages {
    purpose: "Xvfb with xdotool and xclip, Weston, and Firefox ESR",
    debian: &["xvfb", "xauth", "xdotool", "xclip", "weston", "firefox-esr", "libgl1", "procps"],
};

pub(crate) fn is_debian() -> bool {
    Path::new("/etc/debian_version").exists()
}

pub(crate) fn installed(packages: &Packages) -> Result<()> {
    for name in packages.debian {
        let output = Command::new("dpkg-query")
            .args(["--show", "--showformat=${db:Status-Status}\n", name])
            .output()?;
        ensure!(
            String::from_utf8_lossy(&output.stdout).lines().any(|status| status == "installed"),
            "{name} is not installed"
        );
    }
    Ok(())
}

/// Installs packages unless `check` passes, and then requires that it does.
pub(crate) fn ensure(packages: &Packages, check: impl Fn() -> Result<()>) -> Result<()> {
    let Err(problem) = check() else { return Ok(()) };
    let (purpose, names) = (packages.purpose, packages.debian.join(" "));
    ensure!(is_debian(), "this machine needs {purpose}: {problem}");
    eprintln!("This machine needs {purpose}: {problem}\nThese packages will be installed: {names}");
    if stdin().is_terminal() {
        eprint!("Go on? [y/N] ");
        let answer = stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(answer.trim().to_lowercase().starts_with('y'), "nothing was installed");
    }
    let advice = || format!("install the packages as root, with: apt-get install {names}");
    run(apt_get()?.arg("update")).with_context(advice)?;
    run(apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(packages.debian))
        .with_context(advice)?;
    check()
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    Ok(command)
}
