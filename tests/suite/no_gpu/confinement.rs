//! Which files a model or a folder of faces may name.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use engine_core::{
    assets::{LoadError, LoadOptions, Package, Problem, Source, load_model},
    scene::{Model, Texels},
};
use pollster::block_on;
use serde_json::json;

use crate::support::{Result, gltf::Gltf};

const TEXEL: [u8; 4] = [11, 22, 33, 255];
const REMEDY: &str = "LoadOptions::folder";
const MODEL: &str = "kit/models/model.gltf";
/// The decoder of Radiance pictures would quote the last line.
const SECRET: &str = "#?\n\nhunter2\n";

fn png() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, TEXEL.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// A square's JSON, with the URIs of its buffer and of its base colour.
fn model_text(buffer: &str, image: &str) -> String {
    let mut file = Gltf::square();
    (file.json["images"], file.json["textures"]) = (json!([{ "uri": image }]), json!([{ "source": 0 }]));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    file.text(buffer)
}

/// A temporary folder. It, `kit`, `kit/models` and three more each hold a good `data.bin` and `a.png`, so only
/// confinement keeps a model from loading them.
struct Tree(tempfile::TempDir);

impl Tree {
    fn new() -> Result<Self> {
        let tree = Self(tempfile::tempdir()?);
        for folder in ["", "kit", "kit/models", "kit/models/inner", "kit/models-old", "kit/textures"] {
            let folder = tree.path(folder);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("data.bin"), Gltf::square().binary)?;
            fs::write(folder.join("a.png"), png())?;
        }
        Ok(tree)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) -> Result {
        Ok(std::os::unix::fs::symlink(self.path(target), self.path(name))?)
    }

    fn load(&self, model: &str, options: &LoadOptions) -> Result<Model, LoadError> {
        block_on(load_model(self.path(model), options))
    }

    /// Saves [`MODEL`], and loads it from the file system.
    fn load_naming(&self, buffer: &str, image: &str) -> Result<Model, LoadError> {
        fs::write(self.path(MODEL), model_text(buffer, image)).unwrap();
        self.load(MODEL, &LoadOptions::default())
    }

    /// Saves [`MODEL`], and loads it from the file system, through a resolver, and from a package.
    fn load_each_way(
        &self,
        buffer: &str,
        image: &str,
        folder: Option<&str>,
    ) -> [Result<Model, LoadError>; 3] {
        fs::write(self.path(MODEL), model_text(buffer, image)).unwrap();
        let (mut on_disk, mut by_name) = (LoadOptions::default(), LoadOptions::default());
        (on_disk.folder, by_name.folder) = (folder.map(|name| self.path(name)), folder.map(PathBuf::from));
        let [root, same_root] = [self.path(""), self.path("")];
        let resolved = Source::resolved(MODEL, move |path| std::future::ready(fs::read(root.join(path))));
        let packaged = Source::from(MODEL).or_in(&Package::new(move |path| fs::read(same_root.join(path))));
        [
            self.load(MODEL, &on_disk),
            block_on(load_model(resolved, &by_name)),
            block_on(load_model(packaged, &by_name)),
        ]
    }
}

/// The paths, after the model's own, for which a resolver is asked.
fn fetches(model: &'static str, buffer: &str, image: &str) -> Vec<PathBuf> {
    let (asked, text) = (Rc::new(RefCell::new(Vec::new())), model_text(buffer, image));
    let log = asked.clone();
    let source = Source::resolved(model, move |path| {
        let is_model = log.borrow().is_empty();
        log.borrow_mut().push(path);
        std::future::ready(Ok(if is_model { text.clone().into_bytes() } else { Gltf::square().binary }))
    });
    _ = block_on(load_model(source, &LoadOptions::default()));
    asked.take().split_off(1)
}

fn is_outside(problem: &Problem) -> bool {
    match problem {
        Problem::InPart { problem, .. } => is_outside(problem),
        other => matches!(other, Problem::OutsideFolder(_)),
    }
}

fn has_the_image(model: &Model) -> bool {
    let mut textures = model.scene().texture_table().iter();
    textures.any(|(_, texture)| *texture.image.texels() == Texels::Rgba8(vec![TEXEL]))
}

