//! Workarounds for wgpu 31's native GL backend. On any other backend these functions do nothing.

#![allow(unsafe_code, reason = "only wgpu's own GL context reaches its state")]

use glow::HasContext;
use wgpu::hal::api::Gles;

/// Runs `call` while the adapter's context is current.
fn with_context<T>(adapter: &wgpu::Adapter, call: impl FnOnce(&glow::Context) -> T) -> Option<T> {
    // SAFETY: the adapter is only borrowed, to lock its context, and nothing of wgpu's is destroyed.
    let hal = unsafe { adapter.as_hal::<Gles>() }?;
    Some(call(&hal.adapter_context().lock()))
}

/// Disables all vertex attribute arrays, which wgpu never does on GLES 3.1 and later. Once an enabled array's
/// buffer is freed, GLES rejects every indirect draw, whether or not the draw reads that array.
pub(crate) fn disable_vertex_arrays(adapter: &wgpu::Adapter) {
    let arrays = 0..adapter.limits().max_vertex_attributes;
    // SAFETY: the context is current, and every pass enables the arrays that it reads.
    with_context(adapter, |gl| arrays.for_each(|array| unsafe { gl.disable_vertex_attrib_array(array) }));
}

/// Disables the scissor test. On Windows, wgpu copies a frame to the window with the last pass's scissor
/// still on.
#[cfg(windows)]
pub(crate) fn disable_scissor(adapter: &wgpu::Adapter) {
    // SAFETY: the context is current, and every pass sets its own scissor.
    with_context(adapter, |gl| unsafe { gl.disable(glow::SCISSOR_TEST) });
}

/// Whether the context is GLES without linear filtering of 32-bit floats. wgpu wrongly infers that filtering
/// from an extension that only allows rendering to them.
pub(crate) fn lacks_float32_filtering(adapter: &wgpu::Adapter) -> bool {
    let lacks = |gl: &glow::Context| {
        gl.version().is_embedded && !gl.supported_extensions().contains("GL_OES_texture_float_linear")
    };
    with_context(adapter, lacks).unwrap_or(false)
}

/// Whether EGL reports the context as lost. wgpu unwraps that error, so the engine must ask before wgpu does.
///
/// A lost context is freed here, since wgpu's objects on it cannot be dropped.
#[cfg(not(windows))]
pub(crate) fn free_if_lost(adapter: &wgpu::Adapter) -> bool {
    use khronos_egl::Error::{BadContext, ContextLost};

    // SAFETY: the adapter is only borrowed, and nothing of wgpu's is destroyed.
    let Some(hal) = (unsafe { adapter.as_hal::<Gles>() }) else { return false };
    let context = hal.adapter_context();
    let Some((egl, &display)) = context.egl_instance().zip(context.raw_display()) else { return false };
    // SAFETY: the guard only keeps other threads out, and the pointer is the context that wgpu made on this
    // display.
    let (_guard, raw) =
        unsafe { (context.get_without_egl_lock(), khronos_egl::Context::from_ptr(context.raw_context())) };
    let made_current = egl.make_current(display, None, None, Some(raw));
    _ = egl.make_current(display, None, None, None);
    // Such a loss takes all of a display's contexts. Terminating also frees the window's surface, without which Android
    // gives the window no other.
    if made_current == Err(ContextLost) {
        _ = egl.terminate(display);
    }
    matches!(made_current, Err(ContextLost | BadContext))
}
