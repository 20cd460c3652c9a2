//! Compute with a way down: one function that gives each element of an array or a texture its value.

use std::cell::{Cell, RefCell};

use bytemuck::NoUninit;
use engine_render::{BuiltInPass, Input, Needs, Pass, Place, RenderError, Result, Slot, Stage, View};
use engine_resources::{
    DataArray, Gpu, GpuError, PipelineDesc, Resource, Shader, ShaderError, VariantOptions,
};
use engine_scene::{ArrayId, TextureId};

/// The words that show that a shader does more than return its own element, and what each shows.
const BEYOND_A_KERNEL: [(&str, &str); 5] = [
    ("read_write", "it writes to a storage buffer"),
    ("textureStore", "it writes to a storage texture"),
    ("workgroup", "it shares memory within a workgroup"),
    ("workgroupBarrier", "it waits for its workgroup"),
    ("storageBarrier", "it waits for its workgroup"),
];

/// Why a shader cannot be a [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum KernelError {
    #[error(
        "{reason} (`{word}`), which the fallback level's fragment pass cannot do; return only the kernel's own element, or use `View::compute` and require compat"
    )]
    NeedsCompute { word: &'static str, reason: &'static str },
    #[error(
        "a kernel defines `fn kernel(index: u32) -> vec4f` for an array, or `fn kernel(texel: vec2u) -> vec4f` for a texture"
    )]
    Signature,
}

/// One of the scene's data arrays, or one of its textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub enum KernelData {
    Array(ArrayId),
    Texture(TextureId),
}

impl From<ArrayId> for KernelData {
    fn from(id: ArrayId) -> Self {
        Self::Array(id)
    }
}

impl From<TextureId> for KernelData {
    fn from(id: TextureId) -> Self {
        Self::Texture(id)
    }
}

/// Computes each element of one of the scene's arrays, or each texel of a `Texture::target`, before a frame's views. The shader
/// defines `fn kernel(index: u32) -> vec4f`, or `fn kernel(texel: vec2u) -> vec4f`, and declares what it reads in `@group(1)`.
///
/// An array is written by a compute shader, and at the fallback level by a fragment pass. A texture is always drawn to.
#[derive(Clone, Debug)]
pub struct Kernel<Settings = ()> {
    shader: Shader,
    output: KernelData,
    inputs: Vec<(&'static str, KernelData)>,
    /// What the shader reads as the uniform `settings`.
    pub settings: Settings,
    /// How often the kernel runs in each frame, beside the steps that are [queued](Self::queue_steps).
    pub steps: u32,
    queued: Cell<u32>,
}

impl<Settings: NoUninit> Kernel<Settings> {
    /// A kernel that runs once in each frame. For a shader with no settings, pass `()`.
    pub fn new(shader: Shader, output: impl Into<KernelData>, settings: Settings) -> Self {
        Self { shader, output: output.into(), inputs: Vec::new(), settings, steps: 1, queued: 0.into() }
    }

    /// Has the next frame that is drawn take some more steps, once. With [`steps`](Self::steps) at 0, this suits a fixed
    /// time step, or a kernel that fills its output once: frames are skipped while a game starts.
    pub fn queue_steps(&mut self, count: u32) {
        self.queued.update(|queued| queued.saturating_add(count));
    }

    /// How many queued steps have not been taken yet.
    pub fn queued_steps(&self) -> u32 {
        self.queued.get()
    }

    /// Binds an array or a texture to the shader's variable of a name. The output may be read too, as it was before the step.
    pub fn read(mut self, name: &'static str, input: impl Into<KernelData>) -> Self {
        self.inputs.push((name, input.into()));
        self
    }
}

/// A kernel's shaders, and the array that holds its last output while it writes the next.
#[derive(Debug)]
pub struct KernelState {
    kernel: Shader,
    copy: Shader,
    before: RefCell<Option<DataArray>>,
}

type Inputs<'f> = Vec<(&'f str, Input)>;

fn refusal(error: KernelError) -> RenderError {
    RenderError::Other(Box::new(error))
}

fn write_array<'f>(
    view: &mut View<'f>,
    label: &'f str,
    shader: &Shader,
    inputs: Inputs<'f>,
    output: &DataArray,
) -> Result<()> {
    let (length, attachment) = (output.length(), output.attachment());
    let uniform =
        view.uniform(&[length, attachment.as_ref().map_or(0, |attachment| attachment.size()[0]), 0, 0])?;
    if let Some(attachment) = attachment {
        let target = view.import(attachment);
        let step = inputs.into_iter().fold(view.render(label), |step, (name, input)| step.read(name, input));
        return step
            .read("engine_length", uniform)
            .target(target)
            .cleared()
            .fullscreen(PipelineDesc::new(shader.clone()));
    }
    let pipeline =
        view.gpu().compute_pipeline(shader.clone(), VariantOptions::default().flag("as_compute", true))?;
    let step = inputs.into_iter().fold(view.compute(label), |step, (name, input)| step.read(name, input));
    step.read("engine_length", uniform).read("engine_output", output).record(move |dispatch| {
        dispatch.set_pipeline(&pipeline);
        dispatch.elements(length)
    })
}

