use engine_core::{
    gpu::{
        ColorTarget, DepthTarget, GpuError, Load, RenderTargets, SamplerDesc, Texture, TextureDesc,
        TextureFormat::*,
    },
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, Result, draw, gpu, read};

fn color_of(layer: u32, mip: u32) -> [u8; 4] {
    [20 * layer as u8 + 10, 50 * mip as u8 + 5, 250 - 17 * layer as u8, 255]
}

fn fill(gpu: &Gpu, texture: &Texture, layer: u32, mip: u32, color: [u8; 4]) -> Result {
    let texels = (texture.width() >> mip).max(1) * (texture.height() >> mip).max(1);
    Ok(gpu.write_texture(&texture.region().layer(layer).mip(mip), &vec![color; texels as usize])?)
}

/// Samples layer x at mip y, for every x and y.
fn sample_all(
    gpu: &Gpu,
    texture: &Texture,
    ty: &str,
    coordinates: &str,
    layers: u32,
) -> Result<Vec<[u8; 4]>> {
    let text = format!(
        "{FULLSCREEN_VERTEX}
        @group(0) @binding(0) var t: {ty}<f32>;
        @group(0) @binding(1) var s: sampler;
        @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4f {{
            var axes = array(vec3f(1, 0, 0), vec3f(-1, 0, 0), vec3f(0, 1, 0), vec3f(0, -1, 0), vec3f(0, 0, 1), vec3f(0, 0, -1));
            return textureSampleLevel(t, s, {coordinates}, floor(p.y));
        }}"
    );
    let bindings = [("t", texture.into()), ("s", gpu.sampler(SamplerDesc::NEAREST)?.into())];
    Ok(draw(
        gpu,
        &PipelineDesc::new(Shader::new("sample", text)),
        &bindings,
        Rgba8Unorm,
        [layers, texture.mips()],
    )?)
}

/// Checks written mips and then generated ones, both by sampling and by reading back.
fn check_layers(gpu: &Gpu, desc: TextureDesc, ty: &str, coordinates: &str) -> Result {
    let texture = gpu.texture(&desc.all_mips())?;
    let parts: Vec<_> =
        (0..texture.mips()).flat_map(|mip| (0..texture.layers()).map(move |layer| (layer, mip))).collect();
    let check = |expected: &dyn Fn(u32, u32) -> [u8; 4]| {
        let colors: Vec<_> = parts.iter().map(|&(layer, mip)| expected(layer, mip)).collect();
        assert_eq!(sample_all(gpu, &texture, ty, coordinates, texture.layers())?, colors);
        for (&(layer, mip), color) in parts.iter().zip(colors) {
            let texels: Vec<[u8; 4]> = read(gpu, &texture.region().layer(layer).mip(mip))?;
            assert_eq!(texels, vec![color; 64 >> (2 * mip)], "layer {layer}, mip {mip}");
        }
        anyhow::Ok(())
    };
    parts.iter().try_for_each(|&(layer, mip)| fill(gpu, &texture, layer, mip, color_of(layer, mip)))?;
    check(&color_of)?;
    generate_mips(gpu, &texture)?;
    check(&|layer, _| color_of(layer, 0))
}

fn generate_mips(gpu: &Gpu, texture: &Texture) -> Result {
    let mut encoder = gpu.encoder("mips");
    encoder.generate_mips(texture)?;
    Ok(encoder.submit().map(drop)?)
}

#[test]
fn each_face_and_mip_of_a_cube_has_its_colour() -> Result {
    check_layers(&gpu(), TextureDesc::cube("cube", Rgba8Unorm, 8), "texture_cube", "axes[u32(p.x)]")
}

#[test]
fn each_layer_and_mip_of_an_array_has_its_colour() -> Result {
    let gpu = gpu();
    for layers in [1, 2, 6, 7, 12] {
        check_layers(
            &gpu,
            TextureDesc::d2_array("array", Rgba8Unorm, 8, 8, layers),
            "texture_2d_array",
            "vec2f(0.5), u32(floor(p.x))",
        )?;
    }
    check_layers(&gpu, TextureDesc::d2("plain", Rgba8Unorm, 8, 8), "texture_2d", "vec2f(0.5)")
}

