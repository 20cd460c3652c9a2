//! The viewer on drivers with the known faults, imitated.

use std::process::Command;

use engine_core::gpu::DriverFault;

use super::{
    outcome, quietly, targets,
    viewer::{render, viewer},
};
use crate::support::assert_same_picture;

/// On Vulkan, with GLES to fall back on.
fn imitating(restrictions: &str, args: &[&str]) -> Command {
    let mut command = viewer(args);
    command.envs(targets().swap_remove(2).1).env_remove("WGPU_BACKEND").env("GALLIVM_PERF", "nopt");
    command
        .env("ENGINE_DEVICE", restrictions)
        .env("RUST_LOG", format!("{},engine=error", engine_core::LOG_FILTER));
    command
}

/// The words of each line of the doctor's report.
fn lines(report: &str) -> Vec<Vec<&str>> {
    report.lines().map(|line| line.split_whitespace().collect()).collect()
}

#[test]
fn the_showcase_is_the_same_with_each_fault() {
    let args = ["render", "showcase", "--size=240x135", "--aa=edge", "--path=deferred"];
    let sound = render(imitating("", &args));
    for fault in DriverFault::ALL {
        assert_same_picture(&render(imitating(&format!("fault={fault}"), &args)), &sound, fault);
    }
}

#[test]
#[ignore = "is slow: run `cargo xtask release-check drivers`"]
fn taa_and_indirect_light_are_the_same_with_narrow_structs() {
    let args = ["render", "courtyard", "--size=96x54", "--quality=low", "--aa=temporal", "--gi=on"];
    let [narrow, sound] = ["fault=narrow-structs", ""].map(|fault| render(imitating(fault, &args)));
    assert_same_picture(&narrow, &sound, "narrow structs");
}

#[test]
fn msaa_follows_the_making_of_mips_only_with_the_remedy_for_a_stale_level() {
    let args = ["render", "gbuffer", "--size=96x54", "--quality=low"];
    let [sound, remedied, faulty] = ["", "fault=stale-mip-level", "fault=stale-mip-level,remedies=off"]
        .map(|restrictions| render(imitating(restrictions, &args)));
    assert_eq!(remedied.as_raw(), sound.as_raw());
    assert!(faulty.pixels().all(|pixel| pixel.0[..3] == [0; 3]));
}

#[test]
fn the_doctor_passes_a_device_with_every_fault_and_names_them() {
    let faults = DriverFault::ALL.map(|fault| format!("fault={fault}")).join(",");
    let report = quietly(&mut imitating(&faults, &["doctor", "--size=32x18", "--seconds=9999"]));
    let lines = lines(&report);
    assert!(
        lines[0] == ["PASS"] && lines.iter().filter(|words| words.get(2) == Some(&"pass")).count() == 9,
        "{report}"
    );
    let named = [
        "narrow-structs       found, and",
        "comparison-samplers  found, and",
        "stale-mip-level      found, and",
        "(vulkan): its driver drew a test picture wrongly",
        "maxBindGroups",
    ];
    assert!(named.iter().all(|text| report.contains(text)), "{report}");
}

fn the_doctor_fails_with_no_remedy(fault: DriverFault, seconds: &str) {
    let mut doctor = imitating(&format!("fault={fault},remedies=off"), &["doctor", "--size=32x18", seconds]);
    let (code, report, _) = outcome(&mut doctor);
    assert!(code == Some(1) && report.starts_with("FAIL"), "{fault}: {report}");
    assert!(lines(&report).contains(&vec![fault.name(), "found"]), "{report}");
}

#[test]
fn the_doctors_first_scene_fails_a_fault_whose_remedy_is_off() {
    for fault in DriverFault::ALL.into_iter().filter(|&fault| fault != DriverFault::StaleMipLevel) {
        the_doctor_fails_with_no_remedy(fault, "--seconds=5");
    }
}

/// The first scene's glass keeps it from MSAA.
#[test]
#[ignore = "is slow: run `cargo xtask release-check drivers`"]
fn the_doctor_fails_a_stale_mip_level_whose_remedy_is_off() {
    the_doctor_fails_with_no_remedy(DriverFault::StaleMipLevel, "--seconds=9999");
}
