//! What a tracer may rely on in a [`Bvh`].

use engine_scene::{Bounds, Bvh, BvhContent, BvhNode};
use glam::Vec3;

struct Leaf {
    depth: u32,
    items: Vec<u32>,
}

/// The leaves at or below a node. This also checks that each node's box is the smallest around its items.
fn leaves_below(node: BvhNode, depth: u32, boxes: &[Bounds]) -> Vec<Leaf> {
    let leaves = match node.content() {
        BvhContent::Items(items) => vec![Leaf { depth, items: items.to_vec() }],
        BvhContent::Children(children) => {
            children.into_iter().flat_map(|child| leaves_below(child, depth + 1, boxes)).collect()
        }
    };
    let items = leaves.iter().flat_map(|leaf| &leaf.items);
    assert_eq!(node.bounds(), items.fold(Bounds::EMPTY, |all, &item| all.union(boxes[item as usize])));
    leaves
}

fn leaves(boxes: &[Bounds], max_leaf_size: usize) -> Vec<Leaf> {
    Bvh::new(boxes, max_leaf_size).root().map_or(Vec::new(), |root| leaves_below(root, 0, boxes))
}

fn cube_at(x: f32) -> Bounds {
    Bounds { min: Vec3::X * x, max: Vec3::X * x + 1.0 }
}

#[test]
fn a_far_box_gets_its_own_leaf_and_an_empty_one_none() {
    let boxes = [cube_at(0.0), Bounds::EMPTY, cube_at(1.0), cube_at(2.0), cube_at(99.0)];
    assert_eq!(
        Vec::from_iter(leaves(&boxes, 3).into_iter().map(|leaf| leaf.items)),
        [vec![0, 2, 3], vec![4]]
    );
    assert!(Bvh::new(&[Bounds::EMPTY], 1).root().is_none());
}

#[test]
fn lopsided_equal_and_infinite_boxes_keep_to_the_limits_of_depth_and_leaf_size() {
    let lopsided = Vec::from_iter((0..128).map(|power| cube_at(1.9_f32.powi(power))));
    let endless = Bounds { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
    for boxes in [lopsided, vec![cube_at(5.0); 128], [endless, cube_at(f32::MAX)].repeat(64)] {
        for max_leaf_size in [0, 1, 4] {
            let leaves = leaves(&boxes, max_leaf_size);
            assert!(leaves.iter().all(|leaf| leaf.depth <= 16 + 7));
            assert!(leaves.iter().all(|leaf| (1..=max_leaf_size.max(1)).contains(&leaf.items.len())));
            let mut items = Vec::from_iter(leaves.into_iter().flat_map(|leaf| leaf.items));
            items.sort_unstable();
            assert_eq!(items, Vec::from_iter(0..128));
        }
    }
}
