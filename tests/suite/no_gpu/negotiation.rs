use engine_core::{
    device::{AdapterSupport, LevelRequest, Restrictions, UnmetRequirement, grant},
    gpu::{Features, Limits},
    prelude::*,
};

fn desktop() -> AdapterSupport {
    let mut offer = AdapterSupport::floor(Level::Core);
    offer.limits[Limit::TextureDimension2d] = 16_384;
    offer.limits[Limit::StorageBuffersPerShaderStage] = 32;
    offer.limits[Limit::StorageBuffersInFragmentStage] = 32;
    offer.features.extend([
        Feature::TextureCompressionBc,
        Feature::TextureCompressionBcSliced3d,
        Feature::ShaderF16,
    ]);
    offer
}

#[test]
fn the_default_is_compat_on_any_gpu_with_only_what_was_declared() {
    let profile = grant(&Requirements::default(), &desktop()).unwrap();
    assert_eq!((profile.level, profile.limits), (Level::Compat, Limits::floor(Level::Compat)));
    assert_eq!(profile.features, Features::from([Feature::TextureCompressionBc]));
    assert_eq!(grant(&Requirements::none(), &desktop()).unwrap().features, Features::new());
}

#[test]
fn the_floors_are_the_specifications() {
    let differing = [
        (Limit::TextureDimension1d, 4096, 8192),
        (Limit::TextureDimension2d, 4096, 8192),
        (Limit::StorageBuffersInVertexStage, 0, 8),
        (Limit::StorageTexturesInVertexStage, 0, 4),
        (Limit::StorageBuffersInFragmentStage, 4, 8),
        (Limit::UniformBufferBindingSize, 16_384, 65_536),
        (Limit::InterStageShaderVariables, 15, 16),
        (Limit::ColorAttachments, 4, 8),
        (Limit::ComputeInvocationsPerWorkgroup, 128, 256),
        (Limit::ComputeWorkgroupSizeX, 128, 256),
        (Limit::ComputeWorkgroupSizeY, 128, 256),
    ];
    for &limit in Limit::ALL {
        let (compat, core) = (limit.floor(Level::Compat), limit.floor(Level::Core));
        assert_eq!(differing.contains(&(limit, compat, core)), compat != core, "{limit}");
    }
}

#[test]
fn each_request_gets_its_level() {
    let level = |request, offered| {
        grant(&Requirements::none().level(request), &AdapterSupport::floor(offered))
            .map(|profile| profile.level)
    };
    assert_eq!(Level::ALL.map(|offered| level(LevelRequest::Auto, offered).unwrap()), Level::ALL);
    assert_eq!(
        Level::ALL.map(|offered| level(LevelRequest::Portable, offered).unwrap()),
        [Level::Fallback, Level::Compat, Level::Compat]
    );
    assert_eq!(level(LevelRequest::Exactly(Level::Fallback), Level::Core), Ok(Level::Fallback));
    assert_eq!(
        level(LevelRequest::Exactly(Level::Core), Level::Compat),
        Err(vec![UnmetRequirement::Level { needs: Level::Core, has: Level::Compat }])
    );
}

#[test]
fn preferences_are_filtered_and_clamped_and_bring_what_they_need() {
    let wishes = Requirements::none()
        .prefer_limit(Limit::TextureDimension2d, 1 << 20)
        .prefer_limit(Limit::StorageBuffersInFragmentStage, 12)
        .prefer_limit(Limit::ColorAttachments, 1)
        .prefer_feature(Feature::TextureCompressionBcSliced3d)
        .prefer_feature(Feature::TextureCompressionAstc);
    let profile = grant(&wishes, &desktop()).unwrap();
    let limits = [
        Limit::TextureDimension2d,
        Limit::StorageBuffersInFragmentStage,
        Limit::StorageBuffersPerShaderStage,
        Limit::ColorAttachments,
    ];
    assert_eq!(limits.map(|limit| profile.limit(limit)), [16_384, 12, 12, 4]);
    assert_eq!(
        profile.features,
        Features::from([Feature::TextureCompressionBc, Feature::TextureCompressionBcSliced3d])
    );

    let fallback = grant(&wishes.level(LevelRequest::Exactly(Level::Fallback)), &desktop()).unwrap();
    assert_eq!(limits.map(|limit| fallback.limit(limit)), [16_384, 0, 0, 4]);
}

#[test]
fn every_shortfall_is_listed_at_once() {
    let needs = Requirements::none()
        .level(LevelRequest::Exactly(Level::Core))
        .require_limit(Limit::ComputeInvocationsPerWorkgroup, 256)
        .require_feature(Feature::ShaderF16);
    let unmet: Vec<_> = grant(&needs, &AdapterSupport::floor(Level::Compat))
        .unwrap_err()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        unmet,
        [
            "level needs core, has compat",
            "maxComputeInvocationsPerWorkgroup needs 256, has 128",
            "lacks the feature shader-f16"
        ]
    );
}

#[test]
fn floor_mode_keeps_only_what_is_required() {
    let needs = Requirements::default()
        .prefer_limit(Limit::TextureDimension2d, 16_384)
        .require_feature(Feature::ShaderF16);
    let profile = grant(&needs.restrict(Restrictions::default().floor()), &desktop()).unwrap();
    assert_eq!(
        (profile.limits, profile.features),
        (Limits::floor(Level::Compat), Features::from([Feature::ShaderF16]))
    );
}

#[test]
fn restrictions_in_text_weaken_an_adapter() {
    let weak: Restrictions =
        " level=fallback, maxtexturedimension2d = 512,no-texture-compression-bc,".parse().unwrap();
    let needs = Requirements::default().prefer_feature(Feature::TextureCompressionBcSliced3d).restrict(weak);
    let profile = grant(&needs, &desktop()).unwrap();
    assert_eq!(
        (profile.level, profile.max_texture_size(), profile.features),
        (Level::Fallback, 512, Features::new())
    );
    assert!(grant(&needs.require_limit(Limit::TextureDimension2d, 513), &desktop()).is_err());

    for (text, cause) in [
        ("flor", "is none of"),
        ("no-f16", "no feature named \"f16\""),
        ("maxBufferSize=big", "whole number"),
        ("level=max", "no level named"),
    ] {
        let message = text.parse::<Restrictions>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn at_core_a_limit_for_any_stage_raises_that_of_each_stage() {
    let granted = |level| {
        let requirements = Requirements::none().level(LevelRequest::Exactly(level));
        let profile = grant(&requirements.require_limit(Limit::StorageBuffersPerShaderStage, 10), &desktop());
        profile.unwrap().limits[Limit::StorageBuffersInFragmentStage]
    };
    assert_eq!([Level::Core, Level::Compat].map(granted), [10, 4]);
}