#[track_caller]
fn assert_whole(loaded: Result<Model, LoadError>) {
    let model = loaded.unwrap();
    assert!(has_the_image(&model) && model.warnings().is_empty(), "{:?}", model.warnings());
}

#[track_caller]
fn assert_buffer_refused(loaded: Result<Model, LoadError>) {
    let error = loaded.map(drop).unwrap_err();
    let message = error.to_string();
    assert!(
        is_outside(&error.problem) && message.contains("buffer 0") && message.contains(REMEDY),
        "{message}"
    );
}

/// The one warning of a model whose image has given way to the placeholder.
#[track_caller]
fn placeholder_warning(loaded: Result<Model, LoadError>) -> String {
    let model = loaded.unwrap();
    let [warning] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(!has_the_image(&model) && warning.contains("placeholder"), "{warning}");
    warning.clone()
}

#[track_caller]
fn assert_image_refused(loaded: Result<Model, LoadError>) {
    let warning = placeholder_warning(loaded);
    assert!(warning.contains("outside") && warning.contains(REMEDY), "{warning}");
}

#[test]
fn a_buffer_must_lie_under_the_models_folder() -> Result {
    let tree = Tree::new()?;
    for uri in ["data.bin", "./inner/data.bin", "inner/../data.bin", "../models/data.bin"] {
        tree.load_each_way(uri, "a.png", None).into_iter().for_each(assert_whole);
    }
    for uri in [
        "../data.bin",
        "../../data.bin",
        "inner/../../data.bin",
        "../models-old/data.bin",
        "%2e%2E/data.bin",
        "..%2fdata.bin",
        "..\\data.bin",
        "..%5Cdata.bin",
        // The error does not tell which files exist.
        "../missing.bin",
    ] {
        tree.load_each_way(uri, "a.png", None).into_iter().for_each(assert_buffer_refused);
    }
    Ok(())
}

#[test]
fn an_image_may_also_lie_under_the_folder_above() -> Result {
    let tree = Tree::new()?;
    for uri in ["inner/a.png", "../a.png", "../textures/a.png", "..\\textures\\a.png", "../../kit/a.png"] {
        tree.load_each_way("data.bin", uri, None).into_iter().for_each(assert_whole);
    }
    for uri in ["../../a.png", "../textures/../../a.png", "%2e%2e\\%2e%2e\\a.png", "../../missing.png"] {
        tree.load_each_way("data.bin", uri, None).into_iter().for_each(assert_image_refused);
    }
    Ok(())
}

#[test]
fn a_file_that_passes_as_an_image_is_still_no_buffer() -> Result {
    let tree = Tree::new()?;
    tree.load_each_way("../data.bin", "../data.bin", None).into_iter().for_each(assert_buffer_refused);
    Ok(())
}

#[test]
fn no_warning_quotes_a_file_outside_the_models_folder() -> Result {
    let tree = Tree::new()?;
    fs::write(tree.path("kit/secret"), SECRET).and(fs::write(tree.path("kit/models/own.hdr"), SECRET))?;
    for (uri, is_quoted) in [("../secret", false), ("own.hdr", true)] {
        for warning in tree.load_each_way("data.bin", uri, None).map(placeholder_warning) {
            assert_eq!(warning.contains("hunter2"), is_quoted, "{warning}");
        }
    }
    Ok(())
}

#[test]
fn a_games_folder_replaces_the_default_for_both_kinds() -> Result {
    let tree = Tree::new()?;
    tree.load_each_way("../../data.bin", "../../a.png", Some(".")).into_iter().for_each(assert_whole);
    let narrow = Some("./kit/models");
    tree.load_each_way("inner/../data.bin", "../a.png", narrow).into_iter().for_each(assert_image_refused);
    tree.load_each_way("inner/../../data.bin", "a.png", narrow).into_iter().for_each(assert_buffer_refused);
    for loaded in tree.load_each_way("inner/data.bin", "inner/a.png", Some("kit/models/inner")) {
        assert!(is_outside(&loaded.map(drop).unwrap_err().problem), "the model itself lies outside");
    }
    Ok(())
}

