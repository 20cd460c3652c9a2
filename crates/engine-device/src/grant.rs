use engine_compat::{Level, Limit, Profile};

use crate::{AdapterSupport, LevelRequest, Requirements, UnmetRequirement};

/// Each stage's own storage limit, paired with the general `PerShaderStage` limit that caps it.
const STAGE_LIMITS: [(Limit, Limit); 4] = [
    (Limit::StorageBuffersInVertexStage, Limit::StorageBuffersPerShaderStage),
    (Limit::StorageBuffersInFragmentStage, Limit::StorageBuffersPerShaderStage),
    (Limit::StorageTexturesInVertexStage, Limit::StorageTexturesPerShaderStage),
    (Limit::StorageTexturesInFragmentStage, Limit::StorageTexturesPerShaderStage),
];

/// Computes the profile that an adapter would grant, or lists every requirement that the adapter misses. No
/// GPU is needed.
#[doc(hidden)]
pub fn grant(
    requirements: &Requirements,
    support: &AdapterSupport,
) -> Result<Profile, Vec<UnmetRequirement>> {
    let mut support = requirements.restrictions.weaken(support);
    let mut unmet = Vec::new();
    let level = match requirements.level {
        LevelRequest::Portable => {
            support.level.min(requirements.restrictions.max_level.unwrap_or(Level::Compat))
        }
        LevelRequest::Auto => support.level,
        LevelRequest::Exactly(level) => level,
    };
    if level > support.level {
        unmet.push(UnmetRequirement::Level { needs: level, has: support.level });
    }
    // Compute and storage do not exist at fallback, whatever the adapter could do.
    for &limit in Limit::ALL.iter().filter(|limit| level == Level::Fallback && limit.floor(level) == 0) {
        support.limits[limit] = 0;
    }

    let mut profile = Profile::floor(level);
    let takes_preferences = !requirements.restrictions.floor;
    for &limit in Limit::ALL {
        let has = support.limits[limit];
        let needs = requirements.required_limits.get(&limit).copied().unwrap_or(0);
        if needs > has {
            unmet.push(UnmetRequirement::Limit { limit, needs, has });
        }
        let preferred = requirements.preferred_limits.get(&limit).copied().filter(|_| takes_preferences);
        profile.limits[limit] = limit.floor(level).max(needs).max(preferred.unwrap_or(0)).min(has);
    }
    for (stage, any_stage) in STAGE_LIMITS {
        profile.limits[stage] = profile.limits[stage].min(support.limits[any_stage]);
        profile.limits[any_stage] = profile.limits[any_stage].max(profile.limits[stage]);
    }
    // At core, each stage's own limit is as high as the general `PerShaderStage` limit.
    for (stage, any_stage) in STAGE_LIMITS.into_iter().filter(|_| level == Level::Core) {
        profile.limits[stage] = profile.limits[any_stage].min(support.limits[stage]);
    }

    unmet.extend(
        requirements.required_features.difference(&support.features).copied().map(UnmetRequirement::Feature),
    );
    profile.features.clone_from(&requirements.required_features);
    if takes_preferences {
        profile.features.extend(requirements.preferred_features.intersection(&support.features));
    }
    if unmet.is_empty() { Ok(profile) } else { Err(unmet) }
}
