//! A vertex shader that pulls its vertices from storage arrays. Compat devices may have no storage buffers in the
//! vertex stage, and neither this file nor the shader knows.

use engine_core::{
    gpu::{BlendState, Buffer, BufferUsages, CompareFunction, DepthState},
    prelude::*,
};

struct Wireframe {
    mesh: Mesh,
    node: NodeId,
}

struct WireframeState {
    desc: PipelineDesc,
    positions: Buffer,
    indices: Buffer,
}

impl Pass for Wireframe {
    type State = WireframeState;

    fn create(&self, gpu: &Gpu) -> Result<WireframeState, RenderError> {
        let desc = PipelineDesc::new(shader!("wireframe.wesl"))
            .depth(DepthState::test(CompareFunction::GreaterEqual))
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        Ok(WireframeState {
            desc,
            positions: gpu.buffer_with("positions", BufferUsages::STORAGE, self.mesh.positions())?,
            indices: gpu.buffer_with("indices", BufferUsages::STORAGE, self.mesh.indices())?,
        })
    }

    fn needs(&self, _: &Self::State) -> Needs {
        // It draws through `with_output`, so it suits any picture, and keeps MSAA.
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, state: &'f WireframeState, view: &mut View<'f>) -> Result<(), RenderError> {
        let to_world = engine_core::glam::Mat4::from(view.scene().world_transform(self.node)?);
        let (to_world, color, depth) = (view.uniform(&to_world)?, view.color(), view.depth());
        let pipeline = view.gpu().pipeline(&view.with_output(state.desc.clone()))?;
        view.render("wireframe")
            .read("to_world", to_world)
            .read("positions", &state.positions)
            .read("indices", &state.indices)
            .target(color)
            .depth(depth)
            .record(move |draw| {
                draw.set_pipeline(&pipeline)?;
                draw.draw(0..self.mesh.indices().len() as u32, 0..1)
            })
    }
}

fn main() -> anyhow::Result<()> {
    run(Config::default().title("wireframe"), async |engine| {
        let mesh = Mesh::torus(1.0, 0.4, 24, 12);
        let scene = engine.scene_mut();
        let paint = scene.add_material(Material::dielectric(vec3(0.02, 0.05, 0.3), 0.6))?;
        let solid = scene.add_mesh(mesh.clone());
        let node = scene.add(Node::mesh(solid, paint))?;
        scene.ambient = Vec3::splat(0.3);
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 3.0))?;
        scene.add(Node::camera_framing(mesh.bounds()))?;
        engine.add_pass(Stage::Forward, Wireframe { mesh, node })?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            Ok(engine.scene_mut().set_rotation(node, Quat::from_rotation_x(tick.seconds * 0.7))?)
        })
    })
}
