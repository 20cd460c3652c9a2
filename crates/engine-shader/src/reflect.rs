//! What a pipeline must know of a shader: its entry points, and the resources that they use.

use wgpu_types::{
    BindingType, BufferBindingType, BufferSize, SamplerBindingType, ShaderStages, StorageTextureAccess,
    TextureFormat, TextureSampleType, TextureViewDimension,
};

use crate::{
    BindingRole, ShaderStage, TypeLayout, VariantOptions,
    lower::Replacements,
    program::{Global, Named, Program, Slot, Space},
    syntax::{Kind, Problem},
};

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
    /// How many of `vertex_index` and `instance_index` the entry point reads. Only the checks count them.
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

pub(crate) fn entry_point(
    program: &Program,
    entry: Global,
    options: &VariantOptions,
) -> Result<EntryPoint, Problem> {
    let stage = program.stage_of(entry).unwrap_or(ShaderStage::Compute);
    let mut workgroup_size = [u32::from(stage == ShaderStage::Compute); 3];
    let lengths = program.tokens.attribute(program[entry].tokens.start, "workgroup_size").unwrap_or_default();
    for (length, written) in workgroup_size.iter_mut().zip(lengths) {
        *length = program.integer(written, &|key| {
            options.constants().find(|&(name, _)| name == key).map(|(_, value)| value)
        })?;
    }
    Ok(EntryPoint { name: program[entry].name.to_owned(), stage, workgroup_size, index_builtins: 0 })
}

pub(crate) fn bindings(
    program: &Program,
    entries: &[Global],
    replacements: &Replacements,
    options: &VariantOptions,
) -> Result<Vec<Binding>, Problem> {
    let used =
        Vec::from_iter(entries.iter().map(|&entry| (program.stage_of(entry), program.variables_of(entry))));
    let pairs = program.sampling_pairs(entries);
    let is_unfilterable = |texture: Global| {
        let name = program[texture].name;
        let holds_floats = program
            .named_type_of(texture)
            .is_ok_and(|ty| matches!(sample_type(program, &ty, true), TextureSampleType::Float { .. }));
        !holds_floats || replacements.contains_key(name) || options.unfiltered.contains(name)
    };

    let mut bindings = Vec::<Binding>::new();
    for variable in program.all(Kind::Variable) {
        let users = used.iter().filter(|(_, variables)| variables.binary_search(&variable).is_ok());
        let stages =
            users.filter_map(|&(stage, _)| stage).fold(ShaderStages::NONE, |all, stage| all | stage.flag());
        if stages.is_empty() {
            continue;
        }
        let Some(Slot { group, binding }) = program.slot_of(variable)? else { continue };
        let is_sampled = pairs.iter().any(|pair| pair.texture == variable);
        let (ty, layout) = match program.space_of(variable) {
            Some(space) => {
                program.type_of(variable).map(|ty| (buffer_type(space, ty.size()), Some(ty.layout())))?
            }
            None => {
                let named = program.named_type_of(variable)?;
                let ty = match named.word {
                    "sampler_comparison" => BindingType::Sampler(SamplerBindingType::Comparison),
                    "sampler"
                        if pairs
                            .iter()
                            .any(|pair| pair.sampler == variable && is_unfilterable(pair.texture)) =>
                    {
                        BindingType::Sampler(SamplerBindingType::NonFiltering)
                    }
                    "sampler" => BindingType::Sampler(SamplerBindingType::Filtering),
                    word => texture_type(program, &named, is_sampled && !is_unfilterable(variable))
                        .ok_or_else(|| {
                            program.tokens.problem(
                                program[variable].name_at,
                                format!("the engine cannot bind this `{word}`"),
                            )
                        })?,
                };
                (ty, None)
            }
        };
        let replacement = replacements.get(program[variable].name);
        let found = Binding {
            name: replacement
                .map_or(program[variable].name, |replacement| &replacement.written_name)
                .to_owned(),
            group,
            binding,
            stages,
            is_only_loaded: !is_sampled && matches!(ty, BindingType::Texture { .. }),
            ty,
            role: replacement.map_or(BindingRole::AsWritten, |replacement| replacement.role),
            layout: replacement.and_then(|replacement| replacement.layout.clone()).or(layout),
        };
        bindings.insert(
            bindings.partition_point(|other| (other.group, other.binding) <= (group, binding)),
            found,
        );
    }
    Ok(bindings)
}

fn buffer_type(space: Space, size: u32) -> BindingType {
    let ty = match space {
        Space::Uniform => BufferBindingType::Uniform,
        Space::Storage { read_only } => BufferBindingType::Storage { read_only },
    };
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: BufferSize::new(size.into()) }
}

fn sample_type(program: &Program, texture: &Named, filterable: bool) -> TextureSampleType {
    let scalar = texture.arguments.first().and_then(|scalar| program.named_type(scalar.clone()).ok());
    match scalar.map(|scalar| scalar.word) {
        Some("u32") => TextureSampleType::Uint,
        Some("i32") => TextureSampleType::Sint,
        _ if texture.word.starts_with("texture_depth") => TextureSampleType::Depth,
        _ => TextureSampleType::Float { filterable },
    }
}

fn texture_type(program: &Program, texture: &Named, filterable: bool) -> Option<BindingType> {
    use TextureViewDimension::{Cube, CubeArray, D1, D2, D2Array, D3};
    if texture.word == "texture_external" {
        return Some(BindingType::ExternalTexture);
    }
    let endings = [
        ("1d", D1),
        ("2d", D2),
        ("2d_array", D2Array),
        ("3d", D3),
        ("cube", Cube),
        ("cube_array", CubeArray),
    ];
    let (_, view_dimension) = endings.into_iter().find(|(ending, _)| texture.word.ends_with(ending))?;
    let [format, access] = &texture.arguments[..] else {
        let (sample_type, multisampled) =
            (sample_type(program, texture, filterable), texture.word.contains("multisampled"));
        return Some(BindingType::Texture { sample_type, view_dimension, multisampled });
    };
    let access = match program.tokens.get(access.start) {
        "read" => StorageTextureAccess::ReadOnly,
        "read_write" => StorageTextureAccess::ReadWrite,
        _ => StorageTextureAccess::WriteOnly,
    };
    Some(BindingType::StorageTexture {
        access,
        format: storage_format(program.tokens.get(format.start))?,
        view_dimension,
    })
}

/// The texel formats that a device can be granted.
fn storage_format(name: &str) -> Option<TextureFormat> {
    Some(match name {
        "rgba8unorm" => TextureFormat::Rgba8Unorm,
        "rgba8snorm" => TextureFormat::Rgba8Snorm,
        "rgba8uint" => TextureFormat::Rgba8Uint,
        "rgba8sint" => TextureFormat::Rgba8Sint,
        "bgra8unorm" => TextureFormat::Bgra8Unorm,
        "rgba16uint" => TextureFormat::Rgba16Uint,
        "rgba16sint" => TextureFormat::Rgba16Sint,
        "rgba16float" => TextureFormat::Rgba16Float,
        "r32uint" => TextureFormat::R32Uint,
        "r32sint" => TextureFormat::R32Sint,
        "r32float" => TextureFormat::R32Float,
        "rg32uint" => TextureFormat::Rg32Uint,
        "rg32sint" => TextureFormat::Rg32Sint,
        "rg32float" => TextureFormat::Rg32Float,
        "rgba32uint" => TextureFormat::Rgba32Uint,
        "rgba32sint" => TextureFormat::Rgba32Sint,
        "rgba32float" => TextureFormat::Rgba32Float,
        _ => return None,
    })
}
