use std::{collections::BTreeSet, fmt::Display};

use crate::{Feature, Features, LanguageFeature, Level, Limit, Limits, Rule, Violation};

/// The level, limits and features that a device was granted. The engine validates calls against the profile,
/// even if the GPU could do more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Profile {
    /// The granted feature level, which decides which rules apply.
    pub level: Level,
    /// The granted limits.
    pub limits: Limits,
    /// The granted features.
    pub features: Features,
    /// The WGSL language features that shaders may name with `requires`.
    pub language_features: BTreeSet<LanguageFeature>,
}

impl Profile {
    /// The guaranteed minimum of a level, with nothing optional.
    pub fn floor(level: Level) -> Self {
        Self {
            level,
            limits: Limits::floor(level),
            features: Features::new(),
            language_features: BTreeSet::new(),
        }
    }

    /// The granted value of a limit.
    pub fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit]
    }

    /// The largest width or height of a 2d texture.
    pub fn max_texture_size(&self) -> u32 {
        self.limit(Limit::TextureDimension2d).try_into().unwrap_or(u32::MAX)
    }

    /// Whether a feature was granted.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    #[doc(hidden)]
    pub fn wgpu_features(&self) -> wgpu_types::Features {
        self.features.iter().fold(wgpu_types::Features::empty(), |all, feature| all | feature.to_wgpu())
    }

    /// Whether compute pipelines are supported.
    pub fn has_compute(&self) -> bool {
        self.level > Level::Fallback
    }

    /// Whether a rule applies at this level.
    pub fn enforces(&self, rule: Rule) -> bool {
        self.level <= rule.applies_up_to()
    }

    /// Returns a violation of `rule`, if the rule applies at this level.
    #[doc(hidden)]
    pub fn forbid(&self, rule: Rule, subject: impl Display, problem: impl Display) -> Result<(), Violation> {
        if self.enforces(rule) { Err(Violation::new(rule, subject, problem)) } else { Ok(()) }
    }

    /// Returns a violation if `value` exceeds a limit. `what` names the value in the message: "a width of".
    #[doc(hidden)]
    pub fn within(
        &self,
        limit: Limit,
        subject: impl Display,
        what: impl Display,
        value: impl Into<u64>,
    ) -> Result<(), Violation> {
        let (value, allowed) = (value.into(), self.limit(limit));
        if value <= allowed {
            return Ok(());
        }
        let problem = format!("needs {what} {value}; this device's {limit} is {allowed}");
        let help = format!("use less, or require {limit} >= {value}");
        Err(Violation::new(Rule::Limit, subject, problem).with_help(help))
    }

    /// Returns a violation if `feature` was not granted. `what` names the feature's use in the message.
    #[doc(hidden)]
    pub fn needs(
        &self,
        feature: Feature,
        subject: impl Display,
        what: impl Display,
    ) -> Result<(), Violation> {
        if self.has(feature) {
            return Ok(());
        }
        let problem =
            format!("uses {what}, which needs the feature {feature}; this device was not granted it");
        Err(Violation::new(Rule::Feature, subject, problem))
    }
}

/// Shrinks a width and a height in proportion until neither exceeds `limit`. Lengths are rounded up, so that
/// a thin image does not become empty.
#[doc(hidden)]
pub fn fit_within(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longest = size[0].max(size[1]).max(limit).max(1);
    size.map(|length| (u64::from(length) * u64::from(limit)).div_ceil(longest.into()) as u32)
}
