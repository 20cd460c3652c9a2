use std::fmt;

use engine_compat::{Feature, Profile};

use crate::{AdapterSupport, Rejection, Requirements};

/// Why an optional feature was or was not granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureOutcome {
    /// Granted, because the game required the feature.
    Required,
    /// Granted, because the game preferred the feature and the adapter has it.
    Preferred,
    /// Neither required nor preferred.
    NotAsked,
    /// Preferred, but the adapter lacks the feature.
    Missing,
    /// Preferred, but a restriction blocks the feature.
    Blocked,
    /// Preferred, but the `floor` restriction grants nothing optional.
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

/// A record of a device negotiation, for diagnostics. Code should query the device's capabilities instead.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What the chosen adapter could have granted.
    pub support: AdapterSupport,
    /// Every optional feature, and why it was or was not granted.
    pub features: Vec<(Feature, FeatureOutcome)>,
    /// The adapters that were tried first, and what was wrong with each.
    pub rejected: Vec<Rejection>,
}

impl Report {
    pub(crate) fn new(requirements: &Requirements, support: AdapterSupport, granted: &Profile) -> Self {
        let outcome = |feature| match () {
            () if requirements.required_features.contains(&feature) => FeatureOutcome::Required,
            () if granted.has(feature) => FeatureOutcome::Preferred,
            () if !requirements.preferred_features.contains(&feature) => FeatureOutcome::NotAsked,
            () if !support.features.contains(&feature) => FeatureOutcome::Missing,
            () if requirements.restrictions.blocks(feature) => FeatureOutcome::Blocked,
            () => FeatureOutcome::Floor,
        };
        let features = Feature::ALL.iter().map(|&feature| (feature, outcome(feature))).collect();
        Self { support, features, rejected: Vec::new() }
    }
}
