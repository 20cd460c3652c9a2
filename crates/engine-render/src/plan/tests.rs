use super::*;
use crate::ToneCurve;

const SCREEN: Ending = Ending::Display(TextureFormat::Rgba8Unorm);

fn pass(place: impl Into<Place>, needs: Needs) -> PassFacts {
    let place = place.into();
    let tone_mapping =
        (place == Place::Role(Role::ToneMap)).then(|| ToneMapping::new(ToneCurve::Aces).adds_glow());
    PassFacts {
        key: PassKey(0),
        name: "test",
        place,
        switch: place.role().is_none().then_some(true),
        needs,
        tone_mapping,
    }
}

/// The roles that a plan may switch, with the needs of their built-in passes.
fn built_in() -> Vec<PassFacts> {
    let none = Needs::NOTHING;
    vec![
        pass(Role::Shadows, none),
        pass(Role::DepthPrepass, none),
        pass(Role::GBuffer, none.deferred()),
        pass(Role::AmbientOcclusion, none.depth()),
        pass(Role::DeferredLighting, none.hdr_color().gbuffer()),
        pass(Role::ForwardOpaque, none),
        pass(Role::Snapshot, none.opaque_color()),
        pass(Role::MotionVectors, none),
        pass(Role::Bloom, none.hdr_color()),
        pass(Role::ToneMap, none),
        pass(Role::AntiAliasing, none),
        pass(Role::TemporalAntiAliasing, none.jitter()),
    ]
}

fn switched(role: Role, is_on: bool) -> Vec<PassFacts> {
    let switch = |pass: PassFacts| {
        if pass.place == role.into() { PassFacts { switch: Some(is_on), ..pass } } else { pass }
    };
    built_in().into_iter().map(switch).collect()
}

fn with(added: PassFacts) -> Vec<PassFacts> {
    [built_in(), vec![added]].concat()
}

fn plan(quality: Quality, pins: Settings, passes: &[PassFacts]) -> FramePlan {
    FramePlan::new(
        &FrameConfig { quality, pins, ..FrameConfig::default() },
        Settings::default(),
        passes,
        SCREEN,
    )
}

fn runs(plan: &FramePlan, place: impl Into<Place>) -> bool {
    plan.passes_at(place.into()).count() == 1
}

#[track_caller]
fn assert_roles(plan: &FramePlan, expected: &[Role]) {
    assert!(
        plan.passes.len() == expected.len() && expected.iter().all(|&role| runs(plan, role)),
        "{plan:#?}"
    );
}

#[test]
fn low_is_multisampled_and_high_has_its_effects_over_a_depth_prepass() {
    use Role::*;
    let [low, high] =
        [Quality::Low, Quality::High].map(|quality| plan(quality, Settings::default(), &built_in()));
    assert_eq!(
        (low.path, low.output, low.needs),
        (RenderPath::Forward, Output::Multisampled, Needs::NOTHING)
    );
    assert_roles(&low, &[Shadows, ForwardOpaque, ToneMap]);
    assert_eq!((high.path, high.output), (RenderPath::Forward, Output::Hdr));
    assert_roles(
        &high,
        &[Shadows, DepthPrepass, AmbientOcclusion, ForwardOpaque, Bloom, ToneMap, AntiAliasing],
    );
}

#[test]
fn without_a_prepass_the_gbuffer_gives_occlusion_its_depth() {
    let plan = plan(Quality::High, Settings::default(), &switched(Role::DepthPrepass, false));
    assert!(runs(&plan, Role::GBuffer) && !runs(&plan, Role::DepthPrepass));
}

#[test]
fn a_pane_comes_before_the_pins_and_the_pins_before_the_panes_preset() {
    let config = FrameConfig { pins: Settings::default().cascades(3).bloom(true), ..FrameConfig::default() };
    let pane = Settings::default().quality(Quality::Low).bloom(false);
    let settings = FramePlan::new(&config, pane, &built_in(), SCREEN).settings;
    assert_eq!((settings.bloom, settings.cascades, settings.shadow_map_size), (false, 3, 1024));
}

#[test]
fn a_switch_holds_against_every_preset_and_gives_way_to_a_pin() {
    for role in [Role::Shadows, Role::AmbientOcclusion, Role::Bloom, Role::AntiAliasing] {
        for (quality, is_on) in [(Quality::High, false), (Quality::Low, true)] {
            assert_eq!(
                runs(&plan(quality, Settings::default(), &switched(role, is_on)), role),
                is_on,
                "{role:?}"
            );
            let pinned_preset = Settings::default().quality(quality);
            assert_eq!(
                runs(&plan(Quality::Medium, pinned_preset, &switched(role, is_on)), role),
                is_on,
                "{role:?}"
            );
        }
    }
    assert!(runs(
        &plan(Quality::Low, Settings::default().bloom(true), &switched(Role::Bloom, false)),
        Role::Bloom
    ));
}

