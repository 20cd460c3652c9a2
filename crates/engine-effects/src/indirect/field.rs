//! The probes' textures, and the steps that update them.

use bytemuck::{Pod, Zeroable};
use engine_render::{Input, Provider, Result, Slot, Term, View};
use engine_resources::{Buffer, BufferUsages, Gpu, PipelineDesc, Texture, TextureDesc, TextureFormat};
use glam::Vec4;

use super::{
    grid::{GridRecord, MAX_GRIDS},
    shaders::{FIELD_MODULE, LIGHTING_MODULE, Shaders},
};

pub(super) const ATLAS: &str = "probe_atlas";

/// The probe textures' layout, which must match the shaders' constants.
const PROBES_IN_ROW: u32 = 128;
const ATLAS_TILE: [u32; 2] = [15, 7];
const PLACEMENT_TILE: [u32; 2] = [5, 1];
const BINS_TILE: [u32; 2] = [8, 8];
const PLACEMENT_RAYS_TILE: [u32; 2] = [12, 12];

pub(super) const RAYS_IN_UPDATE: usize = (BINS_TILE[0] * BINS_TILE[1]) as usize;

/// `ProbeField` in `probe_field.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FieldUniform {
    pub(super) grids: [GridRecord; MAX_GRIDS],
    pub(super) count: u32,
    pub(super) scale: f32,
    pub(super) fade_in: f32,
    pub(super) rows: f32,
}

/// `Job` in `probe_batch.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub(super) place: Vec4,
    pub(super) index: u32,
    /// The job's slot in its batch, and the batch's row count. `Steps::upload` fills them in.
    pub(super) in_batch: [u32; 2],
    pub(super) cell_and_grid: [u8; 4],
    pub(super) jitter: [f32; 2],
    pub(super) weights: [f32; 2],
}

fn tiled(label: &'static str, [width, height]: [u32; 2], rows: u32) -> TextureDesc {
    TextureDesc::d2(label, TextureFormat::Rgba16Float, PROBES_IN_ROW * width, rows * height)
}

/// The number of probes that an atlas can hold.
pub(super) fn probes_in(atlas: &TextureDesc) -> u32 {
    atlas.size()[1] / ATLAS_TILE[1] * PROBES_IN_ROW
}

pub(super) struct Field {
    atlas: Texture,
    placements: Texture,
    /// The accumulated radiance of the first bounce, and of later bounces.
    sums: [Texture; 2],
}

impl Field {
    pub(super) const NO_GRIDS: FieldUniform =
        FieldUniform { grids: [GridRecord::EMPTY; MAX_GRIDS], count: 1, scale: 1.0, fade_in: 0.0, rows: 1.0 };

    pub(super) fn new(gpu: &Gpu, probes: usize) -> Result<Self> {
        let texture = |label, tile| gpu.texture(&tiled(label, tile, (probes as u32).div_ceil(PROBES_IN_ROW)));
        Ok(Self {
            atlas: texture("probe atlas", ATLAS_TILE)?,
            placements: texture("probe sites", PLACEMENT_TILE)?,
            sums: [texture("probe sums", BINS_TILE)?, texture("probe sums", BINS_TILE)?],
        })
    }

    pub(super) fn rows(&self) -> u32 {
        self.placements.height()
    }

    /// Provides the probes as the view's indirect light and reflections. `detail` limits ambient occlusion's radius.
    pub(super) fn provide(
        &self,
        view: &mut View,
        shaders: &Shaders,
        uniform: &FieldUniform,
        detail: Option<f32>,
    ) -> Result<()> {
        let (atlas, uniform) = (view.import(&self.atlas), view.uniform(uniform)?);
        view.publish(ATLAS, atlas);
        for term in [Term::IndirectLight, Term::Reflections] {
            let provider = Provider::new(term, shaders.terms.clone())
                .helper(FIELD_MODULE, shaders.field.clone())
                .helper(LIGHTING_MODULE, shaders.lighting.clone())
                .read("probe_field", uniform.clone())
                .read(ATLAS, atlas);
            view.provide(detail.into_iter().fold(provider, Provider::detail));
        }
        Ok(())
    }