#[test]
fn each_slice_of_a_3d_texture_has_its_colour() -> Result {
    let gpu = gpu();
    let texture = gpu.texture(&TextureDesc::d3("volume", Rgba8Unorm, 4, 2, 5))?;
    let colors: Vec<_> = (0..5).map(|slice| color_of(slice, 0)).collect();
    gpu.write_texture(&texture.region(), &colors.iter().flat_map(|&color| [color; 8]).collect::<Vec<_>>())?;
    assert_eq!(sample_all(&gpu, &texture, "texture_3d", "vec3f(0.5, 0.5, p.x / 5.0)", 5)?, colors);
    assert_eq!(read::<[u8; 4]>(&gpu, &texture.region().layer(3))?, [colors[3]; 8]);
    Ok(())
}

#[test]
fn a_cube_face_keeps_its_orientation_through_mips_and_readback() -> Result {
    let gpu = gpu();
    let cube = gpu.texture(&TextureDesc::cube("cube", R8Unorm, 4).all_mips())?;
    let quadrants: [u8; 16] = [10, 10, 60, 60, 10, 10, 60, 60, 120, 120, 250, 250, 120, 120, 250, 250];
    gpu.write_texture(&cube.region(), &[quadrants; 6])?;
    generate_mips(&gpu, &cube)?;
    for face in 0..6 {
        assert_eq!(read::<u8>(&gpu, &cube.region().layer(face))?, quadrants, "face {face}");
        assert_eq!(read::<u8>(&gpu, &cube.region().layer(face).mip(1))?, [10, 60, 120, 250], "face {face}");
        assert_eq!(read::<u8>(&gpu, &cube.region().layer(face).rect(1, 2, 2, 1))?, [120, 250], "face {face}");
    }
    Ok(())
}

#[test]
fn srgb_mips_average_light_and_not_bytes() -> Result {
    let gpu = gpu();
    // Half of white's light is 1.055 * 0.5^(1/2.4) - 0.055 = 0.7354, or 187.5 of 255. Alpha is always linear.
    for (format, expected) in [(Rgba8UnormSrgb, 187.5), (Rgba8Unorm, 127.5)] {
        let texture = gpu.texture(&TextureDesc::d2("checker", format, 2, 2).all_mips())?;
        gpu.write_texture(&texture.region(), &[[0_u8; 4], [255; 4], [255; 4], [0; 4]])?;
        generate_mips(&gpu, &texture)?;
        let [red, _, _, alpha] = read::<[u8; 4]>(&gpu, &texture.region().mip(1))?[0].map(f32::from);
        assert!((red - expected).abs() <= 1.0 && (alpha - 127.5).abs() <= 1.0, "{format:?}: {red}, {alpha}");
    }
    Ok(())
}

#[test]
fn odd_sizes_lose_no_row_or_column() -> Result {
    let gpu = gpu();
    // Each of the two texels covers two and a half of the five: (0 + 50 + 100 / 2) / 2.5, and (100 / 2 + 0 + 250) / 2.5.
    for (width, height) in [(5, 1), (1, 5)] {
        let line = gpu.texture(&TextureDesc::d2("line", R8Unorm, width, height).all_mips())?;
        gpu.write_texture(&line.region(), &[0_u8, 50, 100, 0, 250])?;
        generate_mips(&gpu, &line)?;
        assert_eq!(read::<u8>(&gpu, &line.region().mip(1))?, [40, 120]);
        assert_eq!(read::<u8>(&gpu, &line.region().mip(2))?, [80]);
    }
    let square = gpu.texture(&TextureDesc::d2("corner", R8Unorm, 3, 3).all_mips())?;
    gpu.write_texture(&square.region(), &[0_u8, 0, 0, 0, 0, 0, 0, 0, 225])?;
    generate_mips(&gpu, &square)?;
    assert_eq!(read::<u8>(&gpu, &square.region().mip(1))?, [25]);
    Ok(())
}

