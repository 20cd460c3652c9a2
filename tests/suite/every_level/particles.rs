//! Emitters, and the order of what passes draw among blended objects.

use std::f32::consts::{PI, TAU};

use engine_core::{effects::Emitter, prelude::*, scene::ColorSpace};

use crate::support::{Hdr, Result, Studio, assert_near, chalk, logged_warnings};

/// Still, opaque squares of 0.5 m.
fn squares(studio: &mut Studio) -> Result<Emitter> {
    let white = studio.add_texture([1, 1], ColorSpace::Srgb, |_, _| [255; 4])?;
    Ok(Emitter::default().texture(white).speed([0.0; 2]).spread(0.0).size([0.5]))
}

fn one(mut emitter: Emitter) -> Emitter {
    emitter.burst(1);
    emitter
}

/// In the world, of a picture that spans 2 m: the centre of its red, and the square metres that it would cover at 1.
fn red_spot(picture: &Hdr) -> (Vec2, f32) {
    let side = picture.pixels.len().isqrt();
    let place = |index: usize| {
        (vec2((index % side) as f32, (index / side) as f32) + 0.5) / side as f32 * vec2(2.0, -2.0)
            + vec2(-1.0, 1.0)
    };
    let sum: Vec3 =
        picture.pixels.iter().enumerate().map(|(index, pixel)| place(index).extend(1.0) * pixel.x).sum();
    (sum.truncate() / sum.z, sum.z * 4.0 / picture.pixels.len() as f32)
}

#[test]
fn a_particle_flies_as_gravity_and_drag_say_and_follows_its_curves() -> Result {
    let mut studio = Studio::new()?;
    let emitter = squares(&mut studio)?.speed([2.0; 2]).gravity(Vec3::X).drag(2.0).lifetime([2.0; 2]);
    let curves = emitter.size([0.1, 0.7, 0.0]).color([Vec4::W, vec4(4.0, 0.0, 0.0, 1.0)]);
    studio.attach(one(curves), vec3(0.0, -0.5, 0.0))?;
    studio.render(128)?;
    studio.engine.advance(0.5);
    // y = 2 (1 - 1/e) / 2, and x = (0.5 - (1 - 1/e) / 2) / 2. A quarter through its life, it is 0.4 wide and of a red of 1.
    studio.on_both_paths(128, |picture, path| {
        let (center, area) = red_spot(picture);
        assert!(
            center.distance(vec2(0.092, 0.132)) < 0.012 && (area - 0.16).abs() < 0.012,
            "{path:?}: {center}, {area}"
        );
    })?;
    studio.scene().set_paused(true);
    studio.engine.advance(5.0);
    assert!(red_spot(&studio.render(128)?).1 > 0.14);
    studio.scene().set_paused(false);
    studio.engine.advance(1.6);
    assert_eq!(red_spot(&studio.render(128)?).1, 0.0);
    Ok(())
}

#[test]
fn a_hundred_thousand_are_one_draw_and_upload_next_to_nothing() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().path = None;
    let node = studio.attach(Emitter::default().size([0.0]), Vec3::ZERO)?;
    studio.render(16)?;
    let without = studio.render(16)?.frame.work;
    studio.engine.attached_mut::<Emitter>(node)?.rate = 100_000.0;
    let mut with = without;
    for _ in 0..4 {
        studio.engine.advance(0.3);
        with = studio.render(16)?.frame.work;
    }
    assert!(studio.engine.attached_mut::<Emitter>(node)?.alive().abs_diff(100_000) <= 1);
    assert!((with.triangles - without.triangles).abs_diff(200_000) <= 2);
    assert_eq!((with.draws, with.passes), (without.draws + 1, without.passes));
    assert!(with.bytes_uploaded < without.bytes_uploaded + 1024);
    Ok(())
}

