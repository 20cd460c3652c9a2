//! A node's opacity, and its hull outline.

use std::f32::consts::PI;

use engine_core::{prelude::*, scene::AlphaMode};

use crate::support::{Hdr, Result, Studio, assert_near, chalk};

fn mean(picture: &Hdr) -> Vec3 {
    picture.pixels.iter().sum::<Vec4>().truncate() / picture.pixels.len() as f32
}

#[test]
fn a_fade_keeps_its_share_of_an_opaque_node_and_shows_nothing_of_its_inside() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().background = Background::Color(Vec3::Z);
    let outer = studio.add(Mesh::cuboid(Vec3::splat(3.0)), Material::unlit(Vec3::X), Vec3::ZERO)?;
    let inner = studio.add_card(3.0, Material::unlit(Vec3::Y), Vec3::ZERO)?;
    studio.scene().set_parent(inner, Some(outer))?;
    for opacity in [1.0, 0.75, 0.25, 0.0, 1.0] {
        studio.scene().set_appearance(outer, Appearance::default().opacity(opacity))?;
        studio.on_both_paths(16, |picture, path| {
            assert_near(mean(picture), vec3(opacity, 0.0, 1.0 - opacity), 1e-3, (path, opacity));
            assert_eq!(picture.frame.visible_objects, if opacity > 0.0 { 2 } else { 0 });
        })?;
    }
    Ok(())
}

#[test]
fn a_fade_multiplies_what_blends() -> Result {
    for (mode, expected) in [
        (AlphaMode::Blend, vec3(0.125, 0.0, 0.875)),
        (AlphaMode::Premultiplied, vec3(0.25, 0.0, 0.875)),
        (AlphaMode::Additive, vec3(0.125, 0.0, 1.0)),
    ] {
        let mut studio = Studio::new()?;
        studio.scene().background = Background::Color(Vec3::Z);
        let card =
            studio.add_card(2.0, Material::unlit(Vec3::X).blended(0.5).alpha_mode(mode), Vec3::ZERO)?;
        studio.scene().set_appearance(card, Appearance::default().opacity(0.25))?;
        assert_near(studio.render(5)?.center(), expected, 0.005, mode);
    }
    Ok(())
}

#[test]
fn a_decal_goes_with_the_node_that_it_is_on() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    let card = studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.attach(
        engine_core::effects::Decal::new(Vec3::splat(4.0)).color(vec4(1.0, 0.0, 0.0, 1.0)),
        Vec3::ZERO,
    )?;
    let whole = mean(&studio.render(16)?);
    studio.scene().set_appearance(card, Appearance::default().opacity(0.0))?;
    assert!(whole.x > 0.9 && whole.y < 0.1 && mean(&studio.render(16)?) == Vec3::ZERO, "{whole}");
    Ok(())
}

#[test]
fn a_fade_lightens_the_shadow() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::sun(vec3(1.0, 0.0, -1.0), PI * 2.0_f32.sqrt()))?;
    studio.add_card(4.0, chalk(), Vec3::ZERO)?;
    let caster = studio.add_card(3.0, chalk(), vec3(-3.0, 0.0, 3.0))?;
    // The shadows' filter cuts a tenth off each end of its range.
    for (opacity, lit) in [(1.0, 0.0), (0.5, 0.5), (0.25, 0.65 / 0.8), (0.0, 1.0)] {
        studio.scene().set_appearance(caster, Appearance::default().opacity(opacity))?;
        assert_near(mean(&studio.render(32)?), Vec3::splat(lit), 0.005, opacity);
    }
    Ok(())
}

#[test]
fn a_hull_stands_off_a_box_by_its_width_with_closed_corners_at_any_scale() -> Result {
    for (side, scale) in [(1.0, Vec3::ONE), (100.0, Vec3::splat(0.01)), (1.0, vec3(-1.0, 1.0, 1.0))] {
        let mut studio = Studio::new()?;
        let mut place = Transform::IDENTITY;
        place.scale = scale;
        let cube = studio.add(Mesh::cuboid(Vec3::splat(side)), Material::unlit(Vec3::X), place)?;
        studio.scene().set_appearance(cube, Appearance::default().outline(Vec3::Y, 0.25))?;
        // Of 16 pixels, the box covers 8 and its hull 12.
        studio.on_both_paths(16, |picture, path| {
            assert_near(mean(picture) * 256.0, vec3(64.0, 80.0, 0.0), 0.1, (path, scale));
        })?;
    }
    Ok(())
}

#[test]
fn a_hull_follows_a_new_mesh_and_shows_though_its_mesh_is_out_of_view() -> Result {
    let mut studio = Studio::new()?;
    let cube = studio.add(Mesh::sphere(0.1, 8, 4), chalk(), Vec3::X * 1.6)?;
    studio.scene().set_appearance(cube, Appearance::default().outline(Vec3::Y, 0.85))?;
    assert_eq!(studio.render(16)?.showing(Vec3::X * 0.95), Vec3::Y);
    let mesh = studio.scene().renderable(cube)?.unwrap().mesh;
    studio.scene().set_mesh(mesh, Mesh::cuboid(Vec3::splat(0.5)))?;
    assert_near(mean(&studio.render(16)?), Vec3::Y * 0.25, 1e-3, "from x = 0.5 on");
    Ok(())
}

#[test]
fn bad_opacities_and_outlines_are_refused() -> Result {
    let mut scene = Scene::default();
    let plain = Appearance::default();
    for (appearance, expected) in [
        (plain.opacity(1.5), "opacity must be from 0 to 1"),
        (plain.opacity(f32::NAN), "opacity must be from 0 to 1"),
        (plain.outline(Vec3::ONE, -1.0), "an outline's colour and width must be finite and not negative"),
    ] {
        assert!(
            scene.add(Node::default().appearance(appearance)).unwrap_err().to_string().contains(expected)
        );
    }
    Ok(())
}
