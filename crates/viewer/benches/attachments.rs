//! What particles, decals, sprites and daylight add to a frame on the thread that draws it, beside the same frame without them.
//!
//! The picture is tiny and the GPU is idle when a frame starts, so the time is the CPU's.

use std::time::Instant;

use anyhow::Result;
use engine_core::{
    effects::{Daylight, Decal, Emitter, Size, Sprite},
    prelude::*,
};

const FRAMES: u8 = 120;

/// It is given a node, and the frame's number.
type Case = fn(&mut Engine, NodeId, u8) -> Result<()>;

const CASES: [(&str, Case); 6] = [
    ("Nothing", |_, _, _| Ok(())),
    ("100,000 particles from an emitter that moves", |engine, node, frame| {
        engine.scene_mut().set_translation(node, Vec3::X * f32::from(frame) / 60.0)?;
        let emitter = Emitter::default().rate(100_000.0).size([0.01]).starts_full(true);
        if frame == 0 {
            engine.attach(node, emitter)?;
        }
        Ok(())
    }),
    ("100 emitters of 1,000", |engine, _, frame| {
        scatter(engine, if frame == 0 { 100 } else { 0 }, Emitter::default().rate(1000.0).size([0.01]))
    }),
    ("1,000 decals", |engine, _, frame| {
        scatter(engine, if frame == 0 { 1000 } else { 0 }, Decal::new(Vec3::splat(0.1)))
    }),
    ("1,000 sprites", |engine, _, frame| {
        scatter(engine, if frame == 0 { 1000 } else { 0 }, Sprite::new(Size::Metres(0.1)))
    }),
    ("A day that passes", |engine, _, frame| {
        Ok(engine.set_daylight(Daylight::at(9.0 + f32::from(frame) / 600.0)).map(drop)?)
    }),
];

fn scatter(
    engine: &mut Engine,
    count: u16,
    value: impl engine_core::effects::Attachable + Clone,
) -> Result<()> {
    for index in 0..count {
        let place =
            Vec2::from_angle(f32::from(index) * 2.4) * (f32::from(index) / f32::from(count)).sqrt() * 4.0;
        engine.add_with(Node::default().at(place.extend(0.0)), value.clone())?;
    }
    Ok(())
}

fn main() -> Result<()> {
    println!("| With | Median ms | Draws | Bytes uploaded |\n|---|---|---|---|");
    for (name, case) in CASES {
        let mut engine = pollster::block_on(Engine::new(&Config::default().size(16, 16)))?;
        engine.renderer_mut().set_quality(Quality::Low);
        let scene = engine.scene_mut();
        scene.add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::Z * 10.0))?;
        let wall = Node::mesh(scene.add_mesh(Mesh::quad(10.0)), scene.add_material(Material::default())?);
        let (_, node, mut times) = (scene.add(wall)?, scene.add(Node::default())?, Vec::new());
        for frame in 0..FRAMES {
            engine.gpu().device().finish();
            let start = Instant::now();
            engine.advance(1.0 / 60.0);
            case(&mut engine, node, frame)?;
            engine.render()?;
            times.push(start.elapsed());
        }
        let (times, work) = (
            &mut times[usize::from(FRAMES / 2)..],
            engine.last_frame().map(|frame| frame.work).unwrap_or_default(),
        );
        times.sort();
        println!(
            "| {name} | {:.2} | {} | {} |",
            times[times.len() / 2].as_secs_f64() * 1e3,
            work.draws,
            work.bytes_uploaded
        );
    }
    Ok(())
}
