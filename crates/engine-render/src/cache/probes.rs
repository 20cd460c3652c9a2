//! Local reflection probes, and the array that they share with the albedo table.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use engine_cull::{Frustum, rows_of};
use engine_resources::{Attachment, Encoder, Gpu, Texture, TextureDesc, TextureFormat};
use engine_scene::{Bounds, Camera, NodeId, Probe, Revision, Scene, Transform, ViewCamera};
use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{albedo_table, prefilter};
use crate::Result;
use crate::order::{greatest_first, sort_by_rank};

/// The length of `list` in the shader.
const MAX_PROBES: usize = 64;

/// An octahedral map has about the detail of a cube of half its side. With its mips it takes 0.7 MiB.
const SIDE: u32 = 256;

/// What each face of a cube looks along in the world, and what is up in it.
const FACES: [[Vec3; 2]; 6] = [
    [Vec3::X, Vec3::Y],
    [Vec3::NEG_X, Vec3::Y],
    [Vec3::Y, Vec3::Z],
    [Vec3::NEG_Y, Vec3::NEG_Z],
    [Vec3::NEG_Z, Vec3::Y],
    [Vec3::Z, Vec3::Y],
];

/// `Probe` in `modules/probes.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ProbeRecord {
    rows: [Vec4; 3],
    center: Vec3,
    layer: u32,
    fade_rate: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ProbesUniform {
    list: [ProbeRecord; MAX_PROBES],
    count: [u32; 4],
}

#[derive(Clone, Copy)]
struct ProbeBox {
    /// The probe's node, when a capture was last asked for, and its world transform, which the origin does not change.
    capture: (NodeId, Revision, Affine3A),
    probe: Probe,
    /// The transform from a box of -1 to 1 to the world, relative to the scene's origin.
    to_world: Affine3A,
}

/// What a probe's layer holds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Capture {
    Nothing,
    /// The view from where the probe was before.
    Outdated,
    /// A scene that was not fully uploaded yet.
    Partial,
    Whole,
}

pub(crate) struct Probes {
    pub(super) tables: Texture,
    /// The probes, by layer, from the second layer on.
    placed: Vec<(ProbeBox, Cell<Capture>)>,
}

fn tables(gpu: &Gpu, probes: usize) -> Result<Texture> {
    let (side, mips) = if probes == 0 { (albedo_table::WIDTH, 1) } else { (SIDE, prefilter::MIPS) };
    let desc =
        TextureDesc::d2_array("tables and probes", TextureFormat::Rgba16Float, side, side, probes as u32 + 1);
    let texture = gpu.texture(&desc.mips(mips))?;
    albedo_table::write(gpu, &texture).map(|()| texture)
}

