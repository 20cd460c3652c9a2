//! How two skeletons differ at rest: in size, in facing, in pose and in their joints' axes.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::{RestPose, Retarget, names::Pairs, skeleton::Skeleton};
use crate::animation::two_bone_ik::arc;

/// A joint within this share of the skeleton's height from its lowest is on the ground, as a root bone is.
const GROUND: f32 = 0.1;

/// The cosine of the widest angle that a thigh or a shin makes with the vertical, at rest.
const UPRIGHT: f32 = 0.8;

/// A bone that is shorter than this share of its distance from the origin has only rounding for a direction.
const MIN_BONE_LENGTH: f32 = 1e-4;

/// A bone of the target, and the one of the source that drives it.
pub(super) struct Link {
    pub(super) ours: usize,
    pub(super) theirs: usize,
    /// The nearest link above this one in the target.
    pub(super) parent: Option<usize>,
    children: Vec<usize>,
    /// In the models' space, the target bone's rotation is the source bone's times this.
    pub(super) offset: Quat,
    /// Whether the bone is the hips or above them, so that its translation moves the whole body.
    pub(super) moves_body: bool,
}

pub(super) struct Fit<'f> {
    pub(super) source: &'f Skeleton<'f>,
    pub(super) target: &'f Skeleton<'f>,
    pub(super) pairs: &'f Pairs,
    pub(super) rest_pose: RestPose,
    /// The links, parents before their children.
    pub(super) links: Vec<Link>,
    /// Turns the source to face as the target does.
    pub(super) facing: Quat,
    pub(super) scale: f32,
}

impl<'f> Fit<'f> {
    pub(super) fn new(source: &'f Skeleton, target: &'f Skeleton, pairs: &'f Pairs, how: &Retarget) -> Self {
        let (links, rest_pose) = (link(target, pairs), how.rest_pose);
        let mut fit = Self { source, target, pairs, rest_pose, links, facing: Quat::IDENTITY, scale: 1.0 };
        let hips = fit.hips();
        fit.scale = how.scale.or_else(|| fit.measure_scale(hips?)).unwrap_or(1.0);
        let body_movers: Vec<_> = fit.ancestors(hips).collect();
        body_movers.into_iter().for_each(|link| fit.links[link].moves_body = true);
        if rest_pose != RestPose::Ignored {
            fit.facing = hips.map_or(Quat::IDENTITY, |hips| fit.measure_facing(hips));
            fit.measure_offsets(hips);
        }
        fit
    }

    fn ancestors(&self, link: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(link, |&link| self.links[link].parent)
    }

    fn height(&self, link: usize) -> f32 {
        self.target.place(self.links[link].ours).y
    }

    /// The vector from a link's parent to the link, in the target and in the source. With no parent, it starts at the
    /// models' origins.
    fn bones(&self, link: usize) -> [Vec3; 2] {
        let places = |link: &Link| [self.target.place(link.ours), self.source.place(link.theirs)];
        let own = &self.links[link];
        let (from, to) =
            (own.parent.map_or([Vec3::ZERO; 2], |parent| places(&self.links[parent])), places(own));
        [to[0] - from[0], self.facing * (to[1] - from[1])]
    }

    /// Finds the hips: of the links that are off the ground, the one with the most descendants. Names would not tell in
    /// every rig.
    fn hips(&self) -> Option<usize> {
        let mut carried = vec![1; self.links.len()];
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        for (index, link) in self.links.iter().enumerate().rev() {
            link.parent.into_iter().for_each(|parent| carried[parent] += carried[index]);
            (low, high) = (low.min(self.height(index)), high.max(self.height(index)));
        }
        let is_raised = |&link: &usize| self.height(link) >= low + (high - low) * GROUND;
        (0..self.links.len()).filter(is_raised).rev().max_by_key(|&link| carried[link])
    }

