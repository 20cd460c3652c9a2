use engine_core::{prelude::*, scene::Image};

use super::{Result, Staging};

const FACE_SIDE: u32 = 512;

/// Strokes, each from one point to another, in a square from -1 to 1 with y down.
type Glyph = &'static [[f32; 4]];

const PLUS: Glyph = &[[-0.7, 0.0, 0.7, 0.0], [0.0, -0.7, 0.0, 0.7]];
const MINUS: Glyph = &[[-0.7, 0.0, 0.7, 0.0]];
const X: Glyph = &[[-0.8, -1.0, 0.8, 1.0], [0.8, -1.0, -0.8, 1.0]];
const Y: Glyph = &[[-0.8, -1.0, 0.0, 0.0], [0.8, -1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
const Z: Glyph = &[[-0.8, -1.0, 0.8, -1.0], [0.8, -1.0, -0.8, 1.0], [-0.8, 1.0, 0.8, 1.0]];

/// Each face is labelled with the direction in the world in which it is seen.
const FACES: [([Glyph; 2], [f32; 3]); 6] = [
    ([PLUS, X], [220.0, 70.0, 60.0]),
    ([MINUS, X], [60.0, 190.0, 190.0]),
    ([PLUS, Y], [110.0, 200.0, 90.0]),
    ([MINUS, Y], [170.0, 80.0, 180.0]),
    ([MINUS, Z], [225.0, 180.0, 70.0]),
    ([PLUS, Z], [70.0, 110.0, 225.0]),
];

fn distance_to(glyph: Glyph, point: Vec2) -> f32 {
    let to_stroke = |&[x0, y0, x1, y1]: &[f32; 4]| {
        let (along, offset) = (vec2(x1 - x0, y1 - y0), point - vec2(x0, y0));
        offset.distance(along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    glyph.iter().map(to_stroke).fold(f32::INFINITY, f32::min)
}

fn face(([sign, axis], color): ([Glyph; 2], [f32; 3])) -> Result<Image> {
    Image::rgba8(FACE_SIDE, FACE_SIDE, |x, y| {
        let point = (vec2(x as f32, y as f32) + 0.5) / FACE_SIDE as f32 * 2.0 - 1.0;
        let in_glyph = |center: Vec2| (point - center) / 0.16;
        let distance = distance_to(sign, in_glyph(vec2(-0.19, -0.25)))
            .min(distance_to(axis, in_glyph(vec2(0.19, -0.25))));
        let ink = ((0.2 - distance) * 40.0).clamp(0.0, 1.0);
        let checker = if (x * 8 / FACE_SIDE + y * 8 / FACE_SIDE).is_multiple_of(2) { 1.0 } else { 0.82 };
        (Vec3::from(color) * checker)
            .lerp(Vec3::splat(255.0), ink)
            .extend(255.0)
            .to_array()
            .map(|value| value as u8)
    })
}

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    let [right, left, top, bottom, front, back] = FACES.map(face);
    scene.environment = Some(Environment::cube([right?, left?, top?, bottom?, front?, back?])?);
    let sphere = scene.add_mesh(Mesh::sphere(0.5, 64, 32));
    for step in 0..6_u8 {
        let material = scene.add_material(Material::metal(Vec3::ONE, f32::from(step) / 5.0))?;
        scene.add(Node::mesh(sphere, material).at(vec3((f32::from(step) - 2.5) * 1.1, -0.7, 0.0)))?;
    }
    Ok(Staging::still(
        Camera::perspective(65_f32.to_radians(), 0.1).exposure(1.5),
        vec3(0.0, -0.2, 3.8),
        Vec3::ZERO,
    ))
}
