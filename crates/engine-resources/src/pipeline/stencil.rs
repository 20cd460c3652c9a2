use wgpu::{CompareFunction, StencilFaceState, StencilOperation};

/// A pipeline's stencil test, and what it does to the stencil buffer. The reference value is
/// [the pass's](crate::RenderPass::set_stencil_reference).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StencilState(pub(super) wgpu::StencilState);

impl StencilState {
    /// Keeps the fragments for which `reference compare stored` holds, and writes nothing.
    pub fn test(compare: CompareFunction) -> Self {
        let face = StencilFaceState { compare, ..StencilFaceState::IGNORE };
        Self(wgpu::StencilState {
            front: face,
            back: face,
            read_mask: u8::MAX.into(),
            write_mask: u8::MAX.into(),
        })
    }

    /// Tests nothing, and stores the reference value wherever the depth test passes.
    pub fn replace() -> Self {
        Self::test(CompareFunction::Always).on_pass([StencilOperation::Replace; 2])
    }

    /// Sets the operations of front and of back faces, for fragments that pass both tests.
    pub fn on_pass(mut self, [front, back]: [StencilOperation; 2]) -> Self {
        (self.0.front.pass_op, self.0.back.pass_op) = (front, back);
        self
    }

    /// Sets the operations of front and of back faces, for fragments that fail the stencil test.
    pub fn on_fail(mut self, [front, back]: [StencilOperation; 2]) -> Self {
        (self.0.front.fail_op, self.0.back.fail_op) = (front, back);
        self
    }

    /// Sets the operations of front and of back faces, for fragments that fail only the depth test.
    pub fn on_depth_fail(mut self, [front, back]: [StencilOperation; 2]) -> Self {
        (self.0.front.depth_fail_op, self.0.back.depth_fail_op) = (front, back);
        self
    }

    /// Sets which bits are tested.
    pub fn read_mask(mut self, mask: u8) -> Self {
        self.0.read_mask = mask.into();
        self
    }

    /// Sets which bits are written.
    pub fn write_mask(mut self, mask: u8) -> Self {
        self.0.write_mask = mask.into();
        self
    }
}