#[test]
fn particles_stay_where_they_were_born_unless_they_follow_their_node() -> Result {
    for (follows, expected) in [(false, -0.5), (true, 0.5)] {
        let mut studio = Studio::new()?;
        let emitter = one(squares(&mut studio)?.follows_node(follows));
        let node = studio.attach(emitter, Vec3::X * -0.5)?;
        studio.render(32)?;
        studio.scene().set_translation(node, Vec3::X * 0.5)?;
        studio.engine.attached_mut::<Emitter>(node)?.burst_at(1, vec3(expected, 0.5, 0.0), Vec3::Y);
        let (center, area) = red_spot(&studio.render(32)?);
        assert!(
            center.distance(vec2(expected, 0.25)) < 0.01 && (area - 0.5).abs() < 0.01,
            "{center}, {area}"
        );
    }
    Ok(())
}

#[test]
fn a_flipbook_plays_by_rows_and_a_stretched_particle_lies_along_its_path() -> Result {
    let mut studio = Studio::new()?;
    let book = studio.add_texture([32, 32], ColorSpace::Linear, |x, y| {
        [51 * (1 + x / 16 + y / 16 * 2) as u8, 0, 0, 255]
    })?;
    let emitter = one(squares(&mut studio)?.texture(book).frames([2, 2]));
    let node = studio.attach(emitter, Vec3::ZERO)?;
    studio.render(64)?;
    for (step, red) in [(0.1, 0.2), (0.25, 0.4), (0.25, 0.6), (0.25, 0.8)] {
        studio.engine.advance(step);
        assert_near(studio.render(64)?.center(), Vec3::X * red, 0.01, step);
    }
    let streak = one(squares(&mut studio)?.size([0.25]).speed([2.0; 2]).stretch(0.5));
    studio.engine.attach(node, streak)?;
    studio.scene().set_rotation(node, Quat::from_rotation_z(PI / 2.0))?;
    let picture = studio.render(64)?;
    assert_eq!(
        [vec3(0.6, 0.1, 0.0), vec3(0.66, 0.0, 0.0), Vec3::Y * 0.15].map(|at| picture.showing(at).x),
        [1.0, 0.0, 0.0]
    );
    Ok(())
}

#[test]
fn a_soft_particle_fades_by_its_gap_and_a_lit_one_takes_light_and_shadow() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::ZERO), Vec3::ZERO)?;
    let emitter = squares(&mut studio)?;
    studio.attach(one(emitter.clone().softness(2.0)), vec3(0.0, 0.6, 0.5))?;
    for x in [-0.6, 0.6] {
        studio.attach(one(emitter.clone().color([vec4(1.0, 0.5, 0.0, 1.0)]).lit()), vec3(x, -0.5, 1.0))?;
    }
    studio.add(Mesh::cuboid(vec3(0.1, 0.9, 2.0)), chalk(), vec3(0.0, -0.5, 1.0))?;
    studio.scene().add(Node::sun(vec3(-1.0, 0.0, -0.2), TAU))?;
    studio.scene().ambient = Vec3::splat(0.25);
    studio.on_both_paths(64, |picture, path| {
        assert_near(picture.showing(Vec3::Y * 0.6), Vec3::splat(0.25), 0.02, path);
        assert_near(picture.showing(vec3(0.6, -0.5, 0.0)), vec3(1.25, 0.625, 0.0), 0.02, path);
        assert_near(picture.showing(vec3(-0.6, -0.5, 0.0)), vec3(0.25, 0.125, 0.0), 0.02, path);
    })
}

