use image::RgbaImage;
use xtask::Target;

use super::{open, outcome, program, quietly, targets};
use crate::support::assert_same_picture;

/// Runs an example on each target that `runs_on` allows, and returns its picture and output, which must agree.
fn run(name: &str, args: &[&str], runs_on: fn(Target) -> bool) -> (RgbaImage, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.png");
    let mut runs = targets().into_iter().filter(|(target, _)| target.is_none_or(runs_on)).map(
        |(target, environment)| {
            let output = quietly(
                program(&format!("examples/{name}"))
                    .args(args)
                    .envs(environment)
                    .env("ENGINE_SCREENSHOT", &path),
            );
            (target, open(&path), output)
        },
    );
    let (_, picture, output) = runs.next().unwrap();
    runs.for_each(|(target, other, _)| assert_same_picture(&picture, &other, (name, target)));
    (picture, output)
}

/// The share of a picture's pixels whose colour passes a test.
fn share(picture: &RgbaImage, test: impl Fn([u8; 4]) -> bool) -> f32 {
    picture.pixels().filter(|pixel| test(pixel.0)).count() as f32 / picture.pixels().len() as f32
}

#[test]
fn hello_shows_an_orange_ring() {
    let (picture, _) = run("hello", &[], |_| true);
    assert!(share(&picture, |[red, _, blue, _]| red > 100 && blue < red / 2) > 0.04);
    assert_eq!(picture[(640, 360)].0, [0, 0, 0, 255]);
}

#[test]
fn post_effect_darkens_the_corners() {
    // The background's blue is 0.9, and the corner keeps 1 - sin(1) of it. After ACES those are 0.58 and 0.074,
    // or 200 and 77 in sRGB, give or take what the other channels add.
    let (picture, _) = run("post_effect", &[], |_| true);
    let (corner, inside) = (picture[(0, 0)][2], picture[(380, 360)][2]);
    assert!(corner.abs_diff(77) <= 5 && inside.abs_diff(200) <= 5, "{corner}, {inside}");
}

#[test]
fn negotiate_reports_each_shortfall_and_follows_what_it_got() {
    let (picture, output) = run("negotiate", &[], |_| true);
    assert!(
        [
            "maxTextureDimension2D needs 1048576, has ",
            "maxColorAttachments needs 64, has 8",
            "textures up to 8192"
        ]
        .iter()
        .all(|part| output.contains(part)),
        "{output}"
    );
    assert_eq!(output.contains("take 16 bytes"), output.contains("f16: true"), "{output}");
    assert!(picture[(9, 0)][2] > picture[(9, 0)][0] && picture[(9, 719)][0] > picture[(9, 719)][2]);
}

#[test]
fn wireframe_draws_yellow_lines_on_a_blue_ring() {
    let (picture, _) = run("wireframe", &[], |_| true);
    assert!(share(&picture, |[red, green, blue, _]| red > 180 && green > 150 && blue < red) > 0.005);
    assert!(share(&picture, |[red, _, blue, _]| blue > 40 && red < blue / 2) > 0.03);
}

#[test]
fn particles_are_each_stepped_once() {
    let (picture, output) = run("particles", &["100000", "--check"], |target| {
        matches!(target, Target::Lavapipe | Target::BareGles31)
    });
    assert_eq!(output, "100000 particles in 1 buffers were each stepped exactly once\n");
    assert!(share(&picture, |[_, _, blue, _]| blue > 50) > 0.03);

    let folder = tempfile::tempdir().unwrap();
    let mut weak = program("examples/particles");
    weak.args(["100000", "--check"])
        .envs(targets().swap_remove(0).1)
        .env("ENGINE_SCREENSHOT", folder.path().join("out.png"));
    assert!(
        quietly(weak.env(
            "ENGINE_DEVICE",
            "maxStorageBufferBindingSize=1000000,maxComputeWorkgroupsPerDimension=100"
        ))
        .starts_with("100000 particles in 4 buffers")
    );
    assert!(outcome(weak.env("ENGINE_DEVICE", "level=fallback")).2.contains("[fallback::compute]"));
}
