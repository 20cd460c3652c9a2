//! glTF 2.0. The `gltf` crate only parses the JSON: its validation refuses good files, and its readers
//! assume floats.

mod accessor;
mod animation;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extension;
mod instancing;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod tangents;
mod texture;
mod uri;

use std::collections::{HashMap, HashSet};

pub(crate) use container::Parsed;
use document::{Document, ReadFile};
use engine_scene::{Label, MaterialId, MeshId, Model, ModelParts, NodeId, TextureId};
use gltf::json::{Extras, mesh::Primitive};
use rayon::prelude::*;

use crate::{Problem, error::Context, job::Job};

/// Builds a model from decoded meshes and images. Each part is converted once, by its index.
struct Loader<'d> {
    document: &'d Document<'d>,
    parts: ModelParts,
    warned: HashSet<String>,
    meshes: Vec<Vec<(MeshId, &'d Primitive)>>,
    nodes: Vec<Option<NodeId>>,
    materials: HashMap<Option<usize>, MaterialId>,
    images: HashMap<usize, texture::Decoded>,
    textures: HashMap<texture::Key, TextureId>,
}

pub(crate) fn decode(parsed: Parsed, job: &Job, read: ReadFile) -> Result<Model, Problem> {
    let document = &Document::new(&parsed, job, read)?;
    let root = document.root;
    let wanted_images = texture::preferred_images(root);
    let primitives = root.meshes.iter().enumerate().flat_map(|(mesh, written)| {
        written.primitives.iter().enumerate().map(move |(number, primitive)| (mesh, number, primitive))
    });
    let primitives: Vec<_> = primitives.collect();
    job.plan_steps(wanted_images.len() + primitives.len());
    let (images, meshes): (Result<_, Problem>, Vec<_>) = rayon::join(
        || {
            wanted_images
                .par_iter()
                .map(|&index| Ok((index, texture::decode_image(document, index)?)))
                .inspect(|_| job.finish_step())
                .collect()
        },
        || {
            primitives
                .par_iter()
                .map(|&(.., primitive)| mesh::decode(document, primitive))
                .inspect(|_| job.finish_step())
                .collect()
        },
    );

    let mut loader = Loader {
        document,
        parts: ModelParts::default(),
        warned: HashSet::new(),
        meshes: vec![Vec::new(); root.meshes.len()],
        nodes: vec![None; root.nodes.len()],
        materials: HashMap::new(),
        images: images?,
        textures: HashMap::new(),
    };
    for name in root.extensions_used.iter().filter(|name| !extension::is_supported(name)) {
        loader.warn(format!("the extension {name:?} is not supported, and was ignored"));
    }
    for ((index, number, primitive), mesh) in primitives.into_iter().zip(meshes) {
        if let Some(mut mesh) = mesh.in_part(format_args!("mesh {index}, primitive {number}"))? {
            mesh.label = label(&root.meshes[index].name, &root.meshes[index].extras);
            loader.meshes[index].push((loader.parts.scene.add_mesh(mesh), primitive));
        }
    }
    loader.add_nodes()?;
    loader.add_skins()?;
    loader.add_clips()?;
    Ok(loader.parts.into())
}

fn label(name: &Option<String>, extras: &Extras) -> Label {
    Label { name: name.as_deref().map(Into::into), extras: extras.as_ref().map(|json| json.get().into()) }
}

impl Loader<'_> {
    fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.warned.insert(warning.clone()) {
            self.parts.warnings.push(warning);
        }
    }
}
