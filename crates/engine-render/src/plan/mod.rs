//! Decides what a view runs: its passes, its path and its formats. It is pure, and needs no GPU.

mod joining;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use engine_resources::TextureFormat;

use crate::{
    Content, Needs, Output, Place, Quality, RenderPath, Role, Settings, Smoothing, Stage, ToneMapping,
    ViewSettings, content::ContentSet, pass::PassKey,
};

/// The game's switch of each pass, at one moment.
#[derive(Clone, Default, PartialEq, Hash)]
pub(crate) struct Switches(pub(crate) Vec<(PassKey, Option<bool>)>);

/// The renderer's state that pipelines depend on. A renderer that streams plans from the last one whose pipelines were
/// all there.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct FrameConfig {
    /// The governor's preset, or else the game's.
    pub(crate) quality: Quality,
    pub(crate) pins: Settings,
    /// The path that the game has forced.
    pub(crate) path: Option<RenderPath>,
    pub(crate) switches: Switches,
    pub(crate) contents: ContentSet,
    pub(crate) materials: Needs,
    /// Whether the background is transparent.
    pub(crate) is_transparent: bool,
    pub(crate) has_offscreen_views: bool,
}

/// All that a plan knows of a pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PassFacts {
    pub(crate) key: PassKey,
    pub(crate) name: &'static str,
    pub(crate) place: Place,
    pub(crate) switch: Option<bool>,
    pub(crate) needs: Needs,
    pub(crate) tone_mapping: Option<ToneMapping>,
}

/// What a view ends in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// Display colour, in a target of a format.
    Display(TextureFormat),
    /// Radiance, for a texture or a probe. The stages after [`Stage::Forward`] are left out.
    Radiance,
}

/// Something that a game asked for, and that a view cannot have.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Conflict {
    #[error("the forward path does not light the G-buffer, so what pass {0:?} draws to it is lost")]
    UnlitGBuffer(&'static str),
    #[error("edges are filtered in place of TAA, because the pass `TemporalAntiAliasing` was removed")]
    NoTemporalPass,
    #[error("edges are filtered in place of MSAA, because pass {0:?} needs HDR colour or depth")]
    MsaaAndPass(&'static str),
    #[error("edges are filtered in place of MSAA, because a material shows what lies behind it")]
    MsaaAndGlass,
    #[error(
        "edges are filtered in place of MSAA, because it needs the forward path, a tone map with a `Pass::tone_mapping` and an 8-bit target"
    )]
    MsaaAndOutput,
}

/// What one view runs. `frame.rs` has the order.
#[derive(Clone, Debug)]
pub(crate) struct FramePlan {
    pub(crate) settings: ViewSettings,
    pub(crate) passes: Vec<PassFacts>,
    /// Those of the passes and of the scene's materials, in all.
    pub(crate) needs: Needs,
    pub(crate) path: RenderPath,
    pub(crate) output: Output,
    /// Whether anything may blend before the tone map. Samples are then stored as sRGB, so that it blends linearly.
    pub(crate) may_blend: bool,
    /// Whether a pass reads the prepass's depth, which must then have every opaque surface.
    pub(crate) needs_prepass_depth: bool,
    pub(crate) ending: Ending,
    pub(crate) tone_mapping: Option<ToneMapping>,
    pub(crate) conflicts: Vec<Conflict>,
}

/// These roles run only where the rest of the frame calls for them. A role's own needs may call for a later one.
const ON_DEMAND: [Role; 6] = [
    Role::AntiAliasing,
    Role::MotionVectors,
    Role::Snapshot,
    Role::DeferredLighting,
    Role::GBuffer,
    Role::DepthPrepass,
];

