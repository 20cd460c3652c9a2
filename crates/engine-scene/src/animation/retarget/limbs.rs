//! Keeps a limb in one piece where its end is no child of it, as in rigs that are made for IK.

use super::{
    fit::{Fit, Link},
    names::human_joint,
    transfer::Motion,
};
use crate::{Clip, Property, Subject, Track, error::Result};

/// Bones whose lengths differ by less than this fraction, after scaling, have the same proportions.
const SAME_LENGTH: f32 = 0.01;

impl Fit<'_> {
    /// Gives each bone that hangs from elsewhere than its carrier the track that keeps it on that carrier.
    pub(super) fn attach_loose_ends(&self, clip: &mut Clip) -> Result<()> {
        let mut loose =
            Vec::from_iter(self.links.iter().filter_map(|link| Some((link, self.carrier_of(link)?))));
        // The source's order has a foot before its toes.
        loose.sort_by_key(|(link, _)| link.theirs);
        for (link, carrier) in loose {
            let (bone, motion) = (&self.target.bones[link.ours], Motion::new(self.target, clip));
            let [carrying, above] =
                [Some(carrier), bone.parent].map(|bone| Vec::from_iter(self.target.ancestors(bone)));
            let on_carrier =
                self.target.global(Some(carrier)).matrix.inverse().transform_point3(bone.global.place());
            let place_at = |time| {
                let to_parent =
                    motion.through(&above, time).matrix.inverse() * motion.through(&carrying, time).matrix;
                Some(to_parent.transform_point3(on_carrier)).filter(|place| place.is_finite())
            };
            let subject = Subject::Node(bone.node, Property::Translation);
            let sources = motion.tracks_of(carrying.iter().chain(&above).copied());
            // A clip that leaves the limb alone must not hold its end against other clips.
            let own = motion.tracks_of(std::iter::once(link.ours));
            if sources.is_empty() && own.is_empty() {
                continue;
            }
            let track = Track::sampled(subject, &sources, |time| {
                place_at(time).unwrap_or(bone.rest.translation).to_array()
            })?;
            clip.tracks.retain(|track| track.subject != subject);
            clip.tracks.push(track);
        }
        Ok(())
    }

    /// The target's bone that a link must stay on, if that is not its ancestor already.
    fn carrier_of(&self, link: &Link) -> Option<usize> {
        let mut above = self.source.ancestors(self.source.bones[link.theirs].parent);
        let in_source = above.find_map(|bone| self.pairs.ours[bone]);
        let is_unrelated = |&carrier: &usize| {
            let is_above = |upper, lower| self.target.ancestors(Some(lower)).any(|bone| bone == upper);
            !link.moves_body && !is_above(carrier, link.ours) && !is_above(link.ours, carrier)
        };
        in_source.filter(is_unrelated).or_else(|| self.limb_of_other_length(link).filter(is_unrelated))
    }

    /// The forearm or the shin of a hand or a foot, if the source's limb has other proportions. Where both rigs have loose
    /// ends, only names tell what those belong to.
    fn limb_of_other_length(&self, end: &Link) -> Option<usize> {
        let joint_of = |link: &Link| human_joint(self.target.bones[link.ours].name?);
        let [lower, upper] =
            joint_of(end)?.limb()?.map(|joint| self.links.iter().find(|link| joint_of(link) == Some(joint)));
        let (lower, upper) = (lower?, upper?);
        let differs = |[from, to]: [&Link; 2]| {
            let ours = self.target.place(from.ours).distance(self.target.place(to.ours));
            let theirs = self.source.place(from.theirs).distance(self.source.place(to.theirs));
            (theirs * self.scale - ours).abs() > SAME_LENGTH * ours
        };
        [[upper, lower], [lower, end]].into_iter().any(differs).then_some(lower.ours)
    }
}
