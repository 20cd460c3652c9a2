//! Fills a bind group by variable name, and checks each resource against its variable.

use engine_compat::{Feature, Limit, Rule, format_name};
use engine_shader::{Binding, BindingRole};
use wgpu::{
    BindingType, BufferBindingType, BufferUsages, TextureSampleType, TextureUsages, TextureViewDimension,
};

use crate::{
    BindGroup, BufferSlice, Gpu, Layout, Resource, SamplerDesc, TextureView,
    bind_group::{Contents, Key},
    error::{Result, ensure, invalid},
    texture::dimension_name,
};

/// WebGPU's default for both offset alignments, which no level lowers.
const OFFSET_ALIGNMENT: u64 = 256;

enum Bound {
    Buffer(BufferSlice),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Gpu {
    /// Creates the bind group for one `@group` of a layout, matching resources to shader variables by name.
    /// Names that the group does not use are ignored, and if a name is repeated, the last resource counts.
    /// Bind groups are cached by their resources, so this is cheap to call in every frame.
    pub fn bind_group(
        &self,
        layout: &Layout,
        group: u32,
        resources: &[(impl AsRef<str>, Resource)],
    ) -> Result<BindGroup> {
        let group_layout = layout
            .group(group)
            .ok_or_else(|| invalid(layout, format_args!("uses nothing in @group({group})")))?;
        let chosen = layout.bindings_in(group).map(|binding| {
            let resource = match resources.iter().rev().find(|(name, _)| name.as_ref() == binding.name) {
                _ if binding.role == BindingRole::NearestSampler => {
                    self.sampler(SamplerDesc::NEAREST)?.into()
                }
                Some((_, resource)) => resource.clone(),
                None => {
                    return Err(invalid(
                        layout,
                        format_args!("uses `{}`, and nothing is bound to that name", binding.name),
                    ));
                }
            };
            Ok((binding.role, binding.is_only_loaded, resource))
        });
        let key = Key { layout: group_layout.id, group, resources: chosen.collect::<Result<_>>()? };
        if let Some(cached) = self.0.bind_groups.borrow_mut().find(&key) {
            return Ok(cached);
        }

        let mut contents = Contents::default();
        let bound = layout.bindings_in(group).zip(&key.resources).map(|(binding, (.., resource))| {
            Ok((binding.binding, self.bind(layout, binding, resource, &mut contents)?))
        });
        let bound = bound.collect::<Result<Vec<_>>>()?;
        let entries: Vec<_> = bound
            .iter()
            .map(|(binding, bound)| wgpu::BindGroupEntry { binding: *binding, resource: bound.raw() })
            .collect();
        let desc = wgpu::BindGroupDescriptor {
            label: Some(layout.label()),
            layout: &group_layout.raw,
            entries: &entries,
        };
        let raw = self.checked(self.raw().device.create_bind_group(&desc))?;
        self.count(|counters| counters.bind_groups_created += 1);
        Ok(self.0.bind_groups.borrow_mut().add(key, raw, contents))
    }

    fn bind(
        &self,
        layout: &Layout,
        binding: &Binding,
        resource: &Resource,
        contents: &mut Contents,
    ) -> Result<Bound> {
        let variable = format!("`{}` in {layout}", binding.name);
        let is_data = binding.role == BindingRole::DataTexture;
        match (resource, binding.ty) {
            (Resource::Buffer(slice), _) if is_data => {
                self.check_buffer(slice, binding, BufferUsages::STORAGE, &variable)?;
                let data = slice.data_texture(self)?;
                let view = data.texture.whole().raw(TextureUsages::TEXTURE_BINDING);
                contents.data_textures.push(data);
                Ok(Bound::View(view))
            }
            (Resource::DataTexture(view), _) if is_data => {
                contents.views.push(view.clone());
                Ok(Bound::View(view.raw(TextureUsages::TEXTURE_BINDING)))
            }
            (Resource::Buffer(slice), BindingType::Buffer { ty, .. }) => {
                let usage = if ty == BufferBindingType::Uniform {
                    BufferUsages::UNIFORM
                } else {
                    BufferUsages::STORAGE
                };
                self.check_buffer(slice, binding, usage, &variable)?;
                contents
                    .written
                    .extend((ty == BufferBindingType::Storage { read_only: false }).then(|| slice.clone()));
                Ok(Bound::Buffer(slice.clone()))
            }
            (Resource::Texture(view), BindingType::Texture { view_dimension, sample_type, .. })
                if !is_data =>
            {
                self.check_sampled(view, binding, sample_type, &variable)?;
                self.bind_view(view, view_dimension, TextureUsages::TEXTURE_BINDING, &variable, contents)
            }
            (Resource::Texture(view), BindingType::StorageTexture { view_dimension, .. }) => {
                self.bind_view(view, view_dimension, TextureUsages::STORAGE_BINDING, &variable, contents)
            }
            (Resource::Sampler(sampler), BindingType::Sampler(_)) => {
                Ok(Bound::Sampler((*sampler.0.raw).clone()))
            }
            (Resource::Buffer(_) | Resource::DataTexture(_), _) => {
                Err(invalid(variable, "cannot take a buffer"))
            }
            (Resource::Texture(_), _) => Err(invalid(variable, "cannot take a texture")),
            (Resource::Sampler(_), _) => Err(invalid(variable, "cannot take a sampler")),
        }
    }

    fn check_buffer(
        &self,
        slice: &BufferSlice,
        binding: &Binding,
        usage: BufferUsages,
        variable: &str,
    ) -> Result<()> {
        let (buffer, start, size) = (&slice.buffer, slice.bytes.start, slice.size());
        buffer.expect_usage(usage)?;
        ensure!(
            start.is_multiple_of(OFFSET_ALIGNMENT),
            buffer,
            "is bound from byte {start}, which is not a multiple of {OFFSET_ALIGNMENT}"
        );
        let needed = binding.layout.as_ref().map_or(0, |layout| u64::from(layout.size()));
        ensure!(size >= needed, variable, "needs {needed} bytes, and {buffer} gives it {size}");
        let limit = match usage {
            BufferUsages::UNIFORM => Limit::UniformBufferBindingSize,
            _ if self.profile().has_compute() => Limit::StorageBufferBindingSize,
            _ => Limit::BufferSize,
        };
        Ok(self.profile().within(limit, buffer, format_args!("for {variable} a binding size of"), size)?)
    }

    fn check_sampled(
        &self,
        view: &TextureView,
        binding: &Binding,
        declared: TextureSampleType,
        variable: &str,
    ) -> Result<()> {
        let (texture, profile) = (&view.texture, self.profile());
        let actual = texture.format().sample_type(Some(view.part.aspect), None);
        match (declared, actual) {
            (
                TextureSampleType::Float { filterable: true },
                Some(TextureSampleType::Float { filterable: false }),
            ) => {
                let what = format!("filtering of {} for {variable}", format_name(texture.format()));
                let help = "require the feature, or mark the texture `unfiltered` in the pipeline and sample it with a nearest sampler";
                profile
                    .needs(Feature::Float32Filterable, texture, what)
                    .map_err(|violation| violation.with_help(help))?;
            }
            (TextureSampleType::Float { .. }, Some(TextureSampleType::Depth))
                if binding.is_only_loaded && binding.role == BindingRole::AsWritten =>
            {
                profile.forbid(
                    Rule::GlDepthAsFloatLoad,
                    texture,
                    format_args!("is depth, and is loaded as floats through {variable}"),
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    fn bind_view(
        &self,
        view: &TextureView,
        declared: TextureViewDimension,
        usage: TextureUsages,
        variable: &str,
        contents: &mut Contents,
    ) -> Result<Bound> {
        let texture = &view.texture;
        texture.expect_usage(usage)?;
        let mut view = view.clone();
        if view.part.dimension != declared {
            let (created, declared) = (dimension_name(view.part.dimension), dimension_name(declared));
            self.profile().forbid(
                Rule::BindingDimension,
                texture,
                format_args!("was created as {created}, but {variable} is {declared}"),
            )?;
        }
        view.part.dimension = declared;
        let raw = self.checked(view.raw(usage))?;
        contents.views.push(view);
        Ok(Bound::View(raw))
    }
}

impl Bound {
    fn raw(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(slice) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &slice.buffer.0.raw,
                offset: slice.bytes.start,
                size: wgpu::BufferSize::new(slice.size()),
            }),
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}
