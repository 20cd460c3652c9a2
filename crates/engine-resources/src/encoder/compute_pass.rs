use engine_compat::{Limit, Rule};

use super::bound_groups::BoundGroups;
use crate::{
    BindGroup, BufferSlice, ComputePipeline, Encoder, Gpu, GpuError,
    error::{Result, invalid},
};

/// A compute pass, which records dispatches.
pub struct ComputePass<'p> {
    gpu: &'p Gpu,
    raw: wgpu::ComputePass<'p>,
    subject: String,
    pipeline: Option<ComputePipeline>,
    groups: BoundGroups,
}

impl Encoder {
    /// Records a compute pass. `label` names the pass in errors.
    pub fn compute<E: From<GpuError>>(
        &mut self,
        label: &str,
        record: impl FnOnce(&mut ComputePass) -> Result<(), E>,
    ) -> Result<(), E> {
        let (gpu, subject) = (&self.gpu, format!("pass {label:?}"));
        gpu.profile().forbid(Rule::NoCompute, &subject, "is a compute pass").map_err(GpuError::from)?;
        let timestamp_writes =
            self.timer.as_mut().and_then(|timer| timer.next(label)).map(|(query_set, [start, end])| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: start,
                    end_of_pass_write_index: end,
                }
            });
        let raw = self
            .raw
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes });
        record(&mut ComputePass { gpu, raw, subject, pipeline: None, groups: BoundGroups::default() })?;
        gpu.count(|counters| counters.passes += 1);
        Ok(gpu.checked(())?)
    }
}

impl ComputePass<'_> {
    /// The device that the pass records for.
    pub fn gpu(&self) -> &Gpu {
        self.gpu
    }

    /// Chooses the pipeline for the dispatches that follow.
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) {
        self.raw.set_pipeline(&pipeline.raw);
        self.pipeline = Some(pipeline.clone());
        self.groups.pipeline_changed();
    }

    /// Sets a bind group, at the `@group` that it was made for.
    pub fn set_bind_group(&mut self, group: &BindGroup) {
        if self.groups.set(group) {
            self.raw.set_bind_group(group.0.group, &group.0.raw, &[]);
            group.0.contents.written.iter().for_each(BufferSlice::mark_changed);
        }
    }

    /// Runs a grid of workgroups.
    pub fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<()> {
        self.checked_pipeline()?;
        for count in workgroups {
            self.gpu.profile().within(
                Limit::ComputeWorkgroupsPerDimension,
                &self.subject,
                "a workgroup count of",
                count,
            )?;
        }
        let [x, y, z] = workgroups;
        self.raw.dispatch_workgroups(x, y, z);
        Ok(())
    }

    /// Runs at least one invocation for each of `count` elements, folded into as many rows of workgroups as
    /// the device needs. The shader gets its element from `engine::dispatch::element_index`, and returns
    /// early for those at or beyond `count`.
    pub fn dispatch_elements(&mut self, count: u32) -> Result<()> {
        let workgroups = count.div_ceil(self.checked_pipeline()?.workgroup_size().iter().product());
        let longest_row =
            self.gpu.profile().limit(Limit::ComputeWorkgroupsPerDimension).clamp(1, u32::MAX.into());
        // Rows of even length leave fewer idle workgroups than full rows and a short one.
        let rows = workgroups.div_ceil(longest_row as u32).max(1);
        self.dispatch([workgroups.div_ceil(rows), rows, 1])
    }

    /// Dispatches workgroups indirectly. The x, y and z counts are the first three `u32` of the slice.
    pub fn dispatch_indirect(&mut self, workgroups: impl Into<BufferSlice>) -> Result<()> {
        let workgroups = workgroups.into();
        self.checked_pipeline()?;
        self.raw.dispatch_workgroups_indirect(&workgroups.buffer.0.raw, workgroups.bytes.start);
        Ok(())
    }

    fn checked_pipeline(&mut self) -> Result<&ComputePipeline> {
        let pipeline = self
            .pipeline
            .as_ref()
            .ok_or_else(|| invalid(&self.subject, "dispatches before it sets a pipeline"))?;
        self.groups.check(pipeline.layout(), self.gpu.profile(), &self.subject)?;
        Ok(pipeline)
    }
}
