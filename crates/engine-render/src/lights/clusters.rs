//! Bins lights into clusters: tiles of the screen, cut into slices that thicken with distance.

use std::ops::Range;

use engine_scene::ViewCamera;
use glam::{Mat4, UVec2, UVec3, Vec2, Vec3, Vec4};

/// Tiles along the longer side of the view, for up to `FEW_LIGHTS` lights and for more. There are half as many slices.
/// Finer clusters save shading, and cost binning.
const TILES: [u32; 2] = [32, 48];
const FEW_LIGHTS: usize = 128;

/// Smaller tiles would cost a minimap or a probe more to bin than to shade.
const LEAST_TILE_PIXELS: u32 = 8;

/// With more entries than this in all lists (4 MiB), the grid gets coarser. No light is ever left out.
const MAX_ENTRIES: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    pub(super) size: UVec3,
    pub(super) tiles_per_pixel: f32,
    /// A distance d lies in slice `log2(d * x + y) * z`.
    pub(super) slicing: Vec3,
}

impl Grid {
    fn new(view_size: [u32; 2], distances: &Range<f32>, tiles: u32) -> Self {
        let tile = UVec2::from(view_size).max_element().div_ceil(tiles).max(LEAST_TILE_PIXELS);
        let slices = (tiles / 2).max(1);
        // Slices grow in proportion to distance, except near the camera, where that would waste them.
        let depth = (distances.end - distances.start).max(1e-6);
        let unit = distances.start.max(depth / 32.0);
        Self {
            size: UVec2::from(view_size.map(|length| length.div_ceil(tile))).extend(slices),
            tiles_per_pixel: 1.0 / tile as f32,
            slicing: Vec3::new(
                1.0 / unit,
                1.0 - distances.start / unit,
                slices as f32 / (depth / unit).ln_1p() * std::f32::consts::LN_2,
            ),
        }
    }

    fn slice_at(&self, distance: f32) -> u32 {
        (((distance * self.slicing.x + self.slicing.y).max(1.0).log2() * self.slicing.z) as u32)
            .min(self.size.z - 1)
    }

    fn start_of(&self, slice: u32) -> f32 {
        ((slice as f32 / self.slicing.z).exp2() - self.slicing.y) / self.slicing.x
    }
}

/// The tiles that one light reaches in one slice, from `first` up to but without `end`.
struct LitTiles {
    light: u32,
    slice: u32,
    first: UVec2,
    end: UVec2,
}

impl LitTiles {
    fn rows(&self, grid: UVec3) -> impl Iterator<Item = Range<usize>> {
        let starts = (self.first.y..self.end.y).map(move |y| (self.slice * grid.y + y) * grid.x);
        starts.map(|start| (start + self.first.x) as usize..(start + self.end.x) as usize)
    }
}

#[derive(Default)]
pub(super) struct Clusters {
    lit_tiles: Vec<LitTiles>,
    /// The last result, and what it was built from.
    grid: Grid,
    words: Vec<u32>,
    lens: Option<(Mat4, [u32; 2])>,
    spheres: Vec<Vec4>,
}

impl Clusters {
    /// Returns the grid, and the contents of `light_data`. The spheres are in view space.
    pub(super) fn build(
        &mut self,
        camera: &ViewCamera,
        spheres: &[Vec4],
        records: &[[Vec4; 3]],
    ) -> (Grid, &[u32]) {
        let lens = Some((camera.view_to_clip, camera.size));
        if std::mem::replace(&mut self.lens, lens) == lens && self.spheres == spheres {
            self.words.truncate(self.words.len() - size_of_val(records) / size_of::<u32>());
        } else {
            self.bin(camera, spheres);
            spheres.clone_into(&mut self.spheres);
        }
        self.words.extend_from_slice(bytemuck::cast_slice(records));
        (self.grid, &self.words)
    }

    /// Chooses the grid, and fills `words` with its clusters and their lists.
    fn bin(&mut self, camera: &ViewCamera, spheres: &[Vec4]) {
        let nearest = spheres.iter().map(|sphere| -sphere.z - sphere.w).fold(f32::INFINITY, f32::min);
        let farthest = spheres.iter().map(|sphere| -sphere.z + sphere.w).fold(f32::NEG_INFINITY, f32::max);
        let distances = nearest.max(camera.camera.projection.near())..farthest;
        let mut tiles = TILES[usize::from(spheres.len() > FEW_LIGHTS)];
        let (grid, entries) = loop {
            let grid = Grid::new(camera.size, &distances, tiles);
            let entries = self.find_lit_tiles(camera, &grid, spheres);
            if entries <= MAX_ENTRIES || tiles == 1 {
                break (grid, entries);
            }
            tiles /= 2;
        };

        let header_words = grid.size.element_product() as usize * 2;
        let first_light_texel = (header_words + entries).div_ceil(4);
        self.words.clear();
        self.words.resize(first_light_texel * 4, 0);
        let (headers, lists) = self.words.split_at_mut(header_words);
        let headers: &mut [[u32; 2]] = headers.as_chunks_mut().0;
        for row in self.lit_tiles.iter().flat_map(|tiles| tiles.rows(grid.size)) {
            headers[row].iter_mut().for_each(|[_, count]| *count += 1);
        }
        headers
            .iter_mut()
            .fold(header_words as u32, |start, header| start + std::mem::replace(header, [start; 2])[1]);
        for tiles in &self.lit_tiles {
            for row in tiles.rows(grid.size) {
                for [_, end] in &mut headers[row] {
                    lists[*end as usize - header_words] = first_light_texel as u32 + tiles.light * 3;
                    *end += 1;
                }
            }
        }
        self.grid = grid;
    }

    /// Returns how many entries the lit tiles make.
    fn find_lit_tiles(&mut self, camera: &ViewCamera, grid: &Grid, spheres: &[Vec4]) -> usize {
        let starts: Vec<_> = (0..=grid.size.z).map(|slice| grid.start_of(slice)).collect();
        let tiles = UVec2::from(camera.size).as_vec2() * grid.tiles_per_pixel;
        let tile_at = |point: Vec2, distance: f32| {
            let clip = camera.view_to_clip * point.extend(-distance).extend(1.0);
            (Vec2::new(clip.x, -clip.y) / clip.w.max(1e-9) + 1.0) / 2.0 * tiles
        };
        self.lit_tiles.clear();
        for (light, sphere) in (0..).zip(spheres) {
            let (center, distance, radius) = (Vec2::new(sphere.x, sphere.y), -sphere.z, sphere.w);
            for slice in grid.slice_at(distance - radius)..=grid.slice_at(distance + radius) {
                let near = starts[slice as usize].max(distance - radius);
                let far = starts[slice as usize + 1].min(distance + radius);
                let from_center = (near - distance).max(distance - far).max(0.0);
                let widest = (radius * radius - from_center * from_center).max(0.0).sqrt();
                let (top_left, bottom_right) =
                    (center + Vec2::new(-widest, widest), center + Vec2::new(widest, -widest));
                let first = tile_at(top_left, near).min(tile_at(top_left, far)).as_uvec2();
                let end = (tile_at(bottom_right, near).max(tile_at(bottom_right, far)) + 1.0)
                    .as_uvec2()
                    .min(grid.size.truncate());
                self.lit_tiles.extend(first.cmplt(end).all().then_some(LitTiles {
                    light,
                    slice,
                    first,
                    end,
                }));
            }
        }
        self.lit_tiles.iter().map(|tiles| (tiles.end - tiles.first).element_product() as usize).sum()
    }
}
