mod cube;

use std::{cell::RefCell, sync::Arc};

use cube::Cube;
pub use cube::CubeError;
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
    /// Parses a `.cube` file of up to 128 entries a side, made for sRGB or Rec. 709 images.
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
    table: RefCell<Option<(Arc<Cube>, Texture)>>,
}

impl Pass for ColorGrading {
    type State = State;

    fn create(&self, _gpu: &Gpu) -> Result<State> {
        let module = embedded!("grading_table");
        let desc = PipelineDesc::new(embedded!("grading")).module("table", module.clone());
        Ok(State { desc, module, table: RefCell::default() })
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
        let Cube { side, domain: [low, high], ref colors } = *self.cube;
        let table = match state.table.take().filter(|(cube, _)| Arc::ptr_eq(cube, &self.cube)) {
            Some((_, table)) => table,
            None => {
                let table = view.gpu().texture(&TextureDesc::d3(
                    "grading",
                    TextureFormat::Rgba16Float,
                    side,
                    side,
                    side,
                ))?;
                view.gpu().write_texture(&table.region(), colors).map(|()| table)?
            }
        };
        state.table.replace(Some((self.cube.clone(), table.clone())));
        let (picture, settings) =
            (view.color(), view.uniform(&[low.extend(self.amount), high.extend(side as f32)])?);
        if view.joins_tone_map() {
            let provider = Provider::new(Term::Grading, state.module.clone());
            view.provide(provider.read("grading_table", &table).read("grading", settings));
            return Ok(());
        }
        let (graded, desc) = (view.transient_like(picture)?, view.with_display(state.desc.clone()));
        view.set_color(graded);
        view.render("grading")
            .read("picture", picture)
            .read("grading_table", &table)
            .read("grading", settings)
            .target(graded)
            .fullscreen(desc)
    }
}
