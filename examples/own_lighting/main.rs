//! A game's own occlusion and fog, in place of the engine's. Every lit surface takes them.

use engine_core::{
    prelude::*,
    render::{Provider, Term},
};

/// A term of the lighting that needs only one `vec4f`.
struct Analytic {
    term: Term,
    module: Shader,
    /// The module's variable, and its value.
    uniform: (&'static str, Vec4),
}

impl Pass for Analytic {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<(), RenderError> {
        let value = view.uniform(&self.uniform.1)?;
        view.provide(Provider::new(self.term, self.module.clone()).read(self.uniform.0, value));
        Ok(())
    }
}

fn main() -> anyhow::Result<()> {
    run(examples::config("own lighting"), async |engine| {
        let (scene, ball) = (engine.scene_mut(), vec4(0.0, 0.8, 0.0, 0.8));
        examples::stage(scene, vec3(1.5, 2.0, 4.5))?;
        examples::add(
            scene,
            Mesh::sphere(ball.w, 48, 24),
            Material::dielectric(Vec3::splat(0.7), 0.6),
            ball.truncate(),
        )?;

        let occlusion =
            Analytic { term: Term::Occlusion, module: shader!("ball.wesl"), uniform: ("ball", ball) };
        engine.add_pass(Role::AmbientOcclusion, occlusion)?;
        let fog = Analytic {
            term: Term::Fog,
            module: shader!("bands.wesl"),
            uniform: ("bands", vec4(1.2, 0.35, 0.05, 3.0)),
        };
        engine.add_pass(Role::Fog, fog)?;
        Ok(|_: &mut Engine, tick: &Tick| {
            tick.sleep();
            Ok(())
        })
    })
}
