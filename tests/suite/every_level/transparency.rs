//! See-through things, in the right order with no help from the game.

use engine_core::{
    prelude::*,
    render::Settings,
    scene::{AlphaMode, ColorSpace, Filter, Image, Sampling, Sides, Texture, TextureRole, TextureSlot},
};
use serde_json::json;

use crate::support::{Result, Studio, assert_near, rigs};

const RED: Vec3 = Vec3::X;
const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;

/// Layers of a colour and an alpha, from far to near, over black.
fn over(layers: &[(Vec3, f32)]) -> Vec3 {
    layers.iter().fold(Vec3::ZERO, |behind, &(color, alpha)| behind.lerp(color, alpha))
}

/// Shapes at their places, in one mesh. `paint` gives a colour and an alpha by the shape and the normal.
fn joined(shapes: &[(Mesh, Vec3)], paint: impl Fn(usize, Vec3) -> Vec4) -> Result<Mesh> {
    let (mut positions, mut colors, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (shape, place)) in shapes.iter().enumerate() {
        indices.extend(shape.indices().iter().map(|index| index + positions.len() as u32));
        positions.extend(shape.positions().iter().map(|&at| at + place));
        colors.extend(shape.normals().unwrap().iter().map(|&normal| paint(number, normal).to_array()));
    }
    Ok(Mesh::new(positions, indices)?.with_colors(colors)?)
}

fn veil(color: Vec3, alpha: f32) -> Material {
    Material::unlit(color).blended(alpha)
}

/// It neither reflects nor bends.
fn filter(color: Vec3) -> Material {
    let mut glass = Material::glass(color, 0.0, 0.0);
    glass.specular = 0.0;
    glass
}

#[test]
fn the_solid_part_of_a_blended_mesh_hides_what_is_behind_it_and_shows_under_the_rest() -> Result {
    let mut studio = Studio::new()?;
    // The worst order: the nearest comes first.
    let cards = [2.0, 1.0, 0.0].map(|z| (Mesh::quad(2.0), Vec3::Z * z));
    let mesh = joined(&cards, |card, _| [GREEN.extend(0.25), RED.extend(1.0), BLUE.extend(1.0)][card])?;
    studio.add(mesh, veil(Vec3::ONE, 1.0), Vec3::ZERO)?;
    for quality in [Quality::Low, Quality::High] {
        studio.follow_presets();
        studio.engine.renderer_mut().pins = Settings::default().quality(quality).bloom(false);
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), over(&[(RED, 1.0), (GREEN, 0.25)]), 0.005, (quality, path))
        })?;
    }
    Ok(())
}

#[test]
fn shells_are_drawn_from_the_outer_back_to_the_outer_front_from_either_side() -> Result {
    let paint = |shell: usize, normal: Vec3| {
        [[RED, GREEN], [BLUE, Vec3::ONE]][shell][usize::from(normal.z > 0.0)].extend(0.5)
    };
    // The inner one is off centre, so that its centre is the nearer from one side.
    let shells =
        [(Mesh::cuboid(Vec3::splat(1.8)), Vec3::ZERO), (Mesh::cuboid(Vec3::splat(0.5)), Vec3::Z * 0.3)];
    let two_sided = veil(Vec3::ONE, 0.98).sides(Sides::Both);
    let (mut apart, mut together) = (Studio::new()?, Studio::new()?);
    for (number, shell) in shells.iter().enumerate() {
        apart.add(
            joined(std::slice::from_ref(shell), |_, normal| paint(number, normal))?,
            two_sided.clone(),
            Vec3::ZERO,
        )?;
    }
    together.add(joined(&shells, paint)?.inside_out(), two_sided, Vec3::ZERO)?;
    for (name, mut studio) in [("apart", apart), ("together", together)] {
        let mut layers = [RED, BLUE, Vec3::ONE, GREEN].map(|color| (color, 0.49));
        for side in [5.0, -5.0] {
            studio.look(Camera::perspective(0.5, 0.1), Vec3::Z * side, Vec3::ZERO)?;
            assert_near(studio.render(9)?.center(), over(&layers), 0.005, (name, side));
            layers.reverse();
        }
    }
    Ok(())
}

#[test]
fn a_files_blended_mesh_is_layered() -> Result {
    let panes = joined(&[(Mesh::quad(2.0), Vec3::Z), (Mesh::quad(2.0), Vec3::ZERO)], |pane, _| {
        [RED, BLUE][pane].extend(0.5)
    })?;
    let mut file = rigs::plain(&panes.clone().with_normals(vec![Vec3::Z; 8])?);
    let colors = file.accessor(panes.colors().unwrap(), 5126, "VEC4");
    (file.primitive()["attributes"]["COLOR_0"], file.primitive()["material"]) = (colors.into(), 0.into());
    file.json["materials"][0] = json!({ "alphaMode": "BLEND", "extensions": { "KHR_materials_unlit": {} } });
    assert_near(
        Studio::showing(&file)?.0.render(9)?.center(),
        over(&[(BLUE, 0.5), (RED, 0.5)]),
        0.005,
        "panes",
    );
    Ok(())
}