    /// Starts planning probe updates. `shared` holds the inputs that any step may read.
    pub(super) fn steps<'v, 'f>(
        &self,
        view: &'v mut View<'f>,
        shaders: &'f Shaders,
        shared: Vec<(&'static str, Input)>,
    ) -> Steps<'v, 'f> {
        let [atlas, placements, first, later] =
            [&self.atlas, &self.placements, &self.sums[0], &self.sums[1]].map(|texture| view.import(texture));
        Steps { view, shaders, shared, atlas, placements, sums: [first, later] }
    }
}

pub(super) struct Steps<'v, 'f> {
    view: &'v mut View<'f>,
    shaders: &'f Shaders,
    shared: Vec<(&'static str, Input)>,
    atlas: Slot,
    placements: Slot,
    sums: [Slot; 2],
}

struct Jobs {
    buffer: Buffer,
    count: u32,
    rows: u32,
}

impl<'f> Steps<'_, 'f> {
    fn upload(&mut self, jobs: &[Job]) -> Result<Jobs> {
        // Rows are rounded up to a power of two, so that the same transient textures serve each frame.
        let rows = (jobs.len() as u32).div_ceil(PROBES_IN_ROW).next_power_of_two();
        let numbered =
            Vec::from_iter((0..).zip(jobs).map(|(place, &job)| Job { in_batch: [place, rows], ..job }));
        Ok(Jobs {
            buffer: self.view.buffer(BufferUsages::VERTEX, &numbered)?,
            count: jobs.len() as u32,
            rows,
        })
    }

    fn draw(
        &mut self,
        label: &'static str,
        jobs: &Jobs,
        desc: &PipelineDesc,
        reads: &[(&'static str, Slot)],
        targets: &[Slot],
    ) -> Result<()> {
        let (desc, buffer, count) =
            (self.view.with_terms(desc.clone(), |_| false), jobs.buffer.clone(), jobs.count);
        let step = self
            .shared
            .iter()
            .fold(self.view.render(label), |step, (name, input)| step.read(name, input.clone()));
        let step = reads.iter().fold(step, |step, &(name, slot)| step.read(name, slot));
        targets.iter().fold(step, |step, &slot| step.target(slot)).record(move |draw| {
            draw.set_pipeline(&draw.gpu().pipeline(&desc)?)?;
            draw.pass().set_vertex_buffer(0, &buffer)?;
            draw.draw(0..4, 0..count)
        })
    }

    /// Clears probes, so that they light nothing until they are placed.
    pub(super) fn erase(&mut self, jobs: &[Job]) -> Result<()> {
        let (jobs, shaders) = (self.upload(jobs)?, self.shaders);
        [self.atlas, self.placements]
            .into_iter()
            .try_for_each(|slot| self.draw("probe erasing", &jobs, &shaders.erase, &[], &[slot]))
    }

    pub(super) fn place_probes(&mut self, jobs: &[Job]) -> Result<()> {
        let (jobs, shaders) = (self.upload(jobs)?, self.shaders);
        let [first, moved, scores] =
            [(); 3].map(|()| self.view.transient_from(tiled("probe survey", PLACEMENT_RAYS_TILE, jobs.rows)));
        let found = [("first_rays", first), ("moved_rays", moved), ("scores", scores)];
        self.draw("probe survey", &jobs, &shaders.first_rays, &[], &[first])?;
        self.draw("probe survey", &jobs, &shaders.moved_rays, &found[..1], &[moved])?;
        self.draw("probe planes", &jobs, &shaders.scores, &found[..2], &[scores])?;
        self.draw("probe planes", &jobs, &shaders.placements, &found, &[self.placements])
    }

    pub(super) fn light(&mut self, jobs: &[Job]) -> Result<()> {
        let (jobs, shaders, sums, placements) =
            (self.upload(jobs)?, self.shaders, self.sums, ("placements", self.placements));
        let merged = self.view.transient_from(tiled("probe bins", BINS_TILE, jobs.rows));
        self.draw("probe fading", &jobs, &shaders.fade, &[], &sums)?;
        self.draw("probe rays", &jobs, &shaders.rays, &[placements, (ATLAS, self.atlas)], &sums)?;
        self.draw(
            "probe merging",
            &jobs,
            &shaders.merge,
            &[placements, ("first_sums", sums[0]), ("later_sums", sums[1])],
            &[merged],
        )?;
        self.draw(
            "probe publishing",
            &jobs,
            &shaders.convolve,
            &[placements, ("merged", merged)],
            &[self.atlas],
        )
    }
}
