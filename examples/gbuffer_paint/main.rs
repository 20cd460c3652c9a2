//! A pass that paints splats on the G-buffer's colour before it is lit. Click to add one.

use engine_core::{
    gpu::{BlendState, ColorWrites},
    prelude::*,
};

struct Paint {
    /// `Splat` in the shader: its centre and radius, and its colour.
    splats: Vec<[Vec4; 2]>,
}

impl Pass for Paint {
    type State = Pipeline;

    fn create(&self, gpu: &Gpu) -> Result<Pipeline, RenderError> {
        // Alpha holds occlusion, which stays.
        let blend = (Some(BlendState::ALPHA_BLENDING), ColorWrites::COLOR);
        Ok(gpu.pipeline(&PipelineDesc::new(shader!("splats.wesl")).targets([blend]))?)
    }

    fn needs(&self, _pipeline: &Pipeline) -> Needs {
        Needs::NOTHING.deferred()
    }

    fn plan<'f>(&'f self, pipeline: &'f Pipeline, view: &mut View<'f>) -> Result<(), RenderError> {
        let (splats, base_color) = (view.data(&self.splats)?, view.published("gbuffer_color")?);
        view.render("splats").read("splats", splats).read_gbuffer_depth().target(base_color).record(|draw| {
            draw.set_pipeline(pipeline)?;
            draw.draw(0..6 * self.splats.len() as u32, 0..1)
        })
    }
}

fn main() -> anyhow::Result<()> {
    run(examples::config("G-buffer paint"), async |engine| {
        let (scene, plaster) = (engine.scene_mut(), Material::dielectric(Vec3::splat(0.7), 0.8));
        examples::stage(scene, vec3(1.5, 2.5, 4.0))?;
        examples::add(scene, Mesh::cuboid(Vec3::splat(1.2)), plaster.clone(), vec3(-0.9, 0.6, 0.0))?;
        examples::add(scene, Mesh::sphere(0.7, 48, 24), plaster, vec3(1.0, 0.7, 0.0))?;
        let colors = [vec4(0.8, 0.02, 0.02, 1.0), vec4(0.02, 0.6, 0.05, 1.0), vec4(0.9, 0.7, 0.0, 1.0)];
        let places = [vec3(-0.5, 0.1, 0.7), vec3(1.1, 1.0, 0.6), vec3(-1.2, 1.2, 0.5)];
        let splats =
            places.into_iter().zip(colors).map(|(place, color)| [place.extend(0.55), color]).collect();
        let splats = engine.add_pass(Stage::GBuffer, Paint { splats })?;

        Ok(move |engine: &mut Engine, tick: &Tick| {
            if tick.input.was_pressed(MouseButton::Left)
                && let Some(ray) = tick.input.cursor().and_then(|pixel| engine.ray(pixel))
                && let Some(hit) = engine.scene_mut().pick(ray, Layers::ALL)
            {
                let splats = &mut engine.pass_mut(splats)?.splats;
                splats.push([hit.point.extend(0.35), colors[splats.len() % colors.len()]]);
            }
            // Nothing moves, so there is no need to draw until the next click.
            tick.sleep();
            Ok(())
        })
    })
}
