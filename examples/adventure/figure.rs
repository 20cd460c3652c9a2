//! A jointed figure that faces +Z, and its clips.

use std::f32::consts::{PI, TAU};

use anyhow::{Context, Result};
use engine_core::{
    prelude::*,
    scene::{Cast, Clip, Gait, Interpolation, ModelParts, Property, Ray, Track},
};

pub(crate) const GAITS: [Gait; 3] = [Gait::new("idle", 0.0), Gait::new("walk", 1.5), Gait::new("run", 4.6)];

/// `height` multiplies every length.
pub(crate) fn body(height: f32, cloth: Vec3, eyes: Vec3) -> Result<ModelParts> {
    let mut parts = ModelParts::default();
    let scene = &mut parts.scene;
    let [cloth, leather, face, steel, eyes] = [
        Material::dielectric(cloth, 0.8),
        Material::dielectric(vec3(0.09, 0.05, 0.03), 0.6),
        Material::dielectric(if eyes == Vec3::ZERO { vec3(0.8, 0.5, 0.35) } else { Vec3::splat(0.02) }, 0.6),
        Material::metal(Vec3::splat(0.8), 0.3),
        Material::unlit(eyes),
    ]
    .map(|material| scene.add_material(material));
    let (cloth, leather, face, steel, eyes) = (cloth?, leather?, face?, steel?, eyes?);
    let tube = |bottom, top, length| Mesh::cylinder(bottom, top, length, 12, 1);
    let mut joint =
        |name: &str, parent: Option<NodeId>, at: Vec3, shapes: Vec<(Mesh, _, Vec3)>| -> Result<_> {
            let joint = scene.add(Node::default().named(name).at(at * height))?;
            scene.set_parent(joint, parent)?;
            for (mesh, material, at) in shapes {
                let place = Transform::at(at * height).scaled(Vec3::splat(height));
                let shape = Node::mesh(scene.add_mesh(mesh), material);
                scene.add(shape.at(place).child_of(joint))?;
            }
            Ok(Some(joint))
        };
    let hips = joint(
        "hips",
        None,
        Vec3::Y * 0.92,
        vec![
            (tube(0.25, 0.16, 0.3), cloth, Vec3::Y * -0.07),
            (tube(0.175, 0.165, 0.07), leather, Vec3::Y * 0.09),
        ],
    )?;
    let chest = joint(
        "chest",
        hips,
        Vec3::Y * 0.1,
        vec![(tube(0.15, 0.2, 0.4), cloth, Vec3::Y * 0.2), (tube(0.24, 0.07, 0.13), cloth, Vec3::Y * 0.45)],
    )?;
    let eye = |x| (Mesh::sphere(0.025, 8, 4), eyes, vec3(x, 0.13, 0.135));
    let hat = (tube(0.27, 0.0, 0.3), cloth, Vec3::Y * 0.36);
    joint(
        "head",
        chest,
        Vec3::Y * 0.5,
        vec![(Mesh::sphere(0.15, 16, 8), face, Vec3::Y * 0.12), hat, eye(-0.06), eye(0.06)],
    )?;
    for (side, x) in [("left", 1.0), ("right", -1.0)] {
        let limb = |radius: f32, length: f32, material| {
            vec![
                (tube(radius * 0.8, radius, length), material, Vec3::Y * -length / 2.0),
                (Mesh::sphere(radius, 12, 6), material, Vec3::ZERO),
            ]
        };
        let thigh = joint(&format!("{side} thigh"), hips, Vec3::X * 0.1 * x, limb(0.09, 0.44, leather))?;
        let shin = joint(&format!("{side} shin"), thigh, Vec3::Y * -0.44, limb(0.075, 0.42, leather))?;
        joint(
            &format!("{side} foot"),
            shin,
            Vec3::Y * -0.42,
            vec![(Mesh::cuboid(vec3(0.12, 0.1, 0.25)), leather, vec3(0.0, -0.01, 0.05))],
        )?;
        let arm = joint(&format!("{side} arm"), chest, vec3(0.24 * x, 0.36, 0.0), limb(0.07, 0.27, cloth))?;
        let forearm = joint(&format!("{side} forearm"), arm, Vec3::Y * -0.27, limb(0.058, 0.25, cloth))?;
        let sword = (x < 0.0).then(|| (Mesh::cuboid(vec3(0.015, 0.07, 0.9)), steel, Vec3::Z * 0.35));
        let hand = [(Mesh::sphere(0.06, 12, 6), face, Vec3::ZERO)].into_iter().chain(sword).collect();
        joint(&format!("{side} hand"), forearm, Vec3::Y * -0.26, hand)?;
    }
    Ok(parts)
}

