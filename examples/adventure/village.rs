//! An endless village, whose districts come and go around the hero, and the inn at its centre.

use std::{collections::HashMap, f32::consts::FRAC_PI_2};

use anyhow::Result;
use engine_core::{
    effects::{Emitter, Facing, Font, Size, Text},
    glam::IVec2,
    prelude::*,
    scene::{ColorSpace, Image, MaterialId, MeshId, Probe, Texture, TextureRole},
};

use crate::{DETAIL, SOLID};

const DISTRICT: f32 = 32.0;
/// How many districts out from the hero's are there.
const AROUND: i32 = 3;

/// From 0 to 1, and the same each time.
fn dice(seed: IVec2, throw: i32) -> f32 {
    let mixed = (seed.x.wrapping_mul(73_856_093)
        ^ seed.y.wrapping_mul(19_349_663)
        ^ throw.wrapping_mul(83_492_791)) as u32;
    ((mixed ^ mixed >> 13).wrapping_mul(0x9e37_79b9) >> 8) as f32 / 16_777_216.0
}

#[derive(Clone, Copy)]
enum Shape {
    Block,
    Cone,
    Roof,
    Ball,
}

#[derive(Clone, Copy)]
enum Stuff {
    Land,
    Plaster,
    Timber,
    Tiles,
    Leaves,
    Stone,
    Glow,
}

pub(crate) struct Village {
    shapes: [MeshId; 4],
    stuffs: Vec<MaterialId>,
    districts: HashMap<IVec2, NodeId>,
}

