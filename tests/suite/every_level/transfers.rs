//! Texels on their way to and from the GPU, where GLES promises less than WebGPU.

#[path = "../../guest/formats.rs"]
mod formats;

use engine_core::{
    gpu::{ColorTarget, RenderTargets, Rule, SamplerDesc, TextureDesc, TextureFormat::*},
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, Result, draw, gpu, gpu_with, logged_warnings, read};

#[test]
fn every_colour_format_comes_back_as_it_was_written() -> Result {
    pollster::block_on(formats::each_comes_back_as_it_was_written(&gpu()))?;
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

#[test]
fn the_first_byte_of_bgra_is_blue() -> Result {
    let gpu = gpu();
    let texture = gpu.texture(&TextureDesc::d2("bgra", Bgra8Unorm, 1, 1))?;
    gpu.write_texture(&texture.region(), &[10_u8, 20, 30, 40])?;
    let text = format!(
        "{FULLSCREEN_VERTEX} @group(0) @binding(0) var t: texture_2d<f32>;
        @fragment fn fragment() -> @location(0) vec4f {{ return textureLoad(t, vec2u(), 0); }}"
    );
    let desc = PipelineDesc::new(Shader::new("load", text));
    assert_eq!(draw::<u8>(&gpu, &desc, &[("t", texture.into())], Rgba8Unorm, [1, 1])?, [30, 20, 10, 40]);
    Ok(())
}

#[test]
fn a_scissor_does_not_clip_the_resolve() -> Result {
    let (gpu, desc) = (gpu(), TextureDesc::d2("target", Rgba8Unorm, 2, 1));
    let (samples, plain) = (gpu.texture(&desc.clone().samples(4))?, gpu.texture(&desc)?);
    let targets =
        RenderTargets::new("resolve").color(ColorTarget::clear(&samples, [1.0; 4]).resolve_to(&plain));
    let mut encoder = gpu.encoder("resolve");
    encoder.render(&targets, |pass| pass.set_scissor([0, 0, 1, 1]))?;
    encoder.submit()?;
    assert_eq!(read::<u8>(&gpu, &plain.region())?, [255; 8]);
    Ok(())
}

#[test]
fn float32_is_filtered_wherever_that_is_granted() -> Result {
    let gpu = gpu_with(Requirements::default().prefer_feature(Feature::Float32Filterable));
    let texture = gpu.texture(&TextureDesc::d2("floats", R32Float, 2, 1))?;
    gpu.write_texture(&texture.region(), &[0.2_f32, 0.6])?;
    let text = format!(
        "{FULLSCREEN_VERTEX} @group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
        @fragment fn fragment() -> @location(0) vec4f {{ return textureSample(t, s, vec2f(0.5)); }}"
    );
    let bindings = [("t", texture.into()), ("s", gpu.sampler(SamplerDesc::LINEAR)?.into())];
    let red =
        draw::<u8>(&gpu, &PipelineDesc::new(Shader::new("filter", text)), &bindings, Rgba8Unorm, [1, 1]);
    let expected =
        if gpu.capabilities().has_filterable_float32() { Ok(102) } else { Err(Some(Rule::Feature)) };
    assert_eq!(red.map(|texel| texel[0]).map_err(|error| error.rule()), expected);
    Ok(())
}
