//! The objects that rays can meet, and how much they change.
//!
//! Each part of an object's mesh is a leaf of the objects' tree, with six texels:
//!
//! ```text
//! 0-2  the rows of the matrix from the origin's space to the part's
//! 3    the part's address, flags with a byte of specular, the thumbnails of colour and emission, and the alpha at which it is cut out
//! 4    its colour, and its metalness
//! 5    what it emits, and its roughness
//! ```

use std::sync::Arc;

use engine_render::{Input, Placed, Result, SceneStamp, View};
use engine_resources::Gpu;
use engine_scene::{AlphaMode, Bounds, Layers, NodeId, Sides, TextureRole, Topology};
use glam::{Affine3A, DVec3, Mat4, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    IndirectLight,
    bvh::{self, OBJECT, Space, Texel},
    changes::{Changes, relative_change},
    meshes::{MeshKey, Meshes, parts_of, triangles_of},
    ray_data::{MOST_OBJECTS, RayData},
    shaders::Shaders,
    thumbnails::{Source, Thumbnails},
};

const HAS_FRONT: u32 = 1;
const HAS_BACK: u32 = 2;
const CASTS_SHADOW: u32 = 4;
const IS_CUT_OUT: u32 = 8;
const IS_UNLIT: u32 = 16;

/// A scene that keeps changing is looked over once in as many frames as it has these, but at least this often.
const OBJECTS_A_FRAME: usize = 1000;
const LONGEST_REST: usize = 20;

/// An object whose radius is under this share of the largest may be flying away. It widens the volume only while it is still, and near the rest.
const LEAST_SCENERY: f32 = 0.03;

/// An object changes the light within so many of its radii.
const NOTICED_RADII: f32 = 8.0;

/// The shares of the light that are taken to change with a new texture, and with a mesh that is replaced again and again.
const TEXTURE_CHANGE: f32 = 0.2;
const RIPPLE_CHANGE: f32 = 0.01;

/// Probes wait so many frames at most for meshes, since new ones may never stop coming.
const PATIENCE: usize = 300;

/// What a surface does to light. The first of its texels lacks the address.
#[derive(Clone, Copy, PartialEq)]
struct Look([Texel; 3]);

#[derive(Clone, Copy, PartialEq)]
struct Known {
    mesh: MeshKey,
    /// Whether it had another at the look before.
    has_new_mesh: bool,
    to_origin: Affine3A,
    bounds: Bounds,
    look: Look,
}

/// All that the choice of objects follows from, but the camera's place.
#[derive(Clone, Copy, PartialEq)]
struct Occasion {
    stamp: SceneStamp,
    layers: [Layers; 2],
    triangles: u32,
    origin: DVec3,
}

pub(super) struct Geometry {
    data: RayData,
    meshes: Meshes,
    thumbnails: Thumbnails,
    space: Space,
    known: FxHashMap<NodeId, Known>,
    /// Around the scenery, relative to the origin.
    pub(super) bounds: Bounds,
    occasion: Option<Occasion>,
    /// If not all objects fit: where the camera was, and how far it may go before others are chosen.
    chosen_at: Option<(Vec3, f32)>,
    has_new_meshes: bool,
    rest: usize,
    frames_building: usize,
}

fn is_traced(object: &Placed) -> bool {
    let Placed { mesh, material, to_origin, .. } = object;
    mesh.topology() == Topology::Triangles
        && mesh.influences().is_empty()
        && matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        && material.transmission == 0.0
        && material.depth_test
        && to_origin.matrix3.determinant().is_normal()
}

fn bounds_of(object: &Placed) -> Bounds {
    object.mesh.bounds().transformed(&object.to_origin)
}

fn textures_of(view: &View, object: &Placed) -> [Option<Source>; 2] {
    [TextureRole::BaseColor, TextureRole::Emissive]
        .map(|role| Source::of(view, object.material.textures.get(&role)?.texture))
}

