//! The node hierarchy, with its cameras and lights.

use std::collections::HashSet;

use engine_scene::{
    Arrangement, Camera, Light, MeshId, Node, NodeId, Projection, Renderable, Transform, Variant,
};

use super::{
    Loader, instancing,
    json::{Index, get, valid},
    label, quoted,
    schema::{self, LightKind, Primitive},
    transform,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// The approximate memory that a scene takes for each node.
const NODE_BYTES: u64 = 256;

fn camera(written: &schema::Camera) -> Result<Camera, Problem> {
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

fn light(written: &schema::Light) -> Result<Light, Problem> {
    let mut light = match valid(written.kind, "type")? {
        LightKind::Directional => Light::directional(written.intensity),
        LightKind::Point => Light::point(written.intensity),
        LightKind::Spot => Light::spot(written.intensity, written.inner_angle, written.outer_angle),
    };
    light.range = written.range.filter(|&range| range > 0.0);
    Ok(light.color(written.color.into()).casts_shadow(true))
}

impl Loader<'_> {
    pub(super) fn node(&self, index: Index<schema::Node>) -> Result<NodeId, Problem> {
        get(&self.document.root.nodes, index, "node")?;
        self.nodes[index.value()].ok_or_else(|| {
            malformed(format_args!("node {index} is its own ancestor, or lies below one that is"))
        })
    }

    pub(super) fn add_nodes(&mut self) -> Result<(), Problem> {
        let root = self.document.root;
        self.parts.variants = root.variants.iter().map(|variant| Variant::new(&variant.name)).collect();

        let indices = (0..root.nodes.len() as u32).map(Index::new);
        let children: HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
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
            pending.extend(written.children.iter().rev().map(|&child| (child, Some(id), top)));
        }
        indices.into_iter().try_for_each(|index| self.node(index).map(drop))?;
        self.add_arrangements(&tops)
    }

    /// Adds glTF's scenes. `tops` gives each node's root. Some exporters list a node twice, or together with its root.
    fn add_arrangements(&mut self, tops: &[Index<schema::Node>]) -> Result<(), Problem> {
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
        let material = self.material(primitive.material)?;
        for mapping in &primitive.mappings {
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
        written: &schema::Node,
        index: Index<schema::Mesh>,
    ) -> Result<(), Problem> {
        let mesh = get(&self.document.root.meshes, index, "mesh")?;
        let weights = written.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        // A deformable mesh with no morph weights of its own would inherit its parent's pose.
        let deforms = |primitive: &Primitive| {
            primitive.targets.is_some()
                || (written.skin.is_none() && primitive.attributes.get("JOINTS_0").is_some())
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

    fn add_node(&mut self, written: &schema::Node, parent: Option<NodeId>) -> Result<NodeId, Problem> {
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
        written
            .is_visible
            .into_iter()
            .try_for_each(|is_visible| self.parts.scene.set_visible(id, is_visible))?;
        if let Some(written) = written_camera
            && let Err(problem) =
                camera(written).and_then(|camera| Ok(self.parts.scene.set_camera(id, camera)?))
        {
            self.warn(format!("a camera was left out: {problem}"));
        }
        if let Some(index) = written.light {
            let written = get(&root.lights, index, "light")?;
            if let Err(problem) =
                light(written).and_then(|light| Ok(self.parts.scene.set_light(id, light)?))
            {
                self.warn(format!("a light was left out: {problem}"));
            }
        }
        Ok(id)
    }
}
