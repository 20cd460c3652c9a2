//! Comparing colours and pictures.

use std::fmt::Debug;

use engine_core::prelude::*;

pub(crate) fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// `tolerance` is a share of the largest expected channel. Values near zero may also be off by 1/2000.
#[track_caller]
pub(crate) fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32, what: impl Debug) {
    let allowed = tolerance * expected.abs().max_element() + 5e-4;
    assert!(actual.abs_diff_eq(expected, allowed), "{what:?}: expected {expected}, got {actual}");
}

/// The mean difference is under 1/255, and no 32x32 tile's is over 8/255.
#[track_caller]
pub(crate) fn assert_same_picture(a: &image::RgbaImage, b: &image::RgbaImage, what: impl Debug) {
    assert_pictures_within(1.0, a, b, what);
}

/// As [`assert_same_picture`], with both margins multiplied.
#[track_caller]
pub(crate) fn assert_pictures_within(
    margin: f32,
    a: &image::RgbaImage,
    b: &image::RgbaImage,
    what: impl Debug,
) {
    match compare(margin, a, b) {
        Ok(figures) => println!("{what:?}: {figures}"),
        Err(figures) => panic!("{what:?}: {figures}"),
    }
}

/// Says how far apart two pictures are, as an error if that is beyond the margins.
pub(super) fn compare(margin: f32, a: &image::RgbaImage, b: &image::RgbaImage) -> super::Result<String> {
    anyhow::ensure!(a.dimensions() == b.dimensions(), "{:?} is not {:?}", a.dimensions(), b.dimensions());
    let mean_difference = |left: u32, top: u32, side: u32| {
        let points = (top..a.height().min(top + side))
            .flat_map(|y| (left..a.width().min(left + side)).map(move |x| (x, y)));
        let differences: Vec<_> = points
            .flat_map(|(x, y)| {
                let difference = |channel: usize| f32::from(a[(x, y)][channel].abs_diff(b[(x, y)][channel]));
                // Alpha counts in every channel, so that opaque pictures are judged no more loosely for it.
                [0, 1, 2].map(|channel| difference(channel).max(difference(3)))
            })
            .collect();
        differences.iter().sum::<f32>() / differences.len() as f32
    };
    let mean = mean_difference(0, 0, a.width().max(a.height()));
    let tiles =
        (0..a.height()).step_by(32).flat_map(|top| (0..a.width()).step_by(32).map(move |left| (left, top)));
    let worst = tiles.map(|(left, top)| mean_difference(left, top, 32)).fold(0.0, f32::max);
    let figures = format!("the mean difference is {mean:.3}, and the worst tile's {worst:.2}");
    anyhow::ensure!(mean < margin && worst <= 8.0 * margin, figures);
    Ok(figures)
}
