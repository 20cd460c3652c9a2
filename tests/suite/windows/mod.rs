//! The viewer in real windows, photographed from outside. `cargo xtask test-windows` installs what they need.

mod screen;

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use image::RgbaImage;
use screen::Screen;

use crate::{
    browser::url,
    programs::{program, targets},
    support::{Result, gltf::Gltf, panels},
};

fn viewer(environment: &[(&str, &str)]) -> Command {
    let mut command = program("viewer");
    command.args(panels::FLAGS.map(|flag| format!("--{flag}"))).arg(panels::SCENE);
    command.arg(format!("--size={}x{}", panels::SIZE[0], panels::SIZE[1]));
    command.envs(environment.iter().copied()).env_remove("EGL_PLATFORM");
    command
}

#[test]
#[ignore = "needs Xvfb: run `cargo xtask test-windows`"]
fn on_x11_with_each_driver() {
    for (target, environment) in targets() {
        let mut screen = Screen::new(panels::SIZE);
        screen.start(&mut viewer(&environment));
        screen.wait_until(target, panels::check);
    }
}

#[test]
#[ignore = "needs Weston: run `cargo xtask test-windows`"]
fn on_wayland_it_draws_and_draws_again() {
    let mut screen = Screen::new(panels::SIZE);
    let socket = screen.folder().join("wayland");
    let mut weston = Command::new("weston");
    weston.args(["--backend=x11-backend.so", "--use-pixman", "--shell=kiosk-shell.so", "--no-config"]);
    weston.args([format!("--width={}", panels::SIZE[0]), format!("--height={}", panels::SIZE[1])]);
    screen.start(weston.arg("--socket=wayland"));
    screen.wait_until("Weston", |_| Ok(socket.metadata().map(drop)?));
    screen.start(viewer(&targets()[0].1).env("WAYLAND_DISPLAY", &socket));
    screen.wait_until("with panels", panels::check);
    screen.xdotool(&["mousemove", "500", "200", "click", "1", "key", "h"]);
    screen.wait_until("without panels", panels::check_hidden);
}

#[test]
#[ignore = "needs Firefox: run `cargo xtask test-windows`"]
fn in_firefox() -> Result {
    let mut screen = Screen::new(panels::SIZE);
    let profile = screen.folder().to_owned();
    fs::write(profile.join("user.js"), include_str!("firefox.js"))?;
    let page = url("viewer", &panels::query());
    screen.start(
        Command::new("firefox-esr").args(["--kiosk", "--no-remote", "--profile"]).arg(profile).arg(page),
    );
    // With no window manager, nothing else makes it fill the screen.
    let [width, height] = panels::SIZE.map(|length| length.to_string());
    screen.xdotool(&[
        "search",
        "--sync",
        "--name",
        "viewer: ",
        "windowmove",
        "0",
        "0",
        "windowsize",
        &width,
        &height,
    ]);
    screen.wait_until("Firefox", panels::check);
    Ok(())
}

fn save_square(folder: &Path, color: [f32; 4]) -> std::path::PathBuf {
    let mut file = Gltf::square();
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = color.into();
    file.save(folder)
}

fn shows_mostly(channel: usize) -> impl Fn(&RgbaImage) -> Result {
    move |photo| {
        let pixel = photo[(photo.width() / 2, photo.height() / 2)];
        anyhow::ensure!(pixel[channel] > 150 && pixel[(channel + 1) % 3] < 100, "the middle is {pixel:?}");
        Ok(())
    }
}

#[test]
#[ignore = "needs Xvfb: run `cargo xtask test-windows`"]
fn a_file_is_chosen_and_a_path_is_pasted() -> Result {
    let (mut screen, pasted) = (Screen::new(panels::SIZE), tempfile::tempdir()?);
    // With no desktop portal the chooser is Zenity, and this one has chosen already.
    let (zenity, chosen) =
        (screen.folder().join("zenity"), save_square(screen.folder(), [1.0, 0.0, 0.0, 1.0]));
    fs::write(&zenity, "#!/bin/sh\nprintf '%s\\n' \"$CHOSEN\"\n")?;
    fs::set_permissions(&zenity, fs::Permissions::from_mode(0o755))?;
    let mut command = viewer(&targets()[0].1);
    command.env("PATH", screen.folder()).env("CHOSEN", chosen).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    screen.start(&mut command);
    screen.wait_until("the start", panels::check);
    screen.click(panels::OPEN);
    screen.wait_until("the chosen file", shows_mostly(0));

    let clipboard = pasted.path().join("clipboard");
    fs::write(&clipboard, save_square(pasted.path(), [0.0, 1.0, 0.0, 1.0]).to_str().unwrap())?;
    screen.start(Command::new("xclip").args(["-quiet", "-selection", "clipboard"]).arg(clipboard));
    screen.xdotool(&["search", "--name", "viewer: ", "windowfocus", "--sync"]);
    screen.click(panels::PATH_FIELD);
    screen.xdotool(&["key", "ctrl+v", "Return"]);
    screen.wait_until("the pasted file", shows_mostly(1));
    Ok(())
}
