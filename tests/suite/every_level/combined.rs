//! Each part that a game adds to its materials, together with skinning, shadows, levels of detail, streaming and both paths.

use engine_core::{
    effects::{ClipPlane, Kernel, Mirror, ShadowCatcher},
    prelude::*,
    render::LevelsOfDetail,
    scene::{DetailLevel, Influences, Skin},
};

use super::plugins::surface;
use crate::support::{PATHS, Result, Studio, assert_same_picture, chalk, frames_until_done};

/// Applies one part to a model.
type Part = fn(&mut Studio, NodeId) -> Result;

const PARTS: [(&str, Part); 7] = [
    ("plugin", |studio, model| {
        let plugin = studio.scene().add_plugin(surface("out.base_color = vec3f(1.0, 0.0, 0.0);"))?;
        Ok(studio.scene().apply_plugin(plugin, model)?)
    }),
    ("fade", |studio, model| Ok(studio.scene().set_appearance(model, Appearance::default().opacity(0.5))?)),
    ("hull", |studio, model| {
        Ok(studio.scene().set_appearance(model, Appearance::default().outline(Vec3::Y, 0.15))?)
    }),
    ("kernel", |studio, model| {
        let array = studio.scene().add_array([Vec4::ONE])?;
        let plugin =
            studio.scene().add_plugin(surface("out.base_color = colors[0].rgb;").array("colors", array))?;
        let blue =
            Shader::new("blue", "fn kernel(index: u32) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }");
        studio.engine.add_built_in(Kernel::new(blue, array, ()))?;
        Ok(studio.scene().apply_plugin(plugin, model)?)
    }),
    ("clip plane", |studio, model| {
        studio.attach(ClipPlane::new(model).cap(Vec3::X), Vec3::Y * 0.8).map(drop)
    }),
    ("mirror", |studio, _| {
        let glass = studio.add_card(3.0, Material::metal(Vec3::ONE, 0.0), vec3(0.0, 1.0, -1.0))?;
        Ok(studio.engine.attach(glass, Mirror::default().normal(Vec3::Z))?)
    }),
    ("shadow catcher", |studio, _| {
        studio.attach(ShadowCatcher::new(5.0).reach(1.5), Vec3::Y * 0.01).map(drop)
    }),
];

/// A box over a floor, in the sun. A joint puts it there and a level of detail draws it, or else it is plain.
fn studio(is_plain: bool) -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(0.8, 0.1), vec3(1.5, 2.5, 3.0), Vec3::Y * 0.6)?;
    studio.engine.renderer_mut().pins = Settings::default().shadow_map_size(512);
    studio.engine.renderer_mut().levels_of_detail = Some(LevelsOfDetail::default());
    studio.scene().ambient = Vec3::splat(0.2);
    studio.scene().add(Node::sun(vec3(-1.0, -2.0, 0.3), 2.0))?;
    studio.add(Mesh::plane(6.0), chalk(), Vec3::ZERO)?;
    let (cube, place) = (Mesh::cuboid(Vec3::ONE), Vec3::Y * 0.7);
    if is_plain {
        let model = studio.add(cube, chalk(), place)?;
        return Ok((studio, model));
    }
    // The mesh itself has each face twice, so that the level halves its triangles.
    let twice = Mesh::new(cube.positions().to_vec(), cube.indices().repeat(2))?
        .with_normals(cube.normals().unwrap().to_vec())?;
    let bound = vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; cube.positions().len()];
    let mesh = twice
        .with_influences(vec![bound])?
        .with_levels(vec![DetailLevel::new(cube.indices().to_vec(), 1e-6)])?;
    let (model, joint) =
        (studio.add(mesh, chalk(), Vec3::X * 9.0)?, studio.scene().add(Node::default().at(place))?);
    studio.scene().set_skin(model, Skin::new([(joint, Default::default())]))?;
    Ok((studio, model))
}

#[test]
fn each_part_is_the_same_on_a_skinned_level_of_detail_that_streams_in_on_either_path() -> Result {
    let bare = studio(true)?.0.screenshot()?;
    for (name, part) in PARTS {
        let (mut plain, model) = studio(true)?;
        part(&mut plain, model)?;
        let (expected, triangles) = (plain.screenshot()?, plain.engine.render()?.unwrap().work.triangles);
        assert!(
            expected.pixels().zip(bare.pixels()).filter(|(with, without)| with != without).count() > 100,
            "{name}"
        );

        let (mut posed, model) = studio(false)?;
        posed.engine.renderer_mut().streaming = Some(Streaming::default());
        frames_until_done(&mut posed.engine)?;
        part(&mut posed, model)?;
        frames_until_done(&mut posed.engine)?;
        let frame = posed.engine.render()?.unwrap();
        assert_eq!((frame.work.triangles, frame.work.pipelines_created), (triangles, 0), "{name}");
        for path in PATHS {
            posed.engine.renderer_mut().path = Some(path);
            assert_same_picture(&posed.screenshot()?, &expected, (name, path));
        }
    }
    Ok(())
}

#[test]
fn each_part_keeps_msaa_at_low_and_is_compiled_by_prepare() -> Result {
    for (name, part) in PARTS {
        let (mut studio, model) = studio(true)?;
        studio.engine.renderer_mut().pins =
            Settings::default().quality(Quality::Low).smoothing(Smoothing::Msaa).shadow_map_size(512);
        part(&mut studio, model)?;
        studio.engine.prepare()?;
        // Nothing prepares a pass of `Stage::Once`, but for a compute pipeline.
        let compiled = studio.engine.render()?.unwrap().work.pipelines_created;
        assert!(
            compiled <= u64::from(name == "kernel") && crate::support::logged_warnings().is_empty(),
            "{name}: {compiled}"
        );
    }
    Ok(())
}
