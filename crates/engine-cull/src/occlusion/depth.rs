//! A small, conservative depth buffer with a Hi-Z pyramid. A cell takes a slab's depth only if the slab covers all of
//! it.

use engine_scene::{Bounds, ViewCamera};
use glam::{Affine3A, DMat3, DVec2, DVec3, Mat4, UVec2, Vec3, Vec4, Vec4Swizzles};

use super::slabs::Slab;

/// The most cells along the picture's longer side, and the fewest pixels along a cell's.
const MOST_CELLS: u32 = 256;
const LEAST_PIXELS: u32 = 2;

/// From a cell's centre to its edge, and a little more for rounding.
const HALF_CELL: f64 = 0.55;

/// An occluded object lies this many times as far away as its occluder, and further than GL's 24 bits of depth tell
/// apart.
const CLEARANCE: f32 = 1.002;
const DEPTH_STEP: f32 = 1.0 / (1 << 22) as f32;

/// A screen rectangle is tested on the finest mip on which it spans no more cells than this.
const WIDEST_TEST: u32 = 4;

/// Each cell holds the reciprocal of a distance, so 0 means no occluder.
#[derive(Default)]
pub(super) struct DepthPyramid {
    to_clip: Mat4,
    eye: Vec3,
    near: f32,
    /// The farthest point of the near plane in the picture. The plane may be oblique, and clip any occluder before that.
    unclipped_from: f32,
    /// Each mip's size and cells. A cell holds the farthest depth of the finer cells that it covers.
    mips: Vec<(UVec2, Vec<f32>)>,
}

impl DepthPyramid {
    /// Empties the buffer for a camera, which must be a perspective one.
    pub(super) fn clear(&mut self, camera: &ViewCamera) {
        (self.to_clip, self.eye, self.near) =
            (camera.world_to_clip(), camera.position(), camera.camera.projection.near());
        self.unclipped_from = camera.camera.projection.near_distances().into_iter().fold(0.0, f32::max);
        let pixels = UVec2::from(camera.size);
        let size = (pixels / pixels.max_element().div_ceil(MOST_CELLS).max(LEAST_PIXELS)).max(UVec2::ONE);
        if self.mips.first().is_none_or(|first| first.0 != size) {
            let sizes =
                std::iter::successors(Some(size), |size| (size.max_element() > 1).then(|| (size + 1) / 2));
            self.mips = sizes.map(|size| (size, vec![0.0; size.element_product() as usize])).collect();
        }
        self.mips[0].1.fill(0.0);
    }

    /// Rasterises a slab, and returns how many cells it covers.
    pub(super) fn draw(&mut self, slab: &Slab, world: &Affine3A, is_two_sided: bool) -> usize {
        let placement = (*world * slab.placement).as_daffine3();
        let (eye, thickness) =
            (placement.inverse().transform_point3(self.eye.as_dvec3()), f64::from(slab.thickness));
        let (entry, exit) = match eye.z {
            height if height > thickness => (thickness, 0.0),
            height if height < 0.0 && is_two_sided => (0.0, thickness),
            _ => return 0,
        };
        // The rays that cross both faces leave through a rectangle, and enter at this share of its distance.
        let (share, foot) = ((eye.z - entry) / (eye.z - exit), eye.truncate());
        let [low, high] =
            [0.0, 1.0].map(|edge| (foot + (edge - foot) / share).clamp(DVec2::ZERO, DVec2::ONE));
        let ((size, cells), to_clip) = (&mut self.mips[0], self.to_clip.as_dmat4());
        let in_cells = |vector: DVec3, w: f64| {
            let clip = to_clip * vector.extend(w);
            (DVec2::new(clip.w + clip.x, clip.w - clip.y) * size.as_dvec2() / 2.0).extend(clip.w)
        };
        let to_cells = DMat3::from_cols(
            in_cells(placement.x_axis, 0.0),
            in_cells(placement.y_axis, 0.0),
            in_cells(placement.transform_point3(DVec3::Z * exit), 1.0),
        );
        // As in Olano and Greer's homogeneous rasteriser, these are x / w, y / w and 1 / w of the slab, and need no clipping.
        let [x, y, depth] = [0, 1, 2].map(|row| to_cells.inverse().row(row));
        let beyond_near = DVec3::Z * share / f64::from(self.unclipped_from * CLEARANCE) - depth;
        let least_in_cell = |plane: DVec3| {
            plane.with_z(plane.z + (plane.x + plane.y) / 2.0 - (plane.x.abs() + plane.y.abs()) * HALF_CELL)
        };
        let edges =
            [x - depth * low.x, depth * high.x - x, y - depth * low.y, depth * high.y - y, beyond_near]
                .map(least_in_cell);
        if !(low.cmplt(high).all() && edges.iter().all(|edge| edge.is_finite())) {
            return 0;
        }
        let corners =
            [low, high, low.with_x(high.x), low.with_y(high.y)].map(|corner| to_cells * corner.extend(1.0));
        let [top, bottom] =
            corners.iter().fold([f64::MAX, f64::MIN], |[top, bottom], corner| match corner.z > 0.0 {
                true => [top.min(corner.y / corner.z), bottom.max(corner.y / corner.z)],
                false => [f64::MIN, f64::MAX],
            });
        let (depth, width, mut covered) = (least_in_cell(depth), size.x as usize, 0);
        for row in top as usize..(bottom as usize).min(size.y as usize) {
            let (mut first, mut last) = (0.0, width as f64 - 1.0);
            for edge in edges {
                let at_left = edge.y * row as f64 + edge.z;
                match -at_left / edge.x {
                    crossing if edge.x > 0.0 => first = crossing.max(first),
                    crossing if edge.x < 0.0 => last = crossing.min(last),
                    _ if at_left < 0.0 => last = -1.0,
                    _ => {}
                }
            }
            if first <= last {
                let span = &mut cells[row * width..][first.ceil() as usize..last as usize + 1];
                let (start, slope) =
                    ((depth.x * first.ceil() + depth.y * row as f64 + depth.z) as f32, depth.x as f32);
                for (step, cell) in (0_i32..).zip(span.iter_mut()) {
                    let own = start + slope * step as f32;
                    *cell = if own > *cell { own } else { *cell };
                }
                covered += span.len();
            }
        }
        covered
    }

