//! What is checked when a texture is created.

use engine_compat::{Feature, Limit, Profile, Rule, format_name};
use wgpu::{TextureFormat as Format, TextureSampleType, TextureUsages, TextureViewDimension as Dimension};

use super::{TextureDesc, dimension_name};
use crate::error::{Result, ensure};

pub(super) fn check(desc: &TextureDesc, profile: &Profile) -> Result<()> {
    check_size(desc, profile)?;
    check_format(desc, profile)?;
    if desc.samples != 1 {
        check_multisampling(desc, profile)?;
    }
    Ok(())
}

fn check_size(desc: &TextureDesc, profile: &Profile) -> Result<()> {
    let [width, height, depth] = desc.size;
    ensure!(width > 0 && height > 0 && depth > 0, desc, "is empty: {width}x{height}x{depth}");
    let (side_limit, depth_limit, depth_name) = match desc.dimension {
        Dimension::D1 => (Limit::TextureDimension1d, Limit::TextureArrayLayers, "a layer count of"),
        Dimension::D3 => (Limit::TextureDimension3d, Limit::TextureDimension3d, "a depth of"),
        _ => (Limit::TextureDimension2d, Limit::TextureArrayLayers, "a layer count of"),
    };
    profile.within(side_limit, desc, "a width of", width)?;
    profile.within(side_limit, desc, "a height of", height)?;
    profile.within(depth_limit, desc, depth_name, depth)?;
    ensure!(
        (1..=desc.max_mips()).contains(&desc.mips),
        desc,
        "has {} mips; its size allows 1 to {}",
        desc.mips,
        desc.max_mips()
    );

    let layers_needed = match desc.dimension {
        Dimension::D2 => 1,
        Dimension::Cube => 6,
        _ => depth,
    };
    if depth != layers_needed {
        let problem =
            format!("is {} with {depth} layers, not {layers_needed}", dimension_name(desc.dimension));
        profile.forbid(Rule::DimensionLayers, desc, problem)?;
    }
    if desc.dimension == Dimension::CubeArray {
        profile.forbid(Rule::CubeArray, desc, "is a cube array")?;
    }
    let is_cube = matches!(desc.dimension, Dimension::Cube | Dimension::CubeArray);
    ensure!(!is_cube || width == height, desc, "is a cube, but its faces are {width}x{height}");
    Ok(())
}

fn check_format(desc: &TextureDesc, profile: &Profile) -> Result<()> {
    let (format, name, usage) = (desc.format, format_name(desc.format), desc.resolved_usage(profile));
    let mut needed = Feature::from_wgpu(format.required_features());
    ensure!(
        needed.len() == format.required_features().iter().count(),
        desc,
        "is {name}, which WebGPU does not have"
    );
    if format == Format::Rg11b10Ufloat && usage.contains(TextureUsages::RENDER_ATTACHMENT) {
        needed.insert(Feature::Rg11b10UfloatRenderable);
    }
    if format == Format::Bgra8Unorm && usage.contains(TextureUsages::STORAGE_BINDING) {
        needed.insert(Feature::Bgra8UnormStorage);
    }
    if desc.is_3d() {
        needed.extend(format.is_bcn().then_some(Feature::TextureCompressionBcSliced3d));
        needed.extend(format.is_astc().then_some(Feature::TextureCompressionAstcSliced3d));
    }
    needed.into_iter().try_for_each(|feature| profile.needs(feature, desc, &name))?;

    if format == Format::Bgra8UnormSrgb {
        profile.forbid(Rule::BgraSrgb, desc, format_args!("is {name}"))?;
    }
    if let Some(view_format) = desc.view_format {
        profile.forbid(
            Rule::ViewFormat,
            desc,
            format_args!("is {name}, with views of {}", format_name(view_format)),
        )?;
    }
    if usage.contains(TextureUsages::STORAGE_BINDING) {
        profile.forbid(Rule::NoStorage, desc, "is a storage texture")?;
        if matches!(format, Format::Rg32Uint | Format::Rg32Sint | Format::Rg32Float) {
            profile.forbid(Rule::Rg32Storage, desc, format_args!("is a storage texture of {name}"))?;
        }
    }
    let unsupported = usage - desc.abilities(profile).allowed_usages;
    ensure!(unsupported.is_empty(), desc, "is {name}, which does not allow {unsupported:?}");
    Ok(())
}

fn check_multisampling(desc: &TextureDesc, profile: &Profile) -> Result<()> {
    let name = format_name(desc.format);
    ensure!(desc.samples == 4, desc, "has {} samples; WebGPU has 1 or 4", desc.samples);
    ensure!(desc.dimension == Dimension::D2, desc, "is multisampled, so it must be 2d");
    if matches!(desc.format, Format::Rgba16Float | Format::R32Float) {
        profile.forbid(Rule::MultisampledFloat, desc, format_args!("is {name} with 4 samples"))?;
    }
    let is_integer = matches!(
        desc.format.sample_type(None, None),
        Some(TextureSampleType::Uint | TextureSampleType::Sint)
    );
    if is_integer && desc.format.has_color_aspect() {
        profile.forbid(Rule::MultisampledInteger, desc, format_args!("is {name} with 4 samples"))?;
    }
    if desc.resolved_usage(profile).contains(TextureUsages::TEXTURE_BINDING) {
        profile.forbid(Rule::GlMultisampledBinding, desc, "has 4 samples and TEXTURE_BINDING")?;
    }
    ensure!(
        desc.abilities(profile).flags.sample_count_supported(4),
        desc,
        "is {name}, which cannot be multisampled"
    );
    Ok(())
}
