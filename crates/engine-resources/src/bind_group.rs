use std::rc::Rc;

use engine_shader::BindingRole;
use rustc_hash::FxHashMap;

use crate::{
    BufferSlice, Resource, TextureView,
    buffer::DataTexture,
    id::{Id, by_identity},
};

/// How many submissions an unused bind group stays in the cache, where it keeps its resources alive.
const KEPT_SUBMISSIONS: u64 = 8;

/// Resources for one `@group` of a pipeline.
#[derive(Clone, Debug)]
pub struct BindGroup(pub(crate) Rc<Inner>);

#[derive(Debug)]
pub(crate) struct Inner {
    id: Id,
    pub(crate) raw: wgpu::BindGroup,
    pub(crate) group: u32,
    pub(crate) layout: Id,
    pub(crate) contents: Contents,
}

by_identity!(BindGroup);

/// What passes need to know about the bound resources.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub(crate) views: Vec<TextureView>,
    pub(crate) written: Vec<BufferSlice>,
    pub(crate) data_textures: Vec<Rc<DataTexture>>,
}

#[derive(Default)]
pub(crate) struct BindGroupCache {
    groups: FxHashMap<Key, (BindGroup, u64)>,
    submissions: u64,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) layout: Id,
    pub(crate) group: u32,
    pub(crate) resources: Vec<(BindingRole, bool, Resource)>,
}

impl BindGroupCache {
    pub(crate) fn len(&self) -> usize {
        self.groups.len()
    }

    pub(crate) fn find(&mut self, key: &Key) -> Option<BindGroup> {
        let (cached, last_used) = self.groups.get_mut(key)?;
        *last_used = self.submissions;
        Some(cached.clone())
    }

    pub(crate) fn add(&mut self, key: Key, raw: wgpu::BindGroup, contents: Contents) -> BindGroup {
        let made =
            BindGroup(Rc::new(Inner { id: Id::new(), raw, group: key.group, layout: key.layout, contents }));
        self.groups.insert(key, (made.clone(), self.submissions));
        made
    }

    pub(crate) fn age(&mut self) {
        self.submissions += 1;
        self.groups.retain(|_, (_, last_used)| self.submissions - *last_used <= KEPT_SUBMISSIONS);
    }
}
