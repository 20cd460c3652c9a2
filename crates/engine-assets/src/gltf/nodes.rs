//! The node hierarchy, with its cameras and lights.

use std::collections::HashSet;

use engine_scene::{Camera, Light, Node, NodeId, Projection, Transform};
use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index, extensions::scene::khr_lights_punctual as punctual};

use super::{
    Loader,
    document::{get, valid},
};
use crate::{
    Problem,
    error::{Context, malformed},
};

fn transform(node: &json::Node) -> Transform {
    let (scale, rotation, translation) = match node.matrix {
        Some(matrix) => decompose(Mat4::from_cols_array(&matrix)),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    Transform { translation, rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)), scale }
}

/// Unlike glam's, this allows a scale of zero, which files use to hide or flatten a node.
fn decompose(matrix: Mat4) -> (Vec3, Quat, Vec3) {
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
    let mut scale = Vec3::from(columns.map(Vec3::length));
    let mut axes = columns.map(Vec3::normalize_or_zero);
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        (scale.x, axes[0]) = (-scale.x, -axes[0]);
    }
    let [x, y, z] =
        [0, 1, 2].map(|axis| axes[axis].normalize_or(axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3])));
    (scale, Quat::from_rotation_axes(x, y, z), matrix.w_axis.truncate())
}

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
    Ok(light.color(written.color.into()))
}

impl Loader<'_> {
    /// The nodes of the default scene. A file with no scene shows every node that has no parent.
    fn roots(&self) -> Result<Vec<Index<json::Node>>, Problem> {
        let root = &self.document.root;
        if root.scenes.is_empty() {
            let children: HashSet<_> =
                root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
            return Ok((0..root.nodes.len() as u32)
                .map(Index::new)
                .filter(|index| !children.contains(index))
                .collect());
        }
        Ok(get(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone())
    }

    pub(super) fn add_nodes(&mut self) -> Result<(), Problem> {
        let mut pending: Vec<_> = self.roots()?.into_iter().rev().map(|index| (index, None)).collect();
        let mut seen = HashSet::new();
        while let Some((index, parent)) = pending.pop() {
            let written = get(&self.document.root.nodes, index, "node")?;
            if !seen.insert(index) {
                return Err(malformed(format_args!(
                    "node {index} is reached twice: it has two parents, or is its own ancestor"
                )));
            }
            let id = self.add_node(written, parent).in_part(format_args!("node {index}"))?;
            pending.extend(written.children.iter().flatten().rev().map(|&child| (child, Some(id))));
        }
        Ok(())
    }

    fn add_node(&mut self, written: &json::Node, parent: Option<NodeId>) -> Result<NodeId, Problem> {
        let root = &self.document.root;
        let written_camera = written.camera.map(|index| get(&root.cameras, index, "camera")).transpose()?;
        let mut node = parent.into_iter().fold(Node::default().at(transform(written)), Node::child_of);
        if let Some(name) =
            written.name.as_deref().or(written_camera.and_then(|camera| camera.name.as_deref()))
        {
            node = node.named(name);
        }
        let id = self.scene.add(node)?;

        match written.mesh.map(|mesh| self.mesh(mesh)).transpose()?.unwrap_or_default().as_slice() {
            [only] => self.scene.set_renderable(id, Some(*only))?,
            several => {
                for primitive in several {
                    self.scene.add(Node::mesh(primitive.mesh, primitive.material).child_of(id))?;
                }
            }
        }
        if let Some(written) = written_camera
            && let Err(problem) = camera(written).and_then(|camera| Ok(self.scene.set_camera(id, camera)?))
        {
            self.warn(format!("a camera was left out: {problem}"));
        }
        if let Some(used) =
            written.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref())
        {
            let lights =
                root.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
            let written = get(lights.map_or(&[], |all| &all.lights), used.light, "light")?;
            if let Err(problem) = light(written).and_then(|light| Ok(self.scene.set_light(id, light)?)) {
                self.warn(format!("a light was left out: {problem}"));
            }
        }
        Ok(id)
    }
}
