use std::fmt;

use engine_device::LayoutEntry;
use engine_shader::{Binding, BindingRole, TypeLayout};

use crate::{
    Gpu,
    error::{Result, invalid},
    id::Id,
};

/// A pipeline's layout: its bindings, as reflected from its shader.
#[derive(Debug)]
pub struct Layout {
    label: String,
    bindings: Vec<Binding>,
    groups: Vec<Option<GroupLayout>>,
    pub(crate) raw: wgpu::PipelineLayout,
}

/// A bind group layout. Pipelines with the same bindings in a group share the layout, and so share bind
/// groups.
#[derive(Clone, Debug)]
pub(crate) struct GroupLayout {
    pub(crate) id: Id,
    pub(crate) raw: wgpu::BindGroupLayout,
}

impl Layout {
    pub(super) fn new(gpu: &Gpu, label: &str, bindings: Vec<Binding>) -> Result<Self> {
        let group_count = bindings.last().map_or(0, |binding| binding.group + 1);
        let groups =
            (0..group_count).map(|group| group_layout(gpu, &bindings, group)).collect::<Result<Vec<_>>>()?;
        let raw_groups: Vec<_> = groups.iter().map(|group| group.as_ref().map(|group| &group.raw)).collect();
        let desc = wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &raw_groups,
            immediate_size: 0,
        };
        let raw = gpu.checked(gpu.raw().device.create_pipeline_layout(&desc))?;
        Ok(Self { label: label.to_owned(), bindings, groups, raw })
    }

    /// The index of each `@group` in use.
    #[doc(hidden)]
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        (0..self.groups.len() as u32).filter(|&group| self.group(group).is_some())
    }

    /// The names of the shader variables that a group needs resources for.
    pub fn names_in(&self, group: u32) -> impl Iterator<Item = &str> {
        let written = self.bindings_in(group).filter(|binding| binding.role != BindingRole::NearestSampler);
        written.map(|binding| binding.name.as_str())
    }

    /// The memory layout of the buffer variable `name` in this shader variant.
    pub fn buffer(&self, name: &str) -> Option<&TypeLayout> {
        self.bindings.iter().find(|binding| binding.name == name)?.layout.as_ref()
    }

    /// Packs numbers into the bytes that this shader variant expects for the buffer variable `name`. See
    /// [`TypeLayout::pack`].
    pub fn pack(&self, name: &str, numbers: &[f64]) -> Result<Vec<u8>> {
        Ok(self
            .buffer(name)
            .ok_or_else(|| invalid(self, format_args!("uses no buffer named `{name}`")))?
            .pack(numbers)?)
    }

    pub(super) fn entries(&self) -> Vec<LayoutEntry> {
        self.bindings
            .iter()
            .map(|&Binding { group, binding, ty, .. }| LayoutEntry { group, binding, ty })
            .collect()
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    pub(crate) fn group(&self, group: u32) -> Option<&GroupLayout> {
        self.groups.get(group as usize)?.as_ref()
    }

    pub(crate) fn bindings_in(&self, group: u32) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().filter(move |binding| binding.group == group)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shader {:?}", self.label)
    }
}

fn group_layout(gpu: &Gpu, bindings: &[Binding], group: u32) -> Result<Option<GroupLayout>> {
    let entry = |binding: &Binding| wgpu::BindGroupLayoutEntry {
        binding: binding.binding,
        visibility: binding.stages,
        ty: binding.ty,
        count: None,
    };
    let entries: Vec<_> = bindings.iter().filter(|binding| binding.group == group).map(entry).collect();
    if entries.is_empty() {
        return Ok(None);
    }
    let layouts = &mut gpu.0.pipelines.borrow_mut().group_layouts;
    if !layouts.contains_key(&entries) {
        let desc = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        let raw = gpu.checked(gpu.raw().device.create_bind_group_layout(&desc))?;
        layouts.insert(entries.clone(), GroupLayout { id: Id::new(), raw });
    }
    Ok(layouts.get(&entries).cloned())
}
