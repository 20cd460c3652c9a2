//! What steps and blows leave behind.

use std::collections::VecDeque;

use anyhow::Result;
use engine_core::{
    effects::{Decal, Emitter},
    prelude::*,
    scene::{ColorSpace, Image, Texture, TextureId},
};

use crate::{DETAIL, SOLID};

pub(crate) struct Marks {
    sparks: NodeId,
    /// A ragged blot, and the normals of a dent.
    textures: [TextureId; 2],
    decals: VecDeque<NodeId>,
}

impl Marks {
    pub(crate) fn new(engine: &mut Engine) -> Result<Self> {
        let from_center = |x, y| vec2(x as f32 - 31.5, 31.5 - y as f32) / 32.0;
        let blot = Image::rgba8(64, 64, |x, y| {
            let (at, turn) = (from_center(x, y), from_center(x, y).to_angle());
            [
                255,
                255,
                255,
                (900.0 * (0.8 + 0.1 * (turn * 5.0).sin() + 0.06 * (turn * 11.0).sin() - at.length())) as u8,
            ]
        })?;
        let dent = Image::rgba8(64, 64, |x, y| {
            let normal = (from_center(x, y) * -0.4).extend(1.0).normalize();
            (normal * 127.0 + 128.0).extend(255.0).to_array().map(|number| number as u8)
        })?;
        let textures = [(blot, ColorSpace::Srgb), (dent, ColorSpace::Linear)]
            .map(|(image, space)| engine.scene_mut().add_texture(Texture::new(image, space)));

        let sparks = Emitter::default()
            .lifetime([0.3, 0.9])
            .speed([2.0, 9.0])
            .spread(1.4)
            .gravity(Vec3::Y * -9.8)
            .drag(2.0)
            .size([0.06, 0.02])
            .color([vec4(30.0, 14.0, 3.0, 1.0), vec4(8.0, 0.8, 0.1, 0.5)])
            .stretch(0.05)
            .additive();
        let sparks =
            engine.add_with(Node::default().appearance(Appearance::default().layers(DETAIL)), sparks)?;

        let mut marks = Self { sparks, textures, decals: VecDeque::new() };
        let puddle = Decal::new(vec3(2.6, 1.7, 0.4)).color(vec4(0.04, 0.035, 0.03, 0.9)).roughness(0.05);
        marks.paint(engine, puddle, vec3(-2.0, 0.0, 13.5), Quat::IDENTITY)?;
        Ok(marks)
    }

    fn paint(&mut self, engine: &mut Engine, decal: Decal, position: Vec3, facing: Quat) -> Result<()> {
        let downwards = Transform::at(position).rotated(facing * Quat::from_rotation_x(-90_f32.to_radians()));
        let node = Node::default().at(downwards).appearance(Appearance::default().layers(DETAIL));
        self.decals.push_back(engine.add_with(node, decal.texture(self.textures[0]).onto(SOLID))?);
        if self.decals.len() > 200 {
            self.decals.pop_front().into_iter().try_for_each(|oldest| engine.scene_mut().remove(oldest))?;
        }
        Ok(())
    }

    pub(crate) fn footprint(&mut self, engine: &mut Engine, position: Vec3, facing: Quat) -> Result<()> {
        let print = Decal::new(vec3(0.18, 0.34, 0.3))
            .color(vec4(0.04, 0.03, 0.02, 0.5))
            .normal_texture(self.textures[1]);
        self.paint(engine, print, position, facing)
    }

    pub(crate) fn blow(
        &mut self,
        engine: &mut Engine,
        feet: Vec3,
        direction: Vec3,
        is_last: bool,
    ) -> Result<()> {
        engine.attached_mut::<Emitter>(self.sparks)?.burst_at(
            if is_last { 600 } else { 80 },
            feet + Vec3::Y * 1.4,
            direction + Vec3::Y,
        );
        let scorch =
            Decal::new(Vec3::splat(if is_last { 2.6 } else { 0.9 })).color(vec4(0.01, 0.01, 0.01, 0.85));
        self.paint(engine, scorch, feet, Quat::from_rotation_y(feet.x * 9.0))
    }
}
