//! Levels of detail.

use engine_core::{
    glam::Affine3A,
    prelude::*,
    render::{LevelsOfDetail, Streaming},
    scene::{DetailLevel, Influences, SceneError, Skin, UvSet},
};

use crate::support::{Result, Studio, assert_near, chalk, frames_until_done};

/// Its pixel is a 32nd of the distance.
fn studio(lod: LevelsOfDetail) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().levels_of_detail = Some(lod.pixel_error(1.0));
    studio.scene().background = Background::Color(Vec3::ZERO);
    look_from(&mut studio, 5.0)?;
    Ok(studio)
}

fn look_from(studio: &mut Studio, distance: f32) -> Result {
    studio.look(Camera::perspective(std::f32::consts::FRAC_PI_2, 0.1), Vec3::Z * distance, Vec3::ZERO)
}

/// A red square with a radius of 1, whose one level is green and claims to stray by a quarter.
fn marked() -> Result<Mesh> {
    let square = Mesh::quad(2_f32.sqrt());
    let coarse = DetailLevel::new(square.indices().iter().map(|index| index + 4).collect(), 0.2499);
    let colors = [[[1.0, 0.0, 0.0, 1.0]; 4], [[0.0, 1.0, 0.0, 1.0]; 4]].concat();
    Ok(Mesh::new(square.positions().repeat(2), square.indices().to_vec())?
        .with_colors(colors)?
        .with_levels(vec![coarse])?)
}

#[test]
fn a_given_level_is_taken_once_its_error_is_under_a_pixel_and_kept_a_while() -> Result {
    let mut studio = studio(LevelsOfDetail::given())?;
    studio.add(marked()?, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    // A quarter is a pixel at 8 from its nearest point, and three quarters of one at 10.67.
    for (distance, color) in
        [(5.0, Vec3::X), (11.5, Vec3::X), (11.9, Vec3::Y), (9.2, Vec3::Y), (8.8, Vec3::X), (11.5, Vec3::X)]
    {
        look_from(&mut studio, distance)?;
        assert_near(studio.render(64)?.center(), color, 1e-3, distance);
    }
    studio.engine.renderer_mut().levels_of_detail = None;
    look_from(&mut studio, 20.0)?;
    assert_near(studio.render(64)?.center(), Vec3::X, 1e-3, "off");
    Ok(())
}

#[test]
fn bad_levels_are_refused() {
    let with = |levels: &[(&[u32], f32)]| {
        Mesh::quad(1.0).with_levels(
            levels.iter().map(|&(indices, error)| DetailLevel::new(indices.into(), error)).collect(),
        )
    };
    assert!(matches!(with(&[(&[0, 1, 4], 0.1)]), Err(SceneError::IndexOutOfRange { index: 4, vertices: 4 })));
    assert!(matches!(with(&[(&[0, 1], 0.1)]), Err(SceneError::IndexCount { count: 2, .. })));
    assert!(matches!(with(&[(&[0, 1, 2], f32::NAN)]), Err(SceneError::NotFinite(_))));
    assert!(matches!(with(&[(&[0, 1, 2], 0.2), (&[0, 1, 2], 0.1)]), Err(SceneError::OutOfRange(_))));
}

/// Each triangle has vertices of its own, and its own normal.
fn faceted(mesh: &Mesh) -> Result<Mesh> {
    let positions = Vec::from_iter(mesh.indices().iter().map(|&index| mesh.positions()[index as usize]));
    let normals = positions
        .chunks(3)
        .flat_map(|at| [(at[1] - at[0]).cross(at[2] - at[0]).normalize_or(Vec3::Y); 3])
        .collect();
    let uvs = mesh.indices().iter().map(|&index| mesh.uvs(UvSet::First).unwrap()[index as usize]).collect();
    let indices = (0..positions.len() as u32).collect();
    Ok(Mesh::new(positions, indices)?.with_normals(normals)?.with_uvs(UvSet::First, uvs)?)
}

/// The triangles that are drawn, and which pixels they cover.
fn cover(studio: &mut Studio) -> Result<(u64, Vec<bool>)> {
    studio.engine.prepare()?;
    let picture = studio.render(64)?;
    Ok((picture.frame.work.triangles, picture.pixels.iter().map(|pixel| pixel.x > 0.5).collect()))
}

/// Returns the share of the triangles that is left, if no pixel is covered otherwise but at the outline.
#[track_caller]
fn share_with_same_outline(studio: &mut Studio) -> Result<f32> {
    let (few, coarse) = cover(studio)?;
    studio.engine.renderer_mut().levels_of_detail = None;
    let (all, exact) = cover(studio)?;
    assert!(exact.contains(&true));
    for pixel in (65..63 * 64 - 1).filter(|&pixel| coarse[pixel] != exact[pixel]) {
        let mut around = [0, 1, 2, 64, 66, 128, 129, 130].into_iter().map(|step| exact[pixel - 65 + step]);
        assert!(around.any(|other| other == coarse[pixel]), "pixel {}, {}", pixel % 64, pixel / 64);
    }
    Ok(few as f32 / all as f32)
}

#[test]
fn made_levels_keep_the_outline_of_smooth_flat_shaded_and_sliced_meshes() -> Result {
    let ring = Mesh::torus(2.0, 0.8, 48, 32);
    for (name, mesh) in
        [("smooth", ring.clone()), ("flat", faceted(&ring)?), ("sliced", Mesh::torus(2.0, 0.8, 128, 96))]
    {
        let mut studio = studio(LevelsOfDetail::generated())?;
        studio.add(
            mesh,
            Material::unlit(Vec3::ONE),
            Transform::IDENTITY.rotated(Quat::from_rotation_x(1.0)),
        )?;
        look_from(&mut studio, 9.0)?;
        let share = share_with_same_outline(&mut studio)?;
        assert!(share < 1.0 / 3.0, "{name}: {share}");
    }
    Ok(())
}

#[test]
fn a_straight_limb_keeps_the_rings_that_it_bends_at() -> Result {
    let mut studio = studio(LevelsOfDetail::generated())?;
    let limb = Mesh::cylinder(0.5, 0.5, 8.0, 24, 48);
    let pull = |at: &Vec3| {
        let middle = (1.0 - at.y.abs() / 2.0).max(0.0);
        Influences { joints: [0, 1, 0, 0], weights: [1.0 - middle, middle, 0.0, 0.0] }
    };
    let influences = limb.positions().iter().map(pull).collect();
    let node = studio.add(limb.with_influences(vec![influences])?, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    let joints =
        [studio.scene().add(Node::default())?, studio.scene().add(Node::default().at(Vec3::X * 1.5))?];
    studio.scene().set_skin(node, Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY))))?;
    look_from(&mut studio, 9.0)?;
    let share = share_with_same_outline(&mut studio)?;
    assert!(share < 1.0 / 3.0, "{share}");
    Ok(())
}

