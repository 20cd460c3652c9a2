use std::fmt;

use engine_compat::{Feature, Profile};

use crate::{Offer, Rejection, Requirements};

/// Why a feature was or was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureOutcome {
    /// Taken, because it was required.
    Required,
    /// Taken, because it was preferred and the adapter has it.
    Preferred,
    /// Nobody asked for it.
    NotAsked,
    /// Preferred, but the adapter lacks it.
    Missing,
    /// Preferred, but a restriction hides it.
    Blocked,
    /// Preferred, but floor mode grants nothing optional.
    Floor,
}

impl fmt::Display for FeatureOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Required => "required",
            Self::Preferred => "preferred, and the adapter has it",
            Self::NotAsked => "not asked for",
            Self::Missing => "preferred, but the adapter lacks it",
            Self::Blocked => "preferred, but blocked",
            Self::Floor => "preferred, but floor mode grants nothing optional",
        })
    }
}

/// How a negotiation went. It is for people: code should ask the device's capabilities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What the chosen adapter could have granted.
    pub offer: Offer,
    /// Every feature, and why it was or was not taken.
    pub features: Vec<(Feature, FeatureOutcome)>,
    /// The adapters that were tried first, and what was wrong with each.
    pub rejected: Vec<Rejection>,
}

impl Report {
    pub(crate) fn new(requirements: &Requirements, offer: Offer, granted: &Profile) -> Self {
        let outcome = |feature| match () {
            () if requirements.required_features.contains(&feature) => FeatureOutcome::Required,
            () if granted.has(feature) => FeatureOutcome::Preferred,
            () if !requirements.preferred_features.contains(&feature) => FeatureOutcome::NotAsked,
            () if !offer.features.contains(&feature) => FeatureOutcome::Missing,
            () if requirements.restrictions.blocks(feature) => FeatureOutcome::Blocked,
            () => FeatureOutcome::Floor,
        };
        let features = Feature::ALL.iter().map(|&feature| (feature, outcome(feature))).collect();
        Self { offer, features, rejected: Vec::new() }
    }
}
