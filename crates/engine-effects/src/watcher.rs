//! Follows a small texture that the GPU draws from the scene, without waiting for it.

use engine_render::{Result, SceneStamp, View};
use engine_resources::{Pixels, Readback, Texture};
use engine_scene::{Background, Environment, EnvironmentMap};
use glam::{Mat4, Quat, Vec3};

/// What a picture's brightness follows from, as far as the CPU knows.
#[derive(PartialEq)]
struct Lighting {
    stamp: SceneStamp,
    camera: Mat4,
    exposure: f32,
    ambient: Vec3,
    background: Background,
    environment: Option<(EnvironmentMap, f32, Quat)>,
    /// Each light's position, direction and intensity.
    lights: Vec<[Vec3; 3]>,
}

impl Lighting {
    fn of(view: &View) -> Self {
        let (scene, lights) = (view.scene(), view.suns().iter().chain(view.local_lights()));
        let environment = |sky: &Environment| (sky.map().clone(), sky.intensity, sky.rotation);
        Self {
            stamp: view.scene_stamp(),
            camera: view.camera().world_to_clip(),
            exposure: view.camera().camera.exposure,
            ambient: scene.ambient,
            background: scene.background,
            environment: scene.environment.as_ref().map(environment),
            lights: lights
                .map(|lit| [lit.position, lit.direction, lit.light.color * lit.light.intensity])
                .collect(),
        }
    }
}

/// Keeps one read in flight, and keeps a game awake until a read of a frame after the last change has arrived.
#[derive(Default)]
pub(crate) struct Watcher {
    lighting: Option<Lighting>,
    /// The read in flight, and the frame that drew what it reads.
    reading: Option<(Readback<Pixels>, u64)>,
    /// The last frame that `poll` was called in, the last whose texture has arrived, and the last that must arrive.
    polled: Option<u64>,
    arrived: u64,
    awaited: u64,
}

impl Watcher {
    /// Returns the texels of an earlier frame, if they have just arrived. `texture` has what the last call's frame drew.
    pub(crate) fn poll(&mut self, view: &mut View, texture: &Texture) -> Result<Option<Pixels>> {
        let now = Some(Lighting::of(view));
        if self.lighting != now {
            // No time passes in the frame that wakes a game, so only the next shows what the change does.
            (self.lighting, self.awaited) = (now, view.frame_number() + 1);
        }
        let arrived = self.reading.as_mut().and_then(|(reading, frame)| Some((reading.take()?, *frame)));
        let pixels = arrived.map(|(pixels, frame)| {
            (self.reading, self.arrived) = (None, frame);
            pixels
        });
        if let Some(drawn_in) = self.polled.replace(view.frame_number()).filter(|_| self.reading.is_none()) {
            self.reading = Some((view.gpu().read_texture(&texture.region())?, drawn_in));
        }
        if self.arrived < self.awaited {
            view.keep_settling();
        }
        Ok(pixels.transpose()?)
    }

    /// Says that the texels are still changing, so that the next frame's are awaited too: that is the first to be drawn from what has arrived.
    pub(crate) fn await_more(&mut self, view: &mut View) {
        self.awaited = view.frame_number() + 1;
        view.keep_settling();
    }
}
