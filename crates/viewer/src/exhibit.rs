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
    /// Those that play: none, one or all.
    pub(crate) clips: Vec<Clip>,
    pub(crate) exposure: f32,
    /// Around every pose.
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
        let mut exhibit = Self {
            root: scene.spawn(&model)?,
            bounds: Bounds::EMPTY,
            model,
            clips: Vec::new(),
            exposure: 1.0,
        };
        exhibit.change(scene, args)?;
        exhibit.seek(scene, args.time)?;
        Ok(Self { exposure: scene.exposure_for_model_lights(), ..exhibit })
    }

    /// If so, its colours are meant to be shown as they are.
    pub(crate) fn is_unlit(&self, scene: &Scene) -> bool {
        let drawn = scene.descendants(self.root).filter_map(|node| scene.renderable(node).ok()?);
        let mut materials = drawn.filter_map(|drawn| scene.material(drawn.material).ok()).peekable();
        materials.peek().is_some() && materials.all(|material| material.unlit)
    }

    /// Of the longest clip that plays.
    pub(crate) fn duration(&self) -> Option<f32> {
        self.clips.iter().map(Clip::duration).reduce(f32::max)
    }

    /// Takes the clip and the variant that the flags choose.
    pub(crate) fn change(&mut self, scene: &mut Scene, args: &ShowArgs) -> Result<()> {
        let clips = self.model.clips();
        let is_named = |name| clips.iter().any(|clip| clip.name() == name);
        let chosen = match args.animation.as_deref() {
            Some("none") => Vec::new(),
            Some("all") if !is_named("all") => clips.to_vec(),
            Some(wanted) => vec![
                choose("animation", wanted, clips.iter().map(|clip| (clip, Some(clip.name()))).collect())?
                    .clone(),
            ],
            None => clips[..if Clip::are_independent(clips) { clips.len() } else { 1 }].to_vec(),
        };
        scene.set_variant(self.root, args.variant.as_deref())?;
        // At no weight, the earlier clip puts its nodes back at rest.
        self.pose(scene, 0.0, 0.0)?;
        self.clips = chosen;
        self.bounds = if self.clips.is_empty() { self.model.bounds() } else { Bounds::EMPTY };
        if let Some(duration) = self.duration() {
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
        if !self.clips.is_empty() {
            let animator = scene.animator_mut(self.root)?;
            let playbacks = match &self.clips[..] {
                [only] => std::slice::from_mut(animator.play(only.name())?),
                _ => animator.play_all(),
            };
            playbacks.iter_mut().for_each(|playback| (playback.time, playback.weight) = (seconds, weight));
            scene.advance(0.0);
            scene.animator_mut(self.root)?.stop();
        }
        Ok(())
    }
}
