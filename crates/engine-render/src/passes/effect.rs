use bytemuck::NoUninit;
use engine_render::{Needs, Pass, RenderError, Result, View};
use engine_resources::{Gpu, GpuError, Pipeline, PipelineDesc, Shader, ShaderError};

/// A full-screen effect from one WGSL function, `fn effect(color: vec4f, uv: vec2f) -> vec4f`.
///
/// The shader may declare `@group(1) @binding(0) var<uniform> settings`, and may import `engine::picture` for other
/// pixels, `engine::camera` and `engine::gbuffer`.
#[derive(Clone, Debug)]
pub struct Effect<Settings = ()> {
    shader: Shader,
    /// What the shader reads as `settings`.
    pub settings: Settings,
}

impl<Settings: NoUninit> Effect<Settings> {
    /// An effect from a shader and its settings. For a shader with no settings, pass `()`.
    pub fn new(shader: Shader, settings: Settings) -> Self {
        Self { shader, settings }
    }
}

fn compile(gpu: &Gpu, desc: &PipelineDesc) -> Result<Pipeline> {
    match gpu.pipeline(desc) {
        // The engine's own file only calls the game's function.
        Err(GpuError::Shader(ShaderError::Invalid { location: Some(place), .. }))
            if place.file == engine_shaders::EFFECT.path =>
        {
            Err(RenderError::NotAnEffect)
        }
        Ok(pipeline) if pipeline.layout().names_in(1).any(|name| name != "settings") => {
            Err(RenderError::NotAnEffect)
        }
        compiled => Ok(compiled?),
    }
}

impl<Settings: NoUninit> Pass for Effect<Settings> {
    type State = (PipelineDesc, Needs);

    fn create(&self, gpu: &Gpu) -> Result<Self::State> {
        let desc = PipelineDesc::new(engine_shaders::EFFECT).module("effect", self.shader.clone());
        let pipeline = compile(gpu, &desc).map_err(|error| error.in_pass(self.shader.name()))?;
        let needs =
            pipeline.layout().names_in(0).fold(Needs::NOTHING.hdr_color(), |needs, name| match name {
                "gbuffer_depth" => needs.depth(),
                "gbuffer_color" | "gbuffer_packed" => needs.gbuffer(),
                _ => needs,
            });
        Ok((desc, needs))
    }

    fn needs(&self, &(_, needs): &Self::State) -> Needs {
        needs
    }

    fn plan<'f>(&'f self, (desc, needs): &'f Self::State, view: &mut View<'f>) -> Result<()> {
        let (input, settings) = (view.color(), view.uniform(&self.settings)?);
        let output = view.transient_like(input)?;
        view.set_color(output);
        let step =
            view.render(self.shader.name()).read("picture", input).read("settings", settings).target(output);
        let step = if needs.depth { step.read_gbuffer_depth() } else { step };
        if needs.gbuffer { step.read_gbuffer() } else { step }.fullscreen(desc.clone())
    }
}
