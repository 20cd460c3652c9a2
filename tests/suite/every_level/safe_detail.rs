//! Levels of detail that are left on lose nothing that shows, and hold up no picture.

use engine_core::{
    glam::Affine3A,
    prelude::*,
    render::{LevelsOfDetail, Streaming},
    scene::{CustomMaterial, Influences, Sides, Skin},
};

use crate::support::{Result, Studio, chalk, frames_until_done};

const SIDE: u32 = 96;

fn studio(eye: Vec3) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.scene().background = Background::Color(Vec3::ZERO);
    studio.look(Camera::perspective(0.8, 0.1), eye, Vec3::ZERO)?;
    Ok(studio)
}

/// Which pixels are red, and how many triangles were drawn.
struct Reds {
    pixels: Vec<bool>,
    triangles: u64,
}

impl Reds {
    fn count(&self) -> usize {
        self.pixels.iter().filter(|&&is_red| is_red).count()
    }

    /// How many pixels are red here, and have no red one within two pixels in another picture.
    fn far_from(&self, other: &Self) -> usize {
        let near = |pixel: usize| {
            let around = (0..25).filter_map(|step| {
                (pixel + step / 5 * SIDE as usize + step % 5).checked_sub(2 * SIDE as usize + 2)
            });
            around.filter_map(|index| other.pixels.get(index)).any(|&is_red| is_red)
        };
        (0..self.pixels.len()).filter(|&pixel| self.pixels[pixel] && !near(pixel)).count()
    }
}

fn reds(studio: &mut Studio, lod: Option<LevelsOfDetail>) -> Result<Reds> {
    studio.engine.renderer_mut().levels_of_detail = lod;
    studio.engine.prepare()?;
    let picture = studio.render(SIDE)?;
    let pixels = picture.pixels.iter().map(|pixel| pixel.x > 0.5 && pixel.y < 0.5).collect();
    Ok(Reds { pixels, triangles: picture.frame.work.triangles })
}

/// The picture without levels, and with those that allow 2 pixels.
fn exact_and_coarse(studio: &mut Studio) -> Result<[Reds; 2]> {
    Ok([reds(studio, None)?, reds(studio, Some(LevelsOfDetail::generated()))?])
}

fn red() -> Material {
    Material::unlit(Vec3::X).sides(Sides::Both)
}

/// A grid of `cells` by `cells` quads, whose points a function gives for coordinates from 0 to 1.
fn sheet(cells: u16, point: impl Fn(Vec2) -> Vec3) -> Result<Mesh> {
    let grid = Mesh::grid(1.0, cells);
    let positions = grid.positions().iter().map(|at| point(vec2(at.x, at.z) + 0.5)).collect();
    Ok(Mesh::new(positions, grid.indices().to_vec())?)
}

#[test]
fn a_rope_with_one_long_ramp_of_weights_still_bends() -> Result {
    let mut studio = studio(Vec3::Z * 7.0)?;
    let rope = Mesh::cylinder(0.1, 0.1, 4.0, 12, 48);
    let ramp = |at: &Vec3| Influences {
        joints: [0, 1, 0, 0],
        weights: [0.5 - at.y / 4.0, 0.5 + at.y / 4.0, 0.0, 0.0],
    };
    let influences = rope.positions().iter().map(ramp).collect();
    let node = studio.add(rope.with_influences(vec![influences])?, red(), Vec3::ZERO)?;
    let bent = Transform::IDENTITY.rotated(Quat::from_rotation_z(1.4));
    let joints = [studio.scene().add(Node::default())?, studio.scene().add(Node::default().at(bent))?];
    studio.scene().set_skin(node, Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY))))?;
    let [exact, coarse] = exact_and_coarse(&mut studio)?;
    assert!(exact.count() > 100 && exact.far_from(&coarse) == 0, "{} pixels", exact.far_from(&coarse));
    assert!(coarse.triangles < exact.triangles / 2, "{}", coarse.triangles);
    Ok(())
}

/// Two half pipes, which bulge towards +Z if `bulge` is 1. The second lies just in front of the first.
fn can_and_label(bulge: f32) -> Result<[Mesh; 2]> {
    let pipe = |radius: f32, extent: f32| {
        move |uv: Vec2| {
            let angle = (uv.x - 0.5) * 3.0 * extent;
            vec3(angle.sin() * radius, (uv.y - 0.5) * 3.0 * extent, angle.cos() * radius * bulge)
        }
    };
    Ok([sheet(60, pipe(1.0, 1.0))?, sheet(17, pipe(1.0 + 0.003 * bulge, 0.5))?])
}

