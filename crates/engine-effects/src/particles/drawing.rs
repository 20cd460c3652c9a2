//! Draws each emitter as one draw among the blended objects.

use bytemuck::{Pod, Zeroable};
use engine_render::{Blended, Needs, Result, View};
use engine_resources::Gpu;
use engine_scene::{Bounds, NodeId, Scene, TextureId};
use glam::{DAffine3, Vec3, Vec4};

use super::{Emitter, MAX_KEYS, emission::EmitterFrame};
use crate::{
    attached::{Drawable, exact_transform, is_shown, placement},
    textured_pipeline::TexturedPipeline,
};

/// `EmissionBatch` in `particles.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BatchRecord {
    position: Vec3,
    age: f32,
    step: Vec3,
    interval: f32,
    x_axis: Vec3,
    first: u32,
    y_axis: Vec3,
    serial: u32,
    z_axis: Vec4,
}

/// `Emitter` in `particles.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EmitterUniform {
    colors: [Vec4; MAX_KEYS],
    sizes: [f32; MAX_KEYS],
    lifetime: [f32; 2],
    speed: [f32; 2],
    area: Vec3,
    spread: f32,
    gravity: Vec3,
    drag: f32,
    frames: [f32; 2],
    keys: [u32; 2],
    batches: [u32; 2],
    spin: f32,
    stretch: f32,
    softness: f32,
    coverage: f32,
    is_dot: f32,
    is_premultiplied: f32,
}

fn padded<T: Copy + Default>(keys: &[T]) -> [T; MAX_KEYS] {
    std::array::from_fn(|key| keys.get(key).copied().unwrap_or_default())
}

impl Emitter {
    /// Appends a record for each of the emitter's batches. Returns their particle count, and their bounding sphere's
    /// centre and radius.
    fn record(&self, space: DAffine3, seconds: f64, records: &mut Vec<BatchRecord>) -> (u32, Vec3, f32) {
        let (mut first, mut births, mut scale) = (0, Bounds::EMPTY, 0.0_f32);
        for batch in &self.emission.alive {
            let ends =
                [batch.position, batch.last_position()].map(|end| space.transform_point3(end).as_vec3());
            let axes = (space.matrix3 * batch.axes).as_mat3();
            records.push(BatchRecord {
                position: ends[0],
                age: (seconds - batch.birth) as f32,
                step: space.transform_vector3(batch.step).as_vec3(),
                interval: batch.interval as f32,
                x_axis: axes.x_axis,
                first,
                y_axis: axes.y_axis,
                serial: batch.serial,
                z_axis: axes.z_axis.extend(0.0),
            });
            (first, births) = (first + batch.count, births.union(Bounds::around(ends)));
            scale =
                [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::length).into_iter().fold(scale, f32::max);
        }
        (first, births.center(), births.half_size().length() + self.max_distance(scale))
    }

    fn uniform(&self, batches: [u32; 2], is_premultiplied: f32) -> EmitterUniform {
        EmitterUniform {
            colors: padded(&self.color),
            sizes: padded(&self.size),
            lifetime: self.lifetime,
            speed: self.speed,
            area: self.area,
            spread: self.spread.min(std::f32::consts::PI).cos(),
            gravity: self.gravity,
            drag: self.drag,
            frames: self.frames.map(f32::from),
            keys: [self.color.len() as u32, self.size.len() as u32],
            batches,
            spin: self.spin,
            stretch: self.stretch,
            softness: self.softness,
            coverage: f32::from(!self.is_additive),
            is_dot: self.texture.is_none().into(),
            is_premultiplied,
        }
    }
}

impl Drawable for Emitter {
    type State = TexturedPipeline;

    fn check(&self) -> Result<()> {
        self.check_fields()
    }

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.texture.into_iter()
    }

    fn is_animating(&self) -> bool {
        self.rate > 0.0 || self.alive() > 0
    }

    fn update(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        let (to_world, is_visible) = (exact_transform(scene, node), is_shown(scene, node));
        let [transform, from_world] = if self.follows_node {
            [DAffine3::IDENTITY, to_world.inverse()]
        } else {
            [to_world, DAffine3::IDENTITY]
        };
        self.advance(EmitterFrame { seconds: scene.seconds, transform, is_visible }, from_world);
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<TexturedPipeline> {
        TexturedPipeline::new(gpu, embedded!("particles"))
    }

    fn needs(&self) -> Needs {
        if self.softness > 0.0 { Needs::NOTHING.opaque_distance() } else { Needs::NOTHING.blending() }
    }

    fn plan<'f>(all: &[(NodeId, &Self)], pipeline: &'f TexturedPipeline, view: &mut View<'f>) -> Result<()> {
        let (mut records, mut draws) = (vec![BatchRecord::zeroed()], Vec::new());
        let frustum = view.frustum();
        for (node, emitter) in all {
            let Some(placement) = placement(view, *node) else { continue };
            if emitter.emission.has_dropped_particles {
                view.gpu().warn_once("some particles are left out: an emitter holds a million, and a burst's place must be finite");
            }
            let of_world = DAffine3::from_translation(-view.camera().exact_position());
            let (space, start) =
                (if emitter.follows_node { placement.as_daffine3() } else { of_world }, records.len() as u32);
            let (count, center, radius) = emitter.record(space, view.scene().seconds, &mut records);
            let is_seen = count > 0 && frustum.distance_if_seen(center.extend(radius)).is_some();
            let sampled = pipeline.sampled_texture(view, emitter.texture)?;
            let Some(sampled) = sampled.filter(|_| is_seen || view.is_warm_up()) else {
                records.truncate(start as usize);
                continue;
            };
            let is_soft = emitter.softness > 0.0 && view.needs().opaque_distance;
            let desc = pipeline.desc.clone().flag("lit", emitter.is_lit).flag("soft", is_soft);
            let uniform =
                view.uniform(&emitter.uniform([start, records.len() as u32], sampled.is_premultiplied))?;
            let mut draw = Blended::new("particles", desc, 6 * count.max(1))
                .animated()
                .read("emitter", uniform)
                .read("image", &sampled.texture);
            draw.push(center, radius, 0..1);
            draws.push(if is_soft { draw.read_opaque_distance() } else { draw });
        }
        if draws.is_empty() {
            return Ok(());
        }
        let batches = view.data(&records)?;
        draws.into_iter().try_for_each(|draw| view.draw_blended(draw.read("batches", batches.clone())))
    }
}
