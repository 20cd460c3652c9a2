//! Damaged files give a model or an error, and nothing else.

use std::{fs, path::Path, process::Command};

use engine_core::{
    assets::{LoadOptions, Source, load_model},
    prelude::*,
};
use serde_json::{Value, json};

use crate::support::{
    Result,
    gltf::Gltf,
    ktx::{self, Format},
    rigs,
};

fn whole_files() -> Vec<Gltf> {
    let (ring, mut textured) = (rigs::ring(), Gltf::square());
    textured.json["materials"][0]["normalTexture"] = textured.texture(&[[128, 128, 255, 255]]);
    textured.json["materials"][0]["emissiveTexture"] =
        textured.texture_of(&ktx::file(Format::Uastc, 4, 1, &ktx::uastc_block([9; 4])));
    textured.json["materials"][0]["occlusionTexture"] =
        textured.texture_of(&ktx::file(Format::Rgba8Srgb, 1, 1, &[9; 4]));
    vec![
        textured,
        rigs::bending(),
        rigs::draco(&ring),
        rigs::quantized(&ring),
        rigs::meshopt(&ring, "EXT_meshopt_compression"),
    ]
}

/// Whether it loads. If it does, it must also spawn and play.
fn loads(bytes: Vec<u8>) -> bool {
    let (mut options, mut scene) = (LoadOptions::default(), Scene::default());
    options.max_bytes = 16 << 20;
    let loaded = pollster::block_on(load_model(Source::bytes("damaged.glb", bytes), &options));
    let Ok(model) = loaded.inspect_err(|error| assert!(!error.to_string().contains("crashed"), "{error}"))
    else {
        return false;
    };
    let root = scene.spawn(&model).unwrap();
    model.clips().iter().for_each(|clip| _ = scene.animator_mut(root).unwrap().play(clip.name()).unwrap());
    scene.advance(0.4);
    scene.triangles(root).is_ok()
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(members) => members.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

#[test]
fn no_damaged_byte_makes_the_loader_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for whole in whole_files().iter().map(Gltf::glb) {
        let loaded = (0..1500).filter(|_| {
            let mut bytes = whole.clone();
            for at in [(); 2].map(|()| random.usize(..whole.len())) {
                bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
            }
            loads(bytes)
        });
        assert!((30..1470).contains(&loaded.count()));
    }
}

#[test]
fn no_extreme_byte_of_a_ktx2_file_makes_the_loader_panic() {
    for whole in [
        ktx::file(Format::Uastc, 4, 1, &ktx::uastc_block([9; 4])),
        ktx::file(Format::Rgba8Srgb, 1, 1, &[9; 4]),
    ] {
        for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0), (at, u8::MAX)]) {
            let (mut model, mut image) = (Gltf::square(), whole.clone());
            image[at] = byte;
            model.json["materials"][0]["emissiveTexture"] = model.texture_of(&image);
            // A damaged image is only a warning, unless it claims to be too large.
            assert!(loads(model.glb()) || byte == u8::MAX, "{at}");
        }
    }
}

#[test]
fn no_extreme_number_makes_the_loader_panic() {
    let extremes =
        [json!(0), json!(1), json!(7), json!(-1), json!(1e38), json!(u32::MAX), json!(u64::MAX), Value::Null];
    for mut whole in whole_files() {
        let cases: Vec<_> = (0..numbers(&mut whole.json).len())
            .flat_map(|place| extremes.iter().map(move |value| (place, value)))
            .collect();
        let loaded = cases.iter().filter(|&&(place, value)| {
            let mut file = whole.clone();
            *numbers(&mut file.json)[place] = value.clone();
            loads(file.glb())
        });
        assert!((1..cases.len()).contains(&loaded.count()));
    }
}

#[test]
#[ignore = "needs cargo-fuzz: run `cargo xtask release-check fuzz`"]
fn a_fuzzer_finds_no_panic_hang_or_runaway_allocation() -> Result {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    let corpus = tempfile::tempdir()?;
    for (index, file) in whole_files().iter().enumerate() {
        fs::write(corpus.path().join(format!("{index}.glb")), file.glb())?;
    }
    let status = Command::new(target.join("bin/cargo-fuzz"))
        .args(["run", "--dev", "--sanitizer=none", "--target-dir"])
        .arg(target.join("fuzz"))
        .arg("load")
        .arg(corpus.path())
        .args(["--", "-max_total_time=120", "-timeout=10", "-verbosity=0", "-print_final_stats=1"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .status()?;
    assert!(status.success(), "the input is in fuzz/artifacts");
    Ok(())
}
