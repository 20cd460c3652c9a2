//! What a picture may cost. Its look is in the passes' own fields.

use crate::Quality;

/// How edges are anti-aliased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Smoothing {
    /// No anti-aliasing.
    Off,
    /// FXAA, by [`AntiAliasing`](crate::passes::AntiAliasing).
    Edge,
    /// 4x MSAA, with alpha to coverage. A view that needs HDR colour or reads depth takes `Edge`, and warns once.
    Msaa,
    /// MSAA in a view that can have it, and `Edge` in any other, with no warning. Low chooses this.
    MsaaIfFree,
    /// TAA, by [`TemporalAntiAliasing`](crate::passes::TemporalAntiAliasing).
    Temporal,
}

/// Declares each setting once, for both `Settings` and `ViewSettings`.
macro_rules! settings {
    ($($(#[$doc:meta])* $field:ident: $value:ty,)*) => {
        /// A game's own choices, which hold against any preset and the governor. `None` leaves one to the preset.
        ///
        /// [`Renderer::pins`](crate::Renderer::pins) has them for every view, and
        /// [`Pane::settings`](crate::Pane::settings) for one, which comes first.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Settings {
            $($(#[$doc])* pub $field: Option<$value>,)*
        }

        /// The settings in effect for a view: its pane's, then the renderer's pins, and then the preset's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct ViewSettings {
            $($(#[$doc])* pub $field: $value,)*
        }

        impl Settings {
            $($(#[$doc])*
            pub fn $field(self, $field: $value) -> Self {
                Self { $field: Some($field), ..self }
            })*

            /// Takes from `weaker` what these settings leave open.
            pub(crate) fn or(self, weaker: Self) -> Self {
                Self { $($field: self.$field.or(weaker.$field)),* }
            }

            /// Takes the rest from a preset: their own `quality`, or else the given one.
            pub(crate) fn complete(self, quality: Quality) -> ViewSettings {
                let preset = ViewSettings::preset(self.quality.unwrap_or(quality));
                ViewSettings { $($field: self.$field.unwrap_or(preset.$field)),* }
            }
        }
    };
}

settings! {
    /// The preset that fills in the other settings.
    quality: Quality,
    /// The kind of anti-aliasing.
    smoothing: Smoothing,
    /// Whether bloom runs.
    bloom: bool,
    /// Whether ambient occlusion runs.
    ambient_occlusion: bool,
    /// GTAO's sample counts: directions for each pixel, and steps to each side along a direction.
    ambient_occlusion_samples: [u8; 2],
    /// Whether large, simple objects are drawn to depth first where they hide much, so that less is shaded in vain. Under
    /// MSAA, which makes that dearer, they are only in a scene with point or spot lights.
    occluder_prepass: bool,
    /// Whether lights cast shadows.
    shadows: bool,
    /// The side in texels of a cascade, and of each layer that point and spot lights share. It is rounded down to a
    /// power of two, from 256 to the texture limit.
    shadow_map_size: u32,
    /// The most shadow cascades for each directional light, from 1 to 4.
    cascades: u8,
    /// The shadow map layers that point and spot lights share. When those are full, the least important lights get
    /// smaller tiles.
    local_shadow_layers: u8,
    /// Whether shadows' PCF spans 5x5 texels, and not 3x3. Both take 4 taps, and the wide one 9 more at an edge.
    wide_pcf: bool,
    /// How many times a view may copy its picture for glass, which is how many sheets of glass show through each other.
    glass_layers: u8,
}

impl ViewSettings {
    fn preset(quality: Quality) -> Self {
        let high = Self {
            quality,
            smoothing: Smoothing::Edge,
            bloom: true,
            ambient_occlusion: true,
            ambient_occlusion_samples: [2, 5],
            occluder_prepass: true,
            shadows: true,
            shadow_map_size: 2048,
            cascades: 4,
            local_shadow_layers: 2,
            wide_pcf: true,
            glass_layers: 4,
        };
        let medium =
            Self { ambient_occlusion_samples: [2, 3], shadow_map_size: 1024, glass_layers: 2, ..high };
        match quality {
            Quality::High => high,
            Quality::Medium => medium,
            Quality::Low => Self {
                smoothing: Smoothing::MsaaIfFree,
                bloom: false,
                ambient_occlusion: false,
                ambient_occlusion_samples: [1, 4],
                cascades: 2,
                local_shadow_layers: 1,
                wide_pcf: false,
                glass_layers: 1,
                ..medium
            },
        }
    }
}
