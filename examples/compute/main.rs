//! Ten million particles of 32 bytes, within the limits that every compat device has. They need more than one
//! buffer may hold, and more workgroups than one row of a dispatch may.
//!
//! `particles [COUNT] [--check]`. With `--check`, it reads every particle back after the first frame, and exits. In a
//! browser, the count is `?PARTICLES=COUNT`.

use anyhow::{Context, ensure};
use engine_core::{
    gpu::{
        BlendComponent, BlendFactor, BlendOperation, BlendState, BufferUsages, ComputePipeline,
        PrimitiveTopology, SplitBuffer, VariantOptions, VertexFormat, VertexLayout,
    },
    prelude::*,
};

const PARTICLE_BYTES: usize = 32;

/// Where `steps` lies in `Particle`.
const STEPS_BYTES: std::ops::Range<usize> = 12..16;

struct Particles {
    count: u32,
    delta: f32,
}

struct ParticleState {
    particles: SplitBuffer,
    simulate: ComputePipeline,
    draw: Pipeline,
}

impl Pass for Particles {
    type State = ParticleState;

    fn create(&self, gpu: &Gpu) -> Result<ParticleState, RenderError> {
        let add = BlendComponent {
            src_factor: BlendFactor::One,
            dst_factor: BlendFactor::One,
            operation: BlendOperation::Add,
        };
        let attributes = VertexLayout::per_vertex()
            .attribute(0, VertexFormat::Float32x3)
            .skip(4)
            .attribute(1, VertexFormat::Float32x3)
            .skip(4);
        let draw = PipelineDesc::new(shader!("draw.wesl"))
            .constant("brightness", (2e5 / f64::from(self.count)).min(1.0))
            .vertex_buffer(attributes)
            .topology(PrimitiveTopology::PointList)
            .blend(BlendState { color: add, alpha: add });
        Ok(ParticleState {
            simulate: gpu.compute_pipeline(shader!("simulate.wesl"), VariantOptions::default())?,
            draw: gpu.pipeline(&draw)?,
            particles: gpu.split_buffer(
                "particles",
                BufferUsages::STORAGE | BufferUsages::VERTEX,
                PARTICLE_BYTES as u64,
                self.count.into(),
            )?,
        })
    }

    fn needs(&self, _: &Self::State) -> Needs {
        // Faint points add up, which must happen before the tone curve.
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(&'f self, state: &'f ParticleState, view: &mut View<'f>) -> Result<(), RenderError> {
        for part in state.particles.parts() {
            let frame = view.uniform(&[part.elements.start as u32, self.delta.to_bits()])?;
            view.compute("simulate").read("particles", &part.buffer).read("frame", frame).record(
                |dispatch| {
                    dispatch.set_pipeline(&state.simulate);
                    dispatch.elements(part.count())
                },
            )?;
        }
        let color = view.color();
        view.render("draw particles").target(color).record(|draw| {
            draw.set_pipeline(&state.draw)?;
            state.particles.parts().iter().try_for_each(|part| {
                draw.pass().set_vertex_buffer(0, &part.buffer)?;
                draw.draw(0..part.count(), 0..1)
            })
        })
    }
}

fn check_stepped_once(gpu: &Gpu, particles: &SplitBuffer) -> anyhow::Result<()> {
    let mut checked = 0;
    for part in particles.parts() {
        let bytes = pollster::block_on(gpu.read_buffer(&part.buffer)?.finish())?;
        for particle in bytes.chunks(PARTICLE_BYTES) {
            let steps = u32::from_le_bytes(particle[STEPS_BYTES].try_into()?);
            ensure!(steps == 1, "particle {checked} was stepped {steps} times");
            checked += 1;
        }
    }
    println!("{checked} particles in {} buffers were each stepped exactly once", particles.parts().len());
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let (flags, counts): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--check");
    let count = counts
        .first()
        .cloned()
        .or_else(|| engine_core::device::setting("PARTICLES"))
        .map_or(Ok(10_000_000), |count| count.parse())
        .context("usage: particles [COUNT] [--check]")?;
    run(Config::default().title("compute"), async move |engine| {
        let mut orbit = Orbit::new(vec3(0.0, 2.2, 4.0), Vec3::ZERO);
        let camera = engine.scene_mut().add(Node::camera(Camera::perspective(0.9, 0.1)))?;
        let particles = engine.add_pass(Stage::Forward, Particles { count, delta: 0.0 })?;
        let mut is_unchecked = !flags.is_empty();
        Ok(move |engine: &mut Engine, tick: &Tick| {
            if tick.seconds > 0.0 && std::mem::take(&mut is_unchecked) {
                let gpu = engine.gpu().clone();
                check_stepped_once(&gpu, &engine.renderer_mut().passes_mut().state(particles)?.particles)?;
                tick.exit();
            }
            orbit.update(&tick.input);
            engine.pass_mut(particles)?.delta = tick.delta.min(0.05);
            Ok(engine.scene_mut().set_transform(camera, orbit.transform())?)
        })
    })
}
