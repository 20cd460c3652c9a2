//! What attachments, outlines and daylight cost on the thread that draws, and how that grows with their number.
//!
//! The picture is tiny and the GPU is idle when a frame starts, so the time is the CPU's.

use std::time::Instant;

use anyhow::{Context, Result};
use engine_core::{
    effects::{Attachable, Daylight, Decal, Emitter, Outline, Size, Sprite},
    prelude::*,
    render::Frame,
    scene::{ColorSpace, Image, Texture, TextureId},
};

const FRAMES: u8 = 60;

/// What a case does in each frame. It is given the frame's number.
type Update = Box<dyn Fn(&mut Engine, u8) -> Result<()>>;

/// Adds so many of something to a scene.
type Case = fn(&mut Engine, u32) -> Result<Update>;

const CASES: [(&str, u32, Case); 8] = [
    ("Nothing", 0, |_, _| idle()),
    ("Particles, from an emitter that moves", 100_000, |engine, count| {
        let emitter = Emitter::default().rate(count as f32).size([0.01]).starts_full(true);
        let node = engine.add_with(Node::default(), emitter)?;
        Ok(Box::new(move |engine, frame| {
            Ok(engine.scene_mut().set_translation(node, Vec3::X * f32::from(frame) / 60.0)?)
        }))
    }),
    ("Emitters of 100 particles", 1_000, |engine, count| {
        scatter(engine, count, |_| Emitter::default().rate(100.0).size([0.01]).starts_full(true))?;
        idle()
    }),
    ("Decals, of two textures and sizes in turn", 4_000, |engine, count| {
        let textures = add_textures(engine, 2)?;
        scatter(engine, count, |index| {
            Decal::new(Vec3::splat([0.2, 0.04][index % 2])).texture(textures[index % 2])
        })?;
        idle()
    }),
    ("Sprites", 10_000, |engine, count| {
        scatter(engine, count, |_| Sprite::new(Size::Metres(0.1)))?;
        idle()
    }),
    ("Sprites with a texture for every ten, and `remove_unused`", 10_000, |engine, count| {
        let textures = add_textures(engine, count / 10)?;
        scatter(engine, count, |index| Sprite::new(Size::Metres(0.1)).texture(textures[index / 10]))?;
        Ok(Box::new(|engine, _| {
            engine.scene_mut().remove_unused();
            Ok(())
        }))
    }),
    ("Objects, and four outlines that select none", 10_000, |engine, count| {
        let scene = engine.scene_mut();
        let speck = Node::mesh(scene.add_mesh(Mesh::quad(0.01)), scene.add_material(Material::default())?);
        places(count).try_for_each(|place| scene.add(speck.clone().at(place + Vec3::Z)).map(drop))?;
        (1..5).try_for_each(|layer| engine.add_built_in(Outline::new(Layers::only(layer))).map(drop))?;
        idle()
    }),
    ("A day that passes", 0, |_, _| {
        Ok(Box::new(|engine, frame| {
            Ok(engine.set_daylight(Daylight::at(9.0 + f32::from(frame) / 600.0)).map(drop)?)
        }))
    }),
];

fn idle() -> Result<Update> {
    Ok(Box::new(|_, _| Ok(())))
}

/// Points that fill a disc on the wall evenly.
fn places(count: u32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        (Vec2::from_angle(index as f32 * 2.4) * (index as f32 / count as f32).sqrt() * 4.0).extend(0.0)
    })
}

fn scatter<T: Attachable>(engine: &mut Engine, count: u32, value: impl Fn(usize) -> T) -> Result<()> {
    for (index, place) in places(count).enumerate() {
        engine.add_with(Node::default().at(place), value(index))?;
    }
    Ok(())
}

fn add_textures(engine: &mut Engine, count: u32) -> Result<Vec<TextureId>> {
    let texture = Texture::new(Image::rgba8(4, 4, |_, _| [255; 4])?, ColorSpace::Srgb);
    Ok((0..count).map(|_| engine.scene_mut().add_texture(texture.clone())).collect())
}

/// The median milliseconds of the later frames, and the last of them.
fn measure(case: Case, count: u32) -> Result<(f64, Frame)> {
    let mut engine = pollster::block_on(Engine::new(&Config::default().size(16, 16)))?;
    engine.renderer_mut().set_quality(Quality::Low);
    let scene = engine.scene_mut();
    scene.add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::Z * 10.0))?;
    let wall = Node::mesh(scene.add_mesh(Mesh::quad(10.0)), scene.add_material(Material::default())?);
    scene.add(wall)?;
    let (update, mut times) = (case(&mut engine, count)?, Vec::new());
    for frame in 0..FRAMES {
        engine.gpu().device().finish();
        let start = Instant::now();
        engine.advance(1.0 / 60.0);
        update(&mut engine, frame)?;
        engine.render()?;
        times.push(start.elapsed());
    }
    let times = &mut times[usize::from(FRAMES / 2)..];
    times.sort();
    Ok((times[times.len() / 2].as_secs_f64() * 1e3, engine.render()?.context("no frame was drawn")?))
}

fn main() -> Result<()> {
    println!("| With | Count | ms at a tenth | ms | Draws | kB uploaded |\n|---|---|---|---|---|---|");
    for (name, count, case) in CASES {
        let ((tenth, _), (whole, Frame { work, .. })) = (measure(case, count / 10)?, measure(case, count)?);
        let uploaded = work.bytes_uploaded / 1000;
        println!("| {name} | {count} | {tenth:.2} | {whole:.2} | {} | {uploaded} |", work.draws);
    }
    Ok(())
}
