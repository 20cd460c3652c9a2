use image::RgbaImage;
use xtask::Target;

use super::{open, outcome, program, quietly, targets};
use crate::support::{Result, assert_same_picture};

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

/// These examples draw shadows and occlusion, which take seconds on a software device.
fn picture_of(name: &str) -> RgbaImage {
    run(name, &[], |target| matches!(target, Target::Lavapipe | Target::Gles30)).0
}

fn is_orange([red, green, blue, _]: [u8; 4]) -> bool {
    red > 100 && green > red / 4 && blue < red / 2
}

fn is_red([red, green, blue, _]: [u8; 4]) -> bool {
    red > 100 && green.max(blue) < red / 2
}

fn is_green([red, green, blue, _]: [u8; 4]) -> bool {
    is_red([green, red, blue, 0])
}

fn is_blue([red, green, blue, _]: [u8; 4]) -> bool {
    is_red([blue, red, green, 0])
}

fn half(picture: &RgbaImage, index: u32) -> RgbaImage {
    let (width, height) = (picture.width() / 2, picture.height());
    image::imageops::crop_imm(picture, index * width, 0, width, height).to_image()
}

#[test]
fn hello_own_loop_and_android_show_the_orange_robot() {
    for name in ["hello", "own_loop", "android"] {
        assert!((0.01..0.1).contains(&share(&picture_of(name), is_orange)), "{name}");
    }
}

#[test]
fn hello_prints_the_engines_warnings_though_it_starts_no_logger() -> Result {
    let (folder, mut file) = (tempfile::tempdir()?, std::fs::read_to_string("../assets/robot.gltf")?);
    file.insert_str(1, r#""extensionsUsed": ["EXT_made_up"],"#);
    std::fs::create_dir(folder.path().join("assets"))?;
    std::fs::write(folder.path().join("assets/robot.gltf"), file)?;
    let mut hello = program("examples/hello");
    hello.current_dir(folder.path()).envs(targets().swap_remove(0).1).env("ENGINE_SCREENSHOT", "out.png");
    let (code, _, errors) = outcome(&mut hello);
    let warning = r#"warning: "assets/robot.gltf": the extension "EXT_made_up" is not supported"#;
    assert!(code == Some(0) && errors.contains(warning), "{code:?}: {errors}");
    Ok(())
}

#[test]
fn room_shows_its_red_wall_and_is_lit_to_its_ceiling() {
    let picture = run("room", &[], |target| target == Target::Lavapipe).0;
    assert!((0.03..0.4).contains(&share(&picture, is_red)));
    let [red, _, blue, _] = picture.get_pixel(picture.width() / 2, 0).0;
    assert!(red > 60 && red > blue, "the ceiling has the room's light, and not the blue sky's");
}

#[test]
fn selection_mask_draws_a_thin_line_around_only_the_middle_robot() {
    let picture = picture_of("selection_mask");
    let line: Vec<_> = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel.0 == [0, 255, 0, 255])
        .map(|(x, ..)| x)
        .collect();
    assert!(
        (1500..6000).contains(&line.len()) && line.iter().all(|x| (380..580).contains(x)),
        "{}",
        line.len()
    );
}

/// An example's picture at compat's floor, which must be that of the fallback level too.
fn picture_at_the_floor(name: &str) -> RgbaImage {
    run(name, &[], |target| matches!(target, Target::BareGles31 | Target::Gles30)).0
}

#[test]
fn toon_shows_each_material_with_ink_around_it() {
    let picture = picture_at_the_floor("toon");
    let is_ink = |[red, green, blue, _]: [u8; 4]| red.max(green).max(blue) < 40;
    assert!(
        [is_red, is_green, is_blue, is_orange, is_ink].into_iter().all(|test| share(&picture, test) > 0.003)
    );
}

#[test]
fn showroom_shows_a_capped_kettle_its_hotspots_and_its_mirror_image() {
    let picture = picture_at_the_floor("showroom");
    assert!(share(&picture, is_red) > 0.005 && share(&picture, is_green) > 0.0005);
    let mirror = image::imageops::crop_imm(&picture, 620, 0, 340, 400).to_image();
    assert!(share(&mirror, is_blue) > 0.03, "the mirror shows the kettle's whole back");
}

#[test]
fn pond_shows_rippled_reflections_of_its_posts() {
    let picture = picture_at_the_floor("pond");
    let water = image::imageops::crop_imm(&picture, 0, 340, 960, 200).to_image();
    assert!(share(&water, |[red, green, blue, _]| red > green.max(blue).saturating_add(10)) > 0.005);
}

