//! The textures that tracing accumulates in, and the steps that update probes.

use bytemuck::{Pod, Zeroable};
use engine_render::{Input, Result, Slot, View};
use engine_resources::{Buffer, BufferUsages, Gpu, PipelineDesc, Texture};
use glam::Vec4;

use super::{
    atlas::{ATLAS, ATLAS_TILE, Atlas, PROBES_IN_ROW, tiled},
    shaders::Shaders,
};

/// The textures' layouts, which must match the shaders' constants.
const PLACEMENT_TILE: [u32; 2] = [5, 1];
const BINS_TILE: [u32; 2] = [8, 8];
const PLACEMENT_RAYS_TILE: [u32; 2] = [12, 12];

pub(super) const RAYS_IN_UPDATE: usize = (BINS_TILE[0] * BINS_TILE[1]) as usize;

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

impl Job {
    /// The job of a step that needs only a probe's tile.
    pub(super) fn of(index: usize) -> Self {
        Self { index: index as u32, ..Self::zeroed() }
    }
}

pub(super) struct Field {
    placements: Texture,
    /// The accumulated radiance of the first bounce, and of later bounces.
    sums: [Texture; 2],
    /// The atlas's tiles, before their seams are evened out.
    convolved: Texture,
}

impl Field {
    pub(super) fn new(gpu: &Gpu, atlas: &Atlas) -> Result<Self> {
        let texture = |label, tile| gpu.texture(&tiled(label, tile, atlas.rows()));
        Ok(Self {
            placements: texture("probe sites", PLACEMENT_TILE)?,
            sums: [texture("probe sums", BINS_TILE)?, texture("probe sums", BINS_TILE)?],
            convolved: texture("probe light", ATLAS_TILE)?,
        })
    }

    /// Starts planning probe updates. `shared` holds the inputs that any step may read.
    pub(super) fn steps<'v, 'f>(
        &self,
        view: &'v mut View<'f>,
        shaders: &'f Shaders,
        atlas: &Atlas,
        mut shared: Vec<(&'static str, Input)>,
    ) -> Result<Steps<'v, 'f>> {
        shared.push(("probe_field", view.uniform(&atlas.uniform(view))?.into()));
        let [atlas, placements, first, later, convolved] =
            [&atlas.texture, &self.placements, &self.sums[0], &self.sums[1], &self.convolved]
                .map(|texture| view.import(texture));
        Ok(Steps { view, shaders, shared, atlas, placements, sums: [first, later], convolved })
    }
}

pub(super) struct Steps<'v, 'f> {
    view: &'v mut View<'f>,
    shaders: &'f Shaders,
    shared: Vec<(&'static str, Input)>,
    atlas: Slot,
    placements: Slot,
    sums: [Slot; 2],
    convolved: Slot,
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

    /// Fills probes' sums from the light that the atlas has.
    pub(super) fn seed(&mut self, jobs: &[Job]) -> Result<()> {
        let (jobs, shaders) = (self.upload(jobs)?, self.shaders);
        self.draw("probe seeding", &jobs, &shaders.seed, &[(ATLAS, self.atlas)], &[self.sums[0]])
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
        let convolved = self.convolved;
        self.draw(
            "probe convolving",
            &jobs,
            &shaders.convolve,
            &[placements, ("merged", merged)],
            &[convolved],
        )?;
        self.draw(
            "probe publishing",
            &jobs,
            &shaders.seams,
            &[placements, ("convolved", convolved)],
            &[self.atlas],
        )
    }
}
