//! A G-buffer channel of the game's own: materials write heat to it, and a pass shows it in the right half.

use engine_core::{
    gpu::TextureFormat,
    prelude::*,
    render::{GBufferChannel, GBufferLayout, passes::GBuffer},
};

const HEAT: GBufferChannel = GBufferChannel::new("heat", TextureFormat::R8Unorm);

struct ThermalCamera;

impl Pass for ThermalCamera {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc, RenderError> {
        Ok(PipelineDesc::new(shader!("thermal.wesl")))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().gbuffer()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
        let color = view.color();
        view.render("thermal camera").read_published(HEAT.name).target(color).fullscreen(desc.clone())
    }
}

fn main() -> anyhow::Result<()> {
    run(examples::config("gbuffer_channel"), async |engine| {
        for format in [HEAT.format, TextureFormat::Rgba32Uint] {
            match GBufferLayout::plan(engine.gpu().profile(), &[GBufferChannel::new(HEAT.name, format)]) {
                Ok(layout) => println!("{layout} fits"),
                Err(refusal) => println!("{refusal}"),
            }
        }
        engine.find_pass_mut::<GBuffer>()?.channel = Some(HEAT);
        engine.add_pass(Stage::HdrPost, ThermalCamera)?;

        let scene = engine.scene_mut();
        examples::stage(scene, vec3(0.0, 2.5, 4.5))?;
        let iron = Material::dielectric(Vec3::splat(0.6), 0.4).custom(custom_material!("warm.wesl"));
        let (iron, ball) = (scene.add_material(iron)?, scene.add_mesh(Mesh::sphere(0.45, 32, 16)));
        let carousel = scene.add(Node::default())?;
        for index in 0..8_u8 {
            let place = Quat::from_rotation_y(f32::from(index) * 45_f32.to_radians()) * vec3(0.0, 0.45, 1.7);
            let heat = Appearance::default().values(Vec4::X * f32::from(index + 1) / 8.0);
            scene.add(Node::mesh(ball, iron).at(place).child_of(carousel).appearance(heat))?;
        }
        Ok(move |engine: &mut Engine, tick: &Tick| {
            Ok(engine.scene_mut().set_rotation(carousel, Quat::from_rotation_y(tick.seconds * 2.0))?)
        })
    })
}