#[test]
fn what_is_behind_a_slanted_window_stays_behind_it_though_it_is_nearer_than_its_centre() -> Result {
    let mut studio = Studio::new()?;
    let slant = Quat::from_rotation_y(1.2);
    studio.add(Mesh::quad(6.0), veil(BLUE, 0.5), Transform::IDENTITY.rotated(slant))?;
    // At x = -0.7 the window is at z = 1.8, and at x = 0.7 at -1.8.
    for place in [vec3(-0.7, 0.0, 1.0), vec3(0.7, 0.0, -1.0)] {
        studio.add_card(0.2, veil(RED, 0.5), place)?;
    }
    let picture = studio.render(64)?;
    assert_near(picture.showing(Vec3::X * -0.7), over(&[(RED, 0.5), (BLUE, 0.5)]), 0.005, "behind");
    assert_near(picture.showing(Vec3::X * 0.7), over(&[(BLUE, 0.5), (RED, 0.5)]), 0.005, "in front");
    Ok(())
}

#[test]
fn glass_shows_blended_things_and_as_many_panes_as_its_preset_allows() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    studio.add_card(2.0, veil(RED, 0.5), Vec3::Z)?;
    let tints = [vec3(0.5, 1.0, 1.0), vec3(1.0, 0.5, 1.0), vec3(1.0, 1.0, 0.25)];
    for (z, tint) in [2.0, 2.5, 3.0].into_iter().zip(tints) {
        studio.add_card(2.0, filter(tint), Vec3::Z * z)?;
    }
    studio.add_card(2.0, veil(BLUE, 0.2), Vec3::Z * 4.0)?;
    for (quality, through) in [(Quality::High, tints.into_iter().product()), (Quality::Low, tints[2])] {
        studio.follow_presets();
        studio.engine.renderer_mut().pins =
            Settings::default().quality(quality).bloom(false).ambient_occlusion(false);
        let expected = (vec3(1.0, 0.5, 0.5) * through).lerp(BLUE, 0.2);
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), expected, 0.01, (quality, path))
        })?;
    }
    Ok(())
}

#[test]
fn panes_side_by_side_share_one_snapshot() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(0.4, filter(RED), Vec3::ZERO)?;
    let alone = studio.render(64)?.frame.work.passes;
    for (x, z) in [(-0.75, 1.0), (0.75, 2.0)] {
        studio.add_card(0.4, filter(GREEN), vec3(x, 0.0, z))?;
    }
    assert_eq!(studio.render(64)?.frame.work.passes, alone);
    Ok(())
}

#[test]
fn a_lamp_glows_through_frosted_glass() -> Result {
    let mut studio = Studio::new()?;
    let mut frosted = filter(vec3(1.0, 0.5, 0.0));
    frosted.roughness = 0.5;
    studio.add_card(2.0, frosted, Vec3::ZERO)?;
    studio.scene().add(Node::light(Light::point(4.0)).at(Vec3::Z * -2.0))?;
    // One lux arrives head-on. With an alpha of 1/4, D is 16 / pi and V is 1/4.
    studio.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), vec3(1.0, 0.5, 0.0) * 4.0 / std::f32::consts::PI, 0.01, path)
    })
}

#[test]
fn additive_and_blended_quads_share_draws_and_keep_their_order() -> Result {
    for is_textured in [false, true] {
        let (mut studio, mut random) = (Studio::new()?, fastrand::Rng::with_seed(3));
        let scene = studio.scene();
        let (quad, mut glow) =
            (scene.add_mesh(Mesh::quad(0.1)), veil(GREEN, 0.25).alpha_mode(AlphaMode::Additive));
        if is_textured {
            let white =
                scene.add_texture(Texture::new(Image::rgba8(1, 1, |_, _| [255; 4])?, ColorSpace::Srgb));
            let plain = Sampling::default().filters(Filter::Nearest, Filter::Nearest, None);
            glow = glow.texture(TextureRole::BaseColor, TextureSlot::from(white).sampling(plain));
        }
        let materials = [scene.add_material(veil(RED, 0.5))?, scene.add_material(glow)?];
        // Their edges lie between pixels.
        let mut place = || f32::from(random.i8(-19..=19)) * 0.05;
        let places: Vec<_> =
            (0..2000_u16).map(|index| vec3(place(), place(), f32::from(index) / 1000.0)).collect();
        for (index, &place) in places.iter().enumerate() {
            scene.add(Node::mesh(quad, materials[index % 2]).at(place))?;
        }
        let picture = studio.render(40)?;
        assert!(picture.frame.work.draws < if is_textured { 150 } else { 8 }, "{:?}", picture.frame.work);
        for point in (0..40_u8).map(|step| Vec3::splat(f32::from(step) * 0.05 - 0.975)) {
            let covering = places
                .iter()
                .enumerate()
                .filter(|(_, place)| (**place - point).truncate().abs().max_element() < 0.05);
            let expected = covering.fold(Vec3::ZERO, |behind, (index, _)| {
                if index % 2 == 0 { behind.lerp(RED, 0.5) } else { behind + GREEN / 4.0 }
            });
            assert_near(picture.showing(point), expected, 0.01, (is_textured, point));
        }
    }
    Ok(())
}
