//! Works around a fault of wgpu 31 on GLES 3.1 and later: it never disables a vertex array.
//!
//! Once the buffer behind one is freed, GLES refuses every indirect draw, whether or not it reads that array.

use glow::HasContext;
use wgpu::hal::api::Gles;

#[allow(unsafe_code, reason = "only wgpu's own GL context reaches the arrays")]
pub(crate) fn disable_all(device: &wgpu::Device) {
    // SAFETY: the device is only borrowed, to lock its context, and nothing of wgpu's is destroyed.
    let Some(hal) = (unsafe { device.as_hal::<Gles>() }) else { return };
    let (arrays, gl) = (device.limits().max_vertex_attributes, hal.context().lock());
    // SAFETY: the lock makes the context current, and every pass enables the arrays that it reads.
    (0..arrays).for_each(|array| unsafe { gl.disable_vertex_attrib_array(array) });
}