impl FramePlan {
    /// `pane` is the view's own settings.
    pub(crate) fn new(config: &FrameConfig, pane: Settings, passes: &[PassFacts], ending: Ending) -> Self {
        let passes = Vec::from_iter(passes.iter().filter_map(|pass| pass.within(ending)));
        let settings = pane.or(config.pins).or(switched_settings(&passes)).complete(config.quality);
        let (on_demand, mut running): (Vec<_>, Vec<_>) = passes
            .iter()
            .filter(|pass| is_switched_on(pass, &settings, &passes))
            .partition(|pass| pass.place.role().is_some_and(|role| ON_DEMAND.contains(&role)));

        let has_prepass = in_role(&on_demand, Role::DepthPrepass).is_some();
        let needs_early_depth = needs_in(&running, Stage::Once..=Stage::Lighting).depth;
        let path = config.path.unwrap_or_else(|| cheapest_path(&settings, &running, &on_demand));
        let materials = config.material_needs();
        let mut needs = needs_in(&running, Stage::Once..=Stage::Overlay).union(materials);
        let tone_mapping = in_role(&running, Role::ToneMap).and_then(|pass| pass.tone_mapping);

        let can_skip_hdr = tone_mapping.is_some() && path == RenderPath::Forward && !needs.hdr_color;
        let has_bytes =
            matches!(ending, Ending::Display(format) if format.target_component_alignment() == Some(1));
        let can_multisample =
            can_skip_hdr && has_bytes && !needs.depth && (has_prepass || !needs.opaque_depth);
        let wants_msaa = matches!(settings.smoothing, Smoothing::Msaa | Smoothing::MsaaIfFree);
        let output = match (wants_msaa && can_multisample, can_skip_hdr && !needs.blending) {
            (true, _) => Output::Multisampled,
            (false, true) => Output::Direct,
            (false, false) => Output::Hdr,
        };

        if output != Output::Multisampled && needs.opaque_distance {
            needs = needs.opaque_color();
        }
        let draws_too = |pass: &PassFacts| {
            pass.place.role().is_none() && (Stage::Lighting..=Stage::HdrPost).contains(&pass.place.stage())
        };
        let may_blend =
            needs.blending || needs.coverage || config.is_transparent || running.iter().any(draws_too);
        let takes_terms = tone_mapping.is_some_and(|tone_mapping| tone_mapping.takes_terms);
        joining::choose(&mut running, takes_terms && output == Output::Hdr);

        let unavailable = match settings.smoothing {
            _ if ending == Ending::Radiance => None,
            Smoothing::Msaa if !can_multisample => Some(msaa_conflict(&running, materials)),
            Smoothing::Temporal if !running.iter().any(PassFacts::is_temporal) => {
                Some(Conflict::NoTemporalPass)
            }
            _ => None,
        };
        let painter = running.iter().find(|pass| pass.needs.deferred && path == RenderPath::Forward);
        let conflicts = painter.map(|pass| Conflict::UnlitGBuffer(pass.name)).into_iter().chain(unavailable);

        let needs_prepass_depth = needs_early_depth || (output == Output::Multisampled && needs.opaque_depth);
        let may_save_shading = settings.occluder_prepass
            && (output != Output::Multisampled || config.contents.has(Content::Lamps));
        for role in ON_DEMAND {
            let is_called_for = match role {
                Role::AntiAliasing => {
                    output != Output::Multisampled && !running.iter().any(PassFacts::is_temporal)
                }
                Role::MotionVectors => needs.motion,
                Role::Snapshot => needs.opaque_color,
                Role::GBuffer => {
                    path == RenderPath::Deferred || needs.gbuffer || (needs_early_depth && !has_prepass)
                }
                Role::DepthPrepass => {
                    (needs_prepass_depth || may_save_shading) && in_role(&running, Role::GBuffer).is_none()
                }
                _ => path == RenderPath::Deferred,
            };
            if let Some(&pass) = in_role(&on_demand, role).filter(|_| is_called_for) {
                needs = needs.union(pass.needs);
                running.push(pass);
            }
        }
        Self {
            settings,
            passes: running,
            needs,
            path,
            output,
            may_blend,
            needs_prepass_depth,
            ending,
            tone_mapping,
            conflicts: conflicts.collect(),
        }
    }

    /// The passes that run at a place, in order.
    pub(crate) fn passes_at(&self, place: Place) -> impl Iterator<Item = &PassFacts> {
        self.passes.iter().filter(move |pass| pass.place == place)
    }

    /// Whether the tone map adds bloom's glow, and no pass between the two reads HDR colour.
    pub(crate) fn tone_map_adds_glow(&self) -> bool {
        let is_between = |pass: &PassFacts| {
            pass.place.stage() >= Stage::HdrPost
                && !pass.needs.joins_tone_map
                && !matches!(
                    pass.place,
                    Place::Role(Role::Bloom | Role::ToneMap) | Place::Before(Role::Bloom)
                )
        };
        self.tone_mapping.is_some_and(|tone_mapping| tone_mapping.adds_glow)
            && !self.passes.iter().any(|pass| is_between(pass) && pass.needs.hdr_color)
    }
}

