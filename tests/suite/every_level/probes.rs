use engine_core::{
    prelude::*,
    scene::{Probe, Sides},
};

use crate::support::{Result, Studio, assert_near, chalk};

/// A glowing box that shows only from inside. The camera sees its far wall, behind the card.
fn add_room(studio: &mut Studio, center: Vec3, side: f32, color: Vec3) -> Result {
    studio.add(Mesh::cuboid(Vec3::splat(side)), Material::unlit(color).sides(Sides::Back), center)?;
    studio.scene().add(Node::probe(Probe::new(Vec3::splat(side)).fade(0.0)).at(center))?;
    Ok(())
}

#[test]
fn each_of_sixteen_rooms_is_lit_by_its_own_probe() -> Result {
    let mut studio = Studio::new()?;
    let rooms = (0..16_u8)
        .map(|index| vec3(f32::from(index % 4), f32::from(index / 4), 1.5))
        .map(|cell| (cell * 0.5 - 0.75, cell / 4.0 + 0.1));
    for (center, color) in rooms.clone() {
        add_room(&mut studio, center, 0.45, color)?;
        studio.add_card(0.2, chalk(), center - Vec3::Z * 0.1)?;
    }
    studio.on_both_paths(64, |picture, path| {
        rooms
            .clone()
            .for_each(|(center, color)| assert_near(picture.showing(center), color, 0.02, (path, center)))
    })
}

/// A mirror facing +Z shows the near wall straight ahead of each of its points, wherever the probe is.
#[test]
fn reflections_are_projected_onto_the_box() -> Result {
    let mut studio = Studio::new()?;
    add_room(&mut studio, Vec3::ZERO, 2.0, Vec3::Z)?;
    studio.add(
        Mesh::quad(0.4),
        Material::unlit(Vec3::X),
        Transform::at(vec3(0.5, 0.3, 0.99)).rotated(Quat::from_rotation_y(std::f32::consts::PI)),
    )?;
    studio.add_card(1.8, Material::metal(Vec3::ONE, 0.0), Vec3::NEG_Z * 0.5)?;
    studio.on_both_paths(64, |picture, path| {
        for (point, color) in [
            ([0.4, 0.2], Vec3::X),
            ([0.6, 0.4], Vec3::X),
            ([0.2, 0.3], Vec3::Z),
            ([-0.5, 0.3], Vec3::Z),
            ([0.5, -0.3], Vec3::Z),
        ] {
            assert_near(picture.showing(Vec2::from(point).extend(0.0)), color, 0.02, (path, point));
        }
    })
}

#[test]
fn a_probe_fades_evenly_outside_its_box() -> Result {
    let mut studio = Studio::new()?;
    studio.add(Mesh::cuboid(Vec3::splat(30.0)), Material::unlit(Vec3::ONE).sides(Sides::Back), Vec3::ZERO)?;
    studio.scene().add(Node::probe(Probe::new(vec3(1.0, 1.0, 4.0)).fade(1.0)).at(vec3(-1.0, 0.0, 1.9)))?;
    studio.add_card(0.1, chalk(), Vec3::ZERO)?;
    studio.on_both_paths(65, |picture, path| assert_near(picture.center(), Vec3::splat(0.5), 0.01, path))
}

#[test]
fn a_probe_is_captured_by_the_first_real_frame_and_again_only_when_asked() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(0.5, chalk(), Vec3::NEG_Z * 0.1)?;
    let room =
        studio.add(Mesh::cuboid(Vec3::ONE), Material::unlit(Vec3::X).sides(Sides::Back), Vec3::ZERO)?;
    studio.scene().set_probe(room, Probe::new(Vec3::ONE))?;
    let paint = studio.scene().renderable(room)?.unwrap().material;
    studio.engine.prepare()?;
    for (color, recaptures, seen) in
        [(Vec3::Y, false, Vec3::Y), (Vec3::Z, false, Vec3::Y), (Vec3::Z, true, Vec3::Z)]
    {
        studio.scene().set_material(paint, Material::unlit(color).sides(Sides::Back))?;
        if recaptures {
            studio.scene().recapture_probes();
        }
        assert_near(studio.render(16)?.center(), seen, 0.02, (color, recaptures));
    }
    Ok(())
}
