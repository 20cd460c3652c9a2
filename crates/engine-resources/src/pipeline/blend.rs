use wgpu::{BlendFactor, BlendOperation};

/// The blend equation for colour or for alpha: `operation(source * src_factor, target * dst_factor)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the formula says it")]
pub struct BlendComponent {
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub operation: BlendOperation,
}

/// How a fragment is blended with the colour already in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub struct BlendState {
    pub color: BlendComponent,
    pub alpha: BlendComponent,
}

const OVER: BlendComponent = BlendComponent {
    src_factor: BlendFactor::One,
    dst_factor: BlendFactor::OneMinusSrcAlpha,
    operation: BlendOperation::Add,
};

impl BlendState {
    /// Source-over blending of a colour with straight alpha.
    pub const ALPHA_BLENDING: Self =
        Self { color: BlendComponent { src_factor: BlendFactor::SrcAlpha, ..OVER }, alpha: OVER };

    /// Source-over blending of a colour with premultiplied alpha.
    pub const PREMULTIPLIED_ALPHA_BLENDING: Self = Self { color: OVER, alpha: OVER };

    pub(super) fn raw(self) -> wgpu::BlendState {
        let raw = |BlendComponent { src_factor, dst_factor, operation }| wgpu::BlendComponent {
            src_factor,
            dst_factor,
            operation,
        };
        wgpu::BlendState { color: raw(self.color), alpha: raw(self.alpha) }
    }
}