    pub(super) fn make_mips(&mut self) {
        for mip in 1..self.mips.len() {
            let [.., (above_size, above), (size, cells)] = &mut self.mips[..=mip] else { return };
            let lesser = |a: f32, b: f32| if a < b { a } else { b };
            let width = above_size.x as usize;
            for (row, rows) in cells.chunks_mut(size.x as usize).zip(above.chunks(2 * width)) {
                let pairs = rows[..width].chunks(2).zip(rows[rows.len() - width..].chunks(2));
                for (cell, (upper, lower)) in row.iter_mut().zip(pairs) {
                    let last = upper.len() - 1;
                    *cell = lesser(lesser(upper[0], upper[last]), lesser(lower[0], lower[last]));
                }
            }
        }
    }

    /// Whether a screen rectangle is occluded. `image` is its left, top, right and bottom edges, as shares of the
    /// picture.
    #[inline]
    pub(super) fn occludes(&self, image: Vec4, nearest: f32) -> bool {
        let size = self.mips[0].0.as_vec2().extend(0.0).extend(0.0).xyxy();
        let edges = (image * size).max(Vec4::ZERO).min(size - 1.0).as_uvec4();
        let span = (edges.zw().saturating_sub(edges.xy())).max_element();
        let mip = u32::BITS - (span / WIDEST_TEST).leading_zeros();
        let ((size, cells), [left, top, right, bottom]) =
            (&self.mips[mip as usize], (edges >> mip).to_array());
        let own = CLEARANCE / nearest + DEPTH_STEP / self.near;
        (top..bottom + 1)
            .all(|row| (left..right + 1).all(|column| cells[(row * size.x + column) as usize] > own))
    }

    pub(super) fn occludes_box(&self, bounds: &Bounds) -> bool {
        let (center, half) = (self.to_clip * bounds.center().extend(1.0), bounds.half_size());
        let [x, y, z] =
            [self.to_clip.x_axis * half.x, self.to_clip.y_axis * half.y, self.to_clip.z_axis * half.z];
        let (mut low, mut high) = (Vec4::MAX, Vec4::MIN);
        for corner in
            [x + y, x - y, y - x, -x - y].into_iter().flat_map(|side| [center + side + z, center + side - z])
        {
            let image = (corner * Vec4::new(0.5, -0.5, 0.0, 0.0) / corner.w + 0.5).with_w(corner.w);
            (low, high) = (low.min(image), high.max(image));
        }
        center.is_finite() && low.w > self.near && self.occludes(Vec4::from((low.xy(), high.xy())), low.w)
    }
}
