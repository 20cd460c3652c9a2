//! A custom pass: a vignette that pulses, on HDR colour.

use engine_core::prelude::*;

struct Vignette {
    strength: f32,
}

impl Pass for Vignette {
    type State = Pipeline;

    fn create(&self, gpu: &Gpu) -> Result<Pipeline, RenderError> {
        Ok(gpu.pipeline(&PipelineDesc::new(shader!("vignette.wesl")))?)
    }

    fn plan<'f>(&'f self, pipeline: &'f Pipeline, view: &mut View<'f>) -> Result<(), RenderError> {
        let input = view.color();
        let output = view.transient_like(input)?;
        let settings = view.uniform(&self.strength)?;
        view.set_color(output);
        view.render("vignette")
            .read("source", input)
            .read("settings", settings)
            .target(output)
            .record(|draw| draw.fullscreen(pipeline))
    }
}

fn main() -> anyhow::Result<()> {
    run(Config::default().title("post_effect"), async |engine| {
        let scene = engine.scene_mut();
        let mesh = scene.add_mesh(Mesh::cuboid(Vec3::ONE));
        let paint = scene.add_material(Material::dielectric(vec3(0.8, 0.2, 0.05), 0.4))?;
        let cube = scene.add(Node::mesh(mesh, paint))?;
        (scene.ambient, scene.background) = (Vec3::splat(0.3), Background::Color(vec3(0.4, 0.6, 0.9)));
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
        let bounds = scene.bounds();
        scene.add(Node::camera_framing(bounds))?;

        let vignette = engine.add_pass(Stage::HdrPost, Vignette { strength: 0.0 })?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            engine.pass_mut(vignette)?.strength = tick.seconds.sin().abs();
            Ok(engine.scene_mut().set_rotation(cube, Quat::from_rotation_y(tick.seconds))?)
        })
    })
}
