//! The checks that are too slow for CI: they need builds of their own, or seldom find anything.

mod compatibility;
mod consumers;
mod fuzz;
mod install;
mod mali;
mod platforms;
mod ship;
mod size;

use anyhow::{Result, ensure};

type Check = fn() -> Result<()>;

const CHECKS: [(&str, Check); 12] = [
    ("compatibility", compatibility::run),
    ("drivers", crate::testing::on_more_drivers),
    ("endurance", crate::testing::long_endurance),
    ("browser", crate::testing::more_in_browsers),
    ("shaders", crate::testing::many_generated_shaders),
    ("platforms", platforms::run),
    ("consumers", consumers::run),
    ("install", install::run),
    ("mali", mali::run),
    ("ship", ship::run),
    ("size", size::run),
    ("fuzz", fuzz::run),
];

/// Runs the named checks, or all of them.
pub(crate) fn run(names: &[String]) -> Result<()> {
    let known = CHECKS.map(|(name, _)| name);
    ensure!(names.iter().all(|name| known.contains(&name.as_str())), "the checks are {}", known.join(", "));
    CHECKS
        .into_iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|chosen| chosen == name))
        .try_for_each(|(_, check)| check())
}
