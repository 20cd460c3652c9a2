//! Mirrors, shadow catchers and clip planes.

use std::f32::consts::{FRAC_PI_2, PI};

use engine_core::{
    effects::{ClipPlane, Mirror, ShadowCatcher},
    glam::Mat4,
    prelude::*,
    scene::{Projection, Scope},
};

use crate::support::{Result, Studio, assert_near, chalk};

fn asset_counts(scene: &Scene) -> [usize; 5] {
    [
        scene.roots().flat_map(|root| scene.descendants(root)).count(),
        scene.mesh_table().iter().count(),
        scene.material_table().iter().count(),
        scene.texture_table().iter().count(),
        scene.plugin_table().iter().count(),
    ]
}

/// A floor that is a perfect mirror, with a red card on the left above it, and a green one below it.
fn mirrored_floor(lens: Camera) -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    studio.look(lens, vec3(0.0, 2.0, 5.0), Vec3::ZERO)?;
    let floor = studio.add(Mesh::plane(8.0), Material::metal(Vec3::ONE, 0.0), Vec3::ZERO)?;
    studio.engine.attach(floor, Mirror::default().scale(1.0))?;
    studio.add_card(0.8, Material::unlit(Vec3::X), vec3(-0.8, 0.8, 0.0))?;
    studio.add(Mesh::cuboid(vec3(6.0, 0.5, 6.0)), Material::unlit(Vec3::Y), vec3(0.0, -0.5, 1.0))?;
    Ok((studio, floor))
}

#[test]
fn a_mirror_shows_each_thing_at_its_image_and_nothing_from_behind_it() -> Result {
    // The first sees the horizon, where the mirrored view's near plane leaves the picture.
    let orthographic = Camera::new(Projection::Orthographic { height: 4.0, near: 0.1, far: 20.0 });
    for lens in [Camera::perspective(1.2, 0.1), Camera::perspective(0.6, 0.1).exposure(0.5), orthographic] {
        let (mut studio, _) = mirrored_floor(lens)?;
        studio.on_both_paths(64, |picture, path| {
            assert_near(picture.showing(vec3(-0.8, -0.8, 0.0)), Vec3::X * lens.exposure, 0.02, (path, lens));
            assert_near(picture.showing(vec3(0.8, -0.8, 0.0)), Vec3::ZERO, 0.001, (path, lens));
        })?;
    }
    Ok(())
}

#[test]
fn a_mirror_shows_lamps_and_shadows_and_a_dielectric_reflects_by_fresnel() -> Result {
    let (mut studio, floor) = mirrored_floor(Camera::perspective(1.2, 0.1))?;
    studio.add_card(1.6, chalk(), vec3(1.2, 0.9, 0.0))?;
    studio
        .scene()
        .add(Node::light(Light::point(PI * 9.0).color(Vec3::Z).range(100.0)).at(vec3(1.2, 0.9, 3.0)))?;
    studio.scene().add(Node::light(Light::directional(PI).color(Vec3::Y)))?;
    let caster = studio.add_card(1.0, chalk(), vec3(2.2, 0.9, 3.0))?;
    studio.scene().set_appearance(caster, Appearance::default().shadow_only(true))?;
    let picture = studio.render(128)?;
    assert_near(picture.showing(vec3(1.2, -0.9, 0.0)), vec3(0.0, 1.0, 1.0), 0.03, "lit");
    assert!(picture.showing(vec3(1.87, -0.9, 0.0)).y < 0.02, "in the sun's shadow");

    let material = studio.scene().renderable(floor)?.unwrap().material;
    studio.scene().set_material(material, Material::dielectric(Vec3::ZERO, 0.0))?;
    let cosine = vec3(0.8, 2.8, 5.0).normalize().y;
    let schlick = 0.04 + 0.96 * (1.0 - cosine).powi(5);
    assert!((studio.render(128)?.showing(vec3(-0.8, -0.8, 0.0)).x / schlick - 1.0).abs() < 0.1);
    Ok(())
}

