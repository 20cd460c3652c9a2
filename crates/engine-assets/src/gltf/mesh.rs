use engine_scene::{Mesh, Renderable, UvSet};
use glam::{Vec2, Vec3};
use gltf::json::{
    self, Index,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    Loader,
    document::{get, valid},
    tangents,
};
use crate::{Problem, error::Context};

/// A triangle list, or `None` for points and lines.
fn triangles(mode: Mode, mut indices: Vec<u32>) -> Option<Vec<u32>> {
    let corners = indices.windows(3).enumerate();
    match mode {
        Mode::Triangles => {
            indices.truncate(indices.len() / 3 * 3);
            Some(indices)
        }
        Mode::TriangleStrip => Some(
            corners
                .flat_map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
                .collect(),
        ),
        Mode::TriangleFan => {
            Some(indices.windows(3).flat_map(|three| [three[1], three[2], indices[0]]).collect())
        }
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => None,
    }
}

impl Loader<'_> {
    /// One renderable for each primitive that has something to draw.
    pub(super) fn mesh(&mut self, index: Index<json::Mesh>) -> Result<Vec<Renderable>, Problem> {
        if let Some(known) = self.meshes.get(&index.value()) {
            return Ok(known.clone());
        }
        let mut renderables = Vec::new();
        for (number, primitive) in
            get(&self.document.root.meshes, index, "mesh")?.primitives.iter().enumerate()
        {
            renderables
                .extend(self.primitive(primitive).in_part(format_args!("mesh {index}, primitive {number}"))?);
        }
        self.meshes.insert(index.value(), renderables.clone());
        Ok(renderables)
    }

    fn primitive(&mut self, primitive: &Primitive) -> Result<Option<Renderable>, Problem> {
        let document = self.document;
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let vec3s = |accessor| {
            Ok::<Vec<_>, Problem>(
                document.vectors(accessor, false)?.into_iter().map(Vec3::from_array).collect(),
            )
        };
        let Some(positions) = attribute(Semantic::Positions).map(vec3s).transpose()? else { return Ok(None) };
        let indices = match primitive.indices {
            Some(accessor) => document.indices(accessor)?,
            None => (0..positions.len() as u32).collect(),
        };
        let Some(indices) = triangles(*valid(&primitive.mode, "mode")?, indices) else {
            self.warn("points and lines are not supported, and were left out");
            return Ok(None);
        };
        if indices.is_empty() {
            return Ok(None);
        }
        if primitive.targets.is_some() {
            self.warn("morph targets are not supported, and were ignored");
        }

        let mut mesh = Mesh::new(positions, indices)?;
        if let Some(normals) = attribute(Semantic::Normals) {
            mesh = mesh.with_normals(vec3s(normals)?)?;
            // glTF ignores tangents that come without normals.
            if let Some(tangents) = attribute(Semantic::Tangents) {
                mesh = mesh.with_tangents(document.vectors(tangents, false)?)?;
            }
        }
        for set in [UvSet::First, UvSet::Second] {
            if let Some(uvs) = attribute(Semantic::TexCoords(set as u32)) {
                mesh = mesh.with_uvs(
                    set,
                    document.vectors(uvs, false)?.into_iter().map(Vec2::from_array).collect(),
                )?;
            }
        }
        if let Some(colors) = attribute(Semantic::Colors(0)) {
            mesh = mesh.with_colors(document.vectors(colors, true)?)?;
        }

        let material = self.material(primitive.material)?;
        if let Some(slot) = self.scene.material(material)?.normal_texture
            && mesh.tangents().is_none()
        {
            mesh = tangents::generate(mesh, slot.uv_set)?;
        }
        Ok(Some(Renderable { mesh: self.scene.add_mesh(mesh), material }))
    }
}
