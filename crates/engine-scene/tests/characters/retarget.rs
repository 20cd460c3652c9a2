use std::{
    collections::HashMap,
    f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI},
};

use engine_scene::{
    Clip, Interpolation, Material, MaterialProperty, Model, ModelParts, Node, NodeId, Property, RestPose,
    Retarget, RetargetReport, RootMotion, Scene, SceneError, Subject, Track, Transform,
};
use glam::{Quat, Vec3, vec3};

use crate::{
    rigs::{JOINTS, Rig},
    support::{Result, assert_near, assert_refused, moves, place, turns},
};

const TRAVEL: Vec3 = vec3(0.0, -0.25, 3.0);

/// A model that walks on, points its left forearm ahead, and kicks its left leg ahead.
fn kick(rig: Rig) -> Result<ModelParts> {
    rig.acting(TRAVEL, &[("LeftForeArm", Vec3::Y * -FRAC_PI_2), ("LeftUpLeg", Vec3::X * -FRAC_PI_2)])
}

struct Actor {
    scene: Scene,
    root: NodeId,
    rig: Rig,
}

impl Actor {
    fn new(rig: Rig) -> Result<Self> {
        let mut scene = Scene::default();
        Ok(Self { root: scene.spawn(&rig.build()?.0.into())?, scene, rig })
    }

    /// Takes a model's clip, and poses its end.
    fn act(&mut self, source: impl Into<Model>, how: Retarget) -> Result<RetargetReport> {
        let report = self.scene.add_clips_from(self.root, &source.into(), &how)?;
        self.scene.animator_mut(self.root)?.play(&report.clips[0])?.looping = false;
        self.scene.advance(2.0);
        Ok(report)
    }

    /// The mesh "Head" comes before the joint.
    fn joint(&self, name: &str) -> NodeId {
        let name = (self.rig.name)(name);
        let named =
            self.scene.descendants(self.root).filter(|&node| self.scene.name(node) == Ok(Some(&name)));
        named.last().expect("the rig has it")
    }

    fn place(&self, name: &str) -> Result<Vec3> {
        place(&self.scene, self.joint(name))
    }
}

#[test]
fn a_mixamo_clip_plays_whatever_the_names_axes_units_size_facing_and_rest_pose() -> Result {
    let targets = [
        Rig::PLAIN,
        Rig { name: |name| format!("mixamorig1:{name}"), size: 0.5, ..Rig::mixamo() },
        Rig { name: |name| format!("mixamorig{name}"), axes: 2.0, size: 3.0, ..Rig::PLAIN },
        Rig {
            name: |name| name.to_uppercase().replace("LEFT", "left_"),
            is_a_pose: true,
            axes: 3.0,
            ..Rig::mixamo()
        },
        Rig { facing: Quat::from_rotation_y(PI), axes: 4.0, ..Rig::PLAIN },
        Rig { facing: Quat::from_rotation_y(FRAC_PI_2), is_a_pose: true, ..Rig::PLAIN },
    ];
    for rig in targets {
        let mut actor = Actor::new(rig)?;
        let report = actor.act(kick(Rig::mixamo())?, Retarget::default().clip("mixamo.com", "kick"))?;
        assert_eq!((report.clips, report.unmatched, report.undriven), (vec!["kick".into()], vec![], vec![]));
        assert!((report.scale - rig.size).abs() < 1e-5, "{}", report.scale);
        let expected = [
            ("Head", vec3(0.0, 1.7, 0.0)),
            ("LeftHand", vec3(0.5, 1.5, 0.3)),
            ("LeftFoot", vec3(0.1, 1.0, 1.0)),
            ("RightFoot", vec3(-0.1, 0.0, 0.0)),
        ];
        for (name, at) in expected {
            assert_near(actor.place(name)?, rig.facing * (at + TRAVEL) * rig.size);
        }
    }
    Ok(())
}