impl FrameConfig {
    /// Those of the scene's materials, and of the materials that are expected.
    fn material_needs(&self) -> Needs {
        self.materials.union(Needs {
            hdr_color: self.contents.has(Content::Glass),
            blending: self.contents.has(Content::Blending),
            ..Needs::NOTHING
        })
    }
}

impl PassFacts {
    /// The pass with the needs that its stage can have, if a view gets as far as that stage.
    fn within(&self, ending: Ending) -> Option<Self> {
        let (stage, needs) = (self.place.stage(), self.needs);
        let is_before_light = stage <= Stage::Lighting;
        let needs = Needs {
            hdr_color: (needs.hdr_color && stage <= Stage::ToneMap) || needs.opaque_color,
            deferred: needs.deferred && is_before_light,
            ..needs
        };
        (ending != Ending::Radiance || stage <= Stage::Forward).then_some(Self { needs, ..*self })
    }

    fn is_temporal(&self) -> bool {
        self.needs.jitter || self.place == Place::Role(Role::TemporalAntiAliasing)
    }
}

fn in_role(passes: &[PassFacts], role: Role) -> Option<&PassFacts> {
    passes.iter().find(|pass| pass.place == Place::Role(role))
}

fn needs_in(passes: &[PassFacts], stages: RangeInclusive<Stage>) -> Needs {
    passes.iter().filter(|pass| stages.contains(&pass.place.stage())).map(|pass| pass.needs).collect()
}

/// The settings that a game has chosen by switching passes.
fn switched_settings(passes: &[PassFacts]) -> Settings {
    let switch = |role| in_role(passes, role)?.switch;
    let has_temporal = passes.iter().any(|pass| pass.is_temporal() && pass.switch == Some(true));
    let filter = switch(Role::AntiAliasing).map(|is_on| if is_on { Smoothing::Edge } else { Smoothing::Off });
    Settings {
        smoothing: has_temporal.then_some(Smoothing::Temporal).or(filter),
        bloom: switch(Role::Bloom),
        ambient_occlusion: switch(Role::AmbientOcclusion),
        shadows: switch(Role::Shadows),
        ..Settings::default()
    }
}

/// A role that has a setting follows that, and any other pass follows its own switch.
fn is_switched_on(pass: &PassFacts, settings: &ViewSettings, all: &[PassFacts]) -> bool {
    let is_temporal = settings.smoothing == Smoothing::Temporal;
    let is_games_temporal =
        |other: &PassFacts| other.needs.jitter && other.place.role().is_none() && other.switch == Some(true);
    match pass.place.role() {
        Some(Role::Shadows) => settings.shadows,
        Some(Role::AmbientOcclusion) => settings.ambient_occlusion,
        Some(Role::Bloom) => settings.bloom,
        Some(Role::AntiAliasing) => settings.smoothing != Smoothing::Off,
        Some(Role::TemporalAntiAliasing) => is_temporal && !all.iter().any(is_games_temporal),
        _ => pass.switch != Some(false) && (is_temporal || !pass.needs.jitter),
    }
}

/// The forward path shades faster, even under a thousand lamps. So Low is deferred only for a pass that draws to the
/// G-buffer, and the other presets also where one reads it anyway.
fn cheapest_path(settings: &ViewSettings, running: &[PassFacts], on_demand: &[PassFacts]) -> RenderPath {
    let can_defer =
        [Role::GBuffer, Role::DeferredLighting].iter().all(|&role| in_role(on_demand, role).is_some());
    let must_defer = needs_in(running, Stage::Once..=Stage::Lighting).deferred
        || in_role(running, Role::ForwardOpaque).is_none();
    let saves_work =
        settings.quality > Quality::Low && needs_in(running, Stage::GBuffer..=Stage::Overlay).gbuffer;
    if can_defer && (must_defer || saves_work) { RenderPath::Deferred } else { RenderPath::Forward }
}

fn msaa_conflict(running: &[PassFacts], materials: Needs) -> Conflict {
    match running.iter().find(|pass| pass.needs.hdr_color || pass.needs.depth) {
        Some(pass) => Conflict::MsaaAndPass(pass.name),
        None if materials.hdr_color => Conflict::MsaaAndGlass,
        None => Conflict::MsaaAndOutput,
    }
}
