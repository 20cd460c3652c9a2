//! The local transforms of nodes and instances.

use engine_scene::Transform;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::schema::Node;

pub(super) fn of_node(node: &Node) -> Transform {
    if let Some(matrix) = node.matrix {
        return Affine3A::from_mat4(Mat4::from_cols_array(&matrix)).into();
    }
    from_parts(node.translation, node.rotation, node.scale)
}

/// Whether a node's matrix has axes that are not perpendicular. The tolerance is far above any rounding error.
pub(super) fn is_sheared(node: &Node) -> bool {
    node.matrix.is_some_and(|matrix| {
        let [x, y, z] = [0, 4, 8].map(|start| Vec3::from_slice(&matrix[start..]).normalize_or_zero());
        Vec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > 5e-3
    })
}

/// A transform from translation, rotation and scale, each of which may be left out.
pub(super) fn from_parts(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Transform {
    Transform {
        translation: translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: Quat::from_vec4(rotation.map_or(Vec4::W, Vec4::from).normalize_or(Vec4::W)),
        scale: scale.map_or(Vec3::ONE, Vec3::from),
    }
}
