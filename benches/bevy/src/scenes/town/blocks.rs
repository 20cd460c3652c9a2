//! The houses and trees. Bevy has no simplifier without its meshlets, so coarser levels come from the same formulas.

use std::f32::consts::{PI, TAU};

use bevy::{camera::visibility::VisibilityRange, prelude::*};

use super::{BLOCK, FAR, SIDE};
use crate::scenes::{
    Builder, cell,
    sheets::{around, sheets},
    texture::mipped,
};

const HOUSES_IN_BLOCK: u32 = 4;
const TREES_IN_BLOCK: u32 = 9;

const HOUSE_MESHES: u32 = 1800;
const TREE_MESHES: u32 = 200;
const FACADES: u32 = 240;
const FOLIAGES: u32 = 60;
const TEXTURE_SIDE: u32 = 128;

/// The distance at which a level starts, and its quads.
type Level = (f32, UVec2);

const HOUSE_LEVELS: [Level; 2] = [(0.0, uvec2(12, 10)), (200.0, UVec2::ONE)];
const TREE_LEVELS: [Level; 3] = [(0.0, uvec2(48, 32)), (60.0, uvec2(16, 16)), (250.0, uvec2(8, 8))];

fn house(k: u32, quads: UVec2) -> Mesh {
    let half_size = vec3(10.0, 6.0 + (k * 7 % 11) as f32 + (k % 180) as f32 / 180.0, 10.0);
    sheets(5, quads, |face, uv| {
        let (normal, up) =
            if face < 4 { (around(face as f32 / 4.0).round(), Vec3::Y) } else { (Vec3::Y, Vec3::X) };
        let is_set_back = (uv * vec2(12.0, 10.0)).round() % 2.0 == Vec2::ONE;
        let on_box = normal + normal.cross(up) * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
        ((on_box + Vec3::Y) * half_size - normal * 0.2 * f32::from(is_set_back), normal)
    })
}

fn tree(k: u32, quads: UVec2) -> Mesh {
    sheets(1, quads, |_, uv| {
        let (k, polar) = (k as f32, PI * (uv.y / 0.875).min(1.0));
        let direction = (around(uv.x) * polar.sin()).with_y(polar.cos());
        let radius =
            1.3 + 0.002 * k + 0.15 * polar.sin() * (5.0 * TAU * uv.x + k).sin() * (7.0 * polar + k).sin();
        match uv.y < 0.875 {
            true => (direction * radius + Vec3::Y * 4.0, direction),
            false => ((around(uv.x) * 0.15).with_y(22.0 * (1.0 - uv.y)), around(uv.x)),
        }
    })
}

fn texture(m: u32) -> Image {
    let [r, g, b] = [37, 91, 53].map(|step| (m * step % 64) as u8);
    mipped(TEXTURE_SIDE, |x, y| {
        let is_window = [x * 6, y * 5].iter().all(|along| (32..96).contains(&(along % TEXTURE_SIDE)));
        match m {
            ..FACADES if is_window => [50, 65, 85, 255],
            ..FACADES => [170 + r, 150 + g, 130 + b, 255],
            _ => [30 + r, 90 + g + ((x / 2 * 7 + y / 2 * 13) % 5 * 8) as u8, 20 + b / 2, 255],
        }
    })
}

/// A mesh for each level. Without `--ranges` there is only the finest, which has no range.
struct Shape(Vec<(Handle<Mesh>, Option<VisibilityRange>)>);

impl Shape {
    fn new(builder: &mut Builder, levels: &[Level], mesh: impl Fn(UVec2) -> Mesh) -> Self {
        let has_ranges = builder.args.ranges;
        let levels = if has_ranges { levels } else { &levels[..1] };
        let ends = levels[1..].iter().map(|&(start, _)| start).chain([FAR]);
        // A cross-fade would draw two levels, with a shader that discards.
        let level = |(&(start, quads), end)| {
            (builder.meshes.add(mesh(quads)), has_ranges.then(|| VisibilityRange::abrupt(start, end)))
        };
        Self(levels.iter().zip(ends).map(level).collect())
    }

    fn spawn(&self, builder: &mut Builder, material: &Handle<StandardMaterial>, place: Vec3) {
        for (mesh, range) in self.0.iter().cloned() {
            let object = builder.object(mesh, material.clone(), Transform::from_translation(place));
            if let Some(range) = range {
                builder.commands.entity(object).insert(range);
            }
        }
    }
}

pub fn spawn(mut builder: Builder, mut images: ResMut<Assets<Image>>) {
    let material = |m: u32| {
        let base_color_texture = Some(images.add(texture(m)));
        builder.materials.add(StandardMaterial { base_color_texture, perceptual_roughness: 0.8, ..default() })
    };
    let materials: Vec<_> = (0..FACADES + FOLIAGES).map(material).collect();
    let mut shapes = |count, levels: &[Level], mesh: fn(u32, UVec2) -> Mesh| -> Vec<Shape> {
        (0..count).map(|k| Shape::new(&mut builder, levels, |quads| mesh(k, quads))).collect()
    };
    let (houses, trees) =
        (shapes(HOUSE_MESHES, &HOUSE_LEVELS, house), shapes(TREE_MESHES, &TREE_LEVELS, tree));
    for block in 0..SIDE * SIDE {
        let center = vec3(cell(block % SIDE, SIDE, BLOCK), 0.0, cell(block / SIDE, SIDE, BLOCK));
        for j in 0..HOUSES_IN_BLOCK {
            let k = (block * HOUSES_IN_BLOCK + j) % HOUSE_MESHES;
            let place = center + vec3(cell(j % 2, 2, 20.0), 0.0, cell(j / 2, 2, 20.0));
            houses[k as usize].spawn(&mut builder, &materials[(k % FACADES) as usize], place);
        }
        for j in 0..TREES_IN_BLOCK {
            let (k, along) = ((block * TREES_IN_BLOCK + j) % TREE_MESHES, cell(j % 3, 3, 14.0));
            let offset =
                [vec3(along, 0.0, 22.0), vec3(along, 0.0, -22.0), vec3(22.0, 0.0, along)][j as usize / 3];
            let material = &materials[(FACADES + k % FOLIAGES) as usize];
            trees[k as usize].spawn(&mut builder, material, center + offset);
        }
    }
}