#[test]
fn a_label_stays_on_the_outside_and_on_the_inside_of_a_can() -> Result {
    for bulge in [1.0, -1.0] {
        let (mut studio, [can, label]) = (studio(Vec3::Z * 5.0)?, can_and_label(bulge)?);
        studio.add(can, Material::unlit(Vec3::Y).sides(Sides::Both), Vec3::ZERO)?;
        studio.add(label, red(), Vec3::ZERO)?;
        let [exact, coarse] = exact_and_coarse(&mut studio)?;
        assert!(
            exact.count() > 500 && coarse.pixels == exact.pixels,
            "{} of {}",
            coarse.count(),
            exact.count()
        );
        assert!(coarse.triangles < exact.triangles / 2, "{}", coarse.triangles);
    }
    Ok(())
}

#[test]
fn a_label_that_is_uploaded_before_its_node_is_added_stays_on_its_can() -> Result {
    let mut studio = studio(Vec3::Z * 5.0)?;
    studio.engine.renderer_mut().levels_of_detail = Some(LevelsOfDetail::generated());
    let [can, label] = can_and_label(1.0)?.map(|mesh| studio.scene().add_mesh(mesh));
    studio.engine.prepare()?;
    for (mesh, material) in [(can, Material::unlit(Vec3::Y).sides(Sides::Both)), (label, red())] {
        let material = studio.scene().add_material(material)?;
        studio.scene().add(Node::mesh(mesh, material))?;
    }
    let (coarse, exact) = (reds(&mut studio, Some(LevelsOfDetail::generated()))?, reds(&mut studio, None)?);
    assert!(exact.count() > 500 && coarse.pixels == exact.pixels, "{} of {}", coarse.count(), exact.count());
    assert!(coarse.triangles < exact.triangles / 2, "{}", coarse.triangles);
    Ok(())
}

#[test]
fn preparing_a_dense_scene_makes_its_default_levels_so_that_no_frame_waits_for_them() -> Result {
    // About 20,000 triangles are dense in 90,000 pixels, and not in a million.
    for (side, is_dense) in [(300, true), (1000, false)] {
        let mut studio = studio(Vec3::Z * 9.0)?;
        studio.engine.renderer_mut().levels_of_detail = Some(LevelsOfDetail::default());
        studio.add(Mesh::sphere(1.0, 100, 100), red(), Vec3::ZERO)?;
        studio.engine.resize(side, side);
        studio.engine.prepare()?;
        let triangles = studio.render(SIDE)?.frame.work.triangles;
        assert_eq!(triangles < 10_000, is_dense, "{triangles}");
    }
    Ok(())
}

#[test]
fn chunks_that_share_their_edges_open_no_cracks() -> Result {
    let mut studio = studio(vec3(0.0, 9.0, 5.0))?;
    let height = |at: Vec2| (at.x * 2.3).sin() * (at.y * 1.7).cos() * 0.4;
    for corner in (0..16_u8).map(|index| vec2(f32::from(index % 4), f32::from(index / 4)) - 2.0) {
        let point = |uv: Vec2| {
            let at = (corner + uv) * 4.5;
            vec3(at.x, height(at), at.y)
        };
        studio.add(sheet(32, point)?, Material::unlit(Vec3::Y), Vec3::ZERO)?;
    }
    studio.add(Mesh::plane(12.0), red(), Vec3::NEG_Y)?;
    let [exact, coarse] = exact_and_coarse(&mut studio)?;
    assert_eq!([exact.count(), coarse.count()], [0, 0]);
    assert!(coarse.triangles < exact.triangles / 2, "{}", coarse.triangles);
    Ok(())
}

#[test]
fn two_materials_of_many_parts_open_no_cracks_between_them() -> Result {
    let mut studio = studio(Vec3::Z * 9.0)?;
    for side in [1.0, -1.0] {
        let (mut positions, mut indices) = (Vec::new(), Vec::new());
        for x in [-2.2, 0.0, 2.2] {
            // Half of a ball, around a red core.
            let half = sheet(24, |uv| {
                let (around, up) = (uv.x * std::f32::consts::PI, (uv.y - 0.5) * std::f32::consts::PI);
                vec3(x + side * around.sin() * up.cos(), up.sin(), around.cos() * up.cos())
            })?;
            indices.extend(half.indices().iter().map(|index| index + positions.len() as u32));
            positions.extend(half.positions());
            studio.add(Mesh::cuboid(Vec3::splat(0.9)), red(), Vec3::X * x)?;
        }
        studio.add(
            Mesh::new(positions, indices)?,
            Material::unlit(Vec3::Y).sides(Sides::Both),
            Vec3::ZERO,
        )?;
    }
    let [exact, coarse] = exact_and_coarse(&mut studio)?;
    assert_eq!([exact.count(), coarse.count()], [0, 0]);
    assert!(coarse.triangles < exact.triangles / 2, "{}", coarse.triangles);
    Ok(())
}