#[test]
fn custom_material_shows_three_tints_and_a_ring_of_flat_bands() {
    let picture = picture_of("custom_material");
    assert!([is_red, is_green, is_blue].into_iter().all(|is_tint| share(&picture, is_tint) > 0.002));
    let yellows =
        picture.pixels().filter(|pixel| pixel[1] > 100 && pixel[2] < pixel[1] / 2 && pixel[0] > pixel[1]);
    let mut counts = [0; 64];
    yellows.for_each(|pixel| counts[usize::from(pixel[1] / 4)] += 1);
    counts.sort_unstable();
    assert!(counts[60..].iter().sum::<u32>() > 2 * counts[..60].iter().sum::<u32>(), "{counts:?}");
}

#[test]
fn gbuffer_channel_shows_heat_in_the_right_half_and_what_does_not_fit() {
    let (picture, output) = run("gbuffer_channel", &[], |target| target != Target::Gl33);
    assert!(
        output.contains("r8unorm 1 = 25 fits") && output.contains("needs 40 bytes per sample"),
        "{output}"
    );
    assert!(share(&half(&picture, 0), is_orange) == 0.0 && share(&half(&picture, 1), is_orange) > 0.01);
}

#[test]
fn water_takes_the_red_out_of_the_floor_and_leaves_what_stands_above() {
    let picture = picture_of("water");
    assert!(share(&picture, |[red, green, blue, _]| green > 40 && red < green.min(blue) / 4 * 3) > 0.5);
    assert!(share(&picture, is_orange) > 0.005);
}

#[test]
fn gbuffer_paint_puts_three_colours_on_grey_things() {
    let picture = picture_of("gbuffer_paint");
    assert!(
        [is_red, is_green, is_orange]
            .into_iter()
            .all(|is_paint| (0.003..0.06).contains(&share(&picture, is_paint)))
    );
}

#[test]
fn own_lighting_has_orange_fog_far_off_and_less_sky_beside_the_ball() {
    let picture = picture_of("own_lighting");
    let [far, open, beside] = [(100, 178), (900, 520), (560, 390)].map(|place| picture[place].0);
    assert!(is_orange(far) && !is_orange(open) && beside[2] + 5 < open[2], "{far:?}, {open:?}, {beside:?}");
}

#[test]
fn split_screen_has_the_marker_only_on_the_map() {
    let (picture, is_marker) =
        (picture_of("split_screen"), |[red, green, blue, _]: [u8; 4]| green > 180 && red.max(blue) < 150);
    let [player, map] = [0, 1].map(|index| half(&picture, index));
    assert!(share(&player, is_marker) == 0.0 && share(&map, is_marker) > 0.004);
    // The screen shows the robot larger than life.
    assert!(share(&image::imageops::crop_imm(&player, 0, 0, 480, 230).to_image(), is_orange) > 0.03);
}

#[test]
fn adventure_shows_its_hero_an_outlined_foe_and_a_minimap_under_a_blue_sky() {
    assert_shows_adventure(&picture_of("adventure"));
}

/// Its first second, at 960x540.
pub(crate) fn assert_shows_adventure(picture: &RgbaImage) {
    let part =
        |[x, y, width, height]: [u32; 4]| image::imageops::crop_imm(picture, x, y, width, height).to_image();
    assert!(
        share(&part([440, 250, 80, 180]), |[red, green, blue, _]| blue > green && red < blue / 2) > 0.15,
        "the hero"
    );
    assert!(
        share(&part([620, 190, 110, 130]), |[red, green, blue, _]| red > 200 && green > 170 && blue < 160)
            > 0.02,
        "the outline"
    );
    assert!(share(&part([610, 160, 130, 40]), is_red) > 0.02, "the health bar");
    assert!(
        share(&part([845, 35, 80, 80]), |[red, green, blue, _]| green > red.max(blue)) > 0.3,
        "the minimap"
    );
    assert!(
        share(&part([250, 0, 150, 40]), |[red, _, blue, _]| blue > red.saturating_add(25)) > 0.9,
        "the sky"
    );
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
fn compute_steps_each_particle_once() {
    let (picture, output) = run("compute", &["100000", "--check"], |target| {
        matches!(target, Target::Lavapipe | Target::BareGles31)
    });
    assert_eq!(output, "100000 particles in 1 buffers were each stepped exactly once\n");
    assert!(share(&picture, |[_, _, blue, _]| blue > 50) > 0.03);

    let folder = tempfile::tempdir().unwrap();
    let mut weak = program("examples/compute");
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