#[test]
fn one_pin_chooses_taa_with_its_motion_vectors() {
    let plan = plan(Quality::Low, Settings::default().smoothing(Smoothing::Temporal), &built_in());
    assert!(runs(&plan, Role::TemporalAntiAliasing) && runs(&plan, Role::MotionVectors));
    assert!(!runs(&plan, Role::AntiAliasing) && plan.conflicts.is_empty());
}

#[test]
fn a_games_own_upscaler_runs_in_place_of_the_presets_smoothing_but_not_of_a_pinned_one() {
    let passes = with(pass(Stage::DisplayPost, Needs::NOTHING.jitter()));
    let running = |pins| {
        let plan = plan(Quality::High, pins, &passes);
        [Stage::DisplayPost.into(), Role::TemporalAntiAliasing.into(), Place::Role(Role::AntiAliasing)]
            .map(|place| runs(&plan, place))
    };
    assert_eq!(running(Settings::default()), [true, false, false]);
    assert_eq!(running(Settings::default().smoothing(Smoothing::Edge)), [false, false, true]);
}

#[test]
fn smoothing_that_a_view_cannot_have_falls_back_to_the_filter_and_names_the_cause() {
    let without_taa = Vec::from_iter(built_in().into_iter().filter(|pass| !pass.needs.jitter));
    let reads_depth = with(pass(Stage::Overlay, Needs::NOTHING.depth()));
    for (smoothing, passes, conflict) in [
        (Smoothing::Temporal, without_taa, Conflict::NoTemporalPass),
        (Smoothing::Msaa, reads_depth, Conflict::MsaaAndPass("test")),
    ] {
        let plan = plan(Quality::Low, Settings::default().smoothing(smoothing), &passes);
        assert!(runs(&plan, Role::AntiAliasing) && plan.conflicts == [conflict], "{plan:#?}");
    }
}

#[test]
fn low_keeps_msaa_under_blending_and_takes_the_filter_in_silence_where_it_cannot() {
    let none = Needs::NOTHING;
    for (needs, smoothing, output, is_filtered) in [
        (none.blending(), Smoothing::MsaaIfFree, Output::Multisampled, false),
        (none.opaque_color(), Smoothing::MsaaIfFree, Output::Hdr, true),
        (none.opaque_distance(), Smoothing::MsaaIfFree, Output::Multisampled, false),
        (none.opaque_distance(), Smoothing::Off, Output::Hdr, false),
        (none.depth(), Smoothing::MsaaIfFree, Output::Direct, true),
        (none.blending(), Smoothing::Edge, Output::Hdr, true),
        (none.blending(), Smoothing::Off, Output::Hdr, false),
    ] {
        let plan =
            plan(Quality::Low, Settings::default().smoothing(smoothing), &with(pass(Stage::Forward, needs)));
        assert_eq!(
            (plan.output, runs(&plan, Role::AntiAliasing)),
            (output, is_filtered),
            "{needs:?} {smoothing:?}"
        );
        assert_eq!(plan.conflicts, []);
    }
}

#[test]
fn the_needs_of_a_role_count_only_where_it_runs() {
    let mut passes = built_in();
    passes.retain(|pass| pass.place != Role::AntiAliasing.into());
    passes.push(pass(Role::AntiAliasing, Needs::NOTHING.gbuffer()));
    assert_eq!(plan(Quality::Low, Settings::default(), &passes).output, Output::Multisampled);
    assert!(runs(
        &plan(Quality::Low, Settings::default().smoothing(Smoothing::Edge), &passes),
        Role::GBuffer
    ));
}

#[test]
fn bloom_leaves_its_glow_to_the_tone_map_unless_a_pass_between_them_reads_the_picture() {
    let adds_glow = |place: Place| {
        plan(Quality::High, Settings::default(), &with(pass(place, Needs::NOTHING.hdr_color())))
            .tone_map_adds_glow()
    };
    assert!(adds_glow(Place::Before(Role::Bloom)) && adds_glow(Stage::DisplayPost.into()));
    assert!(!adds_glow(Stage::HdrPost.into()) && !adds_glow(Place::Before(Role::ToneMap)));
}

#[test]
fn a_view_that_ends_in_radiance_has_no_later_stage_and_no_conflict() {
    let config =
        FrameConfig { pins: Settings::default().smoothing(Smoothing::Msaa), ..FrameConfig::default() };
    let plan = FramePlan::new(&config, Settings::default(), &built_in(), Ending::Radiance);
    assert!(plan.passes.iter().all(|pass| pass.place.stage() <= Stage::Forward) && plan.conflicts.is_empty());
    assert_eq!(plan.output, Output::Hdr);
}
