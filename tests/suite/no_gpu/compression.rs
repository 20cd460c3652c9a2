use engine_core::{
    assets::{LoadOptions, Source, load_environment, load_image},
    prelude::*,
    scene::{BlockFamily, EnvironmentMap, Image, Texels},
};
use half::f16;
use pollster::block_on;

use crate::support::{
    Result,
    gltf::Gltf,
    ktx::{self, Format},
    rigs,
};

fn triangles(file: &Gltf) -> Result<Vec<[Vec3; 3]>> {
    let (model, mut scene) = (file.load()?, Scene::default());
    assert_eq!(model.warnings(), [""; 0]);
    let root = scene.spawn(&model)?;
    Ok(scene.triangles(root)?)
}

/// Encoders reorder triangles and rotate their corners, but keep the winding.
#[test]
fn compressed_and_quantized_files_hold_the_triangles_of_the_plain_one() -> Result {
    let ring = rigs::ring();
    let plain = triangles(&rigs::plain(&ring))?;
    let meshopt =
        ["EXT_meshopt_compression", "KHR_meshopt_compression"].map(|name| rigs::meshopt(&ring, name));
    for file in [rigs::draco(&ring), rigs::quantized(&ring)].iter().chain(&meshopt) {
        let decoded = triangles(file)?;
        let is_same = |a: &[Vec3; 3], b: &[Vec3; 3]| {
            (0..3).any(|turn| (0..3).all(|corner| a[corner].abs_diff_eq(b[(corner + turn) % 3], 2e-4)))
        };
        assert_eq!(decoded.len(), plain.len());
        assert!(
            plain.iter().all(|a| decoded.iter().any(|b| is_same(a, b))),
            "{}",
            file.json["extensionsUsed"]
        );
    }
    Ok(())
}

fn load(file: Vec<u8>, families: &[BlockFamily]) -> Result<Image> {
    let mut options = LoadOptions::default();
    options.block_families = families.to_vec();
    Ok(block_on(load_image(Source::bytes("image.ktx2", file), &options))?)
}

#[test]
fn basis_data_is_transcoded_to_the_granted_family() -> Result {
    let file = ktx::with_mips(Format::Uastc, 4, 1, &ktx::uastc_block([200, 100, 50, 255]), 3);
    assert_eq!(*load(file.clone(), &[])?.texels(), Texels::Rgba8(vec![[200, 100, 50, 255]; 16]));
    for family in [BlockFamily::Bc, BlockFamily::Astc, BlockFamily::Etc2] {
        let image = load(file.clone(), &[family])?;
        assert!(
            matches!(image.texels(), Texels::Blocks { format, .. } if format.family() == family),
            "{image:?}"
        );
    }
    Ok(())
}

#[test]
fn compressed_blocks_are_kept_as_they_are_or_refused_by_name() -> Result {
    let (block, mut options) = ([1, 2, 3, 4, 5, 6, 7, 8], LoadOptions::default());
    let file = ktx::file(Format::Bc1Srgb, 4, 1, &block);
    assert!(
        matches!(load(file.clone(), &[BlockFamily::Bc])?.texels(), Texels::Blocks { mips, .. } if *mips == [block])
    );
    let message = load(file, &[BlockFamily::Astc]).unwrap_err().to_string();
    assert!(message.contains("Bc"), "{message}");
    options.block_families = vec![BlockFamily::Astc, BlockFamily::Etc2];
    assert_eq!(
        options.choose([(BlockFamily::Bc, "bc"), (BlockFamily::Etc2, "etc2"), (BlockFamily::Astc, "astc")]),
        Some("astc")
    );
    Ok(())
}

#[test]
fn environments_load_from_ktx2_cubes_and_exr() -> Result {
    let texels = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|face| [f16::from_f32(face); 4]);
    let cube = ktx::file(Format::Rgba16Float, 1, 6, engine_core::bytemuck::cast_slice(&texels));
    let environment = block_on(load_environment(Source::bytes("sky", cube), &LoadOptions::default()))?;
    let EnvironmentMap::Cube(faces) = environment.map() else { panic!("it is not a cube") };
    assert_eq!(*faces[4].texels(), Texels::RgbF32(vec![[5.0; 3]]));

    let mut exr = std::io::Cursor::new(Vec::new());
    image::Rgb32FImage::from_pixel(2, 1, [1e6, 2.0, 0.5].into())
        .write_to(&mut exr, image::ImageFormat::OpenExr)?;
    assert_eq!(*load(exr.into_inner(), &[])?.texels(), Texels::RgbF32(vec![[1e6, 2.0, 0.5]; 2]));
    Ok(())
}