#[test]
fn every_joint_follows_a_tangle_of_turns_between_the_keys() -> Result {
    let bends =
        JOINTS.map(|(name, ..)| (name, Vec3::from([1.0, 2.0, 3.0].map(|n| (n * name.len() as f32).sin()))));
    let source = Model::from(Rig::mixamo().acting(TRAVEL, &bends)?);
    let mut actor = Actor::new(Rig { axes: 5.0, size: 2.0, is_a_pose: true, ..Rig::PLAIN })?;
    let original = actor.scene.spawn(&source)?;
    actor.act(source, Retarget::default())?;
    for time in [0.0, 0.3, 1.1, 2.0] {
        for root in [original, actor.root] {
            actor.scene.animator_mut(root)?.play("mixamo.com")?.time = time;
        }
        actor.scene.advance(0.0);
        for (name, ..) in JOINTS {
            let theirs = actor.scene.find(original, &format!("mixamorig:{name}")).unwrap();
            assert_near(actor.place(name)?, place(&actor.scene, theirs)? * 2.0);
        }
    }
    Ok(())
}

#[test]
fn a_model_keeps_its_proportions_and_if_asked_its_posture() -> Result {
    let mut actor = Actor::new(Rig { is_a_pose: true, ..Rig::PLAIN })?;
    let hand = actor.joint("LeftHand");
    actor.scene.set_translation(hand, actor.scene.transform(hand)?.translation * 3.0)?;
    let report = actor.act(kick(Rig::mixamo())?, Retarget::default().rest_pose(RestPose::Kept).scale(2.0))?;
    assert_eq!(report.scale, 2.0);
    let elbow = vec3(0.2, 1.5, 0.0) + vec3(0.3, -0.3, 0.0) * FRAC_1_SQRT_2 + TRAVEL * 2.0;
    assert_near(actor.place("LeftHand")?, elbow + vec3(0.0, -0.9, 0.9) * FRAC_1_SQRT_2);
    Ok(())
}

#[test]
fn a_file_that_rests_in_a_frame_of_its_clip_can_have_that_ignored() -> Result {
    let mut source = kick(Rig::mixamo())?;
    let tracks = source.clips[0].tracks().to_vec();
    for track in tracks {
        match (track.subject(), track.value_at(1.0)) {
            (Subject::Node(node, Property::Rotation), value) => {
                source.scene.set_rotation(node, Quat::from_slice(&value))?;
            }
            (Subject::Node(node, _), value) => {
                source.scene.set_translation(node, Vec3::from_slice(&value))?
            }
            _ => {}
        }
    }
    let mut actor = Actor::new(Rig { size: 2.0, armature: Transform::IDENTITY, ..Rig::mixamo() })?;
    actor.act(source, Retarget::default().rest_pose(RestPose::Ignored))?;
    assert_near(actor.place("LeftHand")?, (vec3(0.5, 1.5, 0.3) + TRAVEL) * 2.0);
    assert_near(actor.place("LeftFoot")?, (vec3(0.1, 1.0, 1.0) + TRAVEL) * 2.0);
    Ok(())
}

#[test]
fn joints_that_one_side_lacks_are_reported_and_bridged() -> Result {
    let bows = [("Spine", Vec3::X * 0.5), ("Chest", Vec3::X * (FRAC_PI_2 - 0.5))];
    let mut actor = Actor::new(Rig { without: "Spine", axes: 2.0, ..Rig::PLAIN })?;
    let report = actor.act(Rig::mixamo().acting(Vec3::ZERO, &bows)?, Retarget::default())?;
    assert_eq!(report.unmatched, ["mixamorig:Spine"]);
    assert_near(actor.place("Head")?, vec3(0.0, 1.5, 0.2));

    let mut actor = Actor::new(Rig { name: |name| name.replace("Spine", "Belly"), axes: 2.0, ..Rig::PLAIN })?;
    let source = Model::from(Rig::mixamo().acting(Vec3::ZERO, &bows)?);
    assert_eq!(actor.act(source.clone(), Retarget::default())?.undriven, ["Belly"]);
    assert_near(actor.place("Head")?, vec3(0.0, 1.5, 0.2));

    // The model is mid-bow now, which must not be taken for its rest.
    actor.scene.animator_mut(actor.root)?.stop();
    let report = actor.act(source, Retarget::default().joint("Spine", "Belly").clip("mixamo.com", "bow"))?;
    assert!(report.unmatched.is_empty() && report.undriven.is_empty());
    assert_near(actor.place("Head")?, vec3(0.0, 1.2 + 0.3 * 0.5_f32.cos(), 0.3 * 0.5_f32.sin() + 0.2));
    Ok(())
}