#[test]
fn a_resolver_is_not_asked_for_what_is_refused() {
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        ("kit/model.gltf", "data.bin", "../../a.png", &["kit/data.bin"]),
        ("kit/model.gltf", "../data.bin", "../data.bin", &[]),
        ("kit/model.gltf", "data.bin", "./data.bin", &["kit/data.bin"]),
        ("model.gltf", "data.bin", "../textures/a.png", &["data.bin", "../textures/a.png"]),
        ("model.gltf", "data.bin", "../../a.png", &["data.bin"]),
        ("model.gltf", "../data.bin", "a.png", &[]),
        ("../model.gltf", "../data.bin", "a.png", &[]),
        // A resolver's root may be a folder of the file system, above which `..` would climb.
        ("/model.gltf", "../../data.bin", "../../a.png", &["/data.bin", "/a.png"]),
    ];
    for (model, buffer, image, expected) in cases {
        let expected: Vec<_> = expected.iter().map(Path::new).collect();
        assert_eq!(fetches(model, buffer, image), expected, "{model} names {buffer} and {image}");
    }
}

#[cfg(unix)]
#[test]
fn links_to_files_and_folders_are_judged_by_where_they_lead() -> Result {
    let tree = Tree::new()?;
    let links = [
        ("near", "kit/models/inner"),
        ("up", "kit"),
        ("far", ""),
        ("up.bin", "kit/data.bin"),
        ("far.png", "a.png"),
        ("broken.bin", "missing.bin"),
    ];
    links.into_iter().try_for_each(|(name, target)| tree.link(&format!("kit/models/{name}"), target))?;
    assert_whole(tree.load_naming("near/data.bin", "up/a.png"));
    for uri in ["up.bin", "up/data.bin", "up/../data.bin", "broken.bin"] {
        assert_buffer_refused(tree.load_naming(uri, "a.png"));
    }
    for uri in ["far.png", "far/a.png"] {
        assert_image_refused(tree.load_naming("data.bin", uri));
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_linked_model_is_confined_to_where_it_really_lies() -> Result {
    let (tree, options) = (Tree::new()?, LoadOptions::default());
    tree.link("shortcut", "kit/models").and(tree.link("shortcut.gltf", MODEL))?;
    fs::write(tree.path(MODEL), model_text("data.bin", "../textures/a.png"))?;
    assert_whole(tree.load("shortcut/model.gltf", &options));
    // The `data.bin` beside the link is not the model's.
    assert_buffer_refused(tree.load("shortcut.gltf", &options));

    // Download caches and build systems make a link of every file.
    fs::write(tree.path(MODEL), model_text("data.bin", "a.png")).and(fs::create_dir(tree.path("links")))?;
    for name in ["model.gltf", "data.bin", "a.png"] {
        tree.link(&format!("links/{name}"), &format!("kit/models/{name}"))?;
    }
    assert_whole(tree.load("links/model.gltf", &options));
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_folders_faces_are_confined_as_images() -> Result {
    let (tree, mut options) = (Tree::new()?, LoadOptions::default());
    for face in ["px", "nx", "py", "ny", "pz"] {
        fs::write(tree.path(&format!("kit/textures/{face}.png")), png())?;
    }
    fs::write(tree.path("kit/secret"), SECRET)?;
    let load = |target: &str, options: &LoadOptions| {
        tree.link("kit/textures/nz.png", target).unwrap();
        let loaded = block_on(engine_core::assets::load_environment(tree.path("kit/textures"), options));
        fs::remove_file(tree.path("kit/textures/nz.png")).unwrap();
        loaded.map(drop)
    };
    load("kit/a.png", &options)?;
    let error = load("a.png", &options).unwrap_err();
    assert!(is_outside(&error.problem) && error.to_string().contains("nz.png"), "{error}");
    let message = load("kit/secret", &options).unwrap_err().to_string();
    assert!(message.contains("does not decode") && !message.contains("hunter2"), "{message}");
    options.folder = Some(tree.path(""));
    Ok(load("a.png", &options)?)
}
