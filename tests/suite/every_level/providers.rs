//! A game's own terms of the lighting.

use std::f32::consts::PI;

use engine_core::{
    prelude::*,
    render::{Provider, Term},
};

use crate::support::{Result, Studio, assert_near, chalk};

struct Provide(Term, Shader);

impl Pass for Provide {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<(), RenderError> {
        view.provide(Provider::new(self.0, self.1.clone()));
        Ok(())
    }
}

#[test]
fn each_term_reaches_both_paths_though_all_name_a_helper_alike() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(0.8, chalk(), Vec3::NEG_X * 0.5)?;
    studio.add_card(0.8, Material::metal(Vec3::ONE, 0.0), Vec3::X * 0.5)?;
    studio.scene().add(Node::sun(vec3(0.0, -1.0, -1.0), PI * 2_f32.sqrt()))?;
    let terms = [
        (
            Term::Shadows,
            0.25,
            "fn sun_shadow(sun: u32, at: vec3f, normal: vec3f, towards: vec3f) -> f32 { return SHARE; }
            fn local_shadow(light: u32, at: vec3f, normal: vec3f, towards: vec3f) -> f32 { return 1.0; }",
        ),
        (
            Term::IndirectLight,
            2.0,
            "fn indirect_light(at: vec3f, normal: vec3f, pixel: vec2f) -> vec3f { return vec3f(SHARE, 0.0, 0.0); }",
        ),
        (
            Term::Reflections,
            3.0,
            "fn reflection(at: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> vec3f { return vec3f(0.0, SHARE, 0.0); }",
        ),
        (
            Term::Fog,
            0.5,
            "fn fog_along(start: vec3f, direction: vec3f, distance: f32) -> vec4f { return vec4f(0.0, 0.0, distance, SHARE); }",
        ),
    ];
    for (term, share, code) in terms {
        studio.engine.add_pass(
            Stage::Shadows,
            Provide(term, Shader::new("term", format!("const SHARE = {share:?}; {code}"))),
        )?;
    }
    studio.on_both_paths(64, |picture, path| {
        assert_near(picture.showing(Vec3::NEG_X * 0.5), vec3(1.125, 0.125, 5.125), 0.005, path);
        assert_near(picture.showing(Vec3::X * 0.5), vec3(0.0, 1.5, 5.0), 0.005, path);
    })
}
