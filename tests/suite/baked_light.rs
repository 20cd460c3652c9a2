//! Indirect light that is saved to a file, and loaded again.

use engine_core::{
    effects::{BakedLight, BakedLightError, IndirectLight},
    prelude::*,
};
use pollster::block_on;

use crate::{
    programs::{outcome, program, quietly},
    support::{
        Result, Studio, assert_near, chalk,
        room::{Wall, path_traced},
    },
};

/// `glowing_room`, as version 1 of the format stored it. Every later release must open it.
const VERSION_1: &[u8] = include_bytes!("../stored/room-v1.light");

fn walls() -> [Wall; 6] {
    let mut walls = [Wall::WHITE; 6];
    (walls[1].glow, walls[3].albedo) = (Vec3::ONE, vec3(0.8, 0.2, 0.2));
    walls
}

/// A closed room with a glowing ceiling and a red wall, under a far brighter sky. Its walls are returned too.
fn glowing_room() -> Result<(Studio, Vec<NodeId>)> {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(1.7, 0.02), Vec3::Z * 0.9, Vec3::ZERO)?;
    studio.scene().ambient = Vec3::splat(30.0);
    let nodes = studio.add_room(&walls(), Quat::IDENTITY)?;
    Ok((studio, nodes))
}

fn assert_next_frame_is_right(studio: &mut Studio, what: &str) -> Result {
    let picture = studio.render(64)?;
    for (point, normal) in
        [(Vec3::NEG_Z, Vec3::Z), (vec3(-0.7, -0.3, -1.0), Vec3::Z), (vec3(0.4, -1.0, -0.5), Vec3::Y)]
    {
        assert_near(
            picture.showing(point),
            path_traced(&walls(), point, normal) * Wall::WHITE.albedo,
            0.08,
            (what, point),
        );
    }
    Ok(())
}

#[test]
fn saved_light_is_right_in_the_first_frame_and_lights_what_comes_later() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, mut settings) = (folder.path().join("room.light"), IndirectLight::default());
    settings.probes = 512;
    std::fs::write(&path, "an earlier file")?;
    let baked = block_on(glowing_room()?.0.engine.bake_light(&settings))?;
    baked.save(&path)?;
    assert!(baked.save(folder.path()).is_err(), "a folder is in the way");
    assert_eq!(std::fs::read_dir(folder.path())?.count(), 1, "no draft is left");

    let (mut studio, _) = glowing_room()?;
    let light = block_on(studio.engine.load_light(&path))?;
    studio.engine.add_built_in(light)?;
    assert_next_frame_is_right(&mut studio, "loaded")?;
    assert!(studio.engine.renderer().is_settled());
    studio.add_card(0.2, chalk(), Vec3::ZERO)?;
    assert_near(studio.render(33)?.center(), path_traced(&walls(), Vec3::ZERO, Vec3::Z), 0.1, "a new card");
    Ok(())
}

#[test]
fn version_1_opens_and_the_tracer_goes_on_from_it() -> Result {
    let ((mut studio, nodes), mut traced) = (glowing_room()?, IndirectLight::default());
    traced.baked = Some(BakedLight::from_bytes(VERSION_1, studio.scene())?);
    studio.engine.add_built_in(traced)?;
    (0..10).try_for_each(|_| assert_next_frame_is_right(&mut studio, "traced on"))?;
    let (lit, ceiling) =
        (studio.render(33)?.center(), studio.scene().renderable(nodes[1])?.unwrap().material);
    studio.scene().set_material(ceiling, Wall { glow: Vec3::splat(2.0), ..Wall::WHITE }.material())?;
    assert_near(studio.render_settled(33)?.center(), lit * 2.0, 0.08, "twice the glow");
    Ok(())
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_cause() -> Result {
    let (mut studio, nodes) = glowing_room()?;
    let with = |at: usize, bytes: &[u8]| [&VERSION_1[..at], bytes, &VERSION_1[at + bytes.len()..]].concat();
    let cases = [
        (Vec::new(), "cut short"),
        (VERSION_1[..12].to_vec(), "cut short"),
        (VERSION_1[..VERSION_1.len() - 1].to_vec(), "cut short"),
        (b"glTF and so on, and so on".to_vec(), "not a file of baked light"),
        (with(8, &2_u32.to_le_bytes()), "version 2"),
        (with(12, &u32::MAX.to_le_bytes()), "too large"),
        (with(VERSION_1.len() / 2, b"noise"), "damaged"),
    ];
    for (file, cause) in cases {
        let message = BakedLight::from_bytes(&file, studio.scene()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    studio.scene().remove(nodes[0])?;
    assert!(BakedLight::from_bytes(VERSION_1, studio.scene()).is_ok(), "one wall may be a door");
    nodes[1..4].iter().try_for_each(|&wall| studio.scene().set_translation(wall, Vec3::Y * 9.0))?;
    let error = BakedLight::from_bytes(VERSION_1, studio.scene()).unwrap_err();
    assert_eq!(error, BakedLightError::OtherLevel { found: 2, expected: 6 });
    let error = block_on(Studio::new()?.engine.bake_light(&IndirectLight::default())).unwrap_err();
    assert!(matches!(error, engine_core::Error::NothingToBake), "{error}");
    Ok(())
}

#[test]
fn the_viewer_bakes_a_file_that_suits_that_model_alone() -> Result {
    let folder = tempfile::tempdir()?;
    let [light, picture] = ["cube.light", "out.png"].map(|name| folder.path().join(name));
    assert!(quietly(program("viewer").args(["bake", "one-cube", "--out"]).arg(&light)).contains("probes"));
    let render = |subject| {
        let mut viewer = program("viewer");
        outcome(
            viewer
                .args(["render", subject, "--size=32x32", "--quality=low", "--light"])
                .arg(&light)
                .arg("--out")
                .arg(&picture),
        )
    };
    assert_eq!(render("one-cube").0, Some(0));
    let level = folder.path().join("level.gltf");
    std::fs::copy("../assets/robot.gltf", &level)?;
    let (_, _, errors) = outcome(
        program("viewer").arg("bake").arg(&level).arg("--out").arg(folder.path().join("./level.gltf")),
    );
    assert!(errors.contains("the level itself"), "{errors}");
    let (code, _, errors) = render("assets/robot.gltf");
    assert!(code == Some(1) && errors.contains("another level"), "{errors}");
    Ok(())
}