#[test]
fn a_wall_of_stones_that_are_each_under_a_pixel_keeps_most_of_its_cover() -> Result {
    for (stone, least) in [(Mesh::cuboid(Vec3::splat(0.05)), 1.0), (Mesh::sphere(0.03, 12, 8), 0.6)] {
        let mut studio = studio(Vec3::Z * 14.0)?;
        let scene = studio.scene();
        let (mesh, material) = (scene.add_mesh(stone), scene.add_material(red())?);
        for index in 0..3600_u16 {
            scene.add(Node::mesh(mesh, material).at(vec3(
                f32::from(index % 60),
                f32::from(index / 60),
                0.0,
            ) * 0.05))?;
        }
        let [exact, coarse] = exact_and_coarse(&mut studio)?;
        assert!(
            exact.count() > 400 && coarse.count() as f32 >= least * exact.count() as f32,
            "{}",
            coarse.count()
        );
    }
    Ok(())
}

#[test]
fn displaced_waves_stay_until_they_are_within_the_error() -> Result {
    let code = "import engine::point::Point;
        fn displace(at: Point, parameters: Parameters) -> Point {
            var moved = at;
            moved.position.y += 0.5 * max(sin(at.position.x * 3.0) * sin(at.position.z * 3.0), 0.0);
            return moved;
        }";
    for (distance, reach, is_simplified) in [(6.0, 0.5, false), (90.0, 0.5, true), (90.0, 0.0, false)] {
        let mut studio = studio(vec3(0.0, 0.1, 1.0) * distance)?;
        let waves = red().custom(CustomMaterial::new("waves.wesl", code).reach(reach));
        studio.add(Mesh::grid(4.0, 32), waves, Vec3::ZERO)?;
        let [exact, coarse] = exact_and_coarse(&mut studio)?;
        assert_eq!(coarse.triangles < exact.triangles, is_simplified, "{distance}, {reach}");
        assert!(is_simplified || coarse.pixels == exact.pixels);
    }
    Ok(())
}

#[test]
fn copies_of_a_triangle_count_as_one() -> Result {
    let mut studio = studio(Vec3::Z * 90.0)?;
    let ball = Mesh::sphere(1.0, 16, 8);
    studio.add(Mesh::new(ball.positions().to_vec(), ball.indices().repeat(200))?, red(), Vec3::ZERO)?;
    let [_, coarse] = exact_and_coarse(&mut studio)?;
    assert!(coarse.triangles <= ball.indices().len() as u64 / 3, "{}", coarse.triangles);
    Ok(())
}

/// A far ball of 2 * 64 * 31 triangles, with the default settings.
fn default_studio() -> Result<(Studio, u64)> {
    let (mut studio, ball) = (studio(Vec3::Z * 20.0)?, Mesh::sphere(1.0, 64, 32));
    let triangles = ball.indices().len() as u64 / 3;
    studio.engine.renderer_mut().levels_of_detail = Some(LevelsOfDetail::default());
    studio.add(ball, chalk(), Vec3::ZERO)?;
    Ok((studio, triangles))
}

#[test]
fn by_default_levels_are_made_only_for_a_dense_view_and_after_its_first_picture() -> Result {
    let (mut studio, all) = default_studio()?;
    let mut triangles = |side| studio.render(side).map(|picture| picture.frame.work.triangles);
    // A view of 256x256 is dense from 8,192 triangles, and one of 64x64 from 512.
    assert_eq!([triangles(256)?, triangles(256)?, triangles(64)?], [all; 3]);
    assert!(triangles(64)? < all / 10);
    Ok(())
}

#[test]
fn a_stream_draws_a_mesh_in_every_frame_while_its_levels_come() -> Result {
    let (mut studio, all) = default_studio()?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default().upload_bytes(64 << 10));
    assert_eq!(frames_until_done(&mut studio.engine)?.pop().unwrap().work.triangles, all);
    let is_coarse = |_| {
        let frame = studio.engine.render().unwrap().unwrap();
        assert!(frame.visible_objects == 1 && studio.engine.renderer().progress().is_done());
        std::thread::sleep(std::time::Duration::from_millis(5));
        frame.work.triangles < all / 10
    };
    assert!((0..6000).any(is_coarse));
    Ok(())
}

#[test]
fn a_screenshot_waits_for_the_levels_that_are_due() -> Result {
    let (mut studio, all) = default_studio()?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    studio.screenshot()?;
    assert!(frames_until_done(&mut studio.engine)?.pop().unwrap().work.triangles < all / 10);
    Ok(())
}