#[test]
fn each_pane_has_its_own_reflection_and_an_unseen_mirror_draws_none() -> Result {
    let (mut studio, _) = mirrored_floor(Camera::perspective(1.0, 0.1))?;
    let seen = studio.render(16)?.frame.work.passes;
    let eye = Transform::at(vec3(-3.0, 2.0, 4.0)).looking_at(Vec3::ZERO);
    let cameras = [studio.camera, studio.scene().add(Node::camera(Camera::perspective(1.0, 0.1)).at(eye))?];
    studio.engine.resize(128, 64);
    studio.engine.set_panes([
        Pane::area(cameras[0], Vec2::ZERO, vec2(0.5, 1.0)),
        Pane::area(cameras[1], vec2(0.5, 0.0), Vec2::ONE),
    ]);
    let picture = studio.screenshot()?;
    for (left, camera) in [0, 64].into_iter().zip(cameras) {
        let at = studio.scene().view_camera(camera, [64; 2])?.to_screen(vec3(-0.8, -0.8, 0.0)).unwrap();
        assert!(picture[(left + at.x as u32, at.y as u32)][0] > 245, "{left}");
    }
    studio.look(Camera::perspective(1.0, 0.1), vec3(0.0, 2.0, 15.0), vec3(0.0, 2.0, 20.0))?;
    assert!(studio.render(16)?.frame.work.passes + 2 <= seen);
    Ok(())
}

#[test]
fn a_mirror_is_whole_under_a_toon_light_and_redraws_no_shadow_of_what_is_cut() -> Result {
    let (mut studio, _) = mirrored_floor(Camera::perspective(1.2, 0.1))?;
    let toon = studio.scene().add_plugin(super::plugins::light("found.base_color"))?;
    studio.scene().apply_plugin(toon, Scope::Scene)?;
    studio.scene().add(Node::sun(Vec3::NEG_Y, 1.0))?;
    let cube = studio.add(Mesh::cuboid(Vec3::ONE), chalk(), vec3(2.0, 1.0, 0.0))?;
    let still = |studio: &mut Studio| studio.render(64).and_then(|_| studio.render(64));
    let uncut = still(&mut studio)?;
    assert_near(uncut.showing(vec3(-0.8, -0.8, 0.0)), Vec3::X, 0.02, "toon");
    studio.attach(ClipPlane::new(cube).cap(None), Vec3::Y)?;
    assert_eq!(still(&mut studio)?.frame.work.passes, uncut.frame.work.passes);
    Ok(())
}

#[test]
fn a_clip_plane_leaves_a_lamp_in_its_bulb_shining() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    let bulb = studio.add(Mesh::sphere(0.1, 8, 8), chalk(), vec3(0.0, 0.5, 1.0))?;
    studio.scene().set_light(bulb, Light::point(PI).casts_shadow(true))?;
    studio.attach(ClipPlane::new(Scope::Scene), Vec3::Y * 3.0)?;
    assert_near(studio.render(33)?.center(), Vec3::splat(1.25_f32.powf(-1.5)), 0.01, "lit");
    Ok(())
}

#[test]
fn occlusion_culling_takes_no_occluder_that_an_oblique_near_plane_clips() -> Result {
    let mut studio = Studio::new()?;
    let (normal, point) = (vec3(0.5, 0.0, -1.0).normalize(), Vec3::NEG_Z * 4.0);
    let mut rows: Mat4 = Projection::Perspective { fov_y: 0.8, near: 0.1 }.matrix(1.0).transpose();
    rows.z_axis = rows.w_axis - normal.extend(-normal.dot(point)) * 0.5;
    studio.look(Camera::new(Projection::Custom(rows.transpose())), Vec3::ZERO, Vec3::NEG_Z)?;
    let wall = Transform::at(point - normal * 0.2).looking_along(normal);
    studio.add(Mesh::cuboid(vec3(30.0, 30.0, 0.1)), Material::unlit(Vec3::Z), wall)?;
    for x in -3..=3 {
        studio.add(Mesh::sphere(0.3, 96, 48), Material::unlit(Vec3::X), vec3(x as f32, 0.0, -9.0))?;
    }
    let plain = studio.render(96)?.pixels;
    studio.engine.renderer_mut().set_occlusion_culling(true);
    assert!(plain.iter().any(|pixel| pixel.x == 1.0));
    (0..12).try_for_each(|_| studio.render(96).map(|picture| assert!(picture.pixels == plain)))
}

