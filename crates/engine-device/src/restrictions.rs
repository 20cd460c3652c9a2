use std::{
    collections::{BTreeMap, BTreeSet},
    num::ParseIntError,
    str::FromStr,
};

use engine_compat::{DriverFault, Feature, Features, IS_SHIPPED, Level, Limit, UnknownName};

use crate::AdapterSupport;

/// Makes an adapter look weaker than it is, to test a game as a weaker device.
///
/// The text form, which `ENGINE_DEVICE` takes, is a comma-separated list:
/// `floor,level=fallback,maxTextureDimension2D=1024,no-shader-f16`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    pub(crate) floor: bool,
    pub(crate) poses_as_hardware: bool,
    pub(crate) max_level: Option<Level>,
    limits: BTreeMap<Limit, u64>,
    blocked: Features,
    pub(crate) imitated: BTreeSet<DriverFault>,
    pub(crate) lacks_remedies: bool,
}

/// The error from parsing text that is not a list of [`Restrictions`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RestrictionsError {
    /// An item names no level, limit or feature.
    #[error(transparent)]
    Name(#[from] UnknownName),
    /// A limit's value is not a whole number.
    #[error("{0} needs a whole number: {1}")]
    Value(Limit, ParseIntError),
    /// An item has none of the known forms.
    #[error(
        "{0:?} is none of `floor`, `hardware`, `level=LEVEL`, `LIMIT=NUMBER`, `no-FEATURE`, `fault=FAULT` and `remedies=off`"
    )]
    Form(String),
    /// A site for players has none of the code that imitates this fault.
    #[error("a shipped site cannot imitate {0}: build it with `--dev`")]
    NotImitated(DriverFault),
}

impl Restrictions {
    /// The name of the environment variable, or of a page's query parameter, that restricts a game without
    /// changing its code.
    pub const VARIABLE: &str = "ENGINE_DEVICE";

    /// Ignores preferred features and limits, so that a device gets only the guaranteed minimum and what the
    /// game requires.
    pub fn floor(mut self) -> Self {
        self.floor = true;
        self
    }

    /// Hides that an adapter is software, so that a test draws with the shader variants that a GPU gets.
    pub fn pose_as_hardware(mut self) -> Self {
        self.poses_as_hardware = true;
        self
    }

    /// Hides the levels above `level`. A game with the default level request gets `level`, even if that is
    /// core.
    pub fn max_level(mut self, level: Level) -> Self {
        self.max_level = Some(self.max_level.map_or(level, |earlier| earlier.min(level)));
        self
    }

    /// Lowers a limit, even below the level's guaranteed minimum.
    pub fn lower_limit(mut self, limit: Limit, value: u64) -> Self {
        self.limits.entry(limit).and_modify(|earlier| *earlier = value.min(*earlier)).or_insert(value);
        self
    }

    /// Hides a feature.
    pub fn block_feature(mut self, feature: Feature) -> Self {
        self.blocked.insert(feature);
        self
    }

    /// Makes the device show a driver's fault, which the engine must then find and work around.
    pub fn imitate(mut self, fault: DriverFault) -> Self {
        self.imitated.insert(fault);
        self
    }

    /// Leaves the faults of a driver as they are, to show what they would do.
    pub fn without_remedies(mut self) -> Self {
        self.lacks_remedies = true;
        self
    }

    pub(crate) fn from_env() -> Result<Self, RestrictionsError> {
        crate::setting(Self::VARIABLE).unwrap_or_default().parse()
    }

    pub(crate) fn and(mut self, other: Self) -> Self {
        self.floor |= other.floor;
        self.poses_as_hardware |= other.poses_as_hardware;
        self.lacks_remedies |= other.lacks_remedies;
        self.blocked.extend(other.blocked);
        self.imitated.extend(other.imitated);
        self = other.max_level.into_iter().fold(self, Self::max_level);
        other.limits.into_iter().fold(self, |all, (limit, value)| all.lower_limit(limit, value))
    }

    pub(crate) fn blocks(&self, feature: Feature) -> bool {
        self.blocked.contains(&feature) || feature.prerequisite().is_some_and(|base| self.blocks(base))
    }

    pub(crate) fn weaken(&self, support: &AdapterSupport) -> AdapterSupport {
        let mut support = support.clone();
        support.level = support.level.min(self.max_level.unwrap_or(Level::Core));
        support.features.retain(|&feature| !self.blocks(feature));
        for (&limit, &value) in &self.limits {
            support.limits[limit] = support.limits[limit].min(value);
        }
        support
    }
}

impl FromStr for Restrictions {
    type Err = RestrictionsError;

    fn from_str(text: &str) -> Result<Self, RestrictionsError> {
        let mut items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.try_fold(Self::default(), |all, item| {
            Ok(match (item.split_once('='), item.strip_prefix("no-")) {
                _ if item == "floor" => all.floor(),
                _ if item == "hardware" => all.pose_as_hardware(),
                _ if item == "remedies=off" => all.without_remedies(),
                (Some((name, fault)), _) if name.trim() == "fault" => match fault.trim().parse()? {
                    fault @ DriverFault::NarrowStructs if IS_SHIPPED => {
                        return Err(RestrictionsError::NotImitated(fault));
                    }
                    fault => all.imitate(fault),
                },
                (Some((name, level)), _) if name.trim() == "level" => all.max_level(level.trim().parse()?),
                (Some((name, value)), _) => {
                    let limit = name.trim().parse()?;
                    let value =
                        value.trim().parse().map_err(|error| RestrictionsError::Value(limit, error))?;
                    all.lower_limit(limit, value)
                }
                (None, Some(feature)) => all.block_feature(feature.parse()?),
                (None, None) => return Err(RestrictionsError::Form(item.to_owned())),
            })
        })
    }
}
