use engine_compat::{LanguageFeature, Level, Profile, Violation};

use crate::{Lowering, Shader, ShaderError, VariantOptions, generate};

/// The profile that a shader can count on at a level: the level's guaranteed minimum, and the WGSL language
/// features that every browser with compatibility mode has.
pub fn portable_profile(level: Level) -> Profile {
    let mut profile = Profile::floor(level);
    profile.language_features.extend(LanguageFeature::ALL);
    profile
}

/// Lists every rule that a shader breaks as written, on a default compat device. No GPU is needed.
///
/// Each entry point is checked with only the code that it uses. If all the violations are [GL
/// traps](engine_compat::Rule::is_gl_trap), the shader is portable WebGPU, though this engine would refuse
/// it. Advisory rules are in [`Variant::warnings`](crate::Variant::warnings).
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