#[test]
fn a_root_bone_that_the_model_lacks_still_carries_it() -> Result {
    let (mut source, nodes) = Rig::PLAIN.build()?;
    let bone = source.scene.add(Node::default().named("root"))?;
    source.scene.set_parent(nodes[0], Some(bone))?;
    let tracks = vec![
        moves(bone, &[(0.0, Vec3::ZERO), (2.0, Vec3::Z)])?,
        turns(bone, &[(0.0, Quat::IDENTITY), (2.0, Quat::from_rotation_y(FRAC_PI_2))])?,
    ];
    source.clips.push(Clip::new("turn", tracks));
    let mut actor = Actor::new(Rig { size: 2.0, ..Rig::mixamo() })?;
    assert_eq!(actor.act(source, Retarget::default())?.unmatched, ["root"]);
    assert_near(actor.place("LeftHand")?, vec3(0.0, 3.0, 2.0 - 1.6));
    Ok(())
}

#[test]
fn a_file_with_no_skin_and_a_keyed_armature_drives_joints_and_not_their_namesakes() -> Result {
    let (skinned, mut source) = (kick(Rig::mixamo())?, ModelParts::default());
    let mut copies = HashMap::new();
    for node in skinned.scene.roots().flat_map(|root| skinned.scene.descendants(root)) {
        let name = skinned.scene.name(node)?.filter(|&name| name != "Head").unwrap_or("Body");
        let copy = source.scene.add(Node::default().named(name).at(skinned.scene.transform(node)?))?;
        source.scene.set_parent(copy, skinned.scene.ancestors(node).nth(1).map(|parent| copies[&parent]))?;
        copies.insert(node, copy);
    }
    let armature = source.scene.roots().next().unwrap();
    let mut tracks = vec![turns(armature, &[(0.0, Rig::mixamo().armature.rotation)])?];
    for track in skinned.clips[0].tracks() {
        let Subject::Node(node, part) = track.subject() else { continue };
        tracks.push(Track::new(copies[&node], part, track.interpolation(), track.times(), track.values())?);
    }
    source.clips.push(Clip::new("kick", tracks));

    let mut actor = Actor::new(Rig { size: 2.0, is_a_pose: true, ..Rig::PLAIN })?;
    let report = actor.act(source, Retarget::default())?;
    assert!(report.unmatched.is_empty() && report.undriven.is_empty(), "{report:?}");
    assert_near(actor.place("LeftHand")?, (vec3(0.5, 1.5, 0.3) + TRAVEL) * 2.0);
    assert_near(actor.place("Armature")?, Vec3::ZERO);
    Ok(())
}

#[test]
fn splines_scales_morphs_and_events_come_along_and_materials_do_not() -> Result {
    let (mut source, nodes) = Rig::mixamo().build()?;
    let armature = source.scene.roots().next().unwrap();
    let (mesh, material) =
        (source.scene.children(armature)?[0], source.scene.add_material(Material::default())?);
    // A tangent of 1 m/s upwards lifts the hips by a quarter at half way.
    let (rest, up) = (source.scene.transform(nodes[0])?.translation, Vec3::NEG_Z * 100.0);
    let spline = [Vec3::ZERO, rest, up, Vec3::ZERO, rest, Vec3::ZERO].map(|key| key.to_array()).concat();
    let tracks = vec![
        Track::new(nodes[0], Property::Translation, Interpolation::CubicSpline, [0.0, 2.0], spline)?,
        Track::new(nodes[5], Property::Scale, Interpolation::Step, [0.0], [2.0; 3])?,
        Track::of_morph_target(mesh, 0, Interpolation::Linear, [0.0, 4.0], [0.0, 1.0])?,
        Track::of_material(material, MaterialProperty::Metallic, Interpolation::Step, [5.0], [1.0])?,
    ];
    source.clips.push(Clip::new("all", tracks));
    source.clips[0].add_event(0.5, "grunt")?;

    let mut actor = Actor::new(Rig { size: 2.0, ..Rig::PLAIN })?;
    assert_eq!(
        actor.scene.add_clips_from(actor.root, &source.into(), &Retarget::default())?.material_tracks,
        1
    );
    actor.scene.animator_mut(actor.root)?.play("all")?;
    actor.scene.advance(1.0);
    assert_near(actor.place("LeftHand")?, vec3(1.1, 1.75, 0.0) * 2.0);
    assert_eq!(actor.scene.morph_weights(actor.scene.find(actor.root, "Head").unwrap())?, [0.25]);
    let animator = actor.scene.animator(actor.root)?;
    assert_eq!((animator.clips()[0].duration(), animator.events().len()), (5.0, 1));
    Ok(())
}

