use engine_core::{
    gpu::{Profile, VariantOptions},
    prelude::*,
    wgsl::generate,
};

use super::recorded;
use crate::support::{
    Result,
    variants::{LIGHTING, with_providers},
};

#[test]
fn a_shader_that_uses_every_documented_name_compiles_at_every_level() -> Result {
    let shader =
        with_providers(Shader::new("modules.wesl", std::fs::read_to_string(recorded("modules.wesl"))?));
    for level in Level::ALL {
        for flags in [&[][..], &[&LIGHTING[..], &["masked"]].concat()] {
            let options =
                flags.iter().fold(VariantOptions::default(), |options, &flag| options.flag(flag, true));
            let wgsl = generate(&shader, &Profile::floor(level), &options)?.wgsl;
            let expected = [
                ("is_core", level == Level::Core),
                ("is_compat", level < Level::Core),
                ("is_fallback", level == Level::Fallback),
            ];
            assert_eq!(expected.map(|(name, _)| (name, wgsl.contains(name))), expected);
        }
    }
    Ok(())
}