impl Village {
    pub(crate) fn new(engine: &mut Engine, font: &Font) -> Result<Self> {
        use {Shape::*, Stuff::*};
        let scene = engine.scene_mut();
        // Grass, with half a lane along each side.
        let land = Image::rgba8(512, 512, |x, y| {
            let (texel, grain) = (IVec2::new(x as i32, y as i32), dice(IVec2::new(x as i32, y as i32), 1));
            let wave = (texel.as_vec2() * (std::f32::consts::TAU / 512.0) * vec2(3.0, 4.0))
                .map(f32::sin)
                .element_product();
            let lane = (((texel - 256).abs().max_element() as f32 - 222.0 + 5.0 * wave + 8.0 * grain) / 10.0)
                .clamp(0.0, 1.0);
            let color = vec3(88.0 + 14.0 * wave, 128.0, 52.0).lerp(vec3(165.0, 140.0, 105.0), lane)
                * (0.9 + 0.16 * grain);
            color.extend(255.0).to_array().map(|number| number as u8)
        })?;
        let land = Material::dielectric(Vec3::ONE, 1.0)
            .texture(TextureRole::BaseColor, scene.add_texture(Texture::new(land, ColorSpace::Srgb)));
        let paints = [
            vec3(0.75, 0.66, 0.5),
            vec3(0.16, 0.08, 0.04),
            vec3(0.4, 0.1, 0.05),
            vec3(0.05, 0.17, 0.04),
            Vec3::splat(0.25),
        ];
        let stuffs = [land]
            .into_iter()
            .chain(paints.map(|color| Material::dielectric(color, 0.85)))
            .chain([Material::unlit(vec3(1.5, 0.75, 0.2))]);
        let stuffs = stuffs.map(|material| scene.add_material(material)).collect::<Result<_, _>>()?;
        let prism = [-0.5, 0.5]
            .into_iter()
            .flat_map(|x| [vec3(x, -0.5, 0.5), vec3(x, 0.5, 0.0), vec3(x, -0.5, -0.5)])
            .collect();
        let roof =
            Mesh::new(prism, vec![0, 1, 2, 3, 5, 4, 0, 3, 4, 0, 4, 1, 1, 4, 5, 1, 5, 2, 0, 2, 5, 0, 5, 3])?;
        let shapes =
            [Mesh::cuboid(Vec3::ONE), Mesh::cylinder(0.5, 0.0, 1.0, 9, 1), roof, Mesh::sphere(0.5, 8, 5)]
                .map(|mesh| scene.add_mesh(mesh));
        let village = Self { shapes, stuffs, districts: HashMap::new() };

        let inn = scene
            .add(Node::default().appearance(Appearance::default().layers(SOLID)).at(vec3(-5.0, 0.0, 2.0)))?;
        village.frame(scene, inn, vec3(10.0, 3.6, 8.0))?;
        for side in [-1.0, 1.0] {
            let walls = [
                (vec3(4.9 * side, 1.8, 0.0), vec3(0.2, 3.6, 8.0)),
                (vec3(3.0 * side, 1.8, 3.9), vec3(4.0, 3.6, 0.2)),
                (vec3(2.5 * side, 1.8, -3.9), vec3(5.0, 3.6, 0.2)),
            ];
            village.add(scene, inn, (Block, Plaster), &walls)?;
            let table = [
                (vec3(3.0 * side, 0.8, 0.5), vec3(1.2, 0.1, 2.6)),
                (vec3(3.0 * side, 0.4, 0.5), vec3(0.3, 0.8, 1.8)),
                (vec3(1.05 * side, 1.4, 3.9), vec3(0.2, 2.8, 0.35)),
            ];
            village.add(scene, inn, (Block, Timber), &table)?;
            village.add(scene, inn, (Block, Stone), &[(vec3(0.9 * side, 0.7, -3.3), vec3(0.4, 1.4, 1.0))])?;
        }
        village.add(
            scene,
            inn,
            (Block, Timber),
            &[(Vec3::ZERO, vec3(9.8, 0.06, 7.8)), (vec3(0.0, 3.15, 3.95), vec3(3.4, 0.75, 0.35))],
        )?;
        village.add(
            scene,
            inn,
            (Block, Stone),
            &[(vec3(0.0, 2.5, -3.3), vec3(2.2, 2.2, 1.0)), (vec3(0.0, 5.5, -3.0), vec3(1.0, 4.0, 1.0))],
        )?;
        village.add(scene, inn, (Block, Timber), &[(vec3(0.0, 0.7, -3.75), vec3(1.4, 1.4, 0.1))])?;
        let within =
            |at| Node::default().at(at).child_of(inn).appearance(Appearance::default().layers(DETAIL));
        scene.add(Node::probe(Probe::new(vec3(9.7, 3.7, 7.7)).fade(0.1)).at(Vec3::Y * 1.8).child_of(inn))?;
        for (at, candela) in [(vec3(0.0, 0.8, -2.4), 12.0), (vec3(0.0, 2.6, 0.5), 9.0)] {
            let lamp = scene.add(within(at))?;
            scene.set_light(
                lamp,
                Light::point(candela).color(vec3(1.0, 0.55, 0.22)).range(11.0).casts_shadow(true),
            )?;
        }
        let rising = Emitter::default().starts_full(true);
        let flames = rising
            .clone()
            .rate(120.0)
            .lifetime([0.4, 0.9])
            .area(vec3(0.8, 0.1, 0.3))
            .size([0.45, 0.1])
            .additive();
        engine.add_with(
            within(vec3(0.0, 0.2, -3.3)),
            flames.color([vec4(3.0, 1.4, 0.2, 0.0), vec4(3.0, 0.8, 0.1, 0.8), vec4(1.0, 0.1, 0.0, 0.0)]),
        )?;
        let smoke = rising.rate(7.0).lifetime([5.0, 7.0]).gravity(Vec3::X * 0.2).size([0.8, 4.0]).lit();
        engine.add_with(
            within(vec3(0.0, 7.5, -3.0)),
            smoke.color([0.5, 0.25, 0.0].map(|alpha| Vec3::splat(0.5).extend(alpha))),
        )?;
        let sign = Text::new("The Lantern", font, Size::Metres(0.5))
            .facing(Facing::Node)
            .color(vec4(2.0, 1.3, 0.4, 1.0));
        engine.add_with(within(vec3(0.0, 3.15, 4.13)), sign)?;
        Ok(village)
    }

    /// Each place is a centre and a size.
    fn add(
        &self,
        scene: &mut Scene,
        parent: NodeId,
        (shape, stuff): (Shape, Stuff),
        places: &[(Vec3, Vec3)],
    ) -> Result<()> {
        let node = Node::mesh(self.shapes[shape as usize], self.stuffs[stuff as usize]).child_of(parent);
        Ok(places.iter().try_for_each(|&(at, size)| {
            scene.add(node.clone().at(Transform::at(at).scaled(size))).map(drop)
        })?)
    }