impl Probes {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { tables: tables(gpu, 0)?, placed: Vec::new() })
    }

    /// The side of a layer of the array that holds the lookup tables and the probes.
    pub(crate) fn side(&self) -> u32 {
        self.tables.width()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    pub(super) fn sync(&mut self, gpu: &Gpu, scene: &Scene) -> Result<()> {
        let placed = scene.probes_with_revisions().filter_map(|(node, &probe, asked)| {
            let to_world = scene.object(node).filter(|object| object.is_visible)?.world
                * Affine3A::from_scale(probe.size / 2.0);
            (to_world.is_finite() && to_world.matrix3.determinant().is_normal()).then_some(ProbeBox {
                capture: (node, asked, scene.world_transform(node).ok()?),
                probe,
                to_world,
            })
        });
        let mut placed: Vec<_> = placed.collect();
        if placed.len() > MAX_PROBES {
            gpu.warn_once(format!("of the scene's visible probes, only the first {MAX_PROBES} are used"));
        }
        placed.truncate(MAX_PROBES);
        if placed.len() != self.placed.len() {
            (self.tables, self.placed) = (tables(gpu, placed.len())?, Vec::new());
        }
        let held = |index: usize, now: &ProbeBox| match self.placed.get(index) {
            Some((earlier, held)) if (earlier.capture, earlier.probe) == (now.capture, now.probe) => {
                held.get()
            }
            Some((earlier, held)) if earlier.capture.0 == now.capture.0 && held.get() != Capture::Nothing => {
                Capture::Outdated
            }
            _ => Capture::Nothing,
        };
        self.placed = placed.iter().enumerate().map(|(index, now)| (*now, held(index, now).into())).collect();
        Ok(())
    }

    /// How many probes still need a capture.
    pub(crate) fn left(&self) -> usize {
        self.placed.iter().filter(|(_, held)| held.get() != Capture::Whole).count()
    }

    /// Captures the probes that have changed, and up to `most` new ones. `draw` puts a camera's radiance into a face.
    pub(crate) fn capture(
        &self,
        encoder: &mut Encoder,
        (exposure, most, is_scene_whole): (f32, usize, bool),
        mut draw: impl FnMut(&mut Encoder, ViewCamera, Attachment) -> Result<()>,
    ) -> Result<()> {
        let best = if is_scene_whole { Capture::Whole } else { Capture::Partial };
        let with = |is_wanted: fn(Capture, Capture) -> bool| {
            (1..).zip(&self.placed).filter(move |(_, (_, held))| is_wanted(held.get(), best))
        };
        let unfinished = with(|held, best| held != Capture::Outdated && held < best).take(most);
        let stale: Vec<_> = with(|held, _| held == Capture::Outdated).chain(unfinished).collect();
        if stale.is_empty() {
            return Ok(());
        }
        let cube = encoder
            .gpu()
            .texture(&TextureDesc::cube("probe capture", TextureFormat::Rgba16Float, SIDE / 2).all_mips())?;
        for (layer, (ProbeBox { to_world, .. }, held)) in stale {
            let near = to_world.matrix3.determinant().abs().cbrt() / 100.0;
            let lens = Camera::perspective(std::f32::consts::FRAC_PI_2, near).exposure(exposure);
            for (face, [ahead, up]) in (0..).zip(FACES) {
                let placement = Transform::at(to_world.translation.into()).rotated(Quat::from_rotation_axes(
                    ahead.cross(up),
                    up,
                    -ahead,
                ));
                draw(
                    encoder,
                    ViewCamera::new(lens, &placement.to_affine(), [SIDE / 2; 2])?,
                    cube.attachment(face, 0)?,
                )?;
            }
            encoder.generate_mips(&cube)?;
            prefilter::fill(encoder, &cube, &self.tables, layer..layer + 1)?;
            held.set(best);
        }
        Ok(())
    }

    /// Has every probe captured again, as after a frame that failed.
    pub(crate) fn forget_captures(&self) {
        self.placed.iter().for_each(|(_, held)| held.set(Capture::Nothing));
    }

    /// The probes within a frustum, or none, relative to the eye.
    pub(crate) fn uniform(&self, frustum: Option<&Frustum>, eye: Vec3) -> ProbesUniform {
        let reach = |probe: &Probe| 1.0 + 2.0 * probe.fade / probe.size;
        let is_seen = |placed: &ProbeBox| {
            frustum.is_some_and(|frustum| {
                frustum.may_see(
                    &Bounds { min: -reach(&placed.probe), max: reach(&placed.probe) }
                        .transformed(&placed.to_world),
                )
            })
        };
        let mut seen: Vec<_> = (1..)
            .zip(&self.placed)
            .filter(|(_, (placed, held))| held.get() != Capture::Nothing && is_seen(placed))
            .map(|(layer, (placed, _))| (layer, placed))
            .collect();
        let volume = |placed: &ProbeBox| placed.to_world.matrix3.determinant().abs();
        sort_by_rank(&mut seen, |(_, placed)| greatest_first(-volume(placed)));
        let mut uniform = ProbesUniform { count: [seen.len() as u32; 4], ..Zeroable::zeroed() };
        for (record, (layer, placed)) in uniform.list.iter_mut().zip(seen) {
            let fade_rate = (reach(&placed.probe) - 1.0).max(Vec3::splat(1e-4)).recip().extend(0.0);
            let to_relative = Affine3A::from_translation(-eye) * placed.to_world;
            *record = ProbeRecord {
                rows: rows_of(&to_relative.inverse()),
                center: to_relative.translation.into(),
                layer,
                fade_rate,
            };
        }
        uniform
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(ProbesUniform, "probes": list, count);
