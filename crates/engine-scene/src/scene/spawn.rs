//! Copies a model into a scene.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::{MaterialId, MeshId, NodeId, Scene, TextureId};
use crate::{
    HandleKind, Model, Node, Renderable, SceneError, Skin, Variant,
    animation::Subject,
    error::{Result, ensure},
};

/// Maps a model's assets to their copies, which all of the model's spawns share.
#[derive(Debug, Default)]
pub(super) struct Copies {
    pub(super) meshes: SecondaryMap<MeshId, MeshId>,
    materials: Materials,
    textures: SecondaryMap<TextureId, TextureId>,
}

/// Maps a model's nodes to those of one spawn.
type Nodes = SecondaryMap<NodeId, NodeId>;

type Materials = SecondaryMap<MaterialId, MaterialId>;

impl Scene {
    /// Adds a model's nodes under a new root, and returns the root. Every spawn of one model shares its meshes,
    /// materials and textures, and so its draw calls, and has its own [animator](Self::animator_mut).
    pub fn spawn(&mut self, model: &Model) -> Result<NodeId> {
        let source = model.scene();
        let mut copies = self.spawned.remove(&source.id).unwrap_or_default();
        self.copy_assets(source, &mut copies)?;

        let root = self.add(Node::default().labelled(model.arrangement().label.clone()))?;
        self.change(root, |node| node.is_spawned_root = true)?;
        let materials = self.materials_for(model, root, &copies)?;
        let nodes = self.copy_nodes(model, root, &copies, &materials)?;
        self.copy_motion(model, root, &nodes, &materials)?;
        self.copy_variants(model, root, &nodes, &materials);
        self.spawned.insert(source.id, copies);
        Ok(root)
    }

    /// Frees the meshes, materials and textures that spawning a model has added, and nothing else. It is an error while
    /// a node draws one of those meshes. A material or a texture that the game has put to another use stays.
    pub fn unload(&mut self, model: &Model) -> Result<()> {
        let id = model.scene().id;
        let Some(copies) = self.spawned.get(&id) else { return Ok(()) };
        let meshes: Vec<_> = copies.meshes.values().copied().collect();
        ensure(meshes.iter().all(|&mesh| !self.meshes.is_used(mesh)), SceneError::InUse(HandleKind::Mesh))?;
        let (materials, textures) =
            (copies.materials.values().copied().collect(), copies.textures.values().copied().collect());
        self.remove_if_unused(meshes, materials, textures);
        self.spawned.remove(&id);
        Ok(())
    }

    /// Gives a spawned model the materials of one of its variants or, with none, those that it came with.
    pub fn set_variant(&mut self, root: NodeId, name: Option<&str>) -> Result<()> {
        self.node(root)?;
        let (original, named) = self.variants.get(&root).and_then(|all| all.split_first()).unzip();
        let named = named.unwrap_or_default().iter();
        let unknown =
            |name| SceneError::unknown("variant", name, named.clone().map(|variant| variant.name.as_str()));
        let chosen =
            name.map(|name| named.clone().find(|variant| variant.name == name).ok_or_else(|| unknown(name)));
        // The variant's materials replace the original's.
        let changes: FxHashMap<_, _> = original
            .into_iter()
            .chain(chosen.transpose()?)
            .flat_map(|variant| variant.materials.clone())
            .collect();
        changes.values().try_for_each(|&material| self.material(material).map(drop))?;
        for (node, material) in changes {
            if let Ok(Some(drawn)) = self.renderable(node) {
                self.set_renderable(node, Some(Renderable { material, ..drawn }))?;
            }
        }
        Ok(())
    }

    /// The materials of one spawn: the shared copies, except that the spawn gets its own copy of each that its clips
    /// change.
    fn materials_for(&mut self, model: &Model, root: NodeId, copies: &Copies) -> Result<Materials> {
        let mut materials = copies.materials.clone();
        let tracks = model.clips().iter().flat_map(|clip| &clip.tracks);
        for id in tracks.filter_map(|track| track.subject.material()) {
            if let Some(&shared) = materials.get(id).filter(|&&copy| copy == copies.materials[id]) {
                materials[id] = self.add_material(self.material(shared)?.clone())?;
                self.own_materials.entry(root).or_default().push(materials[id]);
            }
        }
        Ok(materials)
    }