/// Each joint's angle about X, and how far the hips move, from 0 to 1 through the clip.
fn clip(
    scene: &Scene,
    (name, seconds): (&str, f32),
    pose: impl Fn(f32) -> (Vec<(&'static str, f32)>, Vec3),
) -> Result<Clip> {
    let (hips, times) = (
        scene.roots().next().context("no hips")?,
        Vec::from_iter((0..=16).map(|key| key as f32 / 16.0 * seconds)),
    );
    let poses = Vec::from_iter(times.iter().map(|time| pose(time / seconds)));
    let track = |node, property, values: Vec<f32>| {
        Track::new(node, property, Interpolation::Linear, times.clone(), values)
    };
    let rest = scene.transform(hips)?.translation;
    let mut tracks = vec![track(
        hips,
        Property::Translation,
        poses.iter().flat_map(|pose| (rest + pose.1).to_array()).collect(),
    )?];
    for (index, (joint, _)) in poses[0].0.iter().enumerate() {
        let turns = poses.iter().flat_map(|pose| Quat::from_rotation_x(pose.0[index].1).to_array());
        tracks.push(track(scene.find(hips, joint).context(*joint)?, Property::Rotation, turns.collect())?);
    }
    Ok(Clip::new(name, tracks))
}

pub(crate) fn clips(scene: &Scene) -> Result<Vec<Clip>> {
    let stride = |swing: f32| {
        move |share: f32| {
            let (ahead, lift) = (share * TAU).sin_cos();
            let legs = [
                ("left thigh", -ahead - 0.2),
                ("right thigh", ahead - 0.2),
                ("left shin", lift.max(-0.1) * 1.6 + 0.3),
                ("right shin", (-lift).max(-0.1) * 1.6 + 0.3),
            ];
            let upper = [
                ("right arm", -ahead * 0.6),
                ("right forearm", -1.0),
                ("left arm", ahead * 0.6),
                ("left forearm", -1.0),
                ("chest", 0.25),
            ];
            (
                legs.into_iter().chain(upper).map(|(joint, angle)| (joint, angle * swing)).collect(),
                Vec3::Y * -0.12 * (swing * ahead).powi(2),
            )
        }
    };
    let swell = |share: f32| (share * PI).sin();
    let roll = |share: f32| {
        let tuck = [
            ("left thigh", -2.0),
            ("right thigh", -2.0),
            ("left shin", 2.2),
            ("right shin", 2.2),
            ("chest", 0.9),
        ];
        let joints = tuck
            .into_iter()
            .map(|(joint, angle)| (joint, angle * swell(share)))
            .chain([("hips", share * TAU)]);
        (joints.collect(), vec3(0.0, -0.45 * swell(share), 3.4 * share))
    };
    let strike = |share: f32| {
        (
            vec![
                ("right arm", -2.2 * swell(share) - 1.2 * (share * TAU).sin()),
                ("chest", -0.35 * (share * TAU).sin()),
            ],
            Vec3::ZERO,
        )
    };
    let mut clips = vec![
        clip(scene, ("walk", 1.0), stride(0.45))?,
        clip(scene, ("run", 0.62), stride(0.85))?,
        clip(scene, ("strike", 0.45), strike)?,
        clip(scene, ("roll", 0.65), roll)?,
        clip(scene, ("flinch", 0.35), |share| (vec![("chest", -0.6 * swell(share))], Vec3::ZERO))?,
        clip(scene, ("idle", 3.0), |share| {
            (vec![("chest", 0.05 * swell(share)), ("right forearm", -0.3)], Vec3::ZERO)
        })?,
    ];
    for (clip, share, event) in [
        (0, 0.25, "left foot"),
        (0, 0.75, "right foot"),
        (1, 0.25, "left foot"),
        (1, 0.75, "right foot"),
        (2, 0.65, "blow"),
    ] {
        let time = share * clips[clip].duration();
        clips[clip].add_event(time, event)?;
    }
    Ok(clips)
}

/// Moves a figure as far as walls allow, turns it towards a heading, and returns where it is.
pub(crate) fn walk(scene: &mut Scene, figure: NodeId, step: Vec3, heading: Vec3) -> Result<Vec3> {
    const RADIUS: f32 = 0.4;
    let (mut place, steps) = (scene.transform(figure)?, (step.length() / 0.2).ceil());
    for _ in 0..steps as u8 {
        place.translation += step.with_y(0.0) / steps;
        let origin = place.translation + Vec3::Y * 0.6;
        let ball =
            Cast::new(Ray { origin, direction: Vec3::Y }).radius(RADIUS).within(0.0).layers(crate::SOLID);
        if let Some(hit) = scene.cast(ball)? {
            place.translation += hit.normal.with_y(0.0) * (RADIUS - hit.point.distance(origin));
        }
    }
    if heading != Vec3::ZERO {
        place.rotation = place
            .rotation
            .rotate_towards(Quat::from_rotation_y(heading.x.atan2(heading.z)), 12.0 * scene.delta());
    }
    scene.set_transform(figure, place)?;
    Ok(place.translation)
}
