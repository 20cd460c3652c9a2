//! What a photo of the viewer must show, on any platform: its scene, between its two panels.

use std::sync::LazyLock;

use anyhow::ensure;
use image::{RgbaImage, imageops::crop_imm};

use super::{Result, picture::compare};
use crate::browser::{MARGIN, native};

pub(crate) const SIZE: [u32; 2] = [1000, 420];
pub(crate) const SCENE: &str = "cubemap";
pub(crate) const FLAGS: [&str; 2] = ["paused", "quality=low"];

/// Where the Scene panel has its controls.
pub(crate) const OPEN: [u32; 2] = [96, 59];
pub(crate) const PATH_FIELD: [u32; 2] = [100, 83];

/// x, y, width and height.
type Area = [u32; 4];

const BETWEEN: Area = [320, 0, 320, SIZE[1]];
const PANELS: [Area; 2] = [[16, 50, 220, 120], [SIZE[0] - 236, 50, 220, 120]];

static WITHOUT_PANELS: LazyLock<RgbaImage> = LazyLock::new(|| {
    let flags = FLAGS.map(|flag| format!("--{flag}"));
    native(
        "viewer",
        &[SCENE, &flags[0], &flags[1], "--panels=off", &format!("--size={}x{}", SIZE[0], SIZE[1])],
    )
});

pub(crate) fn query() -> String {
    format!("show={SCENE}&{}", FLAGS.join("&"))
}

fn part(picture: &RgbaImage, [x, y, width, height]: Area) -> RgbaImage {
    crop_imm(picture, x, y, width, height).to_image()
}

/// A panel is grey in either theme, and the scene is not. Its text makes many shades.
pub(crate) fn is_panel(photo: &RgbaImage, area: Area) -> bool {
    let area = part(photo, area);
    let greys: Vec<_> = area.pixels().filter(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]).collect();
    let shades: std::collections::HashSet<_> = greys.iter().collect();
    greys.len() > area.pixels().len() / 2 && shades.len() > 30
}

pub(crate) fn check(photo: &RgbaImage) -> Result {
    ensure!(PANELS.iter().all(|&area| is_panel(photo, area)), "a panel is missing");
    compare(MARGIN, &part(photo, BETWEEN), &part(&WITHOUT_PANELS, BETWEEN)).map(drop)
}

pub(crate) fn check_hidden(photo: &RgbaImage) -> Result {
    compare(MARGIN, photo, &WITHOUT_PANELS).map(drop)
}
