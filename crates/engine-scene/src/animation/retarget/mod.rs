//! Retargeting: fits one model's clips to another. New keys are made once, so the clips then cost what the model's own
//! clips do.
//!
//! `names` pairs the nodes of two `skeleton`s, `fit` measures how those differ at rest, and `transfer` makes the
//! tracks. `limbs` then moves any hands and feet that hang from elsewhere.

mod fit;
mod humanoid;
mod limbs;
mod names;
mod skeleton;
mod transfer;

use fit::Fit;
use names::Pairs;
use skeleton::Skeleton;

use super::Clip;
use crate::{
    Model, NodeId, Scene, SceneError,
    error::{Result, ensure},
};

/// How retargeting treats a difference between two skeletons' rest poses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestPose {
    /// Bones point where the clip's do, so a clip that was made on a T-pose suits a model in an A-pose.
    #[default]
    Aligned,
    /// Bones turn as far from their rest as the clip's do from theirs, so a model that stoops keeps its stoop.
    Kept,
    /// The skeletons have the same joint axes, and rotations are copied. This suits a file that rests in a frame of its
    /// clip.
    Ignored,
}

/// Which of another model's clips to take, and how. By default all are taken, under their own names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Retarget {
    clips: Vec<(String, String)>,
    joints: Vec<(String, String)>,
    rest_pose: RestPose,
    scale: Option<f32>,
}

impl Retarget {
    /// Takes the source's clip `theirs` under the name `ours`. Once any clip is named in this way, the others are left
    /// out.
    pub fn clip(mut self, theirs: impl Into<String>, ours: impl Into<String>) -> Self {
        self.clips.push((theirs.into(), ours.into()));
        self
    }

    /// Pairs two joints whose names differ.
    pub fn joint(mut self, theirs: impl Into<String>, ours: impl Into<String>) -> Self {
        self.joints.push((theirs.into(), ours.into()));
        self
    }

    /// Sets how a difference between the rest poses is treated.
    pub fn rest_pose(self, rest_pose: RestPose) -> Self {
        Self { rest_pose, ..self }
    }

    /// Multiplies the clips' distances by this, in place of the ratio of the legs' lengths.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }
}

/// The outcome of retargeting another model's clips.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RetargetReport {
    /// The names by which the new clips play.
    pub clips: Vec<String>,
    /// Nodes that the clips change, and that the model lacks.
    pub unmatched: Vec<String>,
    /// The model's joints that have no counterpart among what the clips move. They follow their parents.
    pub undriven: Vec<String>,
    /// How many tracks were left out because they change materials.
    pub material_tracks: usize,
    /// The factor that the clips' distances were multiplied by.
    pub scale: f32,
}

impl Scene {
    /// Gives a spawned model the clips of another, whose joints are matched by name. Case, punctuation and a prefix such
    /// as `mixamorig:` may differ, and the names of Mixamo, VRM and KayKit stand for one another. The joints' axes, the
    /// units, the size and the rest pose may differ too.
    pub fn add_clips_from(&mut self, root: NodeId, source: &Model, how: &Retarget) -> Result<RetargetReport> {
        let target = Skeleton::new(self, self.children(root)?, |node| self.rest_transform(root, node))?;
        let (clips, report) = retarget(source, &target, how)?;
        self.add_clips(root, clips).map(|()| report)
    }
}

impl Model {
    /// The same model with the clips of another too, as [`Scene::add_clips_from`] fits them. Its copies share the keys.
    pub fn with_clips_from(&self, source: &Self, how: &Retarget) -> Result<(Self, RetargetReport)> {
        let (clips, report) = retarget(source, &Skeleton::of(self)?, how)?;
        Ok((self.with_clips(clips)?, report))
    }
}

fn retarget(model: &Model, target: &Skeleton, how: &Retarget) -> Result<(Vec<Clip>, RetargetReport)> {
    let is_scale = |scale: f32| scale.is_finite() && scale > 0.0;
    ensure(
        how.scale.is_none_or(is_scale),
        SceneError::OutOfRange("a clip's scale must be finite, and above 0"),
    )?;
    let (chosen, source) = (choose(model.clips(), how)?, Skeleton::of(model)?);
    let subjects = || chosen.iter().flat_map(|clip| &clip.tracks).map(|track| track.subject);
    let pairs = Pairs::new(&source, target, subjects(), &how.joints)?;
    let fit = Fit::new(&source, target, &pairs, how);
    let report = RetargetReport {
        clips: chosen.iter().map(|clip| clip.name().to_owned()).collect(),
        unmatched: pairs.unmatched(&source),
        undriven: pairs.undriven(target),
        material_tracks: subjects().filter_map(|subject| subject.material()).count(),
        scale: fit.scale,
    };
    Ok((chosen.iter().map(|clip| fit.transfer(clip)).collect::<Result<_>>()?, report))
}

fn choose(clips: &[Clip], how: &Retarget) -> Result<Vec<Clip>> {
    ensure(!clips.is_empty(), SceneError::OutOfRange("the model to take clips from has none"))?;
    let renamed = |(theirs, ours): &(String, String)| {
        Ok(Clip { name: ours.as_str().into(), ..clips[Clip::find(clips, theirs)?].clone() })
    };
    if how.clips.is_empty() { Ok(clips.to_vec()) } else { how.clips.iter().map(renamed).collect() }
}
