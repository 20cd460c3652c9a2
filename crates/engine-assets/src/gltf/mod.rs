//! glTF 2.0. A fault in a part that is not used refuses no file, so each part is checked as it is read.

mod accessor;
mod animation;
mod buffers;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extension;
mod instancing;
mod json;
mod material;
mod material_members;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod pointer;
mod primitive;
mod repair;
mod schema;
mod skin;
mod tangents;
mod texture;
mod transform;
mod uri;

use std::collections::{HashMap, HashSet};

pub(crate) use container::Parsed;
use document::Document;
use engine_scene::{Label, MaterialId, MeshId, Model, ModelParts, NodeId, TextureId};
use primitive::{Planned, Wants};
use schema::Primitive;
use serde_json::Value;

use crate::{Problem, error::Context, job::Job, named_files::NamedFiles, threads};

/// Builds a model from decoded meshes and images. Each part is converted once, by its index.
struct Loader<'d> {
    document: &'d Document<'d>,
    parts: ModelParts,
    warned: HashSet<String>,
    meshes: Vec<Vec<(MeshId, &'d Primitive)>>,
    nodes: Vec<Option<NodeId>>,
    materials: Vec<Option<MaterialId>>,
    default_material: Option<MaterialId>,
    images: Vec<Option<texture::Decoded>>,
    textures: HashMap<texture::Key, TextureId>,
}

pub(crate) async fn decode(parsed: Parsed, job: &Job, files: &NamedFiles) -> Result<Model, Problem> {
    let document = &Document::new(&parsed, job, files).await?;
    let root = document.root;
    let primitives = plan_primitives(document)?;
    // For each primitive, the index of the first primitive that decodes to the same mesh.
    let mut firsts = HashMap::new();
    let originals: Vec<usize> = primitives
        .iter()
        .enumerate()
        .map(|(index, planned)| *firsts.entry(planned.key(document)).or_insert(index))
        .collect();
    job.plan_steps(primitives.len());
    let decode_mesh = async |index: usize| {
        job.step(if originals[index] == index {
            mesh::decode(document, &primitives[index]).await
        } else {
            Ok((None, None))
        })
    };
    let (images, meshes) = threads::join(
        async || texture::decode_images(document).await,
        async || threads::map_tasks(primitives.len(), decode_mesh).await,
    )
    .await;
    engine_site::pause().await;

    let mut loader = Loader {
        document,
        parts: ModelParts::default(),
        warned: HashSet::new(),
        meshes: vec![Vec::new(); root.meshes.len()],
        nodes: vec![None; root.nodes.len()],
        materials: Vec::new(),
        default_material: None,
        images: images?,
        textures: HashMap::new(),
    };
    parsed.warnings.iter().for_each(|warning| loader.warn(warning));
    for name in root.extensions_used.iter().filter(|name| !extension::is_supported(name)) {
        loader.warn(format!("the extension {name:?} is not supported, and was ignored"));
    }
    let mut ids = Vec::new();
    for ((Planned { mesh: index, number, primitive, .. }, mesh), original) in
        primitives.into_iter().zip(meshes).zip(originals)
    {
        let (part, written) = (format!("mesh {index}, primitive {number}"), &root.meshes[index]);
        let (mesh, warning) = mesh.in_part(&part)?;
        warning
            .into_iter()
            .for_each(|warning| loader.warn(format!("{part}{}: {warning}", quoted(&written.name))));
        ids.push(mesh.map(|mut mesh| {
            mesh.label = label(&written.name, &written.extras);
            loader.parts.scene.add_mesh(mesh)
        }));
        loader.meshes[index].extend(ids[original].map(|id| (id, primitive)));
    }
    loader.add_nodes()?;
    loader.add_skins()?;
    engine_site::pause().await;
    loader.add_clips()?;
    engine_site::pause().await;
    Ok(loader.parts.into())
}

fn plan_primitives<'d>(document: &Document<'d>) -> Result<Vec<Planned<'d>>, Problem> {
    let by_material: Vec<_> =
        json::items(document.json, "materials")?.iter().map(Wants::of_material).collect();
    let of_mesh = |(mesh, written): (usize, &'d schema::Mesh)| {
        let (json, by_material) = (&document.json["meshes"][mesh]["primitives"], &by_material);
        written.primitives.iter().enumerate().map(move |(number, primitive)| Planned {
            mesh,
            number,
            primitive,
            json: &json[number],
            wants: Wants::of(primitive, by_material),
        })
    };
    Ok(document.root.meshes.iter().enumerate().flat_map(of_mesh).collect())
}

/// A name as it follows a part's index in a warning.
fn quoted(name: &Option<String>) -> String {
    name.as_ref().map(|name| format!(" ({name:?})")).unwrap_or_default()
}

fn label(name: &Option<String>, extras: &Option<Value>) -> Label {
    Label {
        name: name.as_deref().map(Into::into),
        extras: extras.as_ref().map(|json| json.to_string().into()),
    }
}

impl Loader<'_> {
    fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.warned.insert(warning.clone()) {
            self.parts.warnings.push(warning);
        }
    }
}
