use crate::{
    RenderPath, Renderer,
    passes::{AmbientOcclusion, AntiAliasing, Bloom, Shadows},
};

/// A choice of path, effects and shadow sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Quality {
    /// For cheap phones: the forward path, two small cascades, and no pass that costs a whole screen but the tone map.
    Low,
    /// The deferred path with every effect, at fewer samples and with small shadow maps.
    Medium,
    /// Everything.
    #[default]
    High,
}

impl Quality {
    /// The most pixels that are drawn along one logical pixel of a dense display.
    pub fn max_pixel_ratio(self) -> f32 {
        match self {
            Self::Low => 1.0,
            Self::Medium => 1.5,
            Self::High => 2.0,
        }
    }
}

impl Renderer {
    /// Sets the path and the built-in passes as a preset has them. They can be changed afterwards, and a pass that
    /// was removed stays so.
    pub fn set_quality(&mut self, quality: Quality) {
        let (map_size, cascades, local_layers, slices, steps) = match quality {
            Quality::Low => (1024, 2, 1, 1, 4),
            Quality::Medium => (1024, 4, 2, 2, 4),
            Quality::High => (2048, 4, 2, 3, 8),
        };
        (self.quality, self.path) =
            (quality, if quality == Quality::Low { RenderPath::Forward } else { RenderPath::Deferred });
        let passes = self.passes();
        passes.switch::<AmbientOcclusion>(quality > Quality::Low);
        passes.switch::<Bloom>(quality > Quality::Low);
        passes.switch::<AntiAliasing>(quality > Quality::Low);
        if let Ok(shadows) = passes.find::<Shadows>().and_then(|id| passes.get_mut(id)) {
            (shadows.map_size, shadows.cascades, shadows.local_layers) = (map_size, cascades, local_layers);
        }
        if let Ok(occlusion) = passes.find::<AmbientOcclusion>().and_then(|id| passes.get_mut(id)) {
            (occlusion.slices, occlusion.steps) = (slices, steps);
        }
    }

    /// The preset that was last set.
    pub fn quality(&self) -> Quality {
        self.quality
    }
}
