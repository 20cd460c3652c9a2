//! The two ways to draw sprites, text and lines: in the scene, or as an overlay.

use engine_render::{Blended, Needs, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, TextureId};
use glam::Affine3A;

use crate::attached::{Drawable, placement};

/// An unlit attachment, which can be drawn in the scene or as an [`Overlay`]. The trait is sealed.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait UnlitDrawable: Drawable {
    /// Whether the attachment is a marker for the player alone, which reflection probes must not capture.
    fn is_marker(&self) -> bool;

    fn placement(view: &View, node: NodeId) -> Option<Affine3A> {
        placement(view, node)
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        state: &Self::State,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>>;
}

pub(crate) fn draw_in_scene<T: UnlitDrawable>(
    all: &[(NodeId, &T)],
    state: &T::State,
    view: &mut View,
) -> Result<()> {
    let shown = all.iter().filter(|(_, value)| !(view.is_probe() && value.is_marker()));
    let placed = Vec::from_iter(shown.filter_map(|&(node, value)| Some((T::placement(view, node)?, value))));
    T::gather(&placed, state, view)?.into_iter().try_for_each(|draw| view.draw_blended(draw))
}

/// A sprite, text or a line that is drawn over the finished image, as a label should be: at the display's resolution
/// whatever the render scale, and in its exact colours. Only opaque surfaces hide an overlay, and only panes that are
/// shown draw it.
#[derive(Clone, Debug)]
pub struct Overlay<T>(pub T);

impl<T: UnlitDrawable> Drawable for Overlay<T> {
    type State = T::State;

    const STAGE: Stage = Stage::Overlay;

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.0.textures()
    }

    fn rebuild(&mut self) {
        self.0.rebuild();
    }

    fn create(gpu: &Gpu) -> Result<T::State> {
        T::create(gpu)
    }

    fn needs(&self) -> Needs {
        Needs::NOTHING.opaque_depth()
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f T::State, view: &mut View<'f>) -> Result<()> {
        let placed = Vec::from_iter(
            all.iter().filter_map(|&(node, value)| Some((T::placement(view, node)?, &value.0))),
        );
        T::gather(&placed, state, view)?.into_iter().try_for_each(|draw| view.draw_overlay(draw))
    }
}