fn write_texture<'f>(
    view: &mut View<'f>,
    label: &'f str,
    shader: &Shader,
    inputs: Inputs<'f>,
    output: Slot,
) -> Result<()> {
    let step = inputs.into_iter().fold(view.render(label), |step, (name, input)| step.read(name, input));
    step.target(output).cleared().fullscreen(PipelineDesc::new(shader.clone()).flag("to_texture", true))
}

impl<Settings: NoUninit> Kernel<Settings> {
    /// A copy of the output, for the kernel to read while it writes.
    fn copy_of_output<'f>(&self, state: &KernelState, view: &mut View<'f>) -> Result<Input> {
        const LABEL: &str = "a kernel's last output";
        match self.output {
            KernelData::Array(id) => {
                let output = view.scene_array(id)?;
                let kept = state.before.take().filter(|kept| kept.length() == output.length());
                let copy = kept.map_or_else(|| view.gpu().data_array(LABEL, output.length()), Ok)?;
                write_array(view, LABEL, &state.copy, vec![("source_array", output.into())], &copy)?;
                Ok(Resource::from(&*state.before.borrow_mut().insert(copy)).into())
            }
            KernelData::Texture(id) => {
                let output = view.scene_texture(id)?;
                let copy = view.transient_like(output)?;
                write_texture(view, LABEL, &state.copy, vec![("source_texture", output.into())], copy)
                    .map(|()| copy.into())
            }
        }
    }

    fn step<'f>(&'f self, state: &KernelState, view: &mut View<'f>, settings: &Resource) -> Result<()> {
        let reads_output = self.inputs.iter().any(|&(_, input)| input == self.output);
        let before = reads_output.then(|| self.copy_of_output(state, view)).transpose()?;
        let mut inputs = vec![("settings", Input::from(settings.clone()))];
        for &(name, input) in &self.inputs {
            inputs.push((
                name,
                match (input, &before) {
                    (_, Some(before)) if input == self.output => before.clone(),
                    (KernelData::Array(id), _) => view.scene_array(id)?.into(),
                    (KernelData::Texture(id), _) => view.scene_texture(id)?.into(),
                },
            ));
        }
        match self.output {
            KernelData::Array(id) => {
                write_array(view, self.shader.name(), &state.kernel, inputs, view.scene_array(id)?)
            }
            KernelData::Texture(id) => {
                let output = view.scene_texture(id)?;
                write_texture(view, self.shader.name(), &state.kernel, inputs, output)
            }
        }
    }
}

impl<Settings: NoUninit> Pass for Kernel<Settings> {
    type State = KernelState;

    fn create(&self, gpu: &Gpu) -> Result<KernelState> {
        let (name, caller) = (self.shader.name(), embedded!("kernel"));
        if let Some(&(word, reason)) =
            BEYOND_A_KERNEL.iter().find(|(word, _)| gpu.edited(&self.shader).mentions(word))
        {
            return Err(refusal(KernelError::NeedsCompute { word, reason }).in_pass(name));
        }
        let kernel = caller.clone().with_module("kernel", self.shader.clone());
        let compiled = match self.output {
            KernelData::Array(_) if gpu.profile().has_compute() => gpu
                .compute_pipeline(kernel.clone(), VariantOptions::default().flag("as_compute", true))
                .map(drop),
            output => {
                let desc = PipelineDesc::new(kernel.clone())
                    .flag("to_texture", matches!(output, KernelData::Texture(_)));
                gpu.pipeline(&desc).map(drop)
            }
        };
        match compiled {
            // The engine's own file only calls the game's function.
            Err(GpuError::Shader(ShaderError::Invalid { location: Some(place), .. }))
                if place.file == caller.name() =>
            {
                Err(refusal(KernelError::Signature).in_pass(name))
            }
            Err(error) => Err(RenderError::from(error).in_pass(name)),
            Ok(()) => Ok(KernelState {
                kernel,
                copy: caller.with_module("kernel", embedded!("kernel_copy")),
                before: None.into(),
            }),
        }
    }

    fn needs(&self, _: &KernelState) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, state: &'f KernelState, view: &mut View<'f>) -> Result<()> {
        let settings = view.uniform(&self.settings)?;
        (0..self.steps.saturating_add(self.queued.take())).try_for_each(|_| self.step(state, view, &settings))
    }
}

impl<Settings: NoUninit> BuiltInPass for Kernel<Settings> {
    fn place(&self) -> Place {
        Stage::Once.into()
    }
}
