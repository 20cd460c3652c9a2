//! Compiled pipelines are kept between starts, on lavapipe.

use std::{fs, path::Path};

use engine_core::prelude::*;

use crate::support::Result;

fn start_and_draw(folder: &Path) -> Result<Vec<[u8; 4]>> {
    let requirements = Requirements::default().keep_pipelines_in(Some(folder.to_owned()));
    let mut engine =
        pollster::block_on(Engine::new(&Config::default().size(8, 8).requirements(requirements)))?;
    engine.scene_mut().background = Background::Color(Vec3::X);
    engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
    Ok(pollster::block_on(engine.screenshot())?.pixels)
}

#[test]
fn a_damaged_file_is_ignored_and_written_again() -> Result {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("not/there/yet");
    let picture = start_and_draw(&folder)?;
    let files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let [file] = &files[..] else { panic!("{files:?}") };
    let saved = fs::read(file)?;
    let mut flipped = saved.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for damaged in [flipped, saved[..saved.len() / 2].to_vec(), Vec::new()] {
        fs::write(file, damaged)?;
        assert_eq!(start_and_draw(&folder)?, picture);
        assert_eq!(fs::read(file)?, saved);
    }
    assert_eq!(start_and_draw(file)?, picture, "a folder that cannot be made is done without");
    Ok(())
}
