//! What an image's header says about its texels is honoured, or refused by name.

use engine_core::{
    assets::{LoadOptions, Source, load_environment, load_image},
    scene::{BlockFamily, BlockFormat, EnvironmentMap, Texels},
};
use pollster::block_on;

use crate::support::{
    Result,
    ktx::{self, Format},
};

fn texels(file: Vec<u8>) -> Result<Texels> {
    let mut options = LoadOptions::default();
    (options.block_families, options.max_texture_size) = (vec![BlockFamily::Bc], 8);
    Ok(block_on(load_image(Source::bytes("image", file), &options))?.texels().clone())
}

#[test]
fn radiance_signatures_orientations_and_exposures() -> Result {
    let file = |header: &str| {
        [header.as_bytes(), [128, 0, 0, 129, 128, 0, 0, 130, 128, 0, 0, 131, 128, 0, 0, 132].as_slice()]
            .concat()
    };
    for (header, reds) in [
        ("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n", [1.0, 2.0, 4.0, 8.0]),
        ("#?RADIANCE\r\n# from Windows\r\n\r\n+Y 2 +X 2\r\n", [4.0, 8.0, 1.0, 2.0]),
        ("#?RADIANCE\n\n-Y 2 -X 2\n", [2.0, 1.0, 8.0, 4.0]),
        ("#?RADIANCE\nEXPOSURE=2\nEXPOSURE= 4e0\nCOLORCORR=0.5 1 1\n\n-Y 2 +X 2\n", [0.25, 0.5, 1.0, 2.0]),
    ] {
        assert_eq!(texels(file(header))?, Texels::RgbF32(reds.map(|red| [red, 0.0, 0.0]).into()), "{header}");
    }
    for (header, cause) in [
        ("#?RADIANCE\n\n+X 2 -Y 2\n", "orientation"),
        ("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 2 +X 2\n", "xyze"),
        ("#?RADIANCE\n", "no end"),
    ] {
        assert!(texels(file(header)).unwrap_err().to_string().contains(cause), "{cause}");
    }
    Ok(())
}

#[test]
fn one_texel_that_is_no_number_leaves_the_rest_of_an_oversize_exr() -> Result {
    for odd in [f32::INFINITY, f32::NAN, f32::MAX] {
        let (mut sky, mut file) = (
            image::Rgb32FImage::from_pixel(32, 16, [0.5, 2.0, 0.01].into()),
            std::io::Cursor::new(Vec::new()),
        );
        sky[(0, 0)] = [odd; 3].into();
        sky.write_to(&mut file, image::ImageFormat::OpenExr)?;
        let Texels::RgbF32(small) = texels(file.into_inner())? else { panic!("it is not HDR") };
        assert!(small.as_flattened().iter().all(|value| value.is_finite()));
        assert!(
            engine_core::glam::Vec3::from(small[20]).abs_diff_eq([0.5, 2.0, 0.01].into(), 1e-4),
            "{odd}: {:?}",
            small[20]
        );
    }
    Ok(())
}

#[test]
fn ktx2_orientations_and_swizzles() -> Result {
    let [a, b, c, d] = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]];
    let plain = |key, value| {
        texels(ktx::with_key(ktx::file(Format::Rgba8Srgb, 2, 1, [a, b, c, d].as_flattened()), key, value))
    };
    assert_eq!(plain("KTXorientation", "ru")?, Texels::Rgba8(vec![c, d, a, b]));
    assert_eq!(plain("KTXorientation", "ld")?, Texels::Rgba8(vec![b, a, d, c]));
    assert_eq!(
        plain("KTXswizzle", "a0r1")?,
        Texels::Rgba8([a, b, c, d].map(|[r, .., a]| [a, 0, r, 255]).into())
    );
    let basis = ktx::with_key(ktx::file(Format::Uastc, 4, 1, &ktx::uastc_block(a)), "KTXswizzle", "bgra");
    assert_eq!(texels(basis)?, Texels::Rgba8(vec![[3, 2, 1, 4]; 16]));
    for (key, value) in [("KTXorientation", "ru"), ("KTXswizzle", "bgra"), ("KTXswizzle", "xyz")] {
        let message = texels(ktx::with_key(ktx::file(Format::Bc1Srgb, 4, 1, &[0; 8]), key, value))
            .unwrap_err()
            .to_string();
        assert!(message.contains(key), "{message}");
    }
    assert!(matches!(
        texels(ktx::file(Format::Bc1RgbSrgb, 4, 1, &[0; 8]))?,
        Texels::Blocks { format: BlockFormat::Bc1Rgb, .. }
    ));
    Ok(())
}

#[test]
fn a_sky_of_linear_bytes_is_not_taken_for_srgb() -> Result {
    let file = ktx::file(Format::Rgba8Unorm, 1, 1, &[51, 0, 255, 255]);
    let sky = block_on(load_environment(Source::bytes("sky.ktx2", file.clone()), &LoadOptions::default()))?;
    let EnvironmentMap::Equirectangular(image) = sky.map() else { panic!("it is a cube") };
    assert_eq!(
        (image.texels(), texels(file)?),
        (&Texels::RgbF32(vec![[0.2, 0.0, 1.0]]), Texels::Rgba8(vec![[51, 0, 255, 255]]))
    );
    Ok(())
}
