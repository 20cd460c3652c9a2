//! A file's model in the viewer's scene.

use anyhow::{Context, Result};
use engine_core::{
    prelude::*,
    scene::{Bounds, Model},
};

use crate::cli::ShowArgs;

/// The moments of a clip whose poses the camera frames.
const FRAMED_POSES: u8 = 16;

pub(crate) struct Exhibit {
    pub(crate) model: Model,
    root: NodeId,
    clip: Option<String>,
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
    pub(crate) fn new(scene: &mut Scene, model: Model, args: &ShowArgs) -> Result<Self> {
        let model = args.scene.map_or(Ok(model.clone()), |index| model.arranged(index)).context("--scene")?;
        let clip = match args.animation.as_deref() {
            Some("none") => None,
            Some(wanted) => Some(choose(
                "animation",
                wanted,
                model.clips().iter().map(|clip| (clip, Some(clip.name()))).collect(),
            )?),
            None => model.clips().first(),
        };
        let (duration, clip) = (clip.map(|clip| clip.duration()), clip.map(|clip| clip.name().to_owned()));
        let root = scene.spawn(&model)?;
        scene.set_variant(root, args.variant.as_deref())?;
        let mut exhibit =
            Self { bounds: if clip.is_some() { Bounds::EMPTY } else { model.bounds() }, model, root, clip };
        for seconds in duration.into_iter().flat_map(|duration| {
            (0..=FRAMED_POSES).map(move |step| duration * f32::from(step) / f32::from(FRAMED_POSES))
        }) {
            exhibit.seek(scene, seconds)?;
            exhibit.bounds = exhibit.bounds.union(scene.bounds());
        }
        Ok(exhibit)
    }

    pub(crate) fn seek(&self, scene: &mut Scene, seconds: f32) -> Result<()> {
        if let Some(clip) = &self.clip {
            let playback = scene.animator(self.root)?.play(clip)?;
            (playback.time, playback.speed) = (seconds, 0.0);
            scene.advance(0.0);
        }
        Ok(())
    }
}
