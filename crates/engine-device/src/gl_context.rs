//! What wgpu 31 leaves undone in its native GL context. With any other backend these do nothing.

#![allow(unsafe_code, reason = "only wgpu's own GL context reaches its state")]

use glow::HasContext;
use wgpu::hal::api::Gles;

/// Runs `call` while the adapter's context is current.
fn with_context<T>(adapter: &wgpu::Adapter, call: impl FnOnce(&glow::Context) -> T) -> Option<T> {
    // SAFETY: the adapter is only borrowed, to lock its context, and nothing of wgpu's is destroyed.
    let hal = unsafe { adapter.as_hal::<Gles>() }?;
    Some(call(&hal.adapter_context().lock()))
}

/// On GLES 3.1 and later, wgpu never disables a vertex array. Once the buffer behind one is freed, GLES refuses
/// every indirect draw, whether or not it reads that array.
pub(crate) fn disable_vertex_arrays(adapter: &wgpu::Adapter) {
    let arrays = 0..adapter.limits().max_vertex_attributes;
    // SAFETY: the context is current, and every pass enables the arrays that it reads.
    with_context(adapter, |gl| arrays.for_each(|array| unsafe { gl.disable_vertex_attrib_array(array) }));
}

/// On Windows, wgpu copies a frame to its window under the scissor of the last pass.
#[cfg(windows)]
pub(crate) fn disable_scissor(adapter: &wgpu::Adapter) {
    // SAFETY: the context is current, and every pass sets its own scissor.
    with_context(adapter, |gl| unsafe { gl.disable(glow::SCISSOR_TEST) });
}

/// wgpu infers that GLES filters 32-bit floats from an extension that only lets it draw to them.
pub(crate) fn lacks_float32_filtering(adapter: &wgpu::Adapter) -> bool {
    let lacks = |gl: &glow::Context| {
        gl.version().is_embedded && !gl.supported_extensions().contains("GL_OES_texture_float_linear")
    };
    with_context(adapter, lacks).unwrap_or(false)
}

/// wgpu unwraps the error with which EGL reports a loss, so this asks before it does.
#[cfg(not(windows))]
pub(crate) fn is_lost(adapter: &wgpu::Adapter) -> bool {
    use khronos_egl::Error::{BadContext, ContextLost};

    // SAFETY: the adapter is only borrowed, and nothing of wgpu's is destroyed.
    let Some(hal) = (unsafe { adapter.as_hal::<Gles>() }) else { return false };
    let context = hal.adapter_context();
    let Some((egl, &display)) = context.egl_instance().zip(context.raw_display()) else { return false };
    // SAFETY: the guard only keeps other threads out, and the pointer is the context that wgpu made on this display.
    let (_guard, raw) =
        unsafe { (context.get_without_egl_lock(), khronos_egl::Context::from_ptr(context.raw_context())) };
    let made_current = egl.make_current(display, None, None, Some(raw));
    _ = egl.make_current(display, None, None, None);
    matches!(made_current, Err(ContextLost | BadContext))
}
