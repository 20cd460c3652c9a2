//! Checks Rust values against what shaders make of them.

/// Tests that a Rust struct has the size and the offsets of what a variable of the forward shader holds.
macro_rules! layout_test {
    ($record:ty, $variable:literal: $($field:ident),+) => {
        #[test]
        fn layout_matches_the_shader() {
            use engine_resources::{Level, Profile, Shader, TypeLayout, VariantOptions};
            let providers = [("provided_shadows", engine_shaders::SHADOW_MAPS), ("provided_fog", engine_shaders::HEIGHT_FOG)];
            let flags = ["local_lights", "sun_shadows", "probes"].into_iter().chain(providers.map(|(name, _)| name));
            let options = flags.fold(VariantOptions::default(), |options, flag| options.flag(flag, true));
            let shader = providers.into_iter().fold(Shader::from(engine_shaders::FORWARD), |shader, (name, file)| shader.with_module(name, file.into()));
            let variant = engine_shader::generate(&shader, &Profile::floor(Level::Compat), &options).unwrap();
            let layout = match variant.bindings.into_iter().find(|binding| binding.name == $variable).unwrap().layout.unwrap() {
                TypeLayout::Repeated { element, .. } => *element,
                whole => whole,
            };
            let TypeLayout::Struct { members, size } = layout else { panic!("{layout:?} is not a struct") };
            let in_shader: Vec<_> = members.iter().map(|member| (member.name.as_str(), member.offset as usize)).collect();
            assert_eq!(in_shader, [$((stringify!($field), std::mem::offset_of!($record, $field))),+]);
            assert_eq!(size as usize, size_of::<$record>());
        }
    };
}

pub(crate) use layout_test;
