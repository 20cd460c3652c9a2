//! What a site decodes in its workers, and what it says when a piece of it fails.

use std::path::Path;

use engine_core::{
    assets::{LoadOptions, Source, load_image},
    scene::Texels,
};
use image::{
    DynamicImage, ImageEncoder, ImageFormat, RgbaImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder},
};
use serde_json::json;

use super::{
    chromium::{Chromium, Offer},
    pictures::{MARGIN, native_with},
    sites, url,
};
use crate::support::{Result, assert_pictures_within, gltf::Gltf, ktx, rigs};

/// Every alpha, under colours that multiplying by it would lose. Its sides differ, so that a turn would show.
fn ramps() -> DynamicImage {
    RgbaImage::from_fn(32, 8, |x, y| {
        [x * 8, 255 - y * 30, 77 + x + y, y * 32 + x].map(|part| part as u8).into()
    })
    .into()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// With a colour profile and an orientation, both of which glTF ignores.
fn tagged(image: &DynamicImage, mut encoder: impl ImageEncoder) -> Result {
    encoder.set_icc_profile(moxcms::ColorProfile::new_bt2020().encode()?)?;
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x03\0\0\0\0\0\0".to_vec())?;
    Ok(encoder.write_image(image.as_bytes(), image.width(), image.height(), image.color().into())?)
}

fn deep_png() -> Vec<u8> {
    encoded(
        image::ImageBuffer::from_fn(32, 8, |x, y| {
            image::Rgb([x * 2047, y * 9001, 0x80ff].map(|part| part as u16))
        }),
        ImageFormat::Png,
    )
}

/// A folder beside the sites, and its path from one of them.
pub(super) fn served_folder() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir_in(sites()).unwrap();
    let path = format!("../{}", folder.path().file_name().unwrap().display());
    (folder, path)
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_browser_decodes_the_texels_that_the_engine_does() -> Result {
    let (opaque, [mut png, mut jpeg, mut webp]) =
        (DynamicImage::from(ramps().to_rgb8()), <[Vec<u8>; 3]>::default());
    tagged(&ramps(), PngEncoder::new(&mut png))?;
    tagged(&opaque, JpegEncoder::new_with_quality(&mut jpeg, 95))?;
    tagged(&ramps(), WebPEncoder::new_lossless(&mut webp))?;
    // JPEG allows its decoders to round differently.
    let files = [
        ("grey", encoded(ramps().to_luma8(), ImageFormat::Png), 0),
        ("grey with alpha", encoded(ramps().to_luma_alpha8(), ImageFormat::Png), 0),
        ("opaque", encoded(opaque, ImageFormat::Png), 0),
        ("grey JPEG", encoded(ramps().to_luma8(), ImageFormat::Jpeg), 1),
        ("PNG", png, 0),
        ("JPEG", jpeg, 3),
        ("WebP", webp, 0),
    ];
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.visit(&url("stand", "ENGINE_SCREENSHOT=out.png"));
    let mut decode = |file: &[u8]| {
        browser.eval(&format!(
            "engineSites[0].decodeImage(new Uint8Array({file:?})).then((texels) => texels && [...texels])"
        ))
    };
    for (name, file, rounding) in files {
        let image =
            pollster::block_on(load_image(Source::bytes(name, file.clone()), &LoadOptions::default()))?;
        let (Texels::Rgba8(ours), theirs) =
            (image.texels(), serde_json::from_value::<Vec<u8>>(decode(&file))?)
        else {
            panic!("{name}")
        };
        let worst = ours.as_flattened().iter().zip(&theirs).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(theirs.len() == 4 * ours.len() && worst <= Some(rounding), "{name}: {worst:?}");
    }
    assert_eq!(decode(&deep_png()), json!(null), "the engine's own decoder takes 16 bits");
    Ok(())
}

/// A square that needs tangents, and whose textures are of 16 bits, Basis and WebP.
fn textured() -> Gltf {
    let mut file = Gltf::square();
    let basis = ktx::with_mips(ktx::Format::Uastc, 4, 1, &ktx::uastc_block([200, 128, 220, 255]), 3);
    let [color, normal, emissive] =
        [deep_png(), basis, encoded(ramps(), ImageFormat::WebP)].map(|bytes| file.texture_of(&bytes));
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": color, "metallicFactor": 0 },
        "normalTexture": normal, "emissiveTexture": emissive, "emissiveFactor": [0.2, 0.2, 0.2],
    });
    file
}

