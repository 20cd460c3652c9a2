//! The released examples, changed by the changelog's steps alone, on today's engine.

use std::process::Command;

use image::{RgbaImage, imageops};

use super::{is_recording, prepared, recorded};
use crate::{
    programs::{open, quietly, targets},
    support::Result,
};

/// Pictures may improve, so they are compared at a size at which edges and noise are gone.
const THUMBNAIL: [u32; 2] = [48, 27];
const MOST_MEAN_DIFFERENCE: f32 = 3.0;
const MOST_DIFFERENCE: u8 = 48;

fn assert_alike(today: &RgbaImage, released: &RgbaImage, name: &str) {
    let differences = || today.iter().zip(released.iter()).map(|(a, b)| a.abs_diff(*b));
    let (mean, worst) = (differences().map(f32::from).sum::<f32>() / today.len() as f32, differences().max());
    println!("{name}: the mean difference is {mean:.2}, and the worst {worst:?}");
    assert!(mean <= MOST_MEAN_DIFFERENCE && worst <= Some(MOST_DIFFERENCE), "{name} draws something else");
}

#[test]
fn the_upgrade_adds_only_what_the_changelog_says() {
    let (patch, changelog) =
        (include_str!("../../released/upgrade.patch"), include_str!("../../../CHANGELOG.md"));
    let added =
        patch.lines().filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+'));
    added.for_each(|line| assert!(changelog.contains(line.trim()), "no step has {line:?}"));
}

#[test]
#[ignore = "needs their build: run `cargo xtask release-check compatibility`"]
fn each_runs_with_no_warning_and_draws_what_it_drew() -> Result {
    let (folder, checkout, mut compared) = (tempfile::tempdir()?, prepared("checkout"), 0);
    for entry in checkout.join("examples").read_dir()? {
        let name = entry?.file_name().display().to_string();
        let program = prepared("link").join(&name).with_extension(std::env::consts::EXE_EXTENSION);
        if !checkout.join("examples").join(&name).is_dir() {
            continue;
        }
        let [picture, thumbnail] =
            [folder.path(), &recorded("pictures")].map(|at| at.join(format!("{name}.png")));
        let mut command = Command::new(program);
        command.current_dir(&checkout).envs(targets().swap_remove(0).1);
        quietly(command.env("ENGINE_SCREENSHOT", &picture).env("PARTICLES", "100000"));
        let today = || imageops::thumbnail(&open(&picture), THUMBNAIL[0], THUMBNAIL[1]);
        if is_recording() && picture.exists() {
            today().save(&thumbnail)?;
        }
        if thumbnail.exists() {
            assert_alike(&today(), &open(&thumbnail), &name);
            compared += 1;
        }
    }
    assert_eq!(compared, recorded("pictures").read_dir()?.count());
    Ok(())
}
