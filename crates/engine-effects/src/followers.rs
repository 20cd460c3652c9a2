//! What a scene needs done before each frame, whichever engine draws it.

use std::any::TypeId;

use engine_render::{FrameTarget, Passes, Result};
use engine_scene::{Extension, Scene};

/// Adds the passes that some of a scene's data needs, and brings that data up to date. It may add views to the frame.
type Follower = fn(&mut Passes, &mut Scene, &mut [FrameTarget]) -> Result<()>;

/// Function pointers, so that a game links only the effects that it uses.
#[derive(Debug, Default)]
struct Followers(Vec<(TypeId, Follower)>);

impl Extension for Followers {}

/// Gives a scene the follower of its data of type `T`.
pub(crate) fn add<T: 'static>(scene: &mut Scene, follower: Follower) {
    let Followers(all) = scene.extension_mut();
    if all.iter().all(|&(of, _)| of != TypeId::of::<T>()) {
        all.push((TypeId::of::<T>(), follower));
    }
}

/// Runs a scene's followers. The engine calls this before each frame.
#[doc(hidden)]
pub fn follow(passes: &mut Passes, scene: &mut Scene, targets: &mut [FrameTarget]) -> Result<()> {
    let all = scene.extension::<Followers>().map(|all| all.0.clone()).unwrap_or_default();
    all.into_iter().try_for_each(|(_, follower)| follower(passes, scene, targets))
}