/// Compares a site's picture of some files with the desktop's, and returns the workers that it has fetched.
pub(super) fn shows(browser: &mut Chromium, site: &str, model: &Gltf, sky: Option<Vec<u8>>) -> Vec<String> {
    let (folder, path) = served_folder();
    let mut settings = vec![("model", model.save(folder.path()))];
    settings.extend(sky.map(|bytes| {
        std::fs::write(folder.path().join("sky"), bytes).map(|()| ("sky", folder.path().join("sky"))).unwrap()
    }));
    let query =
        settings.iter().map(|(name, file)| format!("&{name}={path}/{}", file.file_name().unwrap().display()));
    browser.visit(&url(site, &format!("ENGINE_SCREENSHOT=out.png{}", String::from_iter(query))));
    let picture = browser.download();
    browser.assert_no_errors(site);
    let settings = Vec::from_iter(settings.iter().map(|(name, file)| (*name, Path::as_os_str(file))));
    assert_pictures_within(
        MARGIN,
        &picture,
        &native_with("stand", &[], &settings),
        &model.json["extensionsUsed"],
    );
    let fetched = "performance.getEntriesByType('resource').flatMap(({ name }) => name.match(/workers.(\\w+).*wasm/)?.[1] ?? []).sort()";
    serde_json::from_value(browser.eval(fetched)).unwrap()
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn each_worker_gives_the_desktops_picture_and_is_fetched_only_for_its_files() {
    let sky = image::Rgb32FImage::from_fn(16, 8, |x, y| [x as f32 / 8.0, y as f32 / 4.0, 0.3].into());
    let [hdr, exr] =
        [ImageFormat::Hdr, ImageFormat::OpenExr].map(|format| Some(encoded(sky.clone(), format)));
    let (mut browser, ring) = (Chromium::start(Offer::CompatOnly), rigs::ring());
    assert_eq!(shows(&mut browser, "stand", &rigs::draco(&ring), hdr), ["draco", "hdr", "png"]);
    assert_eq!(
        shows(&mut browser, "stand", &rigs::meshopt(&ring, "EXT_meshopt_compression"), exr),
        ["exr", "meshopt", "png"]
    );
    assert_eq!(shows(&mut browser, "stand", &textured(), None), ["ktx2", "png", "raster", "tangents"]);
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn levels_of_detail_come_from_a_worker() {
    let (folder, path) = served_folder();
    rigs::plain(&engine_core::prelude::Mesh::sphere(1.0, 150, 150)).save(folder.path());
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.resize([160, 90]);
    browser.before_each_page(
        "const draw = WebGL2RenderingContext.prototype.drawElementsInstanced;
        globalThis.counts = [];
        WebGL2RenderingContext.prototype.drawElementsInstanced = function (...args) { counts.push(args[1]); draw.apply(this, args); };",
    );
    browser.visit(&url("stand", &format!("model={path}/model.glb")));
    browser.wait_for("counts.some((count) => count > 120000) && Math.max(...counts.slice(-20)) < 20000");
    assert_eq!(
        browser.eval(
            "performance.getEntriesByType('resource').some(({ name }) => name.includes('workers/levels'))"
        ),
        true
    );
    browser.assert_no_errors("levels");
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn a_piece_that_fails_is_named() {
    let (folder, path) = served_folder();
    rigs::draco(&rigs::ring()).save(folder.path());
    let png = encoded(ramps(), ImageFormat::Png);
    std::fs::write(folder.path().join("cut.png"), &png[..png.len() / 2]).unwrap();
    let mut browser = Chromium::start(Offer::WebGl2);
    // The query names a script that each worker runs first, or in place of its own.
    browser.before_each_page(
        "const script = new URLSearchParams(location.search).get('worker');
        if (script) globalThis.Worker = class extends Worker {
            constructor(url, options) {
                const code = `import '${url}'; const work = self.onmessage; self.onmessage = (event) => { ${script} };`;
                super(script === 'missing' ? `${url}.missing` : URL.createObjectURL(new Blob([code], { type: 'text/javascript' })), options);
            }
        };",
    );
    browser.call("Network.enable", json!({}));
    let model = format!("model={path}/model.glb");
    let cases = [
        (model.clone(), "*draco/program_bg.wasm", "the draco worker could not be downloaded"),
        (format!("{model}&worker=missing"), "none", "worker.js could not be loaded"),
        (
            format!("{model}&worker=throw new Error('no memory')"),
            "none",
            "the draco worker failed: Uncaught Error: no memory",
        ),
        (
            format!("{model}&worker=setTimeout(() => self.close(), 300)"),
            "none",
            "the draco worker failed: the browser has ended it",
        ),
        (format!("sky={path}/cut.png"), "none", "cut.png\": "),
        (String::new(), "*robot.gltf", "cannot load \"assets/robot.gltf\""),
    ];
    for (query, blocked, expected) in cases {
        browser.call("Network.setBlockedURLs", json!({ "urls": [blocked] }));
        browser.visit(&url("stand", &query));
        let shown = browser.eval("document.querySelector('[role=status]').textContent");
        assert!(shown.as_str().unwrap().contains(expected), "{query}: {shown}");
    }
}

#[test]
#[ignore = "needs Chromium: run `cargo xtask test-web`"]
fn the_model_is_asked_for_once_and_before_the_program_has_arrived_under_one_progress() {
    let mut browser = Chromium::start(Offer::WebGl2);
    browser.before_each_page(
        "globalThis.steps = []; addEventListener('engine-progress', ({ detail }) => steps.push(detail));",
    );
    browser.visit(&url("hello", "ENGINE_SCREENSHOT=out.png"));
    let report = browser.eval(
        "const [[wasm], models] = ['dev/program_bg.wasm', 'robot.gltf'].map((end) => performance.getEntriesByType('resource').filter(({ name }) => name.endsWith(end)));
        const total = wasm.decodedBodySize + models[0].decodedBodySize;
        [models.length, models[0].startTime < wasm.responseEnd, steps[0].loaded < total / 2, Math.abs(steps[0].total - total) < 2, steps.at(-1).loaded === total]",
    );
    assert_eq!(report, json!([1, true, true, true, true]));
}
