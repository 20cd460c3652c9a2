use crate::{Quality, RenderPath};

/// How the edges of things are smoothed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Smoothing {
    /// Not at all.
    Off,
    /// By the filter of [`AntiAliasing`](crate::passes::AntiAliasing).
    Edge,
    /// By 4x MSAA, with alpha to coverage. A view that needs HDR colour or reads depth takes `Edge`, and warns once.
    Msaa,
    /// By MSAA where that changes nothing else in the picture, and otherwise not at all. Low chooses this.
    MsaaIfFree,
    /// By [`TemporalAntiAliasing`](crate::passes::TemporalAntiAliasing), which a game must have added. Once it has, this is
    /// the choice at every preset.
    Temporal,
}

/// Choices that hold whatever the preset, the governor and the passes' own fields say. `None` leaves one to them.
///
/// They are for a whole renderer as [`Renderer::pins`](crate::Renderer::pins), and for one view as
/// [`ViewTarget::settings`](crate::ViewTarget::settings), which comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// A preset, for all that is left open.
    pub quality: Option<Quality>,
    /// How opaque surfaces are lit.
    pub path: Option<RenderPath>,
    /// How edges are smoothed.
    pub smoothing: Option<Smoothing>,
    /// Whether [`Bloom`](crate::passes::Bloom) runs.
    pub bloom: Option<bool>,
    /// Whether [`AmbientOcclusion`](crate::passes::AmbientOcclusion) runs.
    pub ambient_occlusion: Option<bool>,
    /// Its slices, and its steps.
    pub ambient_occlusion_samples: Option<[u8; 2]>,
    /// Whether [`Shadows`](crate::passes::Shadows) runs.
    pub shadows: Option<bool>,
    /// Its `map_size`.
    pub shadow_map_size: Option<u32>,
    /// Its `cascades`.
    pub cascades: Option<u8>,
    /// Its `local_layers`.
    pub local_shadow_layers: Option<u8>,
    /// Whether its PCF spans 5x5 texels with 9 taps, as it does above Low, or 3x3 with 4.
    pub wide_pcf: Option<bool>,
    /// How many times a view copies its picture for glass, which is how many panes show through each other.
    pub glass_layers: Option<u8>,
}

macro_rules! choices {
    ($($field:ident: $value:ty),*) => {
        #[allow(missing_docs, reason = "each sets the field of its name")]
        impl Settings {
            $(pub fn $field(self, $field: $value) -> Self {
                Self { $field: Some($field), ..self }
            })*

            /// These, and those of `others` that these leave open.
            pub(crate) fn or(self, others: Self) -> Self {
                Self { $($field: self.$field.or(others.$field)),* }
            }
        }
    };
}

choices! {
    quality: Quality, path: RenderPath, smoothing: Smoothing, bloom: bool, ambient_occlusion: bool, ambient_occlusion_samples: [u8; 2],
    shadows: bool, shadow_map_size: u32, cascades: u8, local_shadow_layers: u8, wide_pcf: bool, glass_layers: u8
}

impl Settings {
    /// What a preset chooses.
    pub(crate) fn of(quality: Quality) -> Self {
        let (map_size, cascades, local_layers, samples, glass_layers) = match quality {
            Quality::Low => (1024, 2, 1, [1, 4], 1),
            Quality::Medium => (1024, 4, 2, [2, 3], 2),
            Quality::High => (2048, 4, 2, [2, 5], 4),
        };
        let has_effects = quality > Quality::Low;
        Self::default()
            .quality(quality)
            .smoothing(if has_effects { Smoothing::Edge } else { Smoothing::MsaaIfFree })
            .bloom(has_effects)
            .ambient_occlusion(has_effects)
            .ambient_occlusion_samples(samples)
            .shadow_map_size(map_size)
            .cascades(cascades)
            .local_shadow_layers(local_layers)
            .wide_pcf(has_effects)
            .glass_layers(glass_layers)
    }
}
