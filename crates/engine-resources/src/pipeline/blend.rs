use wgpu::{BlendFactor, BlendOperation};

/// `source * src_factor`, the operation, and then `target * dst_factor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the formula says it")]
pub struct BlendComponent {
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub operation: BlendOperation,
}

/// How a fragment is mixed with what a target holds.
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
    /// Lays a colour with straight alpha over the target.
    pub const ALPHA_BLENDING: Self =
        Self { color: BlendComponent { src_factor: BlendFactor::SrcAlpha, ..OVER }, alpha: OVER };

    /// Lays a colour with premultiplied alpha over the target.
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
