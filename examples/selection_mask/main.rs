//! A geometry pass: it draws the selected robot into a mask, and then a line around the mask. Click to select.

use engine_core::{
    gpu::{BlendState, TextureFormat},
    prelude::*,
};

const SELECTED: Layers = Layers::only(1);

struct Selection {
    color: Vec4,
}

impl Pass for Selection {
    type State = (PipelineDesc, Pipeline);

    fn create(&self, gpu: &Gpu) -> Result<Self::State, RenderError> {
        let line = PipelineDesc::new(shader!("line.wesl")).blend(BlendState::ALPHA_BLENDING);
        Ok((PipelineDesc::new(shader!("mask.wesl")), gpu.pipeline(&line)?))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (shape, line): &'f Self::State, view: &mut View<'f>) -> Result<(), RenderError> {
        let selected = view.visible_in(SELECTED)?.opaque;
        let mask = view.transient("mask", TextureFormat::R8Unorm);
        view.render("mask").target(mask).record(move |draw| draw.shapes(&selected, shape))?;

        let (picture, color) = (view.color(), view.uniform(&self.color)?);
        view.render("line")
            .read("mask", mask)
            .read("color", color)
            .target(picture)
            .record(|draw| draw.fullscreen(line))
    }
}

fn select(scene: &mut Scene, robots: &[NodeId], hit: NodeId) -> anyhow::Result<()> {
    for &robot in robots {
        let is_hit = scene.ancestors(hit).any(|node| node == robot);
        let layers = if is_hit { Layers::FIRST | SELECTED } else { Layers::FIRST };
        scene.set_appearance(robot, Appearance::default().layers(layers))?;
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    run(examples::config("selection mask"), async |engine| {
        let model = engine.load(examples::ROBOT).await?;
        let scene = engine.scene_mut();
        examples::stage(scene, vec3(0.0, 1.8, 4.0))?;
        let mut robots = Vec::new();
        for x in [-1.5, 0.0, 1.5] {
            let robot = scene.spawn(&model)?;
            scene.set_translation(robot, Vec3::X * x)?;
            scene.animator_mut(robot)?.play("idle")?.time = x;
            robots.push(robot);
        }
        select(scene, &robots, robots[1])?;
        engine.add_pass(Stage::Overlay, Selection { color: vec4(0.0, 1.0, 0.0, 1.0) })?;

        Ok(move |engine: &mut Engine, tick: &Tick| {
            if tick.input.was_pressed(MouseButton::Left)
                && let Some(ray) = tick.input.cursor().and_then(|pixel| engine.ray(pixel))
                && let Some(hit) = engine.scene_mut().pick(ray, Layers::ALL)
            {
                select(engine.scene_mut(), &robots, hit.node)?;
            }
            Ok(())
        })
    })
}
