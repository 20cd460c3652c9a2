//! Works around a bug of wgpu 31 on GL contexts below 4.2 that list `GL_ARB_compute_shader`, as NVIDIA's
//! does.
//!
//! wgpu takes that extension to mean that the generated GLSL has `layout(binding = N)`. GLSL 330 lacks that
//! qualifier, so every texture and uniform block of a program reads slot 0. This module assigns the slots as
//! wgpu does on other old contexts.

use std::num::NonZeroU32;

use glow::HasContext;
use wgpu::{BindingType, hal::api::Gles};

use crate::LayoutEntry;

/// Calls `link`. If that links a GL program, assigns the program's texture and uniform block slots.
#[allow(unsafe_code, reason = "only wgpu's own GL context reaches the program")]
pub(crate) fn link_and_assign<T>(
    device: &wgpu::Device,
    layout: &[LayoutEntry],
    link: impl FnOnce() -> T,
) -> T {
    // SAFETY: the device is only borrowed, to lock its context, and nothing of wgpu's is destroyed.
    let Some(hal) = (unsafe { device.as_hal::<Gles>() }) else { return link() };
    // wgpu hides the program's name, but names are handed out in rising order.
    let next_name = || {
        let gl = hal.context().lock();
        // SAFETY: the lock makes the context current, and the program is this closure's own.
        unsafe { gl.create_program().inspect(|&program| gl.delete_program(program)) }
            .map_or(0, |program| program.0.get())
    };
    let (before, linked, after) = (next_name(), link(), next_name());

    let gl = hal.context().lock();
    let mut programs = (before..after).filter_map(NonZeroU32::new).map(glow::NativeProgram);
    // SAFETY: the context is current, each index is below the count that GL gave, and wgpu sets the current
    // program again before every draw.
    unsafe {
        let Some(program) =
            programs.find(|&program| gl.is_program(program) && gl.get_program_link_status(program))
        else {
            return linked;
        };
        gl.use_program(Some(program));
        for index in 0..gl.get_active_uniforms(program) {
            let Some(uniform) = gl.get_active_uniform(program, index) else { continue };
            let Some(slot) = slot_of(layout, &uniform.name) else { continue };
            let block = gl.get_active_uniforms_parameter(program, &[index], glow::UNIFORM_BLOCK_INDEX);
            match block.first().and_then(|&block| u32::try_from(block).ok()) {
                Some(block) => gl.uniform_block_binding(program, block, slot),
                None => {
                    gl.uniform_1_i32(gl.get_uniform_location(program, &uniform.name).as_ref(), slot as i32)
                }
            }
        }
        gl.use_program(None);
    }
    linked
}

/// A uniform's GL slot. naga names a uniform after its group and binding, and wgpu numbers each kind of
/// resource in layout order.
fn slot_of(layout: &[LayoutEntry], uniform: &str) -> Option<u32> {
    let is_named = |entry: &LayoutEntry| {
        uniform.starts_with(&format!("_group_{}_binding_{}_", entry.group, entry.binding))
    };
    let index = layout.iter().position(is_named)?;
    let is_same_kind =
        |ty: &BindingType| std::mem::discriminant(ty) == std::mem::discriminant(&layout[index].ty);
    Some(layout[..index].iter().filter(|earlier| is_same_kind(&earlier.ty)).count() as u32)
}
