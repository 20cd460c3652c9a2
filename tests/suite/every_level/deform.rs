//! Skinning and morphing on the GPU, against places worked out here.

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{Influences, MorphTarget, Skin},
};

use crate::support::{Result, Studio, assert_near, rigs};

/// A speck far out of view, which only its pose brings in.
const HOME: Vec3 = vec3(40.0, 0.0, 0.0);

fn speck() -> Result<Mesh> {
    let quad = Mesh::quad(0.125);
    Ok(Mesh::new(quad.positions().iter().map(|corner| corner + HOME).collect(), quad.indices().to_vec())?)
}

/// At 128 pixels the speck covers 8x8 of them.
fn assert_speck_at(studio: &mut Studio, expected: Vec3) -> Result {
    studio.on_both_paths(128, |picture, path| {
        let lit: Vec<_> = (0..128 * 128)
            .filter(|&index| picture.pixels[index].x > 0.5)
            .map(|index| vec2((index % 128) as f32, (index / 128) as f32) + 0.5)
            .collect();
        let center = (lit.iter().sum::<Vec2>() / lit.len() as f32 / 64.0 - 1.0) * vec2(1.0, -1.0);
        assert!(
            lit.len() == 64 && center.abs_diff_eq(expected.truncate(), 1.0 / 128.0),
            "{path:?}: {} at {center}, not {expected}",
            lit.len()
        );
    })
}

#[test]
fn eight_of_thousands_of_joints_and_many_morph_targets_move_a_mesh() -> Result {
    let (mut studio, mut random) = (Studio::new()?, fastrand::Rng::with_seed(5));
    let mut offset = || vec3(random.f32() - 0.5, random.f32() - 0.5, 0.0);
    let places: Vec<_> = (0..2100).map(|_| offset()).collect();
    let deltas: Vec<_> = (0..70).map(|_| offset()).collect();
    let sets =
        [([2099, 0, 700, 2048], [0.3, 0.05, 0.1, 0.15]), ([1, 1500, 255, 256], [0.2, 0.02, 0.08, 0.1])];
    let weights: Vec<_> = (0..70_u8).map(|target| f32::from(target % 5) * 0.05 - 0.05).collect();
    let mesh = speck()?
        .with_influences(sets.map(|(joints, weights)| vec![Influences { joints, weights }; 4]).into())?
        .with_morph_targets(deltas.iter().map(|&delta| MorphTarget::new(vec![delta; 4])).collect())?;
    let node = studio.add(mesh, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    let joints: Vec<_> =
        places.iter().map(|&place| studio.scene().add(Node::default().at(place)).unwrap()).collect();
    studio
        .scene()
        .set_skin(node, Skin::new(joints.iter().map(|&joint| (joint, Affine3A::from_translation(-HOME)))))?;
    let skinned: Vec3 = sets
        .iter()
        .flat_map(|(joints, weights)| joints.iter().zip(weights))
        .map(|(&joint, weight)| places[usize::from(joint)] * weight)
        .sum();
    assert_speck_at(&mut studio, skinned)?;

    studio.scene().set_morph_weights(node, &weights)?;
    studio.scene().set_translation(joints[2099], places[2099] + Vec3::X)?;
    assert_speck_at(
        &mut studio,
        skinned
            + Vec3::X * 0.3
            + deltas.iter().zip(&weights).map(|(delta, weight)| delta * weight).sum::<Vec3>(),
    )
}

#[test]
fn a_skinned_mesh_on_a_node_with_no_skin_follows_the_node() -> Result {
    let mut studio = Studio::new()?;
    let mesh = speck()?.with_influences(vec![vec![Influences { joints: [3; 4], weights: [0.25; 4] }; 4]])?;
    studio.add(mesh, Material::unlit(Vec3::ONE), vec3(0.5, 0.25, 0.0) - HOME)?;
    assert_speck_at(&mut studio, vec3(0.5, 0.25, 0.0))
}

#[test]
fn copies_in_different_poses_share_one_draw() -> Result {
    let (mut studio, mut file) = (Studio::new()?, rigs::bending());
    file.json["materials"][0]["emissiveFactor"] = serde_json::json!([1, 1, 1]);
    let model = file.load()?;
    for (x, time) in [(-0.5, 0.0), (0.5, 1.0)] {
        let root = studio.scene().spawn(&model)?;
        studio.scene().set_transform(root, Transform::at(Vec3::X * x).scaled(Vec3::splat(0.3)))?;
        studio.scene().animator_mut(root)?.play("bend")?.time = time;
    }
    studio.scene().advance(0.0);
    let picture = studio.render(128)?;
    // The bent copy comes to a point at (0, 2), and no longer covers (0.8, 0.8).
    for (x, spot, expected) in [
        (-0.5, vec2(0.8, 0.8), 1.0),
        (-0.5, vec2(0.0, 1.4), 0.0),
        (0.5, vec2(0.8, 0.8), 0.0),
        (0.5, vec2(0.0, 1.4), 1.0),
    ] {
        assert_near(
            picture.showing(Vec3::X * x + spot.extend(0.0) * 0.3),
            Vec3::splat(expected),
            0.01,
            (x, spot),
        );
    }
    assert_eq!(picture.frame.work.draws, 1);
    Ok(())
}
