use std::f32::consts::PI;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    render::{Settings, passes::Shadows},
    scene::{
        AlphaMode, Appearance, ColorSpace, CustomMaterial, Image, Influences, MorphTarget, Projection, Sides,
        Skin, Texture, TextureRole,
    },
};

use crate::support::{Result, Studio, assert_near, chalk};

/// A wall at z = 0, and a sun that throws what is at z = 1 by 1 along +X.
fn sunlit_wall() -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins.shadow_map_size = Some(512);
    let wall = studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.scene().add(Node::sun(vec3(1.0, 0.0, -1.0), PI * 2_f32.sqrt()))?;
    Ok((studio, wall))
}

#[track_caller]
fn assert_lit(studio: &mut Studio, places: &[([f32; 2], f32)]) -> Result {
    studio.on_both_paths(64, |picture, path| {
        for &([x, y], share) in places {
            assert_near(picture.showing(vec3(x, y, 0.0)), Vec3::splat(share), 0.01, (path, x, y));
        }
    })
}

#[test]
fn a_caster_out_of_view_throws_its_shape_and_the_flags_stop_it() -> Result {
    let (mut studio, wall) = sunlit_wall()?;
    let caster = studio.add_card(0.5, chalk(), vec3(-3.0, 0.0, 3.0))?;
    assert_lit(
        &mut studio,
        // The soft edge reaches about 0.07 to each side of the square's, at 0.25.
        &[([0.15, 0.15], 0.0), ([-0.15, -0.15], 0.0), ([0.35, 0.0], 1.0), ([0.0, -0.35], 1.0)],
    )?;
    studio.scene().set_appearance(caster, Appearance::default().casts_shadow(false))?;
    assert_lit(&mut studio, &[([0.0; 2], 1.0)])?;
    studio.scene().set_appearance(caster, Appearance::default())?;
    studio.scene().set_appearance(wall, Appearance::default().receives_shadow(false))?;
    assert_lit(&mut studio, &[([0.0; 2], 1.0)])
}

#[test]
fn a_cut_out_casts_only_what_is_left() -> Result {
    let (mut studio, _) = sunlit_wall()?;
    let image = Image::rgba8(64, 1, |x, _| [if x < 32 { 255 } else { 0 }; 4])?;
    let texture = studio.scene().add_texture(Texture::new(image, ColorSpace::Srgb));
    studio.add_card(
        1.0,
        chalk().texture(TextureRole::BaseColor, texture).alpha_mode(AlphaMode::Mask(0.5)),
        vec3(-3.0, 0.0, 3.0),
    )?;
    assert_lit(&mut studio, &[([-0.25, 0.0], 0.0), ([0.25, 0.0], 1.0)])
}

#[test]
fn a_displaced_material_on_a_skinned_and_morphed_mesh_casts_its_moved_shadow() -> Result {
    let (mut studio, _) = sunlit_wall()?;
    let code = "import engine::point::Point;
        fn displace(at: Point, parameters: Parameters) -> Point {
            var moved = at;
            moved.position += parameters.shift;
            return moved;
        }";
    let material =
        chalk().custom(CustomMaterial::new("shift.wesl", code).parameter("shift", Vec3::Y * 0.6).reach(0.6));
    let mesh = Mesh::quad(0.3)
        .with_influences(vec![vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; 4]])?
        .with_morph_targets(vec![MorphTarget::new(vec![Vec3::X; 4])])?;
    let (node, joint) = (
        studio.add(mesh, material, Vec3::ZERO)?,
        studio.scene().add(Node::default().at(vec3(-3.0, 0.0, 3.0)))?,
    );
    studio.scene().set_skin(node, Skin::new([(joint, Affine3A::IDENTITY)]))?;
    studio.scene().set_morph_weights(node, &[0.5])?;
    assert_lit(&mut studio, &[([0.5, 0.6], 0.0), ([0.5, 0.0], 1.0), ([0.0, 0.6], 1.0), ([0.0, 0.0], 1.0)])
}

/// A block stands on a floor, under a sun that makes its shadow twice as long as it is high.
#[test]
fn the_default_biases_give_no_acne_and_no_gap_at_any_scale() -> Result {
    for (size, block) in [(0.1, 0.01), (300.0, 2.0)] {
        let mut studio = Studio::new()?;
        studio.add(Mesh::plane(size), chalk(), Vec3::ZERO)?;
        studio.add(Mesh::cuboid(Vec3::splat(block)), chalk(), vec3(-0.5, 0.5, 0.0) * block)?;
        studio.scene().add(Node::sun(vec3(2.0, -1.0, 0.0), PI * 5_f32.sqrt()))?;
        studio.look(
            Camera::perspective(1.0, block / 20.0),
            vec3(1.5, 1.5, 3.0) * block,
            vec3(1.0, 0.0, 0.0) * block,
        )?;
        studio.on_both_paths(256, |picture, path| {
            let lit = |point: Vec3| picture.showing(point).x;
            assert!(
                lit(Vec3::X * block * 0.06) < 0.05 && lit(Vec3::X * block * 1.9) < 0.05,
                "{size} m, {path:?}"
            );
            for step in (0..200_u8).map(f32::from) {
                let open = vec3(block * 2.2, 0.0, -size * 0.45 * (step / 200.0).powi(3));
                assert_near(Vec3::splat(lit(open)), Vec3::ONE, 0.01, (size, path, open));
            }
        })?;
    }
    Ok(())
}

