//! The floating origin. Objects are composed relative to an origin near the camera, so that they are as precise far out
//! as at the centre.

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{NodeId, Scene, slot_of};
use crate::{Bounds, Transform, error::Result};

/// How far the camera may move from the origin, in metres and in multiples of its near distance. Floats are then 0.06
/// mm apart.
const MAX_CAMERA_OFFSET: [f32; 2] = [512.0, 4096.0];

/// The matrix of a node with no parent.
#[inline]
pub(super) fn from_origin(transform: &Transform, origin: Vec3) -> Affine3A {
    Transform { translation: transform.translation - origin, ..*transform }.to_affine()
}

impl Scene {
    /// The floating origin, which [`Object`](super::Object)s and poses are relative to.
    #[doc(hidden)]
    pub fn origin(&self) -> DVec3 {
        self.origin.as_dvec3()
    }

    /// Moves the origin to a camera, if that is too far from it. This changes every object.
    #[doc(hidden)]
    pub fn keep_origin_near(&mut self, camera: NodeId) -> Result<()> {
        let max_offset =
            MAX_CAMERA_OFFSET[0].max(self.camera(camera)?.projection.near() * MAX_CAMERA_OFFSET[1]);
        let offset = Vec3::from(self.relative_transform(camera).translation);
        if offset.is_finite() && offset.abs().max_element() > max_offset {
            self.origin = ((self.origin + offset) / MAX_CAMERA_OFFSET[0]).round() * MAX_CAMERA_OFFSET[0];
            let roots: Vec<_> =
                self.nodes.iter().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id).collect();
            roots.into_iter().for_each(|root| self.touch(root));
        }
        Ok(())
    }

    /// The matrix from a node's space to the origin's, composed from the root down as its object is.
    pub(super) fn relative_transform(&self, id: NodeId) -> Affine3A {
        let chain: Vec<_> = self.ancestors(id).map(|id| &self.transforms[slot_of(id)]).collect();
        let Some((root, below)) = chain.split_last() else { return Affine3A::IDENTITY };
        below.iter().rev().fold(from_origin(root, self.origin), |above, own| above * own.to_affine())
    }

    /// As [`world_transform`](Self::world_transform), in doubles, which stay exact far from the centre.
    #[doc(hidden)]
    pub fn exact_transform(&self, id: NodeId) -> DAffine3 {
        let own = |id| self.transforms[slot_of(id)].to_affine().as_daffine3();
        self.ancestors(id).map(own).reduce(|below, above| above * below).unwrap_or(DAffine3::IDENTITY)
    }

    /// Converts a box from the origin's space to the world's.
    #[doc(hidden)]
    pub fn in_world(&self, bounds: Bounds) -> Bounds {
        Bounds { min: bounds.min + self.origin, max: bounds.max + self.origin }
    }
}