/// Looks down on a catcher, with +X to the right and +Z down.
fn catching(catcher: ShadowCatcher) -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    let lens = Camera::new(Projection::Orthographic { height: 4.0, near: 0.1, far: 20.0 });
    let above = Transform::at(Vec3::Y * 9.0).rotated(Quat::from_rotation_x(-FRAC_PI_2));
    let camera = studio.camera;
    studio.scene().set_camera(camera, lens)?;
    studio.scene().set_transform(camera, above)?;
    studio.scene().background = Background::Transparent;
    let node = studio.attach(catcher, Vec3::ZERO)?;
    Ok((studio, node))
}

fn unseen_slab(studio: &mut Studio, bottom: Vec3) -> Result<NodeId> {
    let slab = studio.add(Mesh::cuboid(vec3(1.6, 0.1, 1.6)), chalk(), bottom + Vec3::Y * 0.05)?;
    studio.scene().set_appearance(slab, Appearance::default().shadow_only(true))?;
    Ok(slab)
}

/// The alpha at the middle of each quarter of the picture, row by row.
fn quarters(studio: &mut Studio) -> Result<Vec4> {
    let picture = studio.render(32)?;
    assert!(picture.pixels.iter().all(|pixel| pixel.truncate() == Vec3::ZERO));
    Ok(Vec4::from([[8, 8], [24, 8], [8, 24], [24, 24]].map(|[x, y]| picture.pixels[y * 32 + x].w)))
}

#[test]
fn a_catcher_darkens_by_the_share_of_its_light_that_a_shadow_takes() -> Result {
    let (mut studio, node) = catching(ShadowCatcher::new(8.0).contact(0.0))?;
    studio.scene().ambient = Vec3::ONE;
    studio.scene().add(Node::sun(Vec3::NEG_Y, 3.0 * PI))?;
    unseen_slab(&mut studio, vec3(1.0, 2.0, -1.0))?;
    for (strength, expected) in [(1.0, 0.75), (0.5, 0.375)] {
        studio.engine.attached_mut::<ShadowCatcher>(node)?.shadow = strength;
        let found = quarters(&mut studio)?;
        assert!(found.abs_diff_eq(Vec4::Y * expected, 0.005), "{found}");
    }
    Ok(())
}

#[test]
fn contact_darkens_under_what_is_near_with_no_light_and_is_drawn_only_when_that_moves() -> Result {
    let (mut studio, _) = catching(ShadowCatcher::new(8.0).contact(0.8).reach(1.0))?;
    let slab = unseen_slab(&mut studio, vec3(1.0, 0.0, -1.0))?;
    let near = (0.5_f32.powi(2) + 0.5_f32.powi(8)) / 2.0;
    for (bottom, expected) in [
        (vec3(1.0, 0.0, -1.0), Vec4::Y),
        (vec3(-1.0, 0.5, -1.0), Vec4::X * near),
        (vec3(-1.0, -0.05, 1.0), Vec4::Z),
        (Vec3::Y * 1.5, Vec4::ZERO),
    ] {
        studio.scene().set_translation(slab, bottom + Vec3::Y * 0.05)?;
        let (moved, still) = (studio.render(32)?.frame.work.passes, studio.render(32)?.frame.work.passes);
        let found = quarters(&mut studio)?;
        assert!(
            found.abs_diff_eq(expected * 0.8, 0.005) && moved == still + 3,
            "{bottom}: {found}, {moved} and {still} passes"
        );
    }
    Ok(())
}

/// A plane whose +Y points along an axis.
fn facing(axis: Vec3, at: Vec3) -> Transform {
    Transform::at(at).rotated(Quat::from_rotation_arc(Vec3::Y, axis))
}

