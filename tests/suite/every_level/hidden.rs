//! Occlusion culling leaves out what is hidden, and nothing else.

use engine_core::{
    prelude::*,
    scene::{AlphaMode, Sides},
};

use crate::support::{Result, Studio, chalk};

fn studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().set_occlusion_culling(true);
    studio.look(Camera::perspective(1.0, 0.1), Vec3::Z * 5.0, Vec3::ZERO)?;
    Ok(studio)
}

/// A square of side 8 that faces +Z, with bumps, and without the cells around its centre if it has a hole.
fn wall(bump: f32, has_hole: bool) -> Result<Mesh> {
    let point = |index: u32| vec3((index % 17) as f32 / 2.0 - 4.0, (index / 17) as f32 / 2.0 - 4.0, 0.0);
    let positions = (0..17 * 17)
        .map(|index| point(index) - Vec3::Z * bump * f32::from(index % 17 % 2 + index / 17 % 2 == 2));
    let is_kept = |&corner: &u32| {
        corner % 17 < 16 && !(has_hole && (point(corner).truncate() + 0.25).abs().max_element() < 0.5)
    };
    let indices =
        (0..17 * 16).filter(is_kept).flat_map(|corner| [0, 1, 17, 1, 18, 17].map(|step| corner + step));
    Ok(Mesh::new(positions.collect(), indices.collect())?)
}

/// How many of three balls behind a wall are drawn, once it is known. One lies behind its centre.
fn balls_behind(mesh: Mesh, material: Material, transform: Transform) -> Result<usize> {
    let mut studio = studio()?;
    studio.add(mesh, material, transform)?;
    for x in [-3.0, 0.0, 3.0] {
        studio.add(Mesh::sphere(0.3, 200, 200), chalk(), vec3(x, 0.0, -3.0))?;
    }
    studio.render(64)?;
    Ok(studio.render(64)?.frame.visible_objects - 1)
}

#[test]
fn only_what_is_solid_and_faces_the_camera_hides_anything() -> Result {
    let (ahead, away) =
        (Transform::IDENTITY, Transform::IDENTITY.rotated(Quat::from_rotation_y(std::f32::consts::PI)));
    let with = |change: fn(&mut Material)| {
        let mut material = chalk();
        change(&mut material);
        material
    };
    for (name, mesh, material, transform, expected) in [
        ("flat", wall(0.0, false)?, chalk(), ahead, 0),
        ("bumpy", wall(0.1, false)?, chalk(), ahead, 0),
        ("mirrored", wall(0.0, false)?, chalk(), ahead.scaled(vec3(-1.0, 1.0, 1.0)), 0),
        ("a hole", wall(0.0, true)?, chalk(), ahead, 1),
        ("from behind", wall(0.0, false)?, chalk(), away, 3),
        ("two-sided", wall(0.1, false)?, with(|material| material.sides = Sides::Both), away, 0),
        ("cut out", wall(0.0, false)?, with(|material| material.alpha_mode = AlphaMode::Mask(0.5)), ahead, 3),
        ("blended", wall(0.0, false)?, chalk().blended(0.5), ahead, 3),
        ("clipped", wall(0.0, false)?, chalk(), Transform::at(Vec3::Z * 4.95), 3),
    ] {
        assert_eq!(balls_behind(mesh, material, transform)?, expected, "{name}");
    }
    Ok(())
}

#[test]
fn a_wall_that_goes_hides_nothing_in_that_very_frame() -> Result {
    let mut studio = studio()?;
    let node = studio.add(wall(0.0, false)?, chalk(), Vec3::ZERO)?;
    studio.add(Mesh::sphere(0.3, 200, 200), Material::unlit(Vec3::X), Vec3::NEG_Z)?;
    let mesh = studio.scene().renderable(node)?.unwrap().mesh;
    type Edit<'e> = &'e dyn Fn(&mut Scene, bool) -> Result;
    let edits: [Edit; 3] = [
        &|scene, is_open| Ok(scene.set_visible(node, !is_open)?),
        &|scene, is_open| Ok(scene.set_translation(node, Vec3::X * 4.5 * f32::from(is_open))?),
        &|scene, is_open| Ok(scene.set_mesh(mesh, wall(0.0, is_open)?)?),
    ];
    for edit in edits {
        edit(studio.scene(), false)?;
        (0..8).try_for_each(|_| studio.render(65).map(drop))?;
        assert_eq!(studio.render(65)?.frame.visible_objects, 1);
        edit(studio.scene(), true)?;
        assert_eq!(studio.render(65)?.center(), Vec3::X);
    }
    Ok(())
}

#[test]
fn every_frame_of_a_fast_turn_among_walls_is_exactly_the_same() -> Result {
    let mut studios = [studio()?, studio()?];
    studios[1].engine.renderer_mut().set_occlusion_culling(false);
    for studio in &mut studios {
        let (mut random, scene) = (fastrand::Rng::with_seed(7), studio.scene());
        let shapes = [
            wall(0.1, false)?,
            wall(0.0, true)?,
            Mesh::cuboid(vec3(5.0, 9.0, 3.0)),
            Mesh::sphere(0.4, 40, 30),
        ];
        let meshes = shapes.map(|mesh| scene.add_mesh(mesh));
        let sun = Node::light(Light::directional(3.0).casts_shadow(true));
        scene.add(sun.at(Transform::IDENTITY.looking_along(vec3(1.0, -2.0, 0.5))))?;
        scene.ambient = Vec3::splat(0.3);
        for index in 0..400 {
            let mut vector = || Vec3::from([(); 3].map(|()| random.f32()));
            let mut material = Material::dielectric(vector(), 0.8);
            material.sides = [Sides::Front, Sides::Both, Sides::Back][index % 3];
            let turn = Quat::from_scaled_axis((vector() - 0.5) * vec3(0.6, 6.0, 0.6));
            let place =
                Transform::at((vector() - 0.5) * vec3(70.0, 5.0, 70.0)).rotated(turn).scaled(vector() + 0.5);
            let material = scene.add_material(material)?;
            scene.add(Node::mesh(meshes[(index % 8).min(3)], material).at(place))?;
        }
    }
    let mut drawn = [0; 2];
    for frame in 0..40 {
        let (eye, angle) = (vec3(frame as f32 - 20.0, 0.5, 3.0), frame as f32 * 0.9);
        let mut pictures = Vec::new();
        for (studio, drawn) in studios.iter_mut().zip(&mut drawn) {
            studio.look(Camera::perspective(1.2, 0.3), eye, eye + vec3(angle.cos(), 0.1, angle.sin()))?;
            let picture = studio.render(128)?;
            *drawn += picture.frame.visible_objects;
            pictures.push(picture.pixels);
        }
        assert!(pictures[0] == pictures[1], "frame {frame}");
    }
    assert!(drawn[0] * 10 < drawn[1] * 9, "{drawn:?}");
    Ok(())
}

#[test]
fn it_rests_where_it_does_not_pay() -> Result {
    let mut studio = studio()?;
    studio.add(wall(0.0, false)?, chalk(), Vec3::ZERO)?;
    studio.add_card(0.1, chalk(), Vec3::NEG_Z)?;
    studio.render(16)?;
    let counts = (0..70).map(|_| Ok(studio.render(16)?.frame.visible_objects)).collect::<Result<Vec<_>>>()?;
    let tries = Vec::from_iter((0..70).filter(|&frame| counts[frame] == 1));
    // Its rests double, from 1 frame to 32.
    assert_eq!(tries, [0, 2, 5, 10, 19, 36, 69]);
    Ok(())
}