/// The camera's moves shift the picture by whole pixels, so the soft edge must keep its values.
#[test]
fn a_shadows_edge_is_soft_and_does_not_crawl() -> Result {
    let (mut studio, _) = sunlit_wall()?;
    studio.engine.renderer_mut().pins.shadow_map_size = Some(256);
    studio.engine.find_pass_mut::<Shadows>()?.cascade_ends = vec![8.0];
    studio.add_card(0.5, chalk(), vec3(-3.0, 0.0, 3.0))?;
    let mut edges = Vec::new();
    for shift in [0, 1, 2, 7] {
        studio.engine.scene_mut().set_translation(studio.camera, vec3(shift as f32 / 64.0, 0.0, 5.0))?;
        let picture = studio.render(128)?;
        edges.push((66..96).map(|x| picture.at(x - shift, 64).x).collect::<Vec<_>>());
    }
    // Below 1, half floats are this far apart, and a GPU may round either way.
    let half_step = 2_f32.powi(-11);
    assert!(
        edges[0].is_sorted_by(|a, b| *a <= b + half_step)
            && edges[0].iter().filter(|&&lit| (0.05..0.95).contains(&lit)).count() >= 4,
        "{edges:?}"
    );
    assert!(
        edges.iter().all(|edge| edge.iter().zip(&edges[0]).all(|(a, b)| (a - b).abs() < 0.01)),
        "{edges:?}"
    );
    Ok(())
}

/// Each light reaches only its own cell of the wall, and has a small card half way to it.
#[test]
fn twenty_point_and_spot_lights_cast_shadows_at_once() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins.shadow_map_size = Some(1024);
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    let cells: Vec<_> = (0..20_u8)
        .map(|index| vec3(f32::from(index % 5) - 2.0, f32::from(index / 5) - 1.5, 0.0) * 0.4)
        .collect();
    let (lamp, aside) = (
        Vec3::Z * 0.1,
        [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y, vec3(0.7, 0.7, 0.0)].map(|side| side * 0.11),
    );
    for (index, &cell) in cells.iter().enumerate() {
        let light = if index % 2 == 0 { Light::point(0.1) } else { Light::spot(0.1, 1.0, 1.05) };
        studio.scene().add(Node::light(light.range(0.25).casts_shadow(true)).at(cell + lamp))?;
        studio.add_card(0.04, chalk().sides(Sides::Both), cell + lamp.midpoint(aside[index % 5]))?;
    }
    let distance = lamp.distance(aside[0]);
    let open = 0.1 / distance.powi(2) * (1.0 - (distance / 0.25).powi(4)).powi(2) * (0.1 / distance) / PI;
    studio.on_both_paths(400, |picture, path| {
        for (index, &cell) in cells.iter().enumerate() {
            assert_near(picture.showing(cell + aside[index % 5]), Vec3::ZERO, 0.0, (path, index));
            assert_near(picture.showing(cell - aside[index % 5]), Vec3::splat(open), 0.08, (path, index));
        }
    })
}

#[test]
fn a_cascade_that_cannot_be_kept_leaves_out_casters_whose_shadows_fall_out_of_view() -> Result {
    let (mut studio, _) = sunlit_wall()?;
    studio.engine.find_pass_mut::<Shadows>()?.cascade_ends = vec![20.0];
    studio.add_card(0.5, chalk(), vec3(-3.0, 0.0, 3.0))?;
    let sun = studio.scene().lights().next().unwrap().0;
    let draws_as_the_sun_turns = |studio: &mut Studio| {
        let mut draws = 0;
        for turn in [1e-3, -1e-3] {
            let rotation = Quat::from_rotation_y(turn) * studio.scene().transform(sun)?.rotation;
            studio.scene().set_rotation(sun, rotation)?;
            draws = studio.render(64)?.frame.work.draws;
        }
        anyhow::Ok(draws)
    };
    let draws = draws_as_the_sun_turns(&mut studio)?;
    // All lie within the cascade's square, which is about 20 wide.
    for place in [vec3(3.0, 0.0, 1.0), vec3(-3.0, 3.0, 3.0), vec3(-7.0, 0.0, 1.0)] {
        studio.add_card(0.5, chalk(), place)?;
    }
    assert!(draws_as_the_sun_turns(&mut studio)? <= draws);
    assert_lit(&mut studio, &[([0.0; 2], 0.0), ([0.5; 2], 1.0)])
}