impl Geometry {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            data: RayData::new(gpu)?,
            meshes: Meshes::default(),
            thumbnails: Thumbnails::new(gpu)?,
            space: Space::around(Bounds::EMPTY),
            known: FxHashMap::default(),
            bounds: Bounds::EMPTY,
            occasion: None,
            chosen_at: None,
            has_new_meshes: false,
            rest: 0,
            frames_building: 0,
        })
    }

    /// Whether it is worth waiting for meshes that are still to be built.
    pub(super) fn is_building(&self) -> bool {
        (1..PATIENCE).contains(&self.frames_building)
    }

    fn is_stale(&self, view: &View, settings: &IndirectLight) -> bool {
        let has_strayed = |(place, reach): (Vec3, f32)| place.distance(eye_of(view)) > reach;
        self.has_new_meshes
            || self.occasion != Some(Occasion::of(view, settings))
            || self.chosen_at.is_some_and(has_strayed)
    }

    pub(super) fn is_behind(&self, view: &View, settings: &IndirectLight) -> bool {
        self.meshes.is_busy() || self.is_stale(view, settings)
    }

    /// Does a frame's share of catching up with the scene.
    pub(super) fn follow(
        &mut self,
        view: &View,
        settings: &IndirectLight,
        changes: &mut Changes,
    ) -> Result<()> {
        self.rest = self.rest.saturating_sub(1);
        let has_jumped = self.occasion.is_some_and(|last| last.origin != view.origin());
        if has_jumped || (self.rest == 0 || view.must_settle()) && self.is_stale(view, settings) {
            self.look_over(view, settings, changes)?;
        } else if self.meshes.is_busy() {
            self.meshes.build_some(view.gpu(), &mut self.data)?;
            self.has_new_meshes = true;
        }
        self.frames_building =
            if self.meshes.is_busy() || self.has_new_meshes { self.frames_building + 1 } else { 0 };
        Ok(())
    }

    fn look_over(&mut self, view: &View, settings: &IndirectLight, changes: &mut Changes) -> Result<()> {
        let (gpu, occasion) = (view.gpu(), Occasion::of(view, settings));
        let objects = self.choose(view, occasion);
        self.meshes.want(gpu, &mut self.data, &objects, settings.triangles as usize)?;
        // A small mesh that was replaced is back in the tree at once.
        self.meshes.build_some(gpu, &mut self.data)?;
        if self.thumbnails.want(
            gpu,
            &Vec::from_iter(objects.iter().flat_map(|object| textures_of(view, object)).flatten()),
        )? {
            changes.note_everywhere(TEXTURE_CHANGE);
        }
        // While meshes are built, the tree of objects would be rebuilt in every frame.
        self.rest = if self.meshes.is_busy() { self.rest.max(LONGEST_REST / 2) } else { self.rest };

        let (mut known, mut leaves) = (FxHashMap::default(), Vec::new());
        for object in &objects {
            let Some(parts) = self.meshes.parts(object.mesh) else { continue };
            let (look, to_origin) = (self.look_of(view, object), object.to_origin);
            let (mesh, bounds) = (Arc::as_ptr(object.mesh), bounds_of(object));
            let has_new_mesh = self.known.get(&object.node).is_some_and(|before| before.mesh != mesh);
            known.insert(object.node, Known { mesh, has_new_mesh, to_origin, bounds, look });
            leaves.extend(parts.map(|part| (part, to_origin, look)));
        }
        let earlier = std::mem::replace(&mut self.known, known);
        let last_origin = self.occasion.replace(occasion).map(|last| last.origin);
        self.has_new_meshes = false;
        if last_origin.is_some() && earlier == self.known {
            return Ok(());
        }
        // When the origin jumps, rounding moves everything, so one step of what really moves goes unnoticed.
        let has_jumped = last_origin != Some(occasion.origin);
        for (node, now) in &self.known {
            let before = earlier
                .get(node)
                .map(|&before| if has_jumped { Known { look: before.look, ..*now } } else { before });
            now.note_change(before.as_ref(), changes);
        }
        let gone = earlier.iter().filter(|(node, _)| !self.known.contains_key(node));
        gone.for_each(|(_, gone)| gone.note_change(None, changes));

        self.space =
            Space::around(self.known.values().fold(Bounds::EMPTY, |all, known| all.union(known.bounds)));
        let entering = self.space.entering();
        let boxes =
            leaves.iter().map(|(part, to_origin, _)| part.bounds.transformed(&(entering * *to_origin)));
        let tree = bvh::build(&Vec::from_iter(boxes), 1, &|items, texels| {
            let (link, (part, to_origin, Look(mut look))) =
                (OBJECT + texels.len() as u32, leaves[items[0] as usize]);
            let rows = Mat4::from(part.space.entering() * to_origin.inverse()).transpose().to_cols_array_2d();
            look[0][0] = part.address;
            texels.extend(rows[..3].iter().map(|row| row.map(f32::to_bits)).chain(look));
            link
        });
        self.data.write(gpu, 0, &tree)
    }

    /// The objects that fit, of which those that look largest from the camera come first.
    fn choose<'f>(
        &mut self,
        view: &View<'f>,
        Occasion { layers, triangles, .. }: Occasion,
    ) -> Vec<Placed<'f>> {
        let (eye, mut count) = (eye_of(view), 0);
        let is_seen = |object: &Placed| layers.iter().all(|layers| layers.overlaps(object.appearance.layers));
        let objects =
            view.objects().inspect(|_| count += 1).filter(|object| is_seen(object) && is_traced(object));
        let objects = Vec::from_iter(
            objects
                .map(|object| (bounds_of(&object), object))
                .filter(|(bounds, _)| bounds.half_size().length().is_finite()),
        );
        self.rest = (count / OBJECTS_A_FRAME).min(LONGEST_REST);

        let radius = |bounds: &Bounds| bounds.half_size().length();
        let largest = objects.iter().map(|(bounds, _)| radius(bounds)).fold(0.0, f32::max);
        let scenery = objects
            .iter()
            .map(|&(bounds, _)| bounds)
            .filter(|bounds| radius(bounds) >= largest * LEAST_SCENERY);
        let (middle, reach) = scenery.fold(Bounds::EMPTY, Bounds::union).sphere();
        let is_still = |object: &Placed| {
            self.known.get(&object.node).is_none_or(|known| known.to_origin == object.to_origin)
        };
        let counts = |(bounds, object): &&(Bounds, Placed)| {
            radius(bounds) >= largest * LEAST_SCENERY
                || (bounds.center().distance(middle) < 2.0 * reach && is_still(object))
        };
        self.bounds =
            objects.iter().filter(counts).fold(Bounds::EMPTY, |all, &(bounds, _)| all.union(bounds));

        let gap = |bounds: &Bounds| eye.distance(eye.clamp(bounds.min, bounds.max));
        let mut ranks = Vec::from_iter((0_u64..).zip(&objects).map(|(index, (bounds, _))| {
            u64::from(((gap(bounds) + 1.0) / radius(bounds)).to_bits()) << 32 | index
        }));
        ranks.sort_unstable();
        let (mut chosen, mut meshes, mut nearest_left_out) =
            (Vec::new(), FxHashSet::default(), f32::INFINITY);
        let (mut parts_left, mut triangles_left) = (MOST_OBJECTS, triangles as usize);
        for (bounds, object) in ranks.into_iter().map(|rank| &objects[rank as u32 as usize]) {
            let cost = if meshes.contains(&Arc::as_ptr(object.mesh)) { 0 } else { triangles_of(object.mesh) };
            if cost > triangles_left || parts_of(object.mesh) > parts_left {
                nearest_left_out = nearest_left_out.min(gap(bounds));
                continue;
            }
            (parts_left, triangles_left) = (parts_left - parts_of(object.mesh), triangles_left - cost);
            meshes.insert(Arc::as_ptr(object.mesh));
            chosen.push(*object);
        }
        self.chosen_at = nearest_left_out.is_finite().then_some((eye, (nearest_left_out / 4.0).max(2.0)));
        if self.chosen_at.is_some() {
            view.gpu().warn_once(format!(
                "indirect light traces at most {triangles} different triangles and {MOST_OBJECTS} objects, so light passes through those that look smallest"
            ));
        }
        chosen
    }

    fn look_of(&self, view: &View, object: &Placed) -> Look {
        let Placed { material, appearance, .. } = object;
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { Some(cutoff) } else { None };
        let flags = [
            (HAS_FRONT, material.sides != Sides::Back),
            (HAS_BACK, material.sides != Sides::Front),
            (CASTS_SHADOW, appearance.casts_shadow),
            (IS_CUT_OUT, cutoff.is_some()),
            (IS_UNLIT, material.unlit),
        ];
        let flags = flags.iter().map(|&(flag, is_set)| flag * u32::from(is_set)).sum::<u32>()
            | u32::from((material.specular * 255.0) as u8) << 24;
        let [color_thumbnail, emission_thumbnail] =
            textures_of(view, object).map(|texture| self.thumbnails.number(texture));
        let color = material.base_color * appearance.tint;
        // A texture's roughness and metalness are unknown here.
        let is_plain = !material.textures.contains_key(&TextureRole::MetallicRoughness);
        let (metallic, roughness) =
            if is_plain { (material.metallic, material.roughness) } else { (0.0, 0.7) };
        let is_dark = emission_thumbnail == 0 && material.textures.contains_key(&TextureRole::Emissive);
        let emitted = if is_dark {
            Vec3::ZERO
        } else {
            (material.emissive * material.emissive_strength).min(Vec3::MAX)
        };
        let bits = |numbers: Vec4| numbers.to_array().map(f32::to_bits);
        let header = [
            0,
            flags,
            color_thumbnail | emission_thumbnail << 16,
            (cutoff.unwrap_or(0.0) / color.w.max(1e-6)).to_bits(),
        ];
        Look([header, bits(color.with_w(metallic)), bits(emitted.extend(roughness))])
    }

    /// What `rays.wesl` reads.
    pub(super) fn inputs<'f>(
        &mut self,
        view: &mut View<'f>,
        shaders: &'f Shaders,
    ) -> Result<[(&'static str, Input); 3]> {
        let space = view.uniform(&[eye_of(view).extend(self.space.scale), self.space.corner.extend(0.0)])?;
        let thumbnails = self.thumbnails.plan(view, &shaders.thumbnail)?;
        Ok([
            ("ray_space", space.into()),
            ("ray_data", (&self.data.texture).into()),
            ("thumbnails", thumbnails.into()),
        ])
    }

    /// One with nothing in it, and thumbnails to draw.
    pub(super) fn for_warm_up(gpu: &Gpu) -> Result<Self> {
        let mut geometry = Self::new(gpu)?;
        geometry.data.write(gpu, 0, &bvh::build(&[], 1, &|_, _| 0))?;
        geometry.thumbnails.want(gpu, &Source::of_each_kind(gpu)?).map(|_| geometry)
    }
}

