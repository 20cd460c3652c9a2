//! The two ways in which sprites, text and lines are drawn.

use engine_render::{Blended, Needs, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, TextureId};

use crate::attached::Drawn;

/// What is drawn with its own colours. No game can name it.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait Flat: Drawn {
    fn gather<'a, 'f>(all: impl Iterator<Item = (NodeId, &'a mut Self)>, state: &Self::State, view: &mut View<'f>) -> Result<Vec<Blended<'f>>>;
}

pub(crate) fn in_scene<T: Flat>(all: &mut [(NodeId, T)], state: &T::State, view: &mut View) -> Result<()> {
    let draws = T::gather(all.iter_mut().map(|(node, value)| (*node, value)), state, view)?;
    draws.into_iter().for_each(|draw| view.draw_blended(draw));
    Ok(())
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

    fn create(gpu: &Gpu) -> Result<T::State> {
        T::create(gpu)
    }

    fn needs(&self) -> Needs {
        Needs::NOTHING.depth()
    }

    fn plan<'f>(all: &mut [(NodeId, Self)], state: &'f T::State, view: &mut View<'f>) -> Result<()> {
        let draws = T::gather(all.iter_mut().map(|(node, value)| (*node, &mut value.0)), state, view)?;
        draws.into_iter().try_for_each(|draw| view.draw_overlay(draw))
    }
}
