mod cube;

use std::{cell::RefCell, sync::Arc};

pub use cube::CubeError;
use cube::{Cube, SHAPER_LENGTH};
use engine_render::{Needs, Pass, Provider, Result, Term, View};
use engine_resources::{Gpu, PipelineDesc, Shader, Texture, TextureDesc, TextureFormat};

use crate::ensure;

/// Colour grading: remaps each display colour through a 3D lookup table (LUT). Add it to
/// [`Stage::DisplayPost`](engine_render::Stage::DisplayPost). Clones share the table.
#[derive(Clone, Debug)]
pub struct ColorGrading {
    /// The blend from the original colours (0) to the graded ones (1). At 0 there is no pass for it.
    pub amount: f32,
    cube: Arc<Cube>,
}

impl ColorGrading {
    /// Parses a `.cube` file that is made for sRGB or Rec. 709 images: a 3D table of up to 128 entries a side, a 1D
    /// table, or both.
    pub fn from_cube(file: impl AsRef<[u8]>) -> Result<Self, CubeError> {
        Ok(Self { amount: 1.0, cube: Arc::new(Cube::parse(&String::from_utf8_lossy(file.as_ref()))?) })
    }
}

/// The GPU state of [`ColorGrading`].
#[doc(hidden)]
#[derive(Debug)]
pub struct State {
    desc: PipelineDesc,
    module: Shader,
    tables: RefCell<Option<Tables>>,
}

#[derive(Clone, Debug)]
struct Tables {
    cube: Arc<Cube>,
    /// Each texture, with its variable's name.
    textures: Vec<(&'static str, Texture)>,
}

impl Tables {
    fn upload(gpu: &Gpu, cube: &Arc<Cube>) -> Result<Self> {
        let (side, format) = (cube.side, TextureFormat::Rgba16Float);
        let parts = [
            ("grading_table", TextureDesc::d3("grading", format, side, side, side), &cube.colors),
            ("shaper_table", TextureDesc::d2("grading shaper", format, SHAPER_LENGTH, 1), &cube.shaper),
        ];
        let mut textures = Vec::new();
        for (name, desc, texels) in parts.into_iter().filter(|(.., texels)| !texels.is_empty()) {
            let texture = gpu.texture(&desc)?;
            gpu.write_texture(&texture.region(), texels)?;
            textures.push((name, texture));
        }
        Ok(Self { cube: cube.clone(), textures })
    }
}

impl Pass for ColorGrading {
    type State = State;

    fn create(&self, _gpu: &Gpu) -> Result<State> {
        let module = embedded!("grading_table");
        let desc = PipelineDesc::new(embedded!("grading")).module("table", module.clone());
        Ok(State { desc, module, tables: RefCell::default() })
    }

    fn needs(&self, _: &State) -> Needs {
        Needs::NOTHING.joins_tone_map()
    }

    fn plan<'f>(&'f self, state: &'f State, view: &mut View<'f>) -> Result<()> {
        ensure((0.0..=1.0).contains(&self.amount), "the amount of colour grading must be from 0 to 1")?;
        // The tone map keeps its term at 0, or it would need another pipeline.
        if self.amount == 0.0 && !view.is_warm_up() && !view.joins_tone_map() {
            return Ok(());
        }
        let (&Cube { side, domain: [low, high], .. }, has_shaper) =
            (&*self.cube, !self.cube.shaper.is_empty());
        let tables = state.tables.take().filter(|tables| Arc::ptr_eq(&tables.cube, &self.cube));
        let tables = tables.map_or_else(|| Tables::upload(view.gpu(), &self.cube), Ok)?;
        state.tables.replace(Some(tables.clone()));
        let (picture, settings) =
            (view.color(), view.uniform(&[low.extend(self.amount), high.extend(side as f32)])?);
        if view.joins_tone_map() {
            let provider =
                Provider::new(Term::Grading, state.module.clone()).flag("grading_shaper", has_shaper);
            let provider =
                tables.textures.iter().fold(provider, |provider, (name, table)| provider.read(name, table));
            view.provide(provider.read("grading", settings));
            return Ok(());
        }
        let desc = view.with_display(state.desc.clone()).flag("grading_shaper", has_shaper);
        let graded = view.transient_like(picture)?;
        view.set_color(graded);
        let step = view.render("grading").read("picture", picture).read("grading", settings).target(graded);
        tables.textures.iter().fold(step, |step, (name, table)| step.read(name, table)).fullscreen(desc)
    }
}