/// Relative to the origin.
pub(super) fn eye_of(view: &View) -> Vec3 {
    (view.camera().exact_position() - view.origin()).as_vec3()
}

impl Occasion {
    fn of(view: &View, settings: &IndirectLight) -> Self {
        let layers = [settings.layers, view.camera().camera.layers];
        Self { stamp: view.scene_stamp(), layers, triangles: settings.triangles, origin: view.origin() }
    }
}

impl Known {
    fn note_change(&self, before: Option<&Self>, changes: &mut Changes) {
        let (center, radius) = self.bounds.sphere();
        let moved = before.map_or(1.0, |before| {
            let [a, b] = [before.to_origin, self.to_origin];
            let turn =
                ((a.matrix3 - b.matrix3).abs() * Vec3::ONE).length() / (b.matrix3.abs() * Vec3::ONE).length();
            let reshaped = if before.has_new_mesh { RIPPLE_CHANGE } else { 1.0 };
            a.translation.distance(b.translation) / radius
                + turn
                + reshaped * f32::from(before.mesh != self.mesh)
        });
        if moved > 0.0 {
            changes.walls.extend(before.iter().chain([&self]).map(|known| known.bounds));
        }
        changes.note(
            center,
            NOTICED_RADII * radius,
            before.map_or(0.0, |before| before.look.change_to(&self.look)).max(moved),
        );
    }
}

impl Look {
    fn change_to(&self, other: &Self) -> f32 {
        let change = |texel: usize| {
            let [a, b] = [self, other].map(|look| Vec4::from(look.0[texel].map(f32::from_bits)).truncate());
            relative_change(a, b)
        };
        f32::from(self.0[0] != other.0[0]).max(change(1)).max(change(2))
    }
}
