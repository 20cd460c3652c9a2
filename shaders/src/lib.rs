//! Every built-in shader, embedded, so that a packaged or git dependency has them.
//!
//! `modules/` holds what shaders import as `engine::NAME`. `passes/` holds one shader for each built-in pass,
//! `providers/` the built-in terms of the lighting, `resources/` those of the resource layer, and `lowering/` the text that the variant generator splices in.

/// An embedded shader file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File {
    /// The name that errors show.
    pub path: &'static str,
    /// Its contents, without comments.
    pub text: &'static str,
}

macro_rules! embed {
    ($($part:expr),+) => {
        File { path: concat!("engine/", $($part),+), text: include_str!(concat!(env!("OUT_DIR"), "/", $($part),+)) }
    };
}

macro_rules! modules {
    ($($name:literal)*) => {
        /// The module that shaders import as `engine::NAME`.
        pub fn module(name: &str) -> Option<File> {
            match name {
                $($name => Some(embed!("modules/", $name, ".wesl")),)*
                _ => None,
            }
        }
    };
}

modules! {
    "ambient" "arrival" "brdf" "camera" "color" "cube" "cut_out" "deform" "dispatch" "dither" "environment" "fade" "fog"
    "fullscreen" "gbuffer" "geometry" "ggx_sampling" "globals" "lighting" "lights" "material" "material_record"
    "material_textures" "motion" "noise" "normals" "object_data" "occlusion" "octahedron" "output" "picture" "point" "probes" "real"
    "reflector" "snapshot" "surface" "tables" "texel" "thin_film" "tone_curves" "transmission"
}

macro_rules! programs {
    ($($constant:ident $path:literal)*) => {
        $(#[doc = concat!("`", $path, "`")] pub const $constant: File = embed!($path);)*

        /// Every shader that has entry points.
        pub const PROGRAMS: &[File] = &[$($constant),*];
    };
}

programs! {
    AMBIENT_OCCLUSION "passes/ambient_occlusion.wesl"
    ANTI_ALIASING "passes/anti_aliasing.wesl"
    BLOOM "passes/bloom.wesl"
    DEBUG_VIEW "passes/debug_view.wesl"
    DEFERRED_LIGHTING "passes/deferred_lighting.wesl"
    DEPTH_PREPASS "passes/depth_prepass.wesl"
    EFFECT "passes/effect.wesl"
    ERASE_DEPTH "passes/erase_depth.wesl"
    FORWARD "passes/forward.wesl"
    GBUFFER "passes/gbuffer.wesl"
    HALF_DISTANCE "passes/half_distance.wesl"
    HUD "passes/hud.wesl"
    HULL "passes/hull.wesl"
    LINES "passes/lines.wesl"
    MOTION "passes/motion.wesl"
    OCCLUSION_BLUR "passes/occlusion_blur.wesl"
    PRESENT "passes/present.wesl"
    SHADOWS "passes/shadows.wesl"
    SHARPEN "passes/sharpen.wesl"
    SKY "passes/sky.wesl"
    SNAPSHOT "passes/snapshot.wesl"
    TEMPORAL "passes/temporal.wesl"
    TONE_MAP "passes/tone_map.wesl"
    DRIVER_PROBE "resources/driver_probe.wesl"
    EQUIRECT_TO_CUBE "resources/equirect_to_cube.wesl"
    MIP "resources/mip.wesl"
    PREFILTER "resources/prefilter.wesl"
    READBACK "resources/readback.wesl"
    WIDEN "resources/widen.wesl"
}

/// Provides the lighting's shadows, from shadow maps.
pub const SHADOW_MAPS: File = embed!("providers/shadow_maps.wesl");

/// What that imports for lights with a size.
pub const SOFT_SHADOWS: File = embed!("providers/soft_shadows.wesl");

/// Provides its occlusion, from a half-size map.
pub const OCCLUSION_MAP: File = embed!("providers/occlusion_map.wesl");

/// Provides its fog.
pub const HEIGHT_FOG: File = embed!("providers/height_fog.wesl");

/// The least that needs compute and storage.
pub const DEVICE_PROBE: &str = include_str!("../resources/device_probe.wgsl");

/// Reads a data texture. `ARRAY` stands for the variable's name, and `SIDE` for the texture's width.
pub const LOWERED_DATA_ARRAY: &str = include_str!("../lowering/data_array.wgsl");

/// Reads a uniform array as that reads a data texture.
pub const LOWERED_UNIFORM: &str = include_str!("../lowering/uniform.wgsl");

/// Follows either of those.
pub const LOWERED_WORD: &str = include_str!("../lowering/word.wgsl");

/// Stands in for what naga's GLSL lacks or gets wrong.
pub const GL_POLYFILLS: &str = include_str!("../lowering/gl_polyfills.wgsl");

/// Stands in for `textureLoad` on depth.
pub const LOWERED_DEPTH_LOAD: &str = include_str!("../lowering/depth_load.wgsl");

/// Follows a custom material's own text. `MEMBERS` and `VALUES` stand for those of its parameters.
pub const CUSTOM_MATERIAL: &str = include_str!("../lowering/custom_material.wesl");