#[test]
fn an_emitter_is_drawn_between_the_blended_objects_around_it_and_shows_through_glass() -> Result {
    let mut studio = Studio::new()?;
    let emitter = one(squares(&mut studio)?.color([vec4(0.0, 1.0, 0.0, 0.5)]).follows_node(true));
    let node = studio.attach(emitter, Vec3::ZERO)?;
    let (mesh, material) = (
        studio.scene().add_mesh(Mesh::quad(1.0)),
        studio.scene().add_material(Material::unlit(Vec3::X).blended(0.5))?,
    );
    // The two would share a draw.
    for z in [-1.0, 1.0] {
        studio.scene().add(Node::mesh(mesh, material).at(Vec3::Z * z))?;
    }
    for (z, expected) in
        [(-2.0, vec3(0.75, 0.125, 0.0)), (0.0, vec3(0.625, 0.25, 0.0)), (2.0, vec3(0.375, 0.5, 0.0))]
    {
        studio.scene().set_translation(node, Vec3::Z * z)?;

        studio.on_both_paths(32, |picture, path| assert_near(picture.center(), expected, 0.01, (z, path)))?;
    }
    let mut glass = Material::glass(Vec3::splat(0.5), 0.0, 0.0);
    glass.specular = 0.0;
    studio.add_card(1.5, glass, Vec3::Z * 3.0)?;
    studio
        .on_both_paths(32, |picture, path| assert_near(picture.center(), vec3(0.1875, 0.25, 0.0), 0.02, path))
}

#[test]
fn a_bad_emitter_is_refused_and_a_removed_node_takes_its_particles_along() -> Result {
    let mut studio = Studio::new()?;
    let plain = Emitter::default;
    let bad = [
        (plain().rate(f32::NAN), "rate"),
        (plain().lifetime([2.0, 1.0]), "lifetimes"),
        (plain().size([]), "1 to 8 sizes"),
        (plain().frames([0, 1]), "flipbook"),
        (plain().rate(2e6), "a million"),
    ];
    for (emitter, cause) in bad {
        assert!(studio.refusal(emitter).contains(cause), "{cause}");
    }
    assert_eq!(studio.scene().roots().count(), 1);
    let (camera, emitter) = (studio.camera, one(squares(&mut studio)?));
    assert_eq!(
        studio.engine.attached_mut::<Emitter>(camera).unwrap_err().to_string(),
        "the node has no `Emitter` attached"
    );

    let (texture, node) = (emitter.texture.unwrap(), studio.attach(emitter, Vec3::ZERO)?);
    studio.scene().remove_unused();
    assert_eq!(studio.render(8)?.center(), Vec3::ONE);
    studio.engine.attached_mut::<Emitter>(node)?.drag = -1.0;
    assert_eq!(studio.render(8)?.center(), Vec3::ZERO);
    assert!(logged_warnings().concat().contains("is left out: an emitter's rate, spread, drag"));
    studio.engine.attached_mut::<Emitter>(node)?.drag = 0.0;
    assert_eq!(studio.render(8)?.center(), Vec3::ONE);
    studio.scene().remove(node)?;
    assert_eq!(studio.render(8)?.center(), Vec3::ZERO);
    studio.scene().remove_unused();
    assert!(studio.scene().texture(texture).is_err());
    Ok(())
}

#[test]
fn an_emitter_stays_with_its_scene_keeps_only_its_present_texture_and_ages_while_hidden() -> Result {
    let mut studio = Studio::new()?;
    let (emitter, other) = (one(squares(&mut studio)?), squares(&mut studio)?.texture);
    let (first, node) = (emitter.texture, studio.attach(emitter, Vec3::ZERO)?);
    studio.engine.attached_mut::<Emitter>(node)?.texture = other;
    studio.scene().remove_unused();
    assert_eq!([first, other].map(|id| studio.scene().texture(id.unwrap()).is_ok()), [false, true]);

    let game = std::mem::take(studio.scene());
    studio.scene().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
    studio.screenshot()?;
    *studio.scene() = game;
    assert_eq!(studio.render(8)?.center(), Vec3::ONE);

    studio.scene().set_visible(node, false)?;
    studio.engine.attached_mut::<Emitter>(node)?.burst(5);
    studio.engine.advance(2.0);
    studio.render(8)?;
    assert_eq!(studio.engine.attached::<Emitter>(node)?.alive(), 0);
    studio.engine.detach::<Emitter>(node)?;
    assert!(
        studio.engine.detach::<Emitter>(node).is_err()
            && studio.scene().remove_texture(other.unwrap()).is_ok()
    );
    Ok(())
}
