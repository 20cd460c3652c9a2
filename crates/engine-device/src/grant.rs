use engine_compat::{Level, Limit, Profile};

use crate::{LevelRequest, Offer, Requirements, Shortfall};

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
pub fn grant(requirements: &Requirements, offer: &Offer) -> Result<Profile, Vec<Shortfall>> {
    let mut offer = requirements.restrictions.weaken(offer);
    let mut shortfalls = Vec::new();
    let level = match requirements.level {
        LevelRequest::Portable => {
            offer.level.min(requirements.restrictions.max_level.unwrap_or(Level::Compat))
        }
        LevelRequest::Auto => offer.level,
        LevelRequest::Exactly(level) => level,
    };
    if level > offer.level {
        shortfalls.push(Shortfall::Level { needs: level, has: offer.level });
    }
    // Compute and storage do not exist at fallback, whatever the adapter could do.
    for &limit in Limit::ALL.iter().filter(|limit| level == Level::Fallback && limit.floor(level) == 0) {
        offer.limits[limit] = 0;
    }

    let mut profile = Profile::floor(level);
    let takes_preferences = !requirements.restrictions.floor;
    for &limit in Limit::ALL {
        let has = offer.limits[limit];
        let needs = requirements.required_limits.get(&limit).copied().unwrap_or(0);
        if needs > has {
            shortfalls.push(Shortfall::Limit { limit, needs, has });
        }
        let preferred = requirements.preferred_limits.get(&limit).copied().filter(|_| takes_preferences);
        profile.limits[limit] = limit.floor(level).max(needs).max(preferred.unwrap_or(0)).min(has);
    }
    for (stage, any_stage) in STAGE_LIMITS {
        profile.limits[stage] = profile.limits[stage].min(offer.limits[any_stage]);
        profile.limits[any_stage] = profile.limits[any_stage].max(profile.limits[stage]);
    }
    // At core, each stage's own limit is as high as the general `PerShaderStage` limit.
    for (stage, any_stage) in STAGE_LIMITS.into_iter().filter(|_| level == Level::Core) {
        profile.limits[stage] = profile.limits[any_stage].min(offer.limits[stage]);
    }

    shortfalls
        .extend(requirements.required_features.difference(&offer.features).copied().map(Shortfall::Feature));
    profile.features.clone_from(&requirements.required_features);
    if takes_preferences {
        profile.features.extend(requirements.preferred_features.intersection(&offer.features));
    }
    if shortfalls.is_empty() { Ok(profile) } else { Err(shortfalls) }
}
