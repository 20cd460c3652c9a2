//! The benchmark scenes that instancing cannot rescue. `docs/performance.md` defines them.

use std::f32::consts::{PI, TAU};

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{
        Clip, ColorSpace, Image, Influences, Interpolation, MaterialId, Model, ModelParts, Property,
        Renderable, Skin, Texture, TextureRole, Track, UvSet,
    },
};

use super::{
    Result, Staging,
    benchmark::{add_floor, add_sun, circling, common, grid_place},
};

const TEXTURES: u32 = 500;

const LIMBS: u16 = 5;
const JOINTS_PER_LIMB: u16 = 10;
const BONE: f32 = 0.2;
const CLIP: &str = "wave";
const CLIP_SECONDS: f32 = 2.0;
const KEYS: u8 = 30;

/// Sheets of quads, from a function of the sheet and the texture coordinates to a position and a normal.
pub(super) fn sheets(
    count: u32,
    [columns, rows]: [u32; 2],
    point: impl Fn(u32, Vec2) -> (Vec3, Vec3),
) -> Result<Mesh> {
    let (width, per_sheet) = (columns + 1, (columns + 1) * (rows + 1));
    let uv = |vertex: u32| {
        vec2((vertex % width) as f32 / columns as f32, (vertex % per_sheet / width) as f32 / rows as f32)
    };
    let vertices = 0..count * per_sheet;
    let (positions, normals) = vertices.clone().map(|vertex| point(vertex / per_sheet, uv(vertex))).unzip();
    let corners = vertices.clone().filter(|&vertex| uv(vertex).max_element() < 1.0);
    let indices = corners.flat_map(|corner| [0, 1, width, 1, width + 1, width].map(|offset| corner + offset));
    Mesh::new(positions, indices.collect())?
        .with_normals(normals)?
        .with_uvs(UvSet::First, vertices.map(uv).collect())
}

pub(super) fn around(turns: f32) -> Vec3 {
    vec3((TAU * turns).cos(), 0.0, (TAU * turns).sin())
}

fn rock(i: u32) -> Result<Mesh> {
    sheets(1, [6 + i % 7, 4 + i / 7 % 5], |_, uv| {
        let direction = (around(uv.x) * (PI * uv.y).sin()).with_y((PI * uv.y).cos());
        (direction * (0.7 + 0.2 * (9.0 * uv.y + i as f32).sin()), direction)
    })
}

pub(super) fn many_meshes(scene: &mut Scene, count: u32) -> Result<Staging> {
    common(scene)?;
    add_sun(scene, false)?;
    add_floor(scene, 220.0)?;
    let material =
        |m: u32| {
            let (side, color) = (4 + m % 13, [(m * 37) as u8, (m * 91) as u8, (m * 53) as u8, 255]);
            let image = Image::rgba8(64, 64, |x, y| {
                if (x / side + y / side) % 2 == 0 { color } else { [230, 230, 230, 255] }
            })?;
            let texture = scene.add_texture(Texture::new(image, ColorSpace::Srgb));
            scene.add_material(
                Material::dielectric(Vec3::ONE, 0.3 + 0.1 * (m % 7) as f32)
                    .texture(TextureRole::BaseColor, texture),
            )
        };
    let materials = (0..TEXTURES).map(material).collect::<Result<Vec<_>>>()?;
    for (i, material) in (0..count).zip(materials.into_iter().cycle()) {
        let mesh = scene.add_mesh(rock(i)?);
        scene.add(Node::mesh(mesh, material).at(grid_place(i, count, 2.0, 2.0) + Vec3::Y))?;
    }
    Ok(circling(100.0, 60.0))
}

fn foot(limb: u16) -> Vec3 {
    around(f32::from(limb) / f32::from(LIMBS)) * 0.25
}

