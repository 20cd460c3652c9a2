//! A sky with a time of day. `atmosphere` has the physics, `light` evaluates it for one time, and `passes` draws the
//! result.

mod atmosphere;
mod light;
mod passes;

use std::f32::consts::{FRAC_PI_2, TAU};

use engine_render::{Passes, Result, Stage, passes::Fog};
use engine_scene::{
    Environment, EnvironmentMap, Extension, Image, Light, Node, NodeId, Scene, Texels, Transform,
};
use glam::{Quat, Vec3};
use light::SkyLight;
use passes::{Atmosphere, Dome};

use crate::{ensure, followers};

/// A scene's daylight state.
#[derive(Debug, Default)]
struct SceneSky {
    light: Option<SkyLight>,
    node: Option<NodeId>,
    map: Option<EnvironmentMap>,
}

impl Extension for SceneSky {}

impl SceneSky {
    /// The scene's sky light, or `None` once a game has given the scene another environment.
    fn light_of(scene: &Scene) -> Option<&SkyLight> {
        let (kept, environment) = (scene.extension::<Self>()?, scene.environment.as_ref()?);
        kept.light.as_ref().filter(|_| kept.map.as_ref() == Some(environment.map()))
    }

    /// Adds the sky's passes to an engine that lacks them.
    fn follow(passes: &mut Passes, scene: &Scene) -> Result<()> {
        if passes.find::<Atmosphere>().is_err() {
            passes.add(Stage::Sky, Dome)?;
            passes.add(Stage::Shadows, Atmosphere)?;
            Self::tint_fog(passes, scene);
        }
        Ok(())
    }

    fn tint_fog(passes: &mut Passes, scene: &Scene) {
        if let (Some(light), Ok(fog)) =
            (Self::light_of(scene), passes.find::<Fog>().and_then(|id| passes.get_mut(id)))
        {
            fog.color = light.horizon;
        }
    }
}

/// A clear sky at a place and a time, for `Engine::set_daylight`. North is -Z, and east is +X.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Daylight {
    /// Solar time: the sun is highest at 12. It repeats after 24.
    pub hour: f32,
    /// The latitude north of the equator, in radians.
    pub latitude: f32,
    /// The sun's declination, in radians: 0.41 in June, and -0.41 in December.
    pub season: f32,
    /// The sun's illuminance above the atmosphere, in lux. All of the sky's light scales with it. The real sun has
    /// 128,000.
    pub sun: f32,
    /// The light of the moon and the night sky, as a fraction of the sun's. The real fraction is 0.000002.
    pub night: f32,
    /// A multiplier on the dust and mist of a very clear day, from 0 to 100.
    pub haze: f32,
    /// The albedo of the ground below the horizon, which lights objects from beneath.
    pub ground: Vec3,
}

setters!(Daylight: latitude: f32, season: f32, sun: f32, night: f32, haze: f32, ground: Vec3);

impl Daylight {
    /// A spring day in the middle latitudes. Its light suits an exposure of 1, and its night is bright enough to see
    /// by.
    pub fn at(hour: f32) -> Self {
        Self { hour, latitude: 0.7, season: 0.0, sun: 8.0, night: 0.03, haze: 3.0, ground: Vec3::splat(0.2) }
    }

    /// The direction from the ground to the sun.
    pub fn towards_sun(&self) -> Vec3 {
        self.stars_to_world() * Vec3::new(0.0, self.season.cos(), -self.season.sin())
    }

    /// The rotation from the stars' frame, whose pole is -Z, to the world.
    fn stars_to_world(&self) -> Quat {
        Quat::from_rotation_x(self.latitude)
            * Quat::from_rotation_z((self.hour / 24.0 - 0.5).rem_euclid(1.0) * TAU)
    }

    fn check(&self) -> Result<()> {
        ensure(self.hour.is_finite(), "the hour must be finite")?;
        ensure(
            self.latitude.abs() <= FRAC_PI_2 && self.season.abs() <= FRAC_PI_2,
            "the latitude and the season are in radians, from -pi/2 to pi/2",
        )?;
        ensure((0.0..=1e9).contains(&self.sun), "the sun must have from 0 to a billion lux")?;
        ensure((0.0..=100.0).contains(&self.haze), "the haze must be from 0 to 100")?;
        ensure(
            self.ground.extend(self.night).to_array().iter().all(|fraction| (0.0..=1.0).contains(fraction)),
            "the night's light and the ground's colour must be from 0 to 1",
        )
    }

    /// The implementation of `Engine::set_daylight`.
    #[doc(hidden)]
    pub fn apply(self, passes: &mut Passes, scene: &mut Scene) -> Result<NodeId> {
        self.check()?;
        followers::add::<SceneSky>(scene, |passes, scene, _| SceneSky::follow(passes, scene));
        let kept = scene.extension_mut::<SceneSky>();
        let light =
            kept.light.take().filter(|light| light.daylight == self).unwrap_or_else(|| SkyLight::new(self));
        let SkyLight { key_light, uniform, .. } = light;
        kept.light = Some(light);

        let node = kept.node.filter(|&node| scene.transform(node).is_ok());
        let node = node.map_or_else(|| scene.add(Node::default().named("sun")), Ok)?;
        scene.extension_mut::<SceneSky>().node = Some(node);
        let mut sun = scene.light(node)?.unwrap_or(Light::directional(0.0));
        // The intensity stays above 0, or the shadow maps would be freed and allocated again.
        let lux = key_light.illuminance.max_element().max(1e-9);
        (sun.color, sun.intensity) = (key_light.illuminance.max(Vec3::splat(1e-12)) / lux, lux);
        scene.set_light(node, sun)?;
        scene.set_transform(node, Transform::IDENTITY.looking_along(-key_light.towards))?;
        if SceneSky::light_of(scene).is_none() {
            let face = Image::new(1, 1, Texels::Drawn)?;
            let environment = Environment::cube(std::array::from_fn(|_| face.clone()))?;
            scene.extension_mut::<SceneSky>().map = Some(environment.map().clone());
            scene.environment = Some(environment);
        }
        scene.environment.iter_mut().for_each(|environment| environment.intensity = uniform.brightness);
        SceneSky::follow(passes, scene)?;
        SceneSky::tint_fog(passes, scene);
        Ok(node)
    }
}
