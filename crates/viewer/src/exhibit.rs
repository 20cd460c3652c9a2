//! A file's model in the viewer's scene.

use anyhow::{Context, Result};
use engine_core::{
    prelude::*,
    scene::{Bounds, Clip, Model},
};

use crate::cli::ShowArgs;

/// The moments of a clip whose poses the camera frames.
const FRAMED_POSES: u8 = 16;

pub(crate) struct Exhibit {
    pub(crate) model: Model,
    root: NodeId,
    pub(crate) clip: Option<Clip>,
    /// Around every pose of the clip.
    pub(crate) bounds: Bounds,
}

/// A name, or else an index.
pub(crate) fn choose<T>(kind: &str, wanted: &str, mut items: Vec<(T, Option<&str>)>) -> Result<T> {
    let index = items.iter().position(|(_, name)| *name == Some(wanted)).or(wanted.parse().ok());
    let index = index.filter(|&index| index < items.len()).with_context(|| {
        let names: Vec<_> = items.iter().filter_map(|(_, name)| *name).collect();
        format!("there is no {kind} {wanted:?}; the file has {}, with the names {names:?}", items.len())
    })?;
    Ok(items.swap_remove(index).0)
}

impl Exhibit {
    pub(crate) fn new(scene: &mut Scene, model: &Model, args: &ShowArgs) -> Result<Self> {
        let model = args.scene.map_or(Ok(model.clone()), |index| model.arranged(index)).context("--scene")?;
        let mut exhibit = Self { root: scene.spawn(&model)?, bounds: Bounds::EMPTY, model, clip: None };
        exhibit.change(scene, args).map(|()| exhibit)
    }

    /// Takes the clip and the variant that the flags choose.
    pub(crate) fn change(&mut self, scene: &mut Scene, args: &ShowArgs) -> Result<()> {
        let clips = self.model.clips();
        let clip = match args.animation.as_deref() {
            Some("none") => None,
            Some(wanted) => Some(choose(
                "animation",
                wanted,
                clips.iter().map(|clip| (clip, Some(clip.name()))).collect(),
            )?),
            None => clips.first(),
        };
        scene.set_variant(self.root, args.variant.as_deref())?;
        // At no weight, the earlier clip puts its nodes back at rest.
        self.pose(scene, 0.0, 0.0)?;
        self.clip = clip.cloned();
        self.bounds = if clip.is_some() { Bounds::EMPTY } else { self.model.bounds() };
        if let Some(duration) = clip.map(Clip::duration) {
            for step in 0..=FRAMED_POSES {
                self.seek(scene, duration * f32::from(step) / f32::from(FRAMED_POSES))?;
                self.bounds = self.bounds.union(scene.bounds());
            }
        }
        Ok(())
    }

    pub(crate) fn seek(&self, scene: &mut Scene, seconds: f32) -> Result<()> {
        self.pose(scene, seconds, 1.0)
    }

    /// The clip does not play on, since that would keep the window awake.
    fn pose(&self, scene: &mut Scene, seconds: f32, weight: f32) -> Result<()> {
        if let Some(clip) = &self.clip {
            let playback = scene.animator_mut(self.root)?.play(clip.name())?;
            (playback.time, playback.weight) = (seconds, weight);
            scene.advance(0.0);
            scene.animator_mut(self.root)?.stop();
        }
        Ok(())
    }
}
