//! The camera circles a ring of districts. Each is spawned ahead of it and unloaded behind it, and has meshes, textures
//! and kinds of material that no other has.

use std::f32::consts::TAU;

use engine_core::{
    prelude::*,
    scene::{AlphaMode, ColorSpace, Image, Model, Sides, Texture, TextureRole},
};

use super::{Result, Staging, daylight, hue, tiles};

const DISTRICTS: u8 = 8;
const SECONDS_EACH: f32 = 1.5;
const RADIUS: f32 = 30.0;
const TOWERS: u8 = 36;
const MATERIALS: u8 = 6;

/// A district is there while the camera is within this many of it.
const REACH: f32 = 1.6;

fn on_ring(districts: f32) -> Quat {
    Quat::from_rotation_y(TAU * districts / f32::from(DISTRICTS))
}

/// Walls with windows, whose alpha is 0.
fn facade(scene: &mut Scene, side: u32, color: Vec3, floors: u32) -> Result<Material> {
    let [red, green, blue] = (color * 200.0 + 55.0).to_array().map(|channel| channel as u8);
    let is_window = |at: u32| at * floors * 4 / side % 4 == 1;
    let image = Image::rgba8(side, side, |x, y| {
        if is_window(x) && is_window(y) { [40, 50, 70, 0] } else { [red, green, blue, 255] }
    })?;
    let texture = scene.add_texture(Texture::new(image, ColorSpace::Srgb));
    Ok(Material::dielectric(Vec3::ONE, 0.5).texture(TextureRole::BaseColor, texture))
}

fn own_kind(district: u8, material: Material) -> Material {
    let texture = material.textures[&TextureRole::BaseColor].texture;
    match district {
        0 => material,
        1 => material.clearcoat(0.1),
        2 => material.emissive(Vec3::splat(0.5)).texture(TextureRole::Emissive, texture),
        3 => material.alpha_mode(AlphaMode::Mask(0.5)).sides(Sides::Both),
        4 => material.sheen(Vec3::ONE, 0.5),
        5 => material.blended(0.8),
        6 => material.texture(TextureRole::MetallicRoughness, texture),
        _ => material.texture(TextureRole::Occlusion, texture).sides(Sides::Both),
    }
}

fn district(number: u8) -> Result<Model> {
    let mut scene = Scene::default();
    let material = |index: u8| {
        let color = hue((f32::from(number) + f32::from(index) / 12.0) / f32::from(DISTRICTS));
        let plain = facade(&mut scene, if index == 0 { 1024 } else { 512 }, color, (6 + index).into())?;
        scene.add_material(if index.is_multiple_of(2) { own_kind(number, plain) } else { plain })
    };
    let materials = (0..MATERIALS).map(material).collect::<Result<Vec<_>>>()?;
    for (index, material) in (0..TOWERS).zip(materials.into_iter().cycle()) {
        let mesh = scene.add_mesh(Mesh::sphere(1.0, 32 + u16::from(index), 24 + u16::from(number)));
        let height = 1.5 + f32::from((index * 5 + number * 3) % 7) * 0.6;
        let place = vec3(f32::from(index % 6) - 2.5, 0.0, f32::from(index / 6) - 2.5) * 3.0;
        scene.add(Node::mesh(mesh, material).at(Transform::at(place).scaled(Vec3::ONE.with_y(height))))?;
    }
    if number % 4 == 2 {
        scene.add(Node::light(Light::point(40.0).range(12.0).casts_shadow(true)).at(Vec3::Y * 3.0))?;
    }
    Ok(scene.into())
}

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    scene.environment = Some(daylight()?);
    scene.add(Node::sun(vec3(-1.0, -1.5, -0.5), 3.0))?;
    let ground = Node::mesh(
        scene.add_mesh(tiles::floor(200.0, 3.0)?),
        tiles::material(scene, [Vec3::splat(0.45), Vec3::splat(0.55)])?,
    );
    scene.add(ground)?;
    let mut districts =
        (0..DISTRICTS).map(|number| Ok((district(number)?, None))).collect::<Result<Vec<_>>>()?;

    let eye = |seconds: f32| on_ring(seconds / SECONDS_EACH) * vec3(0.0, 12.0, RADIUS + 24.0);
    let staging = Staging {
        rails: Some(Box::new(eye)),
        configure: |engine| {
            let renderer = engine.renderer_mut();
            renderer.streaming = Some(Streaming::default());
            renderer.expect([Content::LampShadows, Content::Blending]);
            Ok(())
        },
        ..Staging::still(Camera::perspective(50_f32.to_radians(), 0.5), eye(0.0), Vec3::ZERO)
    };
    Ok(staging.animated(move |scene, seconds| {
        for (number, (model, root)) in (0_u8..).map(f32::from).zip(&mut districts) {
            let behind = (seconds / SECONDS_EACH - number).rem_euclid(DISTRICTS.into());
            let is_near = behind.min(f32::from(DISTRICTS) - behind) < REACH;
            if let Some(root) = root.take_if(|_| !is_near) {
                scene.remove(root)?;
                scene.unload(model)?;
            } else if is_near && root.is_none() {
                let spawned = *root.insert(scene.spawn(model)?);
                scene.set_transform(
                    spawned,
                    Transform::at(on_ring(number) * Vec3::Z * RADIUS).rotated(on_ring(number)),
                )?;
            }
        }
        Ok(())
    }))
}
