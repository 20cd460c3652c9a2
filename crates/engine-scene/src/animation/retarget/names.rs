//! Pairs the nodes of two skeletons by their names.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{humanoid::HumanJoint, skeleton::Skeleton};
use crate::{Property, SceneError, Subject, error::Result};

/// A fit is refused if it pairs fewer moved joints than a head, a trunk and four limbs need, and under a third of those that
/// it could.
const ENOUGH_JOINTS: usize = 12;

/// Divides a skeleton's bones into two kinds. Only bones of the same kind are paired.
type Kind<'k> = &'k dyn Fn(usize) -> bool;

pub(super) struct Pairs {
    /// For each bone of the source, the target's bone that it is paired with.
    pub(super) ours: Vec<Option<usize>>,
    /// For each bone of the target, the source's bone that it is paired with.
    theirs: Vec<Option<usize>>,
    /// For each bone of the source, whether a clip has a track of it.
    is_keyed: Vec<bool>,
    /// For each bone of the source, whether a clip moves it or an ancestor.
    is_moved: Vec<bool>,
}

impl Pairs {
    pub(super) fn new(
        source: &Skeleton,
        target: &Skeleton,
        subjects: impl Iterator<Item = Subject>,
        given: &[(String, String)],
    ) -> Result<Self> {
        let count = source.bones.len();
        let (ours, theirs) = (vec![None; count], vec![None; target.bones.len()]);
        let mut pairs = Self { ours, theirs, is_keyed: vec![false; count], is_moved: vec![false; count] };
        for subject in subjects {
            if let Some(bone) = subject.node().and_then(|node| source.index_of(node)) {
                pairs.is_keyed[bone] = true;
                pairs.is_moved[bone] |= is_motion(subject);
            }
        }
        for (index, bone) in source.bones.iter().enumerate() {
            pairs.is_moved[index] |= bone.parent.is_some_and(|parent| pairs.is_moved[parent]);
        }

        for (theirs, ours) in given {
            if !pairs.join(find(source, theirs)?, find(target, ours)?) {
                return Err(SceneError::OutOfRange("a joint can be in only one pair"));
            }
        }
        // A mesh may have the name of a joint. So joints go with joints first, and in a skinned model no mesh stands for one.
        // A file with no mesh has no skin, so what its clips move are its joints.
        let (is_source_skinned, is_target_skinned) = (source.has_skin(), target.has_skin());
        let is_moved = pairs.is_moved.clone();
        let is_joint =
            |bone: usize| if is_source_skinned { source.bones[bone].is_joint } else { is_moved[bone] };
        let is_mesh = |skeleton: &Skeleton, bone: usize| is_target_skinned && skeleton.bones[bone].is_mesh;
        let kinds: [[Kind; 2]; 2] = [
            [&is_joint, &|bone| target.bones[bone].is_joint],
            [&|bone| is_mesh(source, bone), &|bone| is_mesh(target, bone)],
        ];
        for kinds in kinds {
            pairs.join_by(
                source,
                target,
                |name| Some(name.to_owned()).filter(|name| !name.is_empty()),
                kinds,
            );
            pairs.join_by(
                source,
                target,
                |name| Some(simplified(name)).filter(|name| !name.is_empty()),
                kinds,
            );
            pairs.join_by(source, target, human_joint, kinds);
        }
        let is_ours = |bone: usize| target.bones[bone].is_joint || !is_target_skinned;
        if pairs.ours.iter().all(Option::is_none) {
            return Err(SceneError::NoJointMatches {
                moved: pairs.unmatched(source),
                known: target.names(is_ours),
            });
        }
        let (ours, theirs) = (0..target.bones.len(), 0..count);
        let matched = ours.clone().filter(|&bone| pairs.driver(bone).is_some()).count();
        let keyed = theirs.filter(|&bone| pairs.is_keyed[bone] && pairs.is_moved[bone]).count();
        let possible = keyed.min(ours.filter(|&bone| is_ours(bone)).count());
        if given.is_empty() && matched < ENOUGH_JOINTS && 3 * matched < possible {
            let known = target.names(|bone| is_ours(bone) && pairs.driver(bone).is_none());
            return Err(SceneError::FewJointsMatch { matched, moved: pairs.unmatched(source), known });
        }
        Ok(pairs)
    }

    /// Pairs two bones if both are unpaired, and returns whether they were.
    fn join(&mut self, theirs: usize, ours: usize) -> bool {
        let are_free = self.ours[theirs].is_none() && self.theirs[ours].is_none();
        if are_free {
            (self.ours[theirs], self.theirs[ours]) = (Some(ours), Some(theirs));
        }
        are_free
    }

    /// Pairs the bones whose names give the same `key`. Bones of the same name are paired in the order in which they
    /// come.
    fn join_by<K: Eq + Hash>(
        &mut self,
        source: &Skeleton,
        target: &Skeleton,
        key: fn(&str) -> Option<K>,
        [their_kind, our_kind]: [Kind; 2],
    ) {
        let mut free = FxHashMap::<_, Vec<usize>>::default();
        for (ours, bone) in target.bones.iter().enumerate().rev() {
            if let Some(name) = bone.name.filter(|_| self.theirs[ours].is_none()).and_then(key) {
                free.entry((name, our_kind(ours))).or_default().push(ours);
            }
        }
        for (theirs, bone) in source.bones.iter().enumerate() {
            if self.ours[theirs].is_none()
                && (self.is_keyed[theirs] || self.is_moved[theirs])
                && let Some(name) = bone.name.and_then(key)
                && let Some(ours) = free.get_mut(&(name, their_kind(theirs))).and_then(Vec::pop)
            {
                self.join(theirs, ours);
            }
        }
    }

    /// The bone of the source that moves one of the target's.
    pub(super) fn driver(&self, ours: usize) -> Option<usize> {
        self.theirs[ours].filter(|&theirs| self.is_moved[theirs])
    }

    pub(super) fn unmatched(&self, source: &Skeleton) -> Vec<String> {
        source.names(|bone| self.is_keyed[bone] && self.ours[bone].is_none())
    }

    pub(super) fn undriven(&self, target: &Skeleton) -> Vec<String> {
        target.names(|bone| target.bones[bone].is_joint && self.driver(bone).is_none())
    }
}

pub(super) fn is_motion(subject: Subject) -> bool {
    matches!(subject, Subject::Node(_, Property::Translation | Property::Rotation | Property::Scale))
}

fn find(skeleton: &Skeleton, name: &str) -> Result<usize> {
    let best = |key: fn(&str) -> String| {
        let wanted = Some(key(name));
        let namesakes = skeleton.bones.iter().enumerate().filter(|(_, bone)| bone.name.map(key) == wanted);
        namesakes.min_by_key(|(_, bone)| !bone.is_joint).map(|(index, _)| index)
    };
    let unknown = || SceneError::unknown("joint", name, skeleton.bones.iter().filter_map(|bone| bone.name));
    best(str::to_owned).or_else(|| best(simplified)).ok_or_else(unknown)
}

pub(super) fn human_joint(name: &str) -> Option<HumanJoint> {
    HumanJoint::named(&simplified(name))
}

/// A name without its namespace, case or punctuation. Some exporters drop the colon of Mixamo's namespace, or replace
/// it.
fn simplified(name: &str) -> String {
    let own = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    let bare = own.strip_prefix("mixamorig").map_or(&*own, |rest| rest.trim_start_matches(char::is_numeric));
    bare.chars().filter(|letter| letter.is_alphanumeric()).collect()
}