#[test]
fn shadows_last_on_a_wide_ground_under_any_lens() -> Result {
    let isometric = |near| Camera::new(Projection::Orthographic { height: 8.0, near, far: 2000.0 });
    let lenses =
        [isometric(0.1), isometric(-1000.0), Camera::perspective(1.0, 0.1), Camera::perspective(1.0, 0.001)];
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins = Settings::default().quality(Quality::Low);
    studio.add(Mesh::plane(1000.0), chalk(), Vec3::ZERO)?;
    studio.add(Mesh::cuboid(Vec3::splat(1000.0)), chalk(), vec3(-3000.0, 0.0, -3000.0))?;
    studio.add(Mesh::cuboid(vec3(0.4, 1.0, 0.4)), chalk(), Vec3::Y * 0.5)?;
    studio.scene().add(Node::sun(vec3(1.0, -1.0, 0.0), PI * 2_f32.sqrt()))?;
    for lens in lenses {
        studio.look(lens, vec3(2.5, 2.0, 2.5), Vec3::ZERO)?;
        studio.on_both_paths(200, |picture, path| {
            assert_near(picture.showing(Vec3::X * 0.7), Vec3::ZERO, 0.0, (lens, path));
            assert_near(picture.showing(vec3(0.7, 0.0, 0.6)), Vec3::ONE, 0.01, (lens, path));
        })?;
    }
    Ok(())
}

#[test]
fn a_biased_cut_out_does_not_shadow_itself_and_an_unseen_node_casts() -> Result {
    let (mut studio, _) = sunlit_wall()?;
    let mut sticker = chalk().alpha_mode(AlphaMode::Mask(0.5));
    sticker.depth_bias = 0.2;
    studio.add_card(0.6, sticker, vec3(0.6, 0.6, 0.0))?;
    let unseen = studio.add_card(0.5, chalk(), vec3(-0.6, 0.0, 0.6))?;
    studio.scene().set_appearance(unseen, Appearance::default().shadow_only(true))?;
    studio.add_card(0.5, Material::dielectric(Vec3::ZERO, 1.0), vec3(-0.6, -0.6, 0.01))?;
    assert_lit(&mut studio, &[([0.6, 0.6], 1.0), ([0.0, 0.0], 0.0)])?;
    let ray = engine_core::scene::Ray { origin: vec3(-0.6, 0.0, 5.0), direction: Vec3::NEG_Z };
    assert_eq!(studio.scene().pick(ray, Layers::ALL).map(|hit| hit.distance), Some(5.0));
    assert_eq!(studio.render(64)?.frame.visible_objects, 3);
    Ok(())
}

#[test]
fn a_map_is_kept_until_a_caster_moves_and_a_lamp_in_view_allocates_no_layer() -> Result {
    const LAYER_BYTES: u64 = 1024 * 1024 * 4;
    let (mut studio, _) = sunlit_wall()?;
    studio.engine.renderer_mut().pins.shadow_map_size = Some(1024);
    let caster = studio.add_card(0.5, chalk(), vec3(-3.0, 0.0, 3.0))?;
    let lamp = studio
        .scene()
        .add(Node::light(Light::point(1e-3).range(1.0).casts_shadow(true)).at(Vec3::X * 50.0))?;
    let mut work = || anyhow::Ok(studio.engine.render()?.unwrap().work);
    let [first, _, kept] = [work()?, work()?, work()?];
    assert!(
        kept.triangles < first.triangles && kept.attachment_bytes + LAYER_BYTES <= first.attachment_bytes
    );

    let before = studio.engine.gpu().memory().bytes;
    studio.scene().set_translation(lamp, Vec3::Z * 0.5)?;
    studio.engine.render()?;
    assert!(studio.engine.gpu().memory().bytes < before + LAYER_BYTES);
    studio.scene().set_translation(lamp, Vec3::X * 50.0)?;
    assert_lit(&mut studio, &[([0.0; 2], 0.0), ([0.0, 0.6], 1.0)])?;
    studio.scene().set_translation(caster, vec3(-3.0, 0.6, 3.0))?;
    assert_lit(&mut studio, &[([0.0; 2], 1.0), ([0.0, 0.6], 0.0)])?;
    studio.scene().remove(caster)?;
    assert_lit(&mut studio, &[([0.0, 0.6], 1.0)])
}