#[test]
fn copies_of_a_model_share_the_keys_and_have_root_motion() -> Result {
    let plain = Model::from(Rig { size: 2.0, ..Rig::PLAIN }.build()?.0);
    let (model, _) = plain.with_clips_from(&kick(Rig::mixamo())?.into(), &Retarget::default())?;
    assert_eq!((plain.clips().len(), model.arranged(0)?.clips().len()), (0, 1));
    let mut scene = Scene::default();
    let [root, other] = [scene.spawn(&model)?, scene.spawn(&model)?];
    let keys = |root| scene.animator(root).map(|animator| animator.clips()[0].tracks()[0].values().as_ptr());
    assert_eq!(keys(root), keys(other));

    scene.extract_root_motion(root, "mixamo.com", scene.find(root, "Hips").unwrap(), RootMotion::Travel)?;
    scene.animator_mut(root)?.play("mixamo.com")?;
    scene.advance(1.0);
    assert_near(scene.animator(root)?.root_motion().translation, Vec3::Z * 3.0);
    Ok(())
}

#[test]
fn where_a_model_stands_and_what_rides_it_change_nothing() -> Result {
    let mut actor = Actor::new(Rig::PLAIN)?;
    let rider = actor.scene.spawn(&Rig::mixamo().build()?.0.into())?;
    actor.scene.set_parent(rider, Some(actor.root))?;
    actor.scene.set_transform(actor.root, Transform::at(Vec3::X).scaled(Vec3::splat(2.0)))?;
    assert!(actor.act(kick(Rig::mixamo())?, Retarget::default())?.undriven.is_empty());
    assert_near(actor.place("Hips")?, Vec3::X + (Vec3::Y + TRAVEL) * 2.0);
    Ok(())
}

