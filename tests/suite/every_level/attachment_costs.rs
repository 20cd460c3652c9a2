//! Attachments cost what changes, and what is in view.

use std::f32::consts::FRAC_PI_2;

use engine_core::{
    effects::{Decal, Emitter, Polyline, Size, Sprite},
    prelude::*,
    render::Frame,
};

use crate::support::{Result, Studio, logged_warnings};

fn still_frame(studio: &mut Studio) -> Result<Frame> {
    studio.render(16)?;
    studio.scene().advance(0.1);
    Ok(studio.render(16)?.frame)
}

fn add_wall(studio: &mut Studio, cells: u16) -> Result<NodeId> {
    let upright = Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2));
    studio.add(Mesh::grid(2.0, cells), Material::unlit(Vec3::ZERO), upright)
}

#[test]
fn what_is_out_of_view_is_neither_uploaded_nor_drawn() -> Result {
    let mut studio = Studio::new()?;
    for place in (0..100_u8).map(|index| vec3(index.into(), 0.0, 50.0)) {
        studio.attach(Polyline::new([Vec3::ZERO, Vec3::X], Size::Metres(0.1)), place)?;
        studio.attach(Sprite::new(Size::Metres(0.2)), place)?;
        studio.attach(Emitter::default().rate(30.0).starts_full(true), place)?;
    }
    let with = still_frame(&mut studio)?.work;
    assert!(with.draws == 1 && with.bytes_uploaded < 2000, "more than the tone map: {with:?}");
    Ok(())
}

#[test]
fn still_decals_and_lines_keep_their_vertices_on_the_gpu_while_another_changes() -> Result {
    let mut studio = Studio::new()?;
    add_wall(&mut studio, 70)?;
    studio.attach(Decal::new(Vec3::splat(2.0)).color(Vec4::W).emissive(Vec3::X), Vec3::ZERO)?;
    let track = |y: f32, points: u16| {
        (0..=points).map(move |step| vec3(f32::from(step) / f32::from(points) * 2.0 - 1.0, y, 1.0))
    };
    studio.attach(Polyline::new(track(0.5, 2000), Size::Metres(0.25)), Vec3::ZERO)?;
    let changing = studio.attach(Polyline::new([], Size::Metres(0.25)), Vec3::ZERO)?;
    let uploaded = still_frame(&mut studio)?.work.bytes_uploaded;
    assert!(uploaded < 12_000, "{uploaded} bytes, for 9,800 triangles and 2,000 points");
    // These outgrow the buffer twice.
    for row in (8..14).cycle().take(14) {
        studio.engine.attached_mut::<Polyline>(changing)?.points =
            track(1.0 - (row as f32 + 0.5) / 8.0, 1000).collect();
        let picture = studio.render(16)?;
        assert_eq!([3, row, 15].map(|y| picture.at(8, y).round()), [Vec3::ONE, Vec3::ONE, Vec3::X]);
    }
    Ok(())
}

#[test]
fn too_long_a_line_is_refused_and_too_large_a_decal_is_cut_short() -> Result {
    let mut studio = Studio::new()?;
    assert!(
        studio.refusal(Polyline::new(vec![Vec3::ZERO; 1_000_001], Size::Metres(1.0))).contains("a million")
    );
    add_wall(&mut studio, 150)?;
    let without = still_frame(&mut studio)?.work.triangles;
    studio.attach(Decal::new(Vec3::splat(3.0)), Vec3::ZERO)?;
    assert_eq!(still_frame(&mut studio)?.work.triangles - without, 20_000);
    assert!(logged_warnings().concat().contains("cut short"));
    Ok(())
}