/// A wall behind a lattice of 100 balls, which a sun and a lamp shine through.
fn lattice() -> Result<(Studio, Vec<NodeId>)> {
    let (mut studio, _) = sunlit_wall()?;
    studio.scene().add(Node::light(Light::point(4.0).casts_shadow(true)).at(vec3(0.3, 0.2, 1.2)))?;
    let place = |index: u8| vec3(f32::from(index % 10) - 4.5, f32::from(index / 10) - 4.5, 1.5) * 0.2;
    let balls = (0..100)
        .map(|index| studio.add(Mesh::sphere(0.04, 8, 4), chalk(), place(index)))
        .collect::<Result<_>>()?;
    Ok((studio, balls))
}

/// The next frame's triangles. Its picture must be the one that new maps give.
fn triangles_of_exact_frame(studio: &mut Studio) -> Result<u64> {
    let triangles = studio.engine.render()?.unwrap().work.triangles;
    let kept = studio.screenshot()?;
    let (mut fresh, _) = sunlit_wall()?;
    std::mem::swap(fresh.scene(), studio.scene());
    let wanted = fresh.screenshot()?;
    std::mem::swap(fresh.scene(), studio.scene());
    assert!(kept == wanted);
    Ok(triangles)
}

#[test]
fn one_moving_caster_leaves_the_still_ones_in_the_map_and_no_trail() -> Result {
    let (mut studio, balls) = lattice()?;
    let [whole, still] = [(); 2].map(|()| studio.engine.render().unwrap().unwrap().work.triangles);
    let pipelines = studio.engine.gpu().counters().pipelines_created;
    for step in 1..6_u8 {
        studio
            .scene()
            .set_translation(balls[33], vec3(-0.3, -0.3, 0.3) + vec3(0.13, 0.11, 0.02) * f32::from(step))?;
        let redrawn = triangles_of_exact_frame(&mut studio)? - still;
        assert!(redrawn > 0 && redrawn < (whole - still) / 3, "{redrawn} of {}", whole - still);
    }
    studio.scene().remove(balls[33])?;
    triangles_of_exact_frame(&mut studio)?;
    assert_eq!(studio.engine.gpu().counters().pipelines_created, pipelines);
    Ok(())
}

#[test]
fn a_map_of_a_turning_sun_gains_the_casters_that_it_left_out_when_the_sun_stops() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.find_pass_mut::<Shadows>()?.cascade_ends = vec![19.0];
    studio.add_card(12.0, chalk(), Vec3::ZERO)?;
    // Out of view, as is its shadow, but within the cascade.
    studio.add_card(0.5, chalk(), vec3(-0.5, 3.0, 0.5))?;
    let sun = studio.scene().add(Node::light(Light::directional(PI)))?;
    let mut triangles = Vec::new();
    for turn in [0.1, 0.2, 0.3, 0.3, 0.3] {
        studio.scene().set_rotation(sun, Quat::from_rotation_y(turn))?;
        triangles.push(studio.engine.render()?.unwrap().work.triangles);
    }
    assert_eq!(triangles.iter().map(|count| count - triangles[4]).collect::<Vec<_>>(), [4, 2, 2, 4, 0]);
    Ok(())
}

#[test]
fn either_filter_keeps_a_shadows_size_and_the_soft_one_reaches_farther() -> Result {
    let mut blurred = Vec::new();
    for is_soft in [false, true] {
        let (mut studio, _) = sunlit_wall()?;
        studio.engine.renderer_mut().pins = Settings::default().wide_pcf(is_soft).shadow_map_size(256);
        studio.add_card(1.0, chalk(), vec3(-3.0, 0.0, 3.0))?;
        let picture = studio.render(256)?;
        let column: Vec<_> =
            (-127..128_i16).map(|y| picture.showing(Vec3::Y * f32::from(y) / 128.0).x).collect();
        let dark = column.iter().map(|light| 1.0 - light).sum::<f32>() / 128.0;
        assert!((dark - 1.0).abs() < 0.06, "{is_soft}: the shadow is {dark} tall");
        blurred.push(column.iter().filter(|light| (0.02..0.98).contains(*light)).count());
    }
    assert!(blurred[0] > 0 && blurred[0] * 5 < blurred[1] * 4, "{blurred:?}");
    Ok(())
}

#[test]
fn another_scene_of_the_same_shape_does_not_inherit_a_shadow() -> Result {
    let mut studio = Studio::new()?;
    for (material, share) in [(chalk(), 0), (Material::unlit(Vec3::ONE).sides(Sides::Back), 255)] {
        let (mut other, _) = sunlit_wall()?;
        other.add_card(0.5, material, vec3(-3.0, 0.0, 3.0))?;
        *studio.scene() = std::mem::take(other.scene());
        assert_eq!(studio.screenshot()?[(32, 32)][0], share);
    }
    Ok(())
}
