//! glTF 2.0. The `gltf` crate only parses the JSON: its validation refuses good files, and its readers
//! assume floats.

mod accessor;
mod container;
mod document;
mod material;
mod mesh;
mod nodes;
mod tangents;

use std::{collections::HashMap, path::Path};

use document::Document;
use engine_scene::{ColorSpace, Image, MaterialId, Model, Renderable, Scene, TextureId};

use crate::{LoadError, LoadOptions, Problem, error::Context};

const SUPPORTED_EXTENSIONS: [&str; 3] =
    ["KHR_lights_punctual", "KHR_materials_emissive_strength", "KHR_mesh_quantization"];

/// Builds a scene from what a file's default scene uses. Each part is converted once, by its index.
struct Loader<'d> {
    document: &'d Document<'d>,
    scene: Scene,
    warnings: Vec<String>,
    meshes: HashMap<usize, Vec<Renderable>>,
    materials: HashMap<Option<usize>, MaterialId>,
    images: HashMap<usize, Option<Image>>,
    textures: HashMap<(usize, ColorSpace), TextureId>,
}

/// Loads the default scene of a `.gltf` or `.glb` file, whatever its extension.
pub fn load_model(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Model, LoadError> {
    load(path.as_ref(), options).in_file(path.as_ref())
}

fn load(path: &Path, options: &LoadOptions) -> Result<Model, Problem> {
    let bytes = options.read(path)?;
    let (root, binary) = container::parse(&bytes)?;
    let is_unknown = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        return Err(Problem::RequiredExtension(name.clone()));
    }
    let document = Document::new(root, binary, path.parent().unwrap_or(path), options)?;
    let mut loader = Loader {
        document: &document,
        scene: Scene::default(),
        warnings: Vec::new(),
        meshes: HashMap::new(),
        materials: HashMap::new(),
        images: HashMap::new(),
        textures: HashMap::new(),
    };
    for name in document.root.extensions_used.iter().filter(is_unknown) {
        loader.warn(format!("the extension {name:?} is not supported, and was ignored"));
    }
    if !document.root.animations.is_empty() || !document.root.skins.is_empty() {
        loader.warn("animations and skins are not supported; the meshes are shown as they are stored");
    }
    loader.add_nodes()?;
    Ok(Model::new(loader.scene, loader.warnings))
}

impl Loader<'_> {
    fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
