//! A pass's own stencil state and culling.

use engine_core::{
    gpu::{ColorWrites, CompareFunction, DepthState, Face, FrontFace, StencilOperation, StencilState},
    prelude::*,
    scene::Sides,
};

use crate::support::{Result, Studio};

const MARKED: Layers = Layers::only(1);

fn shape() -> PipelineDesc {
    PipelineDesc::new(Shader::new(
        "shape",
        "import engine::geometry::{Fragment, Vertex, transform_vertex};
        @vertex fn vertex(in: Vertex) -> Fragment { return transform_vertex(in); }
        @fragment fn fragment(in: Fragment) -> @location(0) vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }",
    ))
}

/// Draws the marked objects with a stencil reference of 5, and then fills the picture in blue with a reference of its own.
struct Stencilled {
    marking: PipelineDesc,
    filling: Option<(StencilState, u8)>,
    needs: Needs,
}

impl Pass for Stencilled {
    type State = ();

    fn create(&self, _: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        self.needs
    }

    fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<(), RenderError> {
        let (marked, color, depth) = (view.visible_in(MARKED)?, view.color(), view.depth());
        view.render("mark").target(color).depth(depth).record(move |draw| {
            draw.pass().set_stencil_reference(5);
            [marked.opaque, marked.sorted].iter().try_for_each(|list| draw.scene(list, &self.marking))
        })?;
        let Some((stencil, reference)) = self.filling.clone() else { return Ok(()) };
        let fill = Shader::new(
            "fill",
            "import engine::fullscreen::{Fullscreen, fullscreen_vertex};
            @vertex fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen { return fullscreen_vertex(index); }
            @fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }",
        );
        view.render("fill").target(color).depth(depth).record(move |draw| {
            // A step starts at 0, though it shares a render pass with the last.
            (reference != 0).then(|| draw.pass().set_stencil_reference(reference));
            draw.fullscreen(&draw.gpu().pipeline(&PipelineDesc::new(fill).stencil(stencil))?)
        })
    }
}

/// A marked card that fills the picture, whose left half a red card hides.
fn studio(
    marking: PipelineDesc,
    filling: Option<(StencilState, u8)>,
    needs: Needs,
) -> Result<(Studio, NodeId)> {
    let mut studio = Studio::new()?;
    let card = studio.add_card(2.0, Material::unlit(Vec3::ONE).sides(Sides::Both), Vec3::ZERO)?;
    studio.scene().set_appearance(card, Appearance::default().layers(MARKED))?;
    studio.add_card(2.0, Material::unlit(Vec3::X), vec3(-1.0, 0.0, 1.0))?;
    studio.engine.add_pass(Stage::Forward, Stencilled { marking, filling, needs })?;
    Ok((studio, card))
}

fn halves(studio: &mut Studio) -> Result<[[u8; 4]; 2]> {
    studio.screenshot().map(|picture| [16, 48].map(|x| picture[(x, 32)].0))
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

#[test]
fn the_stencil_buffer_tells_what_is_hidden_and_which_side_shows_with_and_without_msaa() -> Result {
    use StencilOperation::{IncrementClamp, Keep, Replace};
    let (always, equal) =
        (StencilState::test(CompareFunction::Always), StencilState::test(CompareFunction::Equal));
    for (marking, filling, expected) in [
        (StencilState::replace(), (equal.clone(), 5), [RED, BLUE]),
        (StencilState::replace(), (equal.clone(), 0), [BLUE, WHITE]),
        (always.clone().on_depth_fail([Replace; 2]), (equal.clone(), 5), [BLUE, WHITE]),
        (always.on_pass([IncrementClamp, Keep]), (equal.clone(), 1), [RED, BLUE]),
        (StencilState::replace().write_mask(4), (equal.read_mask(6), 5), [RED, BLUE]),
    ] {
        let unseen = shape().targets([(None, ColorWrites::empty())]);
        let marking =
            unseen.depth(DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.0)).stencil(marking);
        let (mut studio, _) = studio(marking, Some(filling.clone()), Needs::NOTHING.stencil())?;
        for (quality, smoothing) in [(Quality::Low, Smoothing::Msaa), (Quality::High, Smoothing::Off)] {
            studio.engine.renderer_mut().pins = Settings::default()
                .quality(quality)
                .smoothing(smoothing)
                .ambient_occlusion(quality == Quality::High);
            assert_eq!(halves(&mut studio)?, expected, "{filling:?} at {quality:?}");
        }
    }
    Ok(())
}

#[test]
fn a_stencil_state_without_a_stencil_buffer_is_refused() -> Result {
    let (mut studio, _) = studio(shape().stencil(StencilState::replace()), None, Needs::NOTHING)?;
    let message = studio.engine.render().unwrap_err().to_string();
    assert!(message.contains("in pass \"mark\"") && message.contains("`Needs::stencil`"), "{message}");
    Ok(())
}

#[test]
fn a_pipelines_own_culling_holds_against_the_material_and_follows_a_mirrored_node() -> Result {
    for (front, culled, is_drawn) in [
        (FrontFace::Ccw, Face::Front, false),
        (FrontFace::Ccw, Face::Back, true),
        (FrontFace::Cw, Face::Back, false),
    ] {
        let (mut studio, card) = studio(shape().cull(front, Some(culled)), None, Needs::NOTHING)?;
        for x in [1.0, -1.0] {
            let mut place = Transform::IDENTITY;
            place.scale.x = x;
            studio.scene().set_transform(card, place)?;
            assert_eq!(
                halves(&mut studio)?,
                if is_drawn { [GREEN; 2] } else { [RED, WHITE] },
                "{front:?} {culled:?} {x}"
            );
        }
    }
    Ok(())
}