#[test]
fn depth_is_read_back_bit_for_bit() -> Result {
    let gpu = gpu();
    let depth = gpu.texture(&TextureDesc::d2_array("depth", Depth32Float, 3, 2, 2))?;
    let mut encoder = gpu.encoder("clear");
    for (layer, value) in [(0, 0.123_456_79), (1, 0.75)] {
        let targets = RenderTargets::new("clear")
            .depth(DepthTarget::new(depth.attachment(layer, 0)?, Load::Clear(value)));
        encoder.render(&targets, |_| anyhow::Ok(()))?;
    }
    encoder.submit()?;
    assert_eq!(read::<f32>(&gpu, &depth.region().layer(0))?, [0.123_456_79; 6]);
    assert_eq!(read::<f32>(&gpu, &depth.region().layer(1))?, [0.75; 6]);
    Ok(())
}

#[test]
fn a_format_that_cannot_be_drawn_to_is_read_back_as_half_floats() -> Result {
    let gpu = gpu();
    let texture = gpu.texture(&TextureDesc::d3("signed", Rg8Snorm, 1, 1, 2))?;
    gpu.write_texture(&texture.region(), &[0_i8, 0, 127, -127])?;
    assert_eq!(
        read::<half::f16>(&gpu, &texture.region().layer(1))?,
        [1.0, -1.0, 0.0, 1.0].map(half::f16::from_f32)
    );
    Ok(())
}

#[test]
fn copies_reach_every_layer_of_every_dimension() -> Result {
    let gpu = gpu();
    let shapes = [
        TextureDesc::cube("cube", Rgba8Unorm, 4),
        TextureDesc::d2_array("array", Rgba8Unorm, 4, 4, 6),
        TextureDesc::d3("volume", Rgba8Unorm, 4, 4, 6),
    ];
    for (from, to) in shapes.iter().flat_map(|from| shapes.iter().map(move |to| (from, to))) {
        let (source, copy) = (gpu.texture(from)?, gpu.texture(to)?);
        (0..6).try_for_each(|layer| fill(&gpu, &source, layer, 0, color_of(layer, 0)))?;
        let mut encoder = gpu.encoder("copy");
        encoder.copy_texture(&source.region(), &copy.region())?;
        encoder.submit()?;
        for layer in 0..6 {
            assert_eq!(
                read::<[u8; 4]>(&gpu, &copy.region().layer(layer))?,
                [color_of(layer, 0); 16],
                "{from} to {to}, layer {layer}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_wrong_region_or_length_is_an_error_that_names_the_texture() -> Result {
    let gpu = gpu();
    let texture = gpu.texture(&TextureDesc::d2("small", Rgba8Unorm, 2, 2))?;
    let regions = [
        texture.region().mip(40),
        texture.region().layer(1),
        texture.region().rect(u32::MAX, 0, 2, 2),
        texture.region().rect(0, 0, 1, 1),
    ];
    for region in regions {
        let message = gpu.write_texture(&region, &[0_u8; 16]).unwrap_err().to_string();
        assert!(message.starts_with("texture \"small\""), "{message}");
    }
    Ok(())
}

#[test]
fn a_multisampled_target_resolves() -> Result {
    let (gpu, desc) = (gpu(), TextureDesc::d2("target", Rgba8Unorm, 1, 1));
    let (samples, plain) = (gpu.texture(&desc.clone().samples(4))?, gpu.texture(&desc)?);
    let target = ColorTarget::clear(&samples, [1.0, 0.2, 0.0, 1.0]).resolve_to(&plain);
    let mut encoder = gpu.encoder("resolve");
    encoder.render(&RenderTargets::new("resolve").color(target), |_| Ok::<_, GpuError>(()))?;
    encoder.submit()?;
    assert_eq!(read::<[u8; 4]>(&gpu, &plain.region())?, [[255, 51, 0, 255]]);
    Ok(())
}