fn body() -> Result<Mesh> {
    let height = f32::from(JOINTS_PER_LIMB - 1) * BONE;
    let tubes = sheets(LIMBS.into(), [12, 36], |limb, uv| {
        (foot(limb as u16) + (around(uv.x) * 0.1).with_y((1.0 - uv.y) * height), around(uv.x))
    })?;
    let per_limb = tubes.positions().len() / usize::from(LIMBS);
    let pull = |(vertex, position): (usize, &Vec3)| {
        // Rings lie a quarter of a bone apart.
        let bones = (position.y / BONE * 4.0).round() / 4.0;
        let (nearest, first) = (
            [-1.0, 0.0, 1.0, 2.0].map(|step| bones.floor() + step),
            (vertex / per_limb) as u16 * JOINTS_PER_LIMB,
        );
        Influences {
            joints: nearest.map(|joint| first + (joint as u16).min(JOINTS_PER_LIMB - 1)),
            weights: nearest.map(|joint| 2.25 - (bones - joint).abs()),
        }
    };
    let influences = tubes.positions().iter().enumerate().map(pull).collect();
    tubes.with_influences(vec![influences])
}

pub(super) fn character() -> Result<Model> {
    let (mut parts, mut joints, mut tracks) =
        (ModelParts::default(), Vec::<(NodeId, Affine3A)>::new(), Vec::new());
    for j in 0..LIMBS * JOINTS_PER_LIMB {
        let (foot, bones) = (foot(j / JOINTS_PER_LIMB), j % JOINTS_PER_LIMB);
        let joint = parts.scene.add(match joints.last().filter(|_| bones > 0) {
            Some(&(below, _)) => Node::default().child_of(below).at(Vec3::Y * BONE),
            None => Node::default().at(foot),
        })?;
        let shares = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
        let bend = |share: f32| {
            let (sin, cos) = (TAU * share + 0.4 * f32::from(j)).sin_cos();
            Quat::from_scaled_axis(vec3(sin, 0.0, cos) * 0.15).to_array()
        };
        let (times, values): (Vec<_>, Vec<_>) =
            (shares.clone().map(|share| share * CLIP_SECONDS).collect(), shares.flat_map(bend).collect());
        tracks.push(Track::new(joint, Property::Rotation, Interpolation::Linear, times, values)?);
        joints.push((joint, Affine3A::from_translation(-foot.with_y(BONE * f32::from(bones)))));
    }
    let node = Node::mesh(parts.scene.add_mesh(body()?), parts.scene.add_material(Material::default())?);
    let node = parts.scene.add(node)?;
    parts.scene.set_skin(node, Skin::new(joints))?;
    parts.clips.push(Clip::new(CLIP, tracks));
    Ok(parts.into())
}

/// Spawns a [`character`] in a material.
pub(super) fn add_character(scene: &mut Scene, model: &Model, material: MaterialId) -> Result<NodeId> {
    let root = scene.spawn(model)?;
    for node in scene.children(root)?.to_vec() {
        scene.set_renderable(node, scene.renderable(node)?.map(|drawn| Renderable { material, ..drawn }))?;
    }
    Ok(root)
}

/// Puts each character at its own point in the clip.
pub(super) fn pose_characters(scene: &mut Scene, roots: &[NodeId], seconds: f32) -> Result<()> {
    for (i, &root) in roots.iter().enumerate() {
        let playback = scene.animator_mut(root)?.play(CLIP)?;
        (playback.time, playback.speed) = (seconds + 0.137 * i as f32, 0.0);
    }
    scene.advance(0.0);
    Ok(())
}

pub(super) fn crowd(scene: &mut Scene, count: u32) -> Result<Staging> {
    let (materials, model, mut roots) = (common(scene)?, character()?, Vec::new());
    add_sun(scene, false)?;
    add_floor(scene, 60.0)?;
    for (i, material) in (0..count).zip(materials.into_iter().cycle()) {
        let root = add_character(scene, &model, material)?;
        scene.set_translation(root, grid_place(i, count, 4.0 / 3.0, 2.0))?;
        roots.push(root);
    }
    Ok(circling(30.0, 15.0).animated(move |scene, seconds| pose_characters(scene, &roots, seconds)))
}
