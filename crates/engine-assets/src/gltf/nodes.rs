//! The node hierarchy, with its cameras and lights.

use std::collections::HashSet;

use engine_scene::{
    Arrangement, Camera, Light, MeshId, Node, NodeId, Projection, Renderable, Transform, Variant,
};
use gltf::json::{
    self, Index,
    extensions::scene::khr_lights_punctual as punctual,
    mesh::{Primitive, Semantic},
    validation::Checked,
};

use super::{
    Loader,
    extension::others,
    instancing,
    json::{get, read, valid},
    label, quoted, transform,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// The approximate memory that a scene takes for each node.
const NODE_BYTES: u64 = 256;

fn camera(written: &json::Camera) -> Result<Camera, Problem> {
    match (&written.perspective, &written.orthographic) {
        (Some(lens), _) => Ok(Camera::perspective(lens.yfov, lens.znear)),
        (_, Some(lens)) => Ok(Camera::new(Projection::Orthographic {
            height: 2.0 * lens.ymag.abs(),
            near: lens.znear,
            far: lens.zfar,
        })),
        (None, None) => Err(malformed("it is neither perspective nor orthographic")),
    }
}

fn light(written: &punctual::Light) -> Result<Light, Problem> {
    let mut light = match (valid(&written.type_, "type")?, &written.spot) {
        (punctual::Type::Directional, _) => Light::directional(written.intensity),
        (punctual::Type::Point, _) => Light::point(written.intensity),
        (punctual::Type::Spot, Some(cone)) => {
            Light::spot(written.intensity, cone.inner_cone_angle, cone.outer_cone_angle)
        }
        (punctual::Type::Spot, None) => Light::spot(written.intensity, 0.0, std::f32::consts::FRAC_PI_4),
    };
    light.range = written.range.filter(|&range| range > 0.0);
    Ok(light.color(written.color.into()).casts_shadow(true))
}

impl Loader<'_> {
    pub(super) fn node(&self, index: Index<json::Node>) -> Result<NodeId, Problem> {
        get(&self.document.root.nodes, index, "node")?;
        self.nodes[index.value()].ok_or_else(|| {
            malformed(format_args!("node {index} is its own ancestor, or lies below one that is"))
        })
    }

    pub(super) fn add_nodes(&mut self) -> Result<(), Problem> {
        let root = self.document.root;
        let variants = root
            .extensions
            .iter()
            .flat_map(|extensions| &extensions.khr_materials_variants)
            .flat_map(|all| &all.variants);
        self.parts.variants = variants.map(|variant| Variant::new(&variant.name)).collect();

        let indices = (0..root.nodes.len() as u32).map(Index::new);
        let children: HashSet<_> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
        let mut pending: Vec<_> = indices
            .clone()
            .rev()
            .filter(|index| !children.contains(index))
            .map(|index| (index, None, index))
            .collect();
        let mut tops = vec![Index::new(0); root.nodes.len()];
        while let Some((index, parent, top)) = pending.pop() {
            let written = get(&root.nodes, index, "node")?;
            if self.nodes[index.value()].is_some() {
                return Err(malformed(format_args!(
                    "node {index} is reached twice: it has two parents, or is its own ancestor"
                )));
            }
            let id = self.add_node(written, parent).in_part(format_args!("node {index}"))?;
            if transform::is_sheared(written) {
                self.warn(format!(
                    "node {index}{} has a matrix with shear, which glTF forbids, and is drawn without it",
                    quoted(&written.name)
                ));
            }
            (self.nodes[index.value()], tops[index.value()]) = (Some(id), top);
            pending.extend(written.children.iter().flatten().rev().map(|&child| (child, Some(id), top)));
        }
        indices.into_iter().try_for_each(|index| self.node(index).map(drop))?;
        self.add_arrangements(&tops)
    }

    /// Adds glTF's scenes. `tops` gives each node's root. Some exporters list a node twice, or together with its root.
    fn add_arrangements(&mut self, tops: &[Index<json::Node>]) -> Result<(), Problem> {
        let root = self.document.root;
        for (number, written) in root.scenes.iter().enumerate() {
            let (listed, mut taken, mut roots) =
                (written.nodes.iter().collect::<HashSet<_>>(), HashSet::new(), Vec::new());
            for &index in &written.nodes {
                let (id, top) =
                    (self.node(index).in_part(format_args!("scene {number}"))?, tops[index.value()]);
                roots.extend(((top == index || !listed.contains(&top)) && taken.insert(id)).then_some(id));
            }
            roots.retain(|&id| {
                !self.parts.scene.ancestors(id).skip(1).any(|ancestor| taken.contains(&ancestor))
            });
            self.parts.arrangements.push(Arrangement::new(label(&written.name, &written.extras), roots));
        }
        if let Some(shown) = root.scene.filter(|_| !root.scenes.is_empty()) {
            self.parts.shown = get(&root.scenes, shown, "scene").map(|_| shown.value())?;
        }
        Ok(())
    }

    fn draw(&mut self, node: NodeId, (mesh, primitive): (MeshId, &Primitive)) -> Result<(), Problem> {
        let material = self.material(primitive.material.map(|index| index.value() as u32))?;
        let mappings = primitive
            .extensions
            .iter()
            .flat_map(|extensions| &extensions.khr_materials_variants)
            .flat_map(|all| &all.mappings);
        for mapping in mappings {
            let material = self.material(Some(mapping.material))?;
            self.document.spend(mapping.variants.len() as u64 * size_of::<[NodeId; 2]>() as u64 + 1)?;
            for &variant in &mapping.variants {
                let missing = || malformed(format_args!("there is no material variant {variant}"));
                self.parts
                    .variants
                    .get_mut(variant as usize)
                    .ok_or_else(missing)?
                    .materials
                    .push((node, material));
            }
        }
        Ok(self.parts.scene.set_renderable(node, Some(Renderable { mesh, material }))?)
    }

    /// Gives a node its mesh. The node itself draws a single primitive, and child nodes draw several primitives
    /// or instances.
    fn add_mesh(
        &mut self,
        id: NodeId,
        written: &json::Node,
        index: Index<json::Mesh>,
    ) -> Result<(), Problem> {
        let mesh = get(&self.document.root.meshes, index, "mesh")?;
        let weights = written.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        // A deformable mesh with no morph weights of its own would inherit its parent's pose.
        let joints = Checked::Valid(Semantic::Joints(0));
        let deforms = |primitive: &Primitive| {
            primitive.targets.is_some()
                || (written.skin.is_none() && primitive.attributes.contains_key(&joints))
        };
        let weights =
            if weights.is_empty() && mesh.primitives.iter().any(deforms) { &[0.0] } else { weights };
        self.document.spend(size_of_val(weights) as u64)?;
        self.parts.scene.set_morph_weights(id, weights)?;
        match (self.meshes[index.value()].clone().as_slice(), instancing::transforms(self.document, written)?)
        {
            (&[only], None) => self.draw(id, only),
            (primitives, instances) => {
                let instances = instances.unwrap_or_else(|| vec![Transform::IDENTITY]);
                self.document
                    .spend((primitives.len() as u64 * NODE_BYTES).saturating_mul(instances.len() as u64))?;
                for (&primitive, &instance) in primitives
                    .iter()
                    .flat_map(|primitive| instances.iter().map(move |instance| (primitive, instance)))
                {
                    let child = self.parts.scene.add(Node::default().at(instance).child_of(id))?;
                    self.draw(child, primitive)?;
                }
                Ok(())
            }
        }
    }

    fn add_node(&mut self, written: &json::Node, parent: Option<NodeId>) -> Result<NodeId, Problem> {
        let root = self.document.root;
        self.document.spend(NODE_BYTES)?;
        let written_camera = written.camera.map(|index| get(&root.cameras, index, "camera")).transpose()?;
        let mut label = label(&written.name, &written.extras);
        label.name = label.name.or_else(|| Some(written_camera?.name.as_deref()?.into()));
        let id = self.parts.scene.add(
            parent
                .into_iter()
                .fold(Node::default().at(transform::of_node(written)).labelled(label), Node::child_of),
        )?;
        written.mesh.into_iter().try_for_each(|mesh| self.add_mesh(id, written, mesh))?;
        if let Some(visibility) = others!(written).and_then(|all| all.get("KHR_node_visibility")) {
            self.parts.scene.set_visible(
                id,
                read(visibility, "/visible").in_part("KHR_node_visibility")?.unwrap_or(true),
            )?;
        }
        if let Some(written) = written_camera
            && let Err(problem) =
                camera(written).and_then(|camera| Ok(self.parts.scene.set_camera(id, camera)?))
        {
            self.warn(format!("a camera was left out: {problem}"));
        }
        if let Some(used) =
            written.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref())
        {
            let lights =
                root.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
            let written = get(lights.map_or(&[], |all| &all.lights), used.light, "light")?;
            if let Err(problem) =
                light(written).and_then(|light| Ok(self.parts.scene.set_light(id, light)?))
            {
                self.warn(format!("a light was left out: {problem}"));
            }
        }
        Ok(id)
    }
}
