/// A choice of effects and shadow sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Quality {
    /// For cheap phones: two small cascades, no effects, and MSAA where it is free.
    Low,
    /// Every effect, at fewer samples and with small shadow maps.
    Medium,
    /// Every effect, at full quality.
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