#[test]
fn a_bad_retarget_is_refused_and_adds_nothing() -> Result {
    let (source, how) = (Model::from(kick(Rig::mixamo())?), Retarget::default);
    let mut actor = Actor::new(Rig::PLAIN)?;
    let cases = [
        (how().clip("run", "run"), r#"no clip named "run"; there are ["mixamo.com"]"#),
        (how().joint("Tail", "Hips"), r#"no joint named "Tail""#),
        (how().joint("Hips", "Tail"), r#"no joint named "Tail""#),
        (how().joint("Hips", "Hips").joint("Spine", "Hips"), "only one pair"),
        (how().clip("mixamo.com", "a").clip("mixamo.com", "a"), r#"a clip named "a" already"#),
        (how().scale(0.0), "above 0"),
        (how().scale(f32::NAN), "finite"),
    ];
    for (how, words) in cases {
        assert_refused(actor.act(source.clone(), how), words);
    }
    assert_refused(actor.act(Rig::PLAIN.build()?.0, how()), "has none");
    assert_eq!(actor.scene.animator(actor.root).err(), Some(SceneError::NoClips));

    let mut stranger = Actor::new(Rig { name: |name| format!("bone {name}"), ..Rig::PLAIN })?;
    let refusal = stranger.act(source.clone(), how());
    assert!(
        matches!(&refusal, Err(SceneError::NoJointMatches { moved, known }) if moved.len() == 13 && known.len() == 13),
        "{refusal:?}"
    );
    actor.scene.remove(actor.root)?;
    assert_refused(actor.act(source, how()), "removed");
    Ok(())
}

#[test]
fn the_names_of_vrm_vroid_and_kaykit_stand_for_mixamos() -> Result {
    fn renamed(name: &str, trunk: &str, sides: [fn(&str) -> String; 2]) -> String {
        let parts =
            [("Arm", "UpperArm"), ("ForeArm", "LowerArm"), ("UpLeg", "UpperLeg"), ("Leg", "LowerLeg")];
        let of_side = ["Left", "Right"].into_iter().zip(sides).find_map(|(side, spell)| {
            let part = name.strip_prefix(side)?;
            Some(spell(parts.iter().find(|pair| pair.0 == part).map_or(part, |pair| pair.1)))
        });
        of_side.unwrap_or(format!("{trunk}{name}"))
    }
    let spellings: [fn(&str) -> String; 3] = [
        |name| renamed(name, "", [|part| format!("left{part}"), |part| format!("right{part}")]),
        |name| {
            renamed(name, "J_Bip_C_", [|part| format!("J_Bip_L_{part}"), |part| format!("J_Bip_R_{part}")])
        },
        |name| renamed(name, "", [|part| format!("{part}.l"), |part| format!("{part}.r")]).to_lowercase(),
    ];
    for name in spellings {
        let mut actor = Actor::new(Rig { name, axes: 2.0, ..Rig::PLAIN })?;
        let source =
            Rig { name: |name| format!("mixamorig:{}", name.replace("Chest", "Spine1")), ..Rig::mixamo() };
        assert_eq!(actor.act(kick(source)?, Retarget::default())?.unmatched, [""; 0]);
        assert_near(actor.place("LeftHand")?, vec3(0.5, 1.5, 0.3) + TRAVEL);
        assert_near(actor.place("LeftFoot")?, vec3(0.1, 1.0, 1.0) + TRAVEL);
    }
    Ok(())
}

#[test]
fn a_fit_of_only_the_trunk_is_refused() -> Result {
    let name =
        |name: &str| name.replace("Left", "gauche ").replace("Right", "droite ").replace("Chest", "torse");
    let mut actor = Actor::new(Rig { name, ..Rig::PLAIN })?;
    assert_refused(actor.act(kick(Rig::mixamo())?, Retarget::default()), "only 3 joints match");
    Ok(())
}

#[test]
fn a_clip_whose_file_rests_at_the_end_of_its_walk_starts_at_the_origin() -> Result {
    let (mut source, mut actor) = (kick(Rig::PLAIN)?, Actor::new(Rig { size: 2.0, ..Rig::mixamo() })?);
    let armature = source.scene.roots().next().unwrap();
    source.scene.set_translation(source.scene.find(armature, "Hips").unwrap(), vec3(0.0, 1.0, 3.0))?;
    actor.act(source, Retarget::default())?;
    assert_near(actor.place("Hips")?, (Vec3::Y + TRAVEL) * 2.0);
    Ok(())
}

#[test]
fn feet_that_are_no_children_of_their_legs_stay_on_them() -> Result {
    // Makes the left foot a child of the armature, and gives the left thigh a length.
    let loosened = |mut parts: ModelParts, thigh: f32| {
        let armature = parts.scene.roots().next().unwrap();
        let [shin, foot] = ["LeftLeg", "LeftFoot"].map(|name| parts.scene.find(armature, name).unwrap());
        parts.scene.set_translation(shin, Vec3::NEG_Y * thigh)?;
        parts.scene.set_parent(foot, Some(armature))?;
        parts.scene.set_translation(foot, vec3(0.1, 0.5 - thigh, 0.0)).map(|()| (parts, foot))
    };
    let (mut for_ik, foot) = loosened(kick(Rig::PLAIN)?, 0.5)?;
    let mut tracks = for_ik.clips[0].tracks().to_vec();
    tracks.retain(|track| track.subject() != Subject::Node(foot, Property::Translation));
    tracks.push(moves(foot, &[(0.0, Vec3::X * 0.1), (2.0, vec3(0.1, 1.0, 1.0) + TRAVEL)])?);
    for_ik.clips = vec![Clip::new("kick", tracks)];
    let (connected, for_ik) = (Model::from(kick(Rig::PLAIN)?), Model::from(for_ik));
    for (source, thigh) in [(&connected, Some(0.25)), (&for_ik, Some(0.25)), (&for_ik, None)] {
        let (parts, mut scene) = (Rig::PLAIN.build()?.0, Scene::default());
        let target = if let Some(thigh) = thigh { loosened(parts, thigh)?.0 } else { parts };
        let mut actor = Actor { root: scene.spawn(&target.into())?, scene, rig: Rig::PLAIN };
        actor.act(source.clone(), Retarget::default().scale(1.0))?;
        assert_near(actor.place("LeftFoot")?, vec3(0.1, 1.0, 0.5 + thigh.unwrap_or(0.5)) + TRAVEL);
    }
    Ok(())
}
