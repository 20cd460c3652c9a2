//! Chooses how a view is drawn, from its settings and from what its passes and the scene's materials need.

use std::any::TypeId;

use engine_resources::{Gpu, TextureFormat};

use crate::{
    Content, Needs, Passes, Quality, RenderPath, Settings, Smoothing, Stage,
    pass_list::Lineup,
    passes::{AmbientOcclusion, AntiAliasing, Bloom, DeferredLighting, Forward, GBuffer, Shadows, ToneMap},
    recipe::Recipe,
    view::{Output, Route},
};

/// Whether settings switch a type of pass on or off.
pub(crate) fn switched(settings: &Settings, kind: TypeId) -> Option<bool> {
    let has_filter = settings
        .smoothing
        .map(|smoothing| matches!(smoothing, Smoothing::Edge | Smoothing::Msaa | Smoothing::Temporal));
    let switches = [
        (TypeId::of::<Bloom>(), settings.bloom),
        (TypeId::of::<AmbientOcclusion>(), settings.ambient_occlusion),
        (TypeId::of::<Shadows>(), settings.shadows),
        (TypeId::of::<AntiAliasing>(), has_filter),
    ];
    switches.into_iter().find(|&(known, _)| known == kind)?.1
}

/// What a renderer chooses each view's route by.
#[derive(Clone, Copy)]
pub(crate) struct Router<'r> {
    pub(crate) passes: &'r Passes,
    pub(crate) recipe: &'r Recipe,
}

impl<'r> Router<'r> {
    /// A view's settings with all that follows from them, and the passes that it runs up to a stage.
    pub(crate) fn lineup(&self, own: Settings, last: Stage) -> (Settings, Lineup<'r>) {
        let mut settings = own.or(self.recipe.pins);
        let asked = settings.smoothing;
        settings = settings.or(settings.quality.map(Settings::of).unwrap_or_default());
        settings.quality.get_or_insert(self.recipe.quality);
        if self.recipe.switches.is_unfiltered_by_preset {
            settings.smoothing.get_or_insert(Smoothing::MsaaIfFree);
        }
        settings.glass_layers = settings.glass_layers.or(Settings::of(self.recipe.quality).glass_layers);
        let mut lineup =
            self.passes.lineup(Stage::Once..=last, &self.recipe.switches, |kind| switched(&settings, kind));
        if asked.is_some_and(|asked| asked != Smoothing::Temporal) {
            lineup.leave_out_those_with(|needs| needs.jitter);
        }
        if lineup.first_with(|needs| needs.jitter).is_some() {
            settings.smoothing = Some(Smoothing::Temporal);
            lineup.leave_out::<AntiAliasing>();
        }
        (settings, lineup)
    }

    pub(crate) fn path(&self, settings: &Settings, lineup: &Lineup) -> RenderPath {
        let needs = lineup.needs(Stage::GBuffer..=Stage::Lighting);
        let is_needed = lineup.needs(Stage::Once..=Stage::Lighting).deferred;
        let is_deferred = if settings.quality == Some(Quality::Low) {
            is_needed && lineup.has::<GBuffer>() && lineup.has::<DeferredLighting>()
        } else {
            let saves =
                self.recipe.contents.has(Content::Lamps) && settings.smoothing != Some(Smoothing::Msaa);
            is_needed
                || needs.gbuffer
                || saves
                || !lineup.all::<Forward>().any(|(_, &pass)| pass == Forward::Opaque)
        };
        settings.path.unwrap_or(if is_deferred { RenderPath::Deferred } else { RenderPath::Forward })
    }

    /// `display` is the target's format. A view that ends in radiance has none.
    pub(crate) fn route(
        &self,
        gpu: &Gpu,
        own: Settings,
        display: Option<TextureFormat>,
    ) -> (Route, Lineup<'r>) {
        let (settings, mut lineup) =
            self.lineup(own, if display.is_some() { Stage::Overlay } else { Stage::Forward });
        let (path, materials) = (self.path(&settings, &lineup), self.recipe.material_needs());
        let needs = Needs::from_iter([lineup.needs(Stage::Once..=Stage::Overlay), materials.needs]);
        if let Some(pass) = lineup.first_with(|needs| needs.deferred).filter(|_| path == RenderPath::Forward)
        {
            gpu.warn_once(format!(
                "the forward path does not light the G-buffer, so what pass {pass:?} draws to it is lost"
            ));
        }
        if settings.smoothing == Some(Smoothing::Temporal) && !needs.jitter && display.is_some() {
            gpu.warn_once("edges are filtered in place of TAA, because the pass `TemporalAntiAliasing` was not added, or is switched off");
        }
        let tone_maps: Vec<_> = lineup.all::<ToneMap>().collect();
        let tone = if let [(Stage::ToneMap, only)] = tone_maps[..] {
            Some((only.curve, only.dithers))
        } else {
            None
        };

        let is_direct =
            tone.is_some() && path == RenderPath::Forward && !needs.hdr_color && !needs.opaque_color;
        let has_bytes = display.is_some_and(|format| format.target_component_alignment() == Some(1));
        let can_multisample = is_direct && has_bytes && !needs.depth;
        // Blending after the curve is only near to blending before it.
        let output = match settings.smoothing {
            Some(Smoothing::Msaa) if can_multisample => Output::Multisampled,
            _ if !is_direct || materials.blends => Output::Hdr,
            Some(Smoothing::MsaaIfFree) if can_multisample => Output::Multisampled,
            _ => Output::Direct,
        };
        if output == Output::Multisampled {
            lineup.leave_out::<AntiAliasing>();
        } else if settings.smoothing == Some(Smoothing::Msaa) && display.is_some() {
            let cause = match lineup.first_with(|needs| needs.hdr_color || needs.depth) {
                Some(pass) => format!("pass {pass:?} needs HDR colour or depth"),
                None if materials.needs != Needs::NOTHING => {
                    "a material shows what lies behind it".to_owned()
                }
                None => "it needs the forward path, the built-in tone map and an 8-bit target".to_owned(),
            };
            gpu.warn_once(format!("edges are filtered in place of MSAA, because {cause}"));
        }
        (Route { settings, needs, path, output, tone }, lineup)
    }
}
