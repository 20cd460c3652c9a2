//! The sun stays out of closed rooms, and puts no acne on what it does reach.

use std::f32::consts::PI;

use engine_core::{
    prelude::*,
    scene::{ColorSpace, Image, Sides, Texture, TextureRole},
};

use crate::support::{Hdr, Result, Studio, chalk};

const SUNS: [Vec3; 3] = [vec3(-0.5, -0.8, -0.4), vec3(0.8, -0.35, 0.5), vec3(0.3, -0.6, -0.7)];

/// The same triangles, turned to face the other way. They are shaded flat.
fn turned_inwards(mesh: &Mesh) -> Result<Mesh> {
    Ok(Mesh::new(mesh.positions().to_vec(), mesh.indices().iter().rev().copied().collect())?)
}

/// A studio with a sun of pi lux, on the forward path.
fn sunny_studio() -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().path = None;
    let sun = studio.scene().add(Node::sun(SUNS[0], PI))?;
    Ok((studio, sun))
}

/// Draws under each sun, with each of the two filters.
fn under_each_sun(studio: &mut Studio, sun: NodeId, mut check: impl FnMut(&Hdr, Vec3)) -> Result {
    for is_wide in [false, true] {
        studio.engine.renderer_mut().pins =
            Settings::default().wide_pcf(is_wide).shadow_map_size(512).cascades(2);
        for direction in SUNS {
            studio.scene().set_transform(sun, Transform::IDENTITY.looking_along(direction))?;
            check(&studio.render(128)?, direction.normalize());
        }
    }
    Ok(())
}

#[test]
fn a_closed_room_is_dark_even_along_its_joins_however_its_walls_are_made() -> Result {
    let (size, middle) = (vec3(5.0, 2.6, 5.0), Vec3::Y * 1.3);
    let shell = Mesh::cuboid(size);
    let slabs = Vec3::AXES.into_iter().flat_map(|axis| {
        let slab = Mesh::cuboid((size + 0.04) * (1.0 - axis) + axis * 0.02);
        [1.0, -1.0].map(|side| (slab.clone(), middle + axis * (size / 2.0 + 0.01) * side))
    });
    let rooms = [
        ("one-sided", Sides::Front, vec![(turned_inwards(&shell)?, middle)]),
        ("seen from behind", Sides::Back, vec![(shell.clone(), middle)]),
        ("two-sided", Sides::Both, vec![(shell, middle)]),
        ("2 cm thick", Sides::Front, slabs.collect()),
    ];
    for (name, sides, walls) in rooms {
        let (mut studio, sun) = sunny_studio()?;
        studio.add(Mesh::plane(40.0), chalk(), Vec3::Y * -0.03)?;
        for (mesh, place) in walls {
            studio.add(mesh, chalk().sides(sides), place)?;
        }
        for side in [1.0, -1.0] {
            let corner = vec3(side, 1.0, side);
            studio.look(
                Camera::perspective(1.3, 0.1),
                vec3(1.8, 1.4, 2.0) * corner,
                vec3(-2.5, 1.3, -2.5) * corner,
            )?;
            under_each_sun(&mut studio, sun, |picture, direction| {
                // A join is about 150 pixels long. A few remain where three faces meet.
                let lit = picture.pixels.iter().filter(|pixel| pixel.x > 0.02).count();
                assert!(lit <= 4, "{name}, seen from {side}, under {direction}: {lit} pixels are lit");
            })?;
        }
    }
    Ok(())
}

#[test]
fn a_sky_dome_an_outlines_hull_and_a_lamps_own_shade_cast_no_shadow_from_behind() -> Result {
    let (mut studio, sun) = sunny_studio()?;
    studio.scene().set_transform(sun, Transform::IDENTITY)?;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.add(turned_inwards(&Mesh::sphere(8.0, 16, 8))?, Material::unlit(Vec3::Z), Vec3::ZERO)?;
    let ink = Material::dielectric(Vec3::splat(0.01), 1.0);
    studio.add(turned_inwards(&Mesh::sphere(0.5, 16, 8))?, ink, Vec3::ZERO)?;
    assert!((studio.render(9)?.center().x - 1.0).abs() < 0.01);

    // 1 m from a lamp of pi candela, behind a card that faces away from the lamp and the camera.
    studio.scene().remove(sun)?;
    studio.scene().add(Node::light(Light::point(PI).casts_shadow(true)).at(Vec3::Z))?;
    studio.add(turned_inwards(&Mesh::quad(0.2))?, chalk(), Vec3::Z * 0.9)?;
    assert!((studio.render(9)?.center().x - 1.0).abs() < 0.01);
    Ok(())
}

#[test]
fn a_bumpy_floor_a_ball_and_a_sunlit_corner_are_as_bright_as_without_shadows() -> Result {
    let (mut studio, sun) = sunny_studio()?;
    // Its normals lean by up to 35 degrees.
    let bumps = Image::rgba8(16, 16, |x, y| {
        let lean = Vec2::from_angle((x * 5 + y * 3) as f32) * 0.7;
        (lean.extend(1.0).normalize().extend(1.0) * 127.5 + 127.5).to_array().map(|channel| channel as u8)
    })?;
    let bumps = studio.scene().add_texture(Texture::new(bumps, ColorSpace::Linear));
    let corner = turned_inwards(&Mesh::cuboid(vec3(16.0, 3.0, 3.0)))?;
    // The floor and the wall at -Z, whose join runs right across the view.
    let is_kept = |triangle: &&[u32]| {
        let on = |axis: usize| triangle.iter().all(|&index| corner.positions()[index as usize][axis] < 0.0);
        on(1) || on(2)
    };
    let corner = Mesh::new(
        corner.positions().to_vec(),
        corner.indices().chunks(3).filter(is_kept).flatten().copied().collect(),
    )?;
    let subjects = [
        ("floor", Mesh::plane(6.0), chalk().texture(TextureRole::Normal, bumps)),
        ("ball", Mesh::sphere(1.0, 48, 24), chalk()),
        ("corner", corner, chalk()),
    ];
    studio.look(Camera::perspective(1.0, 0.1), vec3(1.0, 2.0, 4.0), Vec3::NEG_Y * 0.5)?;
    for (name, mesh, material) in subjects {
        let node = studio.add(mesh, material, Vec3::ZERO)?;
        let mut pictures = [Vec::new(), Vec::new()];
        for (casts, pictures) in [false, true].into_iter().zip(&mut pictures) {
            studio.scene().set_appearance(node, Appearance::default().casts_shadow(casts))?;
            under_each_sun(&mut studio, sun, |picture, direction| {
                pictures.extend((name != "corner" || direction.z < 0.0).then(|| picture.pixels.clone()));
            })?;
        }
        let [open, shadowed] = pictures.map(|pictures| pictures.concat());
        let lost = open.iter().zip(&shadowed).map(|(open, shadowed)| open.x - shadowed.x).fold(0.0, f32::max);
        assert!(lost <= 0.02 && open.iter().any(|pixel| pixel.x > 0.5), "{name} loses {lost}");
        studio.scene().remove(node)?;
    }
    Ok(())
}
