use std::collections::BTreeMap;

use naga::{
    AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, ScalarKind, StorageAccess, TypeInner,
};
use wgpu_types::{
    BindingType, BufferBindingType, BufferSize, SamplerBindingType, ShaderStages, StorageTextureAccess,
    TextureSampleType, TextureViewDimension,
};

use crate::{BindingRole, ShaderStage, TypeLayout, VariantOptions, lower::Replacements, module::Module};

/// An entry point that a variant was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct EntryPoint {
    /// The function's name.
    pub name: String,
    /// The entry point's shader stage.
    pub stage: ShaderStage,
    /// A compute entry point's workgroup size, with overrides applied.
    pub workgroup_size: [u32; 3],
    /// How many of `vertex_index` and `instance_index` the entry point reads.
    pub index_builtins: u32,
}

/// A resource that the chosen entry points use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Binding {
    /// The variable's name in the author's source. Lowering can give one name several bindings.
    pub name: String,
    /// The `@group` index.
    pub group: u32,
    /// The `@binding` index.
    pub binding: u32,
    /// The shader stages that use the binding.
    pub stages: ShaderStages,
    /// The binding's type in a bind group layout.
    pub ty: BindingType,
    /// How lowering changed the binding.
    pub role: BindingRole,
    /// Whether the binding is a texture that no sampler is used with.
    pub is_only_loaded: bool,
    /// The memory layout of a buffer's contents.
    pub layout: Option<TypeLayout>,
}

pub(crate) fn bindings(
    module: &Module,
    entries: &[usize],
    replacements: &Replacements,
    options: &VariantOptions,
) -> Vec<Binding> {
    let mut stages = BTreeMap::<_, ShaderStages>::new();
    let mut pairs = Vec::new();
    for &entry in entries {
        let stage = ShaderStage::of(&module.ir.entry_points[entry]).flag();
        for global in module.globals_of(entry) {
            *stages.entry(global).or_insert(stage) |= stage;
        }
        pairs.extend(
            module.info.get_entry_point(entry).sampling_set.iter().map(|pair| (pair.image, pair.sampler)),
        );
    }
    let replacement = |global| replacements.get(module.name_of(global));
    let is_unfilterable = |texture| {
        matches!(module.type_of(texture), TypeInner::Image { class: ImageClass::Depth { .. }, .. })
            || matches!(module.type_of(texture), TypeInner::Image { class: ImageClass::Sampled { kind, .. }, .. } if *kind != ScalarKind::Float)
            || replacement(texture).is_some()
            || options.unfiltered.contains(module.name_of(texture))
    };

    let bindings = stages.into_iter().filter_map(|(global, stages)| {
        let variable = &module.ir.global_variables[global];
        let slot = variable.binding?;
        let is_sampled = pairs.iter().any(|&(texture, _)| texture == global);
        let filters = match module.type_of(global) {
            TypeInner::Sampler { .. } => {
                !pairs.iter().any(|&(texture, sampler)| sampler == global && is_unfilterable(texture))
            }
            _ => is_sampled && !is_unfilterable(global),
        };
        let ty = binding_type(module, global, filters);
        let written =
            matches!(ty, BindingType::Buffer { .. }).then(|| TypeLayout::of(&module.ir, variable.ty));
        let replacement = replacement(global);
        Some(Binding {
            name: replacement
                .map_or(module.name_of(global), |replacement| &replacement.written_name)
                .to_owned(),
            group: slot.group,
            binding: slot.binding,
            stages,
            is_only_loaded: !is_sampled && matches!(ty, BindingType::Texture { .. }),
            ty,
            role: replacement.map_or(BindingRole::AsWritten, |replacement| replacement.role),
            layout: replacement.and_then(|replacement| replacement.layout.clone()).or(written),
        })
    });
    let mut bindings: Vec<_> = bindings.collect();
    bindings.sort_by_cached_key(|binding| u64::from(binding.group) << 32 | u64::from(binding.binding));
    bindings
}

fn binding_type(module: &Module, global: Handle<GlobalVariable>, filters: bool) -> BindingType {
    let buffer = |ty| BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: BufferSize::new(module.size_of(global).into()),
    };
    match (module.ir.global_variables[global].space, module.type_of(global)) {
        (AddressSpace::Storage { access }, _) => {
            buffer(BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) })
        }
        (_, TypeInner::Sampler { comparison: true }) => BindingType::Sampler(SamplerBindingType::Comparison),
        (_, TypeInner::Sampler { .. }) if filters => BindingType::Sampler(SamplerBindingType::Filtering),
        (_, TypeInner::Sampler { .. }) => BindingType::Sampler(SamplerBindingType::NonFiltering),
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            texture_type(view_dimension(dim, arrayed), class, filters)
        }
        _ => buffer(BufferBindingType::Uniform),
    }
}

fn view_dimension(dimension: ImageDimension, arrayed: bool) -> TextureViewDimension {
    match (dimension, arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    }
}

fn texture_type(view_dimension: TextureViewDimension, class: ImageClass, filterable: bool) -> BindingType {
    let sampled =
        |sample_type, multisampled| BindingType::Texture { sample_type, view_dimension, multisampled };
    match class {
        ImageClass::Sampled { kind: ScalarKind::Uint, multi } => sampled(TextureSampleType::Uint, multi),
        ImageClass::Sampled { kind: ScalarKind::Sint, multi } => sampled(TextureSampleType::Sint, multi),
        ImageClass::Sampled { multi, .. } => sampled(TextureSampleType::Float { filterable }, multi),
        ImageClass::Depth { multi } => sampled(TextureSampleType::Depth, multi),
        ImageClass::External => BindingType::ExternalTexture,
        ImageClass::Storage { format, access } => BindingType::StorageTexture {
            access: match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
                (true, true) => StorageTextureAccess::ReadWrite,
                (true, false) => StorageTextureAccess::ReadOnly,
                (false, _) => StorageTextureAccess::WriteOnly,
            },
            format: wgpu_naga_bridge::map_storage_format_from_naga(format),
            view_dimension,
        },
    }
}