    /// The roof, the beams and the windows of a house.
    fn frame(&self, scene: &mut Scene, house: NodeId, size: Vec3) -> Result<()> {
        self.add(
            scene,
            house,
            (Shape::Roof, Stuff::Tiles),
            &[(Vec3::Y * (size.y + 1.3), size.with_y(2.6) + vec3(1.0, 0.0, 1.4))],
        )?;
        self.add(
            scene,
            house,
            (Shape::Block, Stuff::Timber),
            &[(Vec3::Y * (size.y - 0.05), size.with_y(0.0) + 0.2)],
        )?;
        for corner in [vec3(1.0, 1.0, 1.0), vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0), vec3(-1.0, 1.0, -1.0)]
            .map(|corner| corner * size / 2.0)
        {
            let window = corner * vec3(0.6, 1.05, 1.0);
            self.add(
                scene,
                house,
                (Shape::Block, Stuff::Timber),
                &[
                    (corner, vec3(0.35, size.y, 0.35)),
                    (window, vec3(1.1, 1.2, 0.08)),
                    (window, vec3(0.07, 1.1, 0.16)),
                ],
            )?;
            self.add(scene, house, (Shape::Block, Stuff::Glow), &[(window, vec3(0.85, 0.95, 0.12))])?;
        }
        Ok(())
    }

    fn district(&self, scene: &mut Scene, cell: IVec2) -> Result<NodeId> {
        use {Shape::*, Stuff::*};
        let center = vec3(cell.x as f32, 0.0, cell.y as f32) * DISTRICT;
        let root = scene.add(Node::default().at(center).appearance(Appearance::default().layers(SOLID)))?;
        self.add(scene, root, (Block, Land), &[(Vec3::Y * -0.5, vec3(DISTRICT, 1.0, DISTRICT))])?;
        for plot in 0..16 {
            let [kind, x, z, bulk] = [0, 1, 2, 3].map(|throw| dice(cell, plot * 4 + throw));
            let at =
                vec3((plot % 4) as f32 - 1.5 + x * 0.2 - 0.1, 0.0, (plot / 4) as f32 - 1.5 + z * 0.2 - 0.1)
                    * 7.0;
            if cell == IVec2::ZERO && at.z > -7.0 && at.x < 7.0 {
                continue;
            }
            let place = Transform::at(at)
                .rotated(Quat::from_rotation_y((x * 4.0).floor() * FRAC_PI_2))
                .scaled(Vec3::splat(0.8 + 0.3 * bulk));
            let thing = scene.add(Node::default().at(place).child_of(root))?;
            if kind < 0.16 {
                self.add(scene, thing, (Block, Plaster), &[(Vec3::Y * 1.6, vec3(5.5, 3.2, 4.4))])?;
                self.add(scene, thing, (Block, Timber), &[(vec3(0.0, 1.1, 2.2), vec3(1.1, 2.2, 0.15))])?;
                self.frame(scene, thing, vec3(5.5, 3.2, 4.4))?;
            } else if kind < 0.65 {
                self.add(scene, thing, (Cone, Timber), &[(Vec3::Y * 3.0, vec3(0.6, 6.0, 0.6))])?;
                // The camera may brush through needles.
                let crown = scene.add(Node::default().child_of(thing).appearance(Appearance::default()))?;
                self.add(
                    scene,
                    crown,
                    (Cone, Leaves),
                    &[0.0, 1.0, 2.0]
                        .map(|tier| (Vec3::Y * (4.6 + 1.6 * tier), Vec3::splat(4.0 - tier).with_y(3.2))),
                )?;
            } else {
                self.add(
                    scene,
                    thing,
                    (Ball, if kind < 0.85 { Leaves } else { Stone }),
                    &[(Vec3::Y * 0.2, vec3(1.8, 1.3, 1.5)), (Vec3::X, Vec3::ONE)],
                )?;
            }
        }
        Ok(root)
    }

    /// Drops the districts that were left behind, and adds the nearest that is missing. Returns whether there was one.
    pub(crate) fn stream(&mut self, scene: &mut Scene, hero: Vec3) -> Result<bool> {
        let here = (vec2(hero.x, hero.z) / DISTRICT).round().as_ivec2();
        self.districts
            .extract_if(|cell, _| (*cell - here).abs().max_element() > AROUND + 1)
            .try_for_each(|(_, root)| scene.remove(root))?;
        let wanted =
            (-AROUND..=AROUND).flat_map(|x| (-AROUND..=AROUND).map(move |z| here + IVec2::new(x, z)));
        let missing = wanted
            .filter(|cell| !self.districts.contains_key(cell))
            .min_by_key(|cell| cell.distance_squared(here));
        let Some(cell) = missing else { return Ok(false) };
        self.districts.insert(cell, self.district(scene, cell)?);
        Ok(true)
    }
}