    /// The ratio of the legs' lengths keeps the feet on the ground, and no pose changes it. A skeleton with no legs is
    /// measured by all of its bones.
    fn measure_scale(&self, hips: usize) -> Option<f32> {
        let ratio = |links: &mut dyn Iterator<Item = usize>| {
            let [ours, theirs] = links
                .map(|link| self.bones(link))
                .fold([0.0; 2], |sums, bones| [sums[0] + bones[0].length(), sums[1] + bones[1].length()]);
            Some(ours / theirs).filter(|ratio| ratio.is_normal())
        };
        let below_hips =
            (0..self.links.len()).filter(|&link| self.ancestors(Some(link)).any(|own| own == hips));
        let foot = below_hips.min_by(|&a, &b| self.height(a).total_cmp(&self.height(b)));
        // Neither a wide pelvis nor a long foot lengthens a stride.
        let is_in_leg = |&link: &usize| link != hips && self.links[link].parent != Some(hips);
        let is_upright = |&link: &usize| self.bones(link)[0].normalize_or_zero().y < -UPRIGHT;
        ratio(&mut self.ancestors(foot).take_while(is_in_leg).filter(is_upright))
            .or_else(|| ratio(&mut (0..self.links.len()).filter(|&link| self.links[link].parent.is_some())))
    }

    /// The quarter turns about +Y that best lay the source's thighs on the target's.
    fn measure_facing(&self, hips: usize) -> Quat {
        let limbs =
            self.links[hips].children.iter().map(|&link| self.bones(link).map(|bone| bone.with_y(0.0)));
        // How far the pelvis sits before or behind the legs differs from rig to rig, so the legs are measured from
        // their mean.
        let count = limbs.len() as f32;
        let means = [0, 1].map(|side| limbs.clone().map(|bones| bones[side]).sum::<Vec3>() / count);
        let (sin, cos) = limbs.fold((0.0, 0.0), |(sin, cos), [ours, theirs]| {
            let (ours, theirs) = (ours - means[0], theirs - means[1]);
            (sin + theirs.cross(ours).y, cos + theirs.dot(ours))
        });
        Quat::from_rotation_y((f32::atan2(sin, cos) / FRAC_PI_2).round() * FRAC_PI_2)
    }

    /// Sets each link's offset. A bone with one child is swung to point as the source's does. A bone with none or
    /// several, such as a hand, has no one direction, and goes with its parent.
    fn measure_offsets(&mut self, hips: Option<usize>) {
        let mut swings = Vec::<Quat>::new();
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let mut swing = link.parent.map_or(Quat::IDENTITY, |parent| swings[parent]);
            let is_bone = !link.moves_body || Some(index) == hips;
            if let (&[child], RestPose::Aligned, true) = (&link.children[..], self.rest_pose, is_bone) {
                let [ours, theirs] = self.bones(child);
                let is_long = |bone: Vec3, start: Vec3| bone.length() > start.length() * MIN_BONE_LENGTH;
                if is_long(ours, self.target.place(link.ours))
                    && is_long(theirs, self.source.place(link.theirs))
                {
                    swing = arc(swing * ours, theirs) * swing;
                }
            }
            swings.push(swing);
            let theirs = self.facing * self.source.bones[link.theirs].global.rotation;
            self.links[index].offset =
                theirs.inverse() * swing * self.target.bones[link.ours].global.rotation;
        }
    }
}

fn link(target: &Skeleton, pairs: &Pairs) -> Vec<Link> {
    // For each bone, the nearest link at or above it.
    let (mut links, mut nearest) = (Vec::<Link>::new(), Vec::new());
    for (ours, bone) in target.bones.iter().enumerate() {
        let (index, parent): (_, Option<usize>) =
            (links.len(), bone.parent.and_then(|parent| nearest[parent]));
        nearest.push(pairs.driver(ours).map(|_| index).or(parent));
        if let Some(theirs) = pairs.driver(ours) {
            parent.into_iter().for_each(|parent| links[parent].children.push(index));
            let (children, offset) = (Vec::new(), Quat::IDENTITY);
            links.push(Link { ours, theirs, parent, children, offset, moves_body: false });
        }
    }
    links
}
