//! The two ways in which sprites, text and lines are drawn.

use engine_render::{Blended, Needs, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, Scene, TextureId};
use glam::Affine3A;

use crate::attached::Drawn;

/// What is drawn with its own colours. No game can name it.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait Flat: Drawn {
    /// Whether it is there for the player alone, so that no probe is to capture it.
    fn is_marker(&self) -> bool;

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        state: &Self::State,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>>;
}

pub(crate) fn in_scene<T: Flat>(all: &[(NodeId, &T)], state: &T::State, view: &mut View) -> Result<()> {
    let shown = all.iter().filter(|(_, value)| !(view.is_probe() && value.is_marker()));
    let placed = Vec::from_iter(shown.filter_map(|&(node, value)| Some((view.placement(node)?, value))));
    T::gather(&placed, state, view)?.into_iter().try_for_each(|draw| view.draw_blended(draw))
}

/// A sprite, text or a line that is drawn over the finished picture, as a label should be: at the display's resolution whatever the
/// render scale, and in its exact colours. Only opaque surfaces hide it, and only panes that are shown have it.
#[derive(Clone, Debug)]
pub struct Overlay<T>(pub T);

impl<T: Flat> Drawn for Overlay<T> {
    type State = T::State;

    const STAGE: Stage = Stage::Overlay;

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.0.textures()
    }

    fn follow(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        self.0.follow(node, scene)
    }

    fn create(gpu: &Gpu) -> Result<T::State> {
        T::create(gpu)
    }

    fn needs(&self) -> Needs {
        Needs::NOTHING.depth()
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f T::State, view: &mut View<'f>) -> Result<()> {
        let placed =
            Vec::from_iter(all.iter().filter_map(|&(node, value)| Some((view.placement(node)?, &value.0))));
        T::gather(&placed, state, view)?.into_iter().try_for_each(|draw| view.draw_overlay(draw))
    }
}
