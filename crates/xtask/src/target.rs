//! The software devices that tests run on. The tests use them too, to compare one with another.

/// A device that Mesa provides with no GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Vulkan, with all of core.
    Lavapipe,
    /// The weakest compat device: GLES 3.1, without the extensions that compat does not promise.
    BareGles31,
    /// The fallback level.
    Gles30,
    /// The fallback level as NVIDIA's GL offers it: a 3.3 context that lists compute, and cannot compile it.
    Gl33,
}

/// Hides the extensions that compat does not promise, and lists one that phones have, and that changes how wgpu draws MSAA.
const EXTENSIONS: &str = "-GL_EXT_texture_cube_map_array -GL_OES_texture_cube_map_array \
    -GL_EXT_draw_buffers_indexed -GL_OES_draw_buffers_indexed -GL_EXT_draw_elements_base_vertex \
    -GL_OES_draw_elements_base_vertex -GL_EXT_texture_shadow_lod -GL_OES_texture_float_linear \
    +GL_EXT_multisampled_render_to_texture";

impl Target {
    /// Every target.
    pub const ALL: [Self; 4] = [Self::Lavapipe, Self::BareGles31, Self::Gles30, Self::Gl33];

    /// The environment in which a program finds this device and no other.
    pub fn environment(self) -> [(&'static str, &'static str); 8] {
        [
            ("WGPU_BACKEND", if self == Self::Lavapipe { "vulkan" } else { "gl" }),
            ("WGPU_ADAPTER_NAME", "llvmpipe"),
            ("EGL_PLATFORM", "surfaceless"),
            ("LIBGL_ALWAYS_SOFTWARE", "true"),
            // wgpu takes GLES only when desktop GL is too old.
            ("MESA_GL_VERSION_OVERRIDE", if self == Self::Gl33 { "3.3" } else { "2.1" }),
            ("MESA_GLSL_VERSION_OVERRIDE", if self == Self::Gl33 { "330" } else { "450" }),
            ("MESA_GLES_VERSION_OVERRIDE", if self == Self::Gles30 { "3.0" } else { "3.1" }),
            ("MESA_EXTENSION_OVERRIDE", EXTENSIONS),
        ]
    }
}