    fn copy_nodes(
        &mut self,
        model: &Model,
        root: NodeId,
        copies: &Copies,
        materials: &Materials,
    ) -> Result<Nodes> {
        let (source, mut nodes) = (model.scene(), Nodes::new());
        for id in model.arrangement().roots.iter().flat_map(|&root| source.descendants(root)) {
            let node = &source.nodes[id];
            let copy = self.add(Node {
                label: source.labels.get(id).cloned().unwrap_or_default(),
                parent: Some(node.parent.and_then(|parent| nodes.get(parent).copied()).unwrap_or(root)),
                transform: source.transform(id)?,
                renderable: node.renderable.map(|drawn| Renderable {
                    mesh: copies.meshes[drawn.mesh],
                    material: materials[drawn.material],
                }),
                appearance: source.appearances.get(id).copied(),
                light: source.lights.get(&id).copied(),
                camera: source.cameras.get(&id).copied(),
                probe: source.probes.get(&id).map(|own| own.0),
            })?;
            self.set_visible(copy, node.is_visible)?;
            self.nodes[copy].is_from_model = true;
            if source.lights.contains_key(&id) {
                self.note_model_light(copy);
            }
            nodes.insert(id, copy);
        }
        Ok(nodes)
    }

    fn copy_motion(
        &mut self,
        model: &Model,
        root: NodeId,
        nodes: &Nodes,
        materials: &Materials,
    ) -> Result<()> {
        let mut stand_ins = Nodes::new();
        for (id, posed, &copy) in
            model.scene().poses.iter().filter_map(|(id, posed)| Some((id, posed, nodes.get(id)?)))
        {
            self.set_morph_weights(copy, &posed.weights)?;
            let Some(skin) = model.scene().skin(id)? else { continue };
            let mut joints = Vec::new();
            for &joint in &skin.joints {
                if !nodes.contains_key(joint) && !stand_ins.contains_key(joint) {
                    // The joint is outside the arrangement, so it stays at rest.
                    let place = model.scene().object(joint).map(|object| object.world).unwrap_or_default();
                    stand_ins
                        .insert(joint, self.add(Node::default().at(place).child_of(root)).unwrap_or(root));
                }
                joints.push(nodes.get(joint).or(stand_ins.get(joint)).copied().unwrap_or(root));
            }
            self.set_skin(copy, Skin { joints, inverse_binds: skin.inverse_binds.clone() })?;
        }
        let mut clips = model.clips().to_vec();
        let copy = |subject| {
            Some(match subject {
                Subject::Node(node, property) => Subject::Node(*nodes.get(node)?, property),
                Subject::MorphWeight(node, index) => Subject::MorphWeight(*nodes.get(node)?, index),
                Subject::Material(material, property) => {
                    Subject::Material(*materials.get(material)?, property)
                }
            })
        };
        for clip in &mut clips {
            clip.tracks.retain_mut(|track| copy(track.subject).map(|copy| track.subject = copy).is_some());
        }
        if clips.is_empty() { Ok(()) } else { self.set_clips(root, clips) }
    }

    fn copy_variants(&mut self, model: &Model, root: NodeId, nodes: &Nodes, materials: &Materials) {
        let copy = |variant: &Variant| {
            let pair = |&(node, material): &(NodeId, MaterialId)| {
                Some((*nodes.get(node)?, *materials.get(material)?))
            };
            Variant {
                name: variant.name.clone(),
                materials: variant.materials.iter().filter_map(pair).collect(),
            }
        };
        let mut variants: Vec<_> = model.variants().iter().map(copy).collect();
        let changed = variants.iter().flat_map(|variant| &variant.materials);
        let materials =
            changed.filter_map(|&(node, _)| Some((node, self.nodes[node].renderable?.material))).collect();
        variants.insert(0, Variant { name: String::new(), materials });
        self.variants.insert(root, variants);
    }

    /// Copies each mesh, texture and material that has no copy yet, or whose copy was removed.
    fn copy_assets(&mut self, source: &Scene, copies: &mut Copies) -> Result<()> {
        for (id, mesh) in source.meshes.iter() {
            if copies.meshes.get(id).is_none_or(|&copy| self.mesh(copy).is_err()) {
                copies.meshes.insert(id, self.add_mesh(mesh.clone()));
            }
        }
        for (id, texture) in source.textures.iter() {
            if copies.textures.get(id).is_none_or(|&copy| self.texture(copy).is_err()) {
                copies.textures.insert(id, self.add_texture(texture.clone()));
            }
        }
        for (id, material) in source.materials.iter() {
            if copies.materials.get(id).is_none_or(|&copy| self.material(copy).is_err()) {
                let mut material = material.clone();
                material.slots_mut().for_each(|slot| slot.texture = copies.textures[slot.texture]);
                copies.materials.insert(id, self.add_material(material)?);
            }
        }
        Ok(())
    }
}