#[test]
fn leaves_that_are_each_under_a_pixel_do_not_vanish_together() -> Result {
    let mut studio = studio(LevelsOfDetail::generated())?;
    let leaf = Mesh::quad(0.05);
    let mut random = fastrand::Rng::with_seed(1);
    let places = (0..1600).map(|_| vec3(random.f32() - 0.5, random.f32() - 0.5, 0.0) * 4.0);
    let positions =
        places.flat_map(|place| leaf.positions().iter().map(move |corner| corner + place)).collect();
    let indices =
        (0..1600).flat_map(|index| leaf.indices().iter().map(move |corner| corner + 4 * index)).collect();
    studio.add(Mesh::new(positions, indices)?, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    look_from(&mut studio, 10.0)?;
    let covered =
        |studio: &mut Studio| anyhow::Ok(cover(studio)?.1.iter().filter(|&&is_covered| is_covered).count());
    let coarse = covered(&mut studio)?;
    studio.engine.renderer_mut().levels_of_detail = None;
    let exact = covered(&mut studio)?;
    // The error is a 16th of the radius at most, which allows the loss of 0.2 + 2 / 16.
    assert!(exact > 20 && coarse as f32 > 0.675 * exact as f32, "{coarse} of {exact}");
    Ok(())
}

#[test]
fn a_bundle_takes_levels_too() -> Result {
    let mut studio = studio(LevelsOfDetail::generated())?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    for index in 0..128 {
        studio.add(
            Mesh::sphere(0.5, 16, 12),
            chalk(),
            vec3((index % 8) as f32 - 3.5, (index / 8 % 8) as f32 - 3.5, -((index / 64) as f32)),
        )?;
    }
    look_from(&mut studio, 8.0)?;
    frames_until_done(&mut studio.engine)?;
    studio.engine.prepare()?;
    let last = frames_until_done(&mut studio.engine)?.pop().unwrap();
    let all = 128 * Mesh::sphere(0.5, 16, 12).indices().len() as u64 / 3;
    assert!(last.visible_objects == 128 && last.work.draws < 8 && last.work.triangles < all / 3, "{last:?}");
    Ok(())
}

#[test]
fn a_mesh_that_changes_in_every_frame_holds_up_no_stream() -> Result {
    let mut studio = studio(LevelsOfDetail::generated())?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    let [cloth, other] = [0.0, 1.0].map(|x| studio.add(Mesh::sphere(0.5, 64, 48), chalk(), Vec3::X * x));
    let (mesh, other) = (studio.scene().renderable(cloth?)?.unwrap().mesh, other?);
    for frame in 0..20 {
        studio.scene().set_mesh(mesh, Mesh::sphere(0.5 + frame as f32 / 100.0, 64, 48))?;
        studio.engine.render()?;
        studio.engine.gpu().device().wait_for_tasks();
    }
    assert!(studio.engine.renderer().has_arrived(studio.engine.scene(), other));
    Ok(())
}
