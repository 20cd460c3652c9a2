//! `KHR_animation_pointer`: from a JSON pointer to what it animates.

use engine_scene::{MaterialId, MaterialProperty, NodeId, Property};

use super::{Loader, json::Index, material_members::property_at, schema::Node};
use crate::Problem;

pub(super) enum Animated {
    /// A property of some nodes. Any number of nodes may share one light or camera.
    Nodes(Vec<NodeId>, Property),
    MorphTarget(NodeId, u16),
    Material(MaterialId, MaterialProperty),
}

/// The animatable properties of nodes: glTF's list, the member of its items, and the scene's property.
const OF_NODES: [(&str, &str, Property); 15] = [
    ("nodes", "translation", Property::Translation),
    ("nodes", "rotation", Property::Rotation),
    ("nodes", "scale", Property::Scale),
    ("nodes", "weights", Property::Weights),
    ("nodes", "extensions/KHR_node_visibility/visible", Property::Visible),
    ("lights", "color", Property::LightColor),
    ("lights", "intensity", Property::LightIntensity),
    ("lights", "range", Property::LightRange),
    ("lights", "spot/innerConeAngle", Property::InnerAngle),
    ("lights", "spot/outerConeAngle", Property::OuterAngle),
    ("cameras", "perspective/yfov", Property::FieldOfView),
    ("cameras", "perspective/znear", Property::Near),
    ("cameras", "orthographic/ymag", Property::ViewHeight),
    ("cameras", "orthographic/znear", Property::Near),
    ("cameras", "orthographic/zfar", Property::Far),
];

/// Splits a JSON pointer into the list's name, the item's index and the member.
fn parts(pointer: &str) -> Option<(&str, u32, &str)> {
    let (list, rest) =
        pointer.trim_start_matches("/extensions/KHR_lights_punctual").strip_prefix('/')?.split_once('/')?;
    let (index, member) = rest.split_once('/')?;
    Some((list, index.parse().ok()?, member))
}

impl Loader<'_> {
    /// What a JSON pointer animates, or `None` if the property is unknown or the scene has no counterpart.
    pub(super) fn animated(&mut self, pointer: &str) -> Result<Option<Animated>, Problem> {
        let Some((list, index, member)) = parts(pointer) else { return Ok(None) };
        if list == "materials" {
            let Some(property) = self
                .document
                .material(index)
                .ok()
                .and_then(|written| property_at(written, &format!("/{member}")))
            else {
                return Ok(None);
            };
            return Ok(Some(Animated::Material(self.animated_material(index, property)?, property)));
        }
        if let Some(target) =
            member.strip_prefix("weights/").and_then(|target| target.parse().ok()).filter(|_| list == "nodes")
        {
            return Ok(Some(Animated::MorphTarget(self.node(Index::new(index))?, target)));
        }
        let Some(&(.., property)) = OF_NODES.iter().find(|known| (known.0, known.1) == (list, member)) else {
            return Ok(None);
        };
        if list == "nodes" {
            return Ok(Some(Animated::Nodes(vec![self.node(Index::new(index))?], property)));
        }
        let carried = |node: &Node| match list {
            "lights" => node.light.map(Index::value),
            _ => node.camera.map(Index::value),
        };
        self.document.spend(self.nodes.len() as u64)?;
        let nodes = self
            .document
            .root
            .nodes
            .iter()
            .zip(&self.nodes)
            .filter(|(node, _)| carried(node) == Some(index as usize));
        Ok(Some(Animated::Nodes(nodes.filter_map(|(_, &id)| id).collect(), property)))
    }
}
