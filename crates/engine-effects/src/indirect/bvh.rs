//! Encodes a [`Bvh`] as the texels that `rays.wesl` traces.
//!
//! A node is a texel: its box as `low | high << 16` along each axis, and a link. Two siblings lie side by side, and the
//! root's children come first.

use engine_scene::{Bounds, Bvh, BvhContent, BvhNode};
use glam::{Affine3A, Vec3};

pub(super) type Texel = [u32; 4];

pub(super) const LEAF: u32 = 1 << 28;
pub(super) const OBJECT: u32 = 1 << 31;
const NULL_LINK: u32 = 7 << 28;

/// Quantized coordinates run from 0 to this.
const EXTENT: f32 = u16::MAX as f32;

/// A cube around some bounds, in which a tree's boxes are quantized to integers.
#[derive(Clone, Copy, Debug)]
pub(super) struct QuantizedSpace {
    pub(super) corner: Vec3,
    pub(super) scale: f32,
}

impl QuantizedSpace {
    pub(super) fn around(bounds: Bounds) -> Self {
        let (center, radius) = bounds.sphere();
        Self { corner: center - radius * 1.001, scale: EXTENT / (2.002 * radius) }
    }

    pub(super) fn quantization(&self) -> Affine3A {
        Affine3A::from_scale(Vec3::splat(self.scale)) * Affine3A::from_translation(-self.corner)
    }
}

/// Appends the texels of a leaf's items, which are indices of boxes, and returns the link to those texels.
type WriteLeaf<'w> = &'w dyn Fn(&[u32], &mut Vec<Texel>) -> u32;

/// Builds a tree over boxes that are in the tree's [`QuantizedSpace`], and encodes it. Empty boxes are left out.
pub(super) fn build(boxes: &[Bounds], max_leaf_size: usize, write_leaf: WriteLeaf) -> Vec<Texel> {
    // The shader tests two boxes at the root in any case, so the root is split even if its items would fit one leaf.
    let item_count = boxes.iter().filter(|bounds| !bounds.is_empty()).count();
    let tree = Bvh::new(boxes, max_leaf_size.min(item_count.saturating_sub(1)));
    let top = match tree.root().map(BvhNode::content) {
        Some(BvhContent::Children(children)) => children.map(Some),
        _ => [None, tree.root()],
    };
    let mut texels = Vec::new();
    write_siblings(top, write_leaf, &mut texels);
    texels
}

/// Appends two sibling nodes and their subtrees, and returns the address of the first.
fn write_siblings(siblings: [Option<BvhNode>; 2], write_leaf: WriteLeaf, texels: &mut Vec<Texel>) -> u32 {
    let address = texels.len();
    texels.extend([[0, 0, 0, NULL_LINK]; 2]);
    for (side, node) in siblings.into_iter().enumerate() {
        let Some(node) = node else { continue };
        let link = match node.content() {
            BvhContent::Items(items) => write_leaf(items, texels),
            BvhContent::Children(children) => write_siblings(children.map(Some), write_leaf, texels),
        };
        let Bounds { min, max } = node.bounds();
        let [low, high] = [(min - 0.1).floor(), (max + 0.1).ceil()]
            .map(|corner| corner.clamp(Vec3::ZERO, Vec3::splat(EXTENT)).as_uvec3());
        texels[address + side] = (low | (high << 16_u32)).extend(link).into();
    }
    address as u32
}
