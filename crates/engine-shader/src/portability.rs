use engine_compat::{LanguageFeature, Level, Profile, Violation};

use crate::{Lowering, Shader, ShaderError, VariantOptions, generate};

/// What a shader can count on at a level: the floor, and the WGSL language features that every browser with
/// compatibility mode has.
pub fn portable_profile(level: Level) -> Profile {
    let mut profile = Profile::floor(level);
    profile.language_features.extend(LanguageFeature::ALL);
    profile
}

/// Every rule that a shader breaks as written, on a default compat device. It needs no GPU.
///
/// Each entry point is judged by what it reaches. If only [GL traps](engine_compat::Rule::is_gl_trap) are
/// left, the shader is portable WebGPU, though this engine would refuse it. Advisory rules are in
/// [`Variant::warnings`](crate::Variant::warnings).
pub fn check_shader(shader: &Shader) -> Result<Vec<Violation>, ShaderError> {
    match generate(
        shader,
        &portable_profile(Level::Compat),
        &VariantOptions::default().lowering(Lowering::Off),
    ) {
        Ok(variant) => Ok(variant.violations),
        Err(ShaderError::Violation(violation)) => Ok(vec![violation]),
        Err(error) => Err(error),
    }
}
