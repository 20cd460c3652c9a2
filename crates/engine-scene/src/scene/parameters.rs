//! The values that materials' own code reads: parameters, globals and data arrays.

use std::{marker::PhantomData, sync::Arc};

use glam::Vec4;

use super::{Revision, Scene, Table};
use crate::{
    ArrayId, CustomMaterial, Global, HandleKind, Material, MaterialId, Parameter, ParameterValue, SceneError,
    error::{Result, ensure},
    id::GlobalId,
    material::note_custom_code,
};

const STALE_GLOBAL: SceneError = SceneError::Stale(HandleKind::Global);
const STALE_ARRAY: SceneError = SceneError::Stale(HandleKind::Array);

impl Scene {
    /// The most globals of a scene. Each parameter of a plugin is one too.
    pub const MAX_GLOBALS: usize = 255;

    /// The most elements of a data array: what one texture of the weakest device holds, beside the length.
    pub const MAX_ARRAY_LENGTH: usize = 2048 * 2048 - 1;

    /// Sets one parameter of a material's own code. It uploads 16 bytes, and may be called in every frame.
    pub fn set_parameter(&mut self, id: MaterialId, name: &str, value: impl ParameterValue) -> Result<()> {
        let (value, custom) = (value.into(), self.material(id)?.custom.as_ref());
        let none = || SceneError::unknown("parameter", name, std::iter::empty());
        let known = custom.ok_or_else(none)?.parameter_like(name, value)?;
        if let Some(global) = known.global {
            return self.write_global(global, value);
        }
        let custom = self.materials.get_mut(id).and_then(|material| material.custom.as_mut());
        if let Some(own) =
            custom.and_then(|custom| custom.parameters.get_mut(name)).filter(|own| **own != value)
        {
            *own = value;
            self.parameter_changes.mark(id.slot(), self.now);
        }
        Ok(())
    }

    /// The materials that have had a parameter [set](Self::set_parameter) after a revision.
    #[doc(hidden)]
    pub fn changed_parameters(&self, after: Revision) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.parameter_changes.since(after).filter_map(|slot| self.materials.at(slot))
    }

    /// Adds a value for any materials and plugins to take as a [parameter](CustomMaterial::parameter), such as the wind.
    pub fn add_global<T: ParameterValue>(&mut self, value: T) -> Result<Global<T>> {
        let value = value.into();
        value.check().and(self.check_room_for_globals(1))?;
        note_custom_code();
        Ok(Global { id: self.globals.add(value.numbers, self.now), of: PhantomData })
    }

    /// Sets a global, for all that read it. It may be called in every frame.
    pub fn set_global<T: ParameterValue>(&mut self, global: Global<T>, value: T) -> Result<()> {
        self.write_global(global.id, value.into())
    }

    pub(super) fn write_global(&mut self, id: GlobalId, value: Parameter) -> Result<()> {
        value.check()?;
        if *self.globals.get(id).ok_or(STALE_GLOBAL)? != value.numbers {
            self.globals.replace(id, value.numbers, self.now);
        }
        Ok(())
    }

    pub(super) fn check_room_for_globals(&self, count: usize) -> Result<()> {
        ensure(
            self.globals.iter().count() + count <= Self::MAX_GLOBALS,
            SceneError::OutOfRange("a scene has at most 255 globals and parameters of plugins"),
        )
    }

    #[doc(hidden)]
    pub fn global_table(&self) -> &Table<GlobalId, Vec4> {
        &self.globals
    }

    #[doc(hidden)]
    pub fn array_table(&self) -> &Table<ArrayId, Arc<[Vec4]>> {
        &self.arrays
    }

    /// Adds a data array, which [materials](CustomMaterial::array) can read, and passes can write.
    pub fn add_array(&mut self, values: impl Into<Arc<[Vec4]>>) -> Result<ArrayId> {
        note_custom_code();
        Ok(self.arrays.add(checked(values.into())?, self.now))
    }

    /// The values that the game last gave an array. What a pass writes stays on the GPU.
    pub fn array(&self, id: ArrayId) -> Result<&[Vec4]> {
        self.arrays.get(id).map(|values| &**values).ok_or(STALE_ARRAY)
    }

    /// Replaces all of an array's values. It may be called in every frame.
    pub fn set_array(&mut self, id: ArrayId, values: impl Into<Arc<[Vec4]>>) -> Result<()> {
        self.arrays.replace(id, checked(values.into())?, self.now).map(drop).ok_or(STALE_ARRAY)
    }

    /// Removes an array that no material or plugin reads.
    pub fn remove_array(&mut self, id: ArrayId) -> Result<()> {
        let is_read = self.custom_code().any(|code| code.arrays.values().any(|&array| array == id));
        ensure(!is_read, SceneError::InUse(HandleKind::Array))?;
        self.arrays.remove(id, self.now).map(drop).ok_or(STALE_ARRAY)
    }

    /// The code of every material that has its own, and of every plugin.
    #[doc(hidden)]
    pub fn custom_code(&self) -> impl Iterator<Item = &CustomMaterial> {
        let own = self.materials.iter().filter_map(|(_, material)| material.custom.as_ref());
        own.chain(self.plugin_table().iter().map(|(_, plugin)| &plugin.code))
    }

    /// Has a renderer read all of [`custom_code`](Self::custom_code) again, after a shader's file has changed.
    #[doc(hidden)]
    pub fn refresh_custom_code(&mut self) {
        self.materials.mark_where(self.now, |material| material.custom.is_some());
        self.plugins.table.mark_where(self.now, |_| true);
    }

    pub(super) fn check_code(&self, code: &CustomMaterial) -> Result<()> {
        code.textures.values().try_for_each(|slot| self.texture(slot.texture).map(drop))?;
        code.arrays.values().try_for_each(|&array| self.array(array).map(drop))?;
        let mut globals = code.parameters.values().filter_map(|parameter| parameter.global);
        ensure(globals.all(|global| self.globals.get(global).is_some()), STALE_GLOBAL).and(code.check())
    }
}

fn checked(values: Arc<[Vec4]>) -> Result<Arc<[Vec4]>> {
    let fits = (1..=Scene::MAX_ARRAY_LENGTH).contains(&values.len());
    ensure(fits, SceneError::OutOfRange("a data array has from 1 to 4,194,303 elements")).map(|()| values)
}