#[test]
fn a_section_caps_solids_alone_and_planes_cut_each_others_caps() -> Result {
    let orthographic = Camera::new(Projection::Orthographic { height: 2.0, near: 0.1, far: 20.0 });
    for lens in [orthographic, Camera::perspective(0.4, 0.1)] {
        let mut studio = Studio::new()?;
        studio.look(lens, Vec3::Z * 5.0, Vec3::ZERO)?;
        studio.scene().ambient = Vec3::ONE;
        let upright = Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2));
        let ring = studio.add(Mesh::torus(0.6, 0.25, 32, 16), Material::unlit(Vec3::X), upright)?;
        studio.add_card(4.0, Material::unlit(Vec3::Z), Vec3::NEG_Z)?;
        let plane =
            studio.attach(ClipPlane::new(Scope::Scene).cap(Vec3::Y * 0.5), facing(Vec3::Z, Vec3::ZERO))?;
        let shown = |studio: &mut Studio, expected: [Vec3; 3]| {
            studio.on_both_paths(33, |picture, path| {
                for (x, expected) in [-0.6, 0.0, 0.6].into_iter().zip(expected) {
                    assert_near(picture.showing(Vec3::X * x), expected, 0.01, (path, x, lens));
                }
            })
        };
        shown(&mut studio, [Vec3::Y * 0.5, Vec3::Z, Vec3::Y * 0.5])?;
        let second = studio.attach(ClipPlane::new(Scope::Scene).cap(None), facing(Vec3::X, Vec3::X * 0.2))?;
        shown(&mut studio, [Vec3::Y * 0.5, Vec3::Z, Vec3::ZERO])?;
        studio.engine.detach::<ClipPlane>(second)?;
        studio.engine.attached_mut::<ClipPlane>(plane)?.scope = ring.into();
        studio.scene().set_visible(plane, false)?;
        shown(&mut studio, [Vec3::X, Vec3::Z, Vec3::X])?;
    }
    Ok(())
}

#[test]
fn under_msaa_a_cap_has_no_seam_where_one_solid_lies_in_another() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins = Settings::default().quality(Quality::Low).smoothing(Smoothing::Msaa);
    studio.scene().ambient = Vec3::ONE;
    studio.look(Camera::perspective(0.4, 0.1), vec3(1.0, 2.0, 4.0), Vec3::ZERO)?;
    let upright = Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2));
    studio.add(Mesh::torus(0.5, 0.1, 32, 16), Material::unlit(Vec3::X), upright)?;
    studio.add(Mesh::sphere(3.0, 32, 16), Material::unlit(Vec3::X), Vec3::ZERO)?;
    studio.attach(ClipPlane::new(Scope::Scene).cap(Vec3::Y), facing(Vec3::Z, Vec3::Z * 0.03))?;
    assert!(studio.screenshot()?.pixels().all(|pixel| pixel.0 == [0, 255, 0, 255]));
    Ok(())
}

#[test]
fn a_cut_solid_casts_the_shadow_of_what_is_left_and_its_cap_is_lit() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::sun(vec3(1.0, 0.0, -1.0), PI * 2.0_f32.sqrt()))?;
    studio.add_card(4.0, chalk(), Vec3::ZERO)?;
    // From z = 0.5 to 2.5. Cut at z = 1, its shadow runs from x = -0.5 to 0.5, and its middle comes through the cap.
    let post = studio.add(Mesh::cuboid(vec3(0.5, 1.0, 2.0)), chalk(), vec3(-0.75, 0.0, 1.5))?;
    studio.attach(ClipPlane::new(post).cap(Vec3::Y), facing(Vec3::Z, Vec3::Z))?;
    studio.on_both_paths(64, |picture, path| {
        for (x, expected) in [(-0.75, Vec3::Y), (-0.25, Vec3::ZERO), (0.25, Vec3::ZERO), (0.75, Vec3::ONE)] {
            assert_near(picture.showing(Vec3::X * x), expected, 0.02, (path, x));
        }
    })
}

#[test]
fn they_leave_nothing_in_the_scene_and_refuse_bad_values() -> Result {
    let mut studio = Studio::new()?;
    let card = studio.add_card(1.0, chalk(), Vec3::ZERO)?;
    let before = asset_counts(studio.scene());
    for _ in 0..Scene::MAX_PLUGINS {
        let node = studio.attach(ShadowCatcher::new(2.0), Vec3::ZERO)?;
        studio.engine.attach(node, ClipPlane::new(card))?;
        studio.engine.attach(card, Mirror::default().normal(Vec3::Z))?;
        studio.render(8)?;
        studio.scene().remove(node)?;
        studio.engine.detach::<Mirror>(card)?;
        studio.render(8)?;
    }
    assert_eq!(asset_counts(studio.scene()), before);
    for (message, expected) in [
        (studio.refusal(Mirror::default().normal(Vec3::ZERO)), "a mirror's normal"),
        (studio.refusal(Mirror::default().scale(2.0)), "a mirror's scale"),
        (studio.refusal(ShadowCatcher::new(0.0)), "a shadow catcher's size"),
        (studio.refusal(ShadowCatcher::new(1.0).contact(2.0)), "from 0 to 1"),
        (studio.refusal(ClipPlane::new(card).cap(Vec3::NAN)), "a cap's colour"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}
