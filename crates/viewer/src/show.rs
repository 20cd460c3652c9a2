//! Puts what the flags ask for into an engine.

use anyhow::{Context, Result, ensure};
use engine_core::{
    effects::{AutoExposure, BakedLight, IndirectLight, ProbeBalls, Reflections},
    prelude::*,
    render::{
        BuiltInPass, LevelsOfDetail,
        passes::{DebugView, SpecularAntiAliasing, ToneMap, fill_roles},
    },
    scene::{Bounds, Projection},
};

use crate::{
    cli::{CurveName, ShowArgs, SmoothingName, Switch},
    exhibit::{Exhibit, choose},
    files::{Files, Subject},
    framing::{self, aspect_of},
    scenes::Staging,
};

/// What moves the camera.
#[derive(Clone, Copy, PartialEq)]
enum Rig {
    /// The scene's own rails, if it has any.
    Scene,
    /// One of the file's cameras.
    Node(NodeId),
    User(Orbit),
}

/// A scene with the viewer's camera in it.
pub(crate) struct Show {
    pub(crate) args: ShowArgs,
    pub(crate) files: Files,
    pub(crate) exhibit: Option<Exhibit>,
    staging: Staging,
    light: Option<BakedLight>,
    camera: NodeId,
    rig: Rig,
    /// The picture's shape when the camera was last reset.
    aspect: f32,
    /// As they are now. `staging` has them as they start.
    lens: Camera,
    eye: Vec3,
    target: Vec3,
}

impl Show {
    pub(crate) async fn load(engine: &mut Engine, args: &ShowArgs) -> Result<Self> {
        let files = Files::load(engine, args).await?;
        Self::new(engine, args, files)
    }

    /// Fills the engine's scene, which is empty.
    pub(crate) fn new(engine: &mut Engine, args: &ShowArgs, files: Files) -> Result<Self> {
        let (aspect, scene) = (aspect_of(engine.size()), engine.scene_mut());
        let (staging, exhibit) = match Subject::of(args)? {
            Subject::BuiltIn(built_in) => (built_in.build(scene, args.count.map(Into::into))?, None),
            Subject::File => {
                let exhibit =
                    Exhibit::new(scene, files.model.as_ref().context("the model was not loaded")?, args)?;
                if files.environment.is_none() {
                    scene.environment = Some(crate::scenes::daylight()?);
                }
                (framing::around(exhibit.bounds, args, aspect), Some(exhibit))
            }
        };
        if let Some(environment) = files.environment.clone() {
            (scene.environment, scene.ambient, scene.background) =
                (Some(environment), Vec3::ZERO, Background::Sky);
        }
        scene.background = args.background.map_or(scene.background, Into::into);

        let light = files.light.as_ref().zip(args.light.as_ref()).map(|(bytes, path)| {
            BakedLight::from_bytes(bytes, scene).with_context(|| format!("cannot load {path:?}"))
        });
        let light = light.transpose()?;

        let (lens, eye, target) = (staging.camera, staging.eye, staging.target);
        let camera = scene.add(Node::camera(lens))?;
        let mut show = Self {
            args: args.clone(),
            files,
            exhibit,
            staging,
            light,
            camera,
            rig: Rig::Scene,
            aspect,
            lens,
            eye,
            target,
        };
        show.reset_camera(engine)?;
        show.configure(engine)?;
        Ok(show)
    }

    /// What to tell the user if the file has nothing to draw.
    pub(crate) fn note_on_emptiness(&self) -> Option<String> {
        let is_empty = self.exhibit.is_some() && self.bounds().is_none();
        is_empty.then(|| format!("{:?} has nothing to draw: its scene has no meshes", self.args.subject))
    }

    /// The file's own cameras, with their names.
    pub(crate) fn cameras<'s>(&self, scene: &'s Scene) -> Vec<(NodeId, Option<&'s str>)> {
        let own = scene.cameras().filter(|&(id, _)| id != self.camera);
        own.map(|(id, _)| (id, scene.name(id).ok().flatten())).collect()
    }

    /// Puts the camera where the flags have it, which by default frames the scene.
    pub(crate) fn reset_camera(&mut self, engine: &mut Engine) -> Result<()> {
        engine.renderer_mut().cut();
        self.aspect = aspect_of(engine.size());
        if let Some(exhibit) = &self.exhibit {
            self.staging = framing::around(exhibit.bounds, &self.args, self.aspect);
        }
        let (args, staging, scene) = (&self.args, &self.staging, engine.scene_mut());
        let is_composed =
            self.exhibit.is_none() && staging.rails.is_none() && args.eye.is_none() && args.fov.is_none();
        let (lens, eye) = if is_composed && self.aspect < 1.0 {
            framing::upright(staging, self.aspect)
        } else {
            (staging.camera, staging.eye)
        };
        (self.lens, self.eye, self.target) =
            (lens, args.eye.unwrap_or(eye), args.target.unwrap_or(staging.target));
        ensure!(self.eye != self.target, "the camera's eye and target are the same point");
        if let Some(fov) = args.fov {
            self.lens.projection =
                Projection::Perspective { fov_y: fov.to_radians(), near: self.lens.projection.near() };
        }
        self.rig = match &args.camera {
            Some(wanted) => Rig::Node(choose("camera", wanted, self.cameras(scene))?),
            None if args.eye.is_some() => Rig::User(Orbit::new(self.eye, self.target)),
            None => Rig::Scene,
        };
        self.place_camera(scene, Transform::at(self.eye).looking_at(self.target))
    }

    /// Frames the scene for a picture of another shape, as when a phone is turned, unless the user has the camera.
    pub(crate) fn fit(&mut self, engine: &mut Engine) -> Result<()> {
        let has_changed = aspect_of(engine.size()).min(1.0) != self.aspect.min(1.0);
        if has_changed && self.rig == Rig::Scene { self.reset_camera(engine) } else { Ok(()) }
    }

    pub(crate) fn orbit(&self) -> Orbit {
        // Straight above its target, an eye no longer says which way the camera is turned.
        if let Rig::User(orbit) = self.rig { orbit } else { Orbit::new(self.eye, self.target) }
    }

    /// Takes the camera over from the scene.
    pub(crate) fn follow(&mut self, scene: &mut Scene, orbit: &Orbit) -> Result<()> {
        (self.rig, self.target) = (Rig::User(*orbit), orbit.target());
        self.place_camera(scene, orbit.transform())
    }

    /// Leaves the camera where the user has put it in an earlier show of the same subject.
    pub(crate) fn keep_view_of(&mut self, scene: &mut Scene, earlier: &Self) -> Result<()> {
        if let Rig::User(orbit) = earlier.rig { self.follow(scene, &orbit) } else { Ok(()) }
    }

    pub(crate) fn exposure(&self) -> f32 {
        self.args
            .exposure
            .or(self.exhibit.as_ref().map(|exhibit| exhibit.exposure))
            .unwrap_or(self.staging.camera.exposure)
    }

    pub(crate) fn curve(&self, scene: &Scene) -> CurveName {
        let is_unlit = self.exhibit.as_ref().is_some_and(|exhibit| exhibit.is_unlit(scene));
        self.args.tonemap.unwrap_or(if is_unlit { CurveName::None } else { CurveName::Aces })
    }

    /// `None` leaves the smoothing to the preset and the scene. `is_filtered` is whether those have chosen the edge filter.
    fn smoothing(&self, is_filtered: bool) -> Option<Smoothing> {
        match (self.args.effects.aa.or(is_filtered.then_some(SmoothingName::On)), self.args.quality.into()) {
            // A debug view shows each pixel's own value.
            (Some(SmoothingName::On), Quality::High) if self.args.view.is_none() => Some(Smoothing::Temporal),
            // Low's own choice may be none at all, and `on` promises some.
            (Some(SmoothingName::On), Quality::Low) => Some(Smoothing::Msaa),
            _ => self.args.effects.aa.map(Into::into),
        }
    }

    /// Whether it has indirect light, reflections, and exposure that adapts.
    pub(crate) fn light_transport(&self) -> [bool; 3] {
        let effects = &self.args.effects;
        // Probes can be shown only if there are some, and baked ones need no tracer.
        let gi = effects.gi.or(if self.light.is_some() {
            Some(Switch::Off)
        } else {
            effects.gi_probes.filter(|&probes| probes == Switch::On)
        });
        [gi, effects.reflections, effects.auto_exposure]
            .map(|flag| flag.map_or(self.staging.is_interior, Into::into))
    }

    fn place_camera(&mut self, scene: &mut Scene, placement: Transform) -> Result<()> {
        (self.eye, self.lens.projection) =
            (placement.translation, self.projection_from(placement.translation));
        scene.set_camera(self.camera, self.lens.exposure(self.exposure()))?;
        // Riding on a file's camera keeps the precision that a copy of its place would lose far from the centre.
        let mount = if let Rig::Node(node) = self.rig { Some(node) } else { None };
        scene.set_parent(self.camera, mount)?;
        Ok(scene.set_transform(self.camera, if mount.is_some() { Transform::IDENTITY } else { placement })?)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.exhibit.as_ref().map(|exhibit| exhibit.bounds).filter(|bounds| !bounds.is_empty())
    }

    /// As far out as the model allows, since GL's depth precision depends on the near plane.
    fn projection_from(&self, eye: Vec3) -> Projection {
        match (self.lens.projection, self.bounds()) {
            (Projection::Perspective { fov_y, .. }, Some(bounds)) => {
                let clearance = eye.distance(eye.clamp(bounds.min, bounds.max));
                Projection::Perspective { fov_y, near: (clearance / 4.0).max(bounds.sphere().1 / 5000.0) }
            }
            (projection, _) => projection,
        }
    }

    /// Whether time changes the picture.
    pub(crate) fn is_animated(&self) -> bool {
        self.staging.animate.is_some()
            || (self.staging.rails.is_some() && self.rig == Rig::Scene)
            || self.exhibit.as_ref().is_some_and(|exhibit| !exhibit.clips.is_empty())
    }

    /// Moves the scene to a moment.
    pub(crate) fn seek(&mut self, engine: &mut Engine, seconds: f32) -> Result<()> {
        self.pose(engine.scene_mut(), seconds)?;
        engine.find_pass_mut::<DebugView>()?.depth_range =
            Some(framing::depth_range(self.bounds(), self.eye, self.target));
        Ok(())
    }

    /// Swings the camera about the vertical, from where the show has it.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn swing(&self, scene: &mut Scene, motion: crate::cli::Motion, angle: f32) -> Result<()> {
        use crate::cli::Motion;
        let ahead = Quat::from_rotation_y(angle) * (self.target - self.eye);
        let eye = match motion {
            Motion::Still => return Ok(()),
            Motion::Orbit => self.target - ahead,
            Motion::Turn => self.eye,
        };
        scene.set_parent(self.camera, None)?;
        Ok(scene.set_transform(self.camera, Transform::at(eye).looking_along(ahead))?)
    }

    fn pose(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        self.exhibit.iter().try_for_each(|exhibit| exhibit.seek(scene, seconds))?;
        self.staging.animate.iter_mut().try_for_each(|animate| animate(scene, seconds))?;
        match (self.rig, &self.staging.rails) {
            (Rig::Scene, Some(rails)) => {
                self.place_camera(scene, Transform::at(rails(seconds)).looking_at(self.target))
            }
            (Rig::Node(node), _) => {
                let Transform { translation: eye, rotation, .. } = scene.world_transform(node)?.into();
                let reach = eye.distance(self.staging.target).max(self.staging.camera.projection.near());
                (self.lens, self.target) = (scene.camera(node)?, eye - rotation * Vec3::Z * reach);
                self.place_camera(scene, Transform::at(eye).rotated(rotation))
            }
            _ => Ok(()),
        }
    }

    /// Follows other flags for the same files.
    pub(crate) fn change(&mut self, engine: &mut Engine, args: ShowArgs) -> Result<()> {
        let before = std::mem::replace(&mut self.args, args);
        if before.device != self.args.device {
            engine.renegotiate(self.args.device.requirements());
        }
        if let Some(exhibit) = &mut self.exhibit
            && (&before.animation, &before.variant) != (&self.args.animation, &self.args.variant)
        {
            exhibit.change(engine.scene_mut(), &self.args)?;
        }
        if before.camera != self.args.camera {
            self.reset_camera(engine)?;
        }
        self.configure(engine)
    }

    /// The preset comes first, then the scene's own settings, and then the flags.
    pub(crate) fn configure(&self, engine: &mut Engine) -> Result<()> {
        /// A pass that is off is removed, which frees its memory.
        fn set<P: BuiltInPass>(engine: &mut Engine, wanted: Option<P>) -> Result<()> {
            match (engine.renderer().passes().find::<P>(), wanted) {
                (Err(_), Some(wanted)) => _ = engine.add_built_in(wanted)?,
                (Ok(pass), Some(wanted)) => *engine.pass_mut(pass)? = wanted,
                (Ok(pass), None) => engine.renderer_mut().passes_mut().remove(pass)?,
                (Err(_), None) => {}
            }
            Ok(())
        }
        let args = &self.args;
        let renderer = engine.renderer_mut();
        fill_roles(renderer.passes_mut())?;
        renderer.pins = Settings::default();
        renderer.expect([]);
        renderer.set_quality(args.quality.into());
        (self.staging.configure)(engine)?;

        let renderer = engine.renderer_mut();
        ensure!((0.1..=2.0).contains(&args.scale), "--scale must be from 0.1 to 2");
        (renderer.path, renderer.scale) = (args.path.map(Into::into), args.scale);
        renderer.levels_of_detail = match args.effects.lod {
            None => Some(LevelsOfDetail::default()),
            Some(switch) => (switch == Switch::On).then(LevelsOfDetail::generated),
        };
        renderer.set_occlusion_culling(args.effects.cull_hidden == Some(Switch::On));
        let [gi, reflections, auto_exposure] = self.light_transport();
        let mut traced = IndirectLight::default();
        traced.baked.clone_from(&self.light);
        set(engine, gi.then_some(traced))?;
        set(engine, self.light.clone().filter(|_| !gi))?;
        set(engine, reflections.then(Reflections::default))?;
        set(engine, auto_exposure.then(AutoExposure::default))?;
        set(engine, (args.effects.gi_probes == Some(Switch::On)).then(ProbeBalls::default))?;
        let curve = self.curve(engine.scene());
        let (renderer, effects) = (engine.renderer_mut(), &args.effects);
        // Bloom would change an unlit model's colours too.
        let unlit_bloom = (args.tonemap.is_none() && curve == CurveName::None).then_some(false);
        let smoothing = self.smoothing(renderer.settings().smoothing == Smoothing::Edge);
        let pins = &mut renderer.pins;
        pins.bloom = effects.bloom.map(Into::into).or(unlit_bloom).or(pins.bloom);
        pins.ambient_occlusion = effects.ao.map(Into::into).or(pins.ambient_occlusion);
        pins.shadows = effects.shadows.map(Into::into).or(pins.shadows);
        pins.smoothing = smoothing.or(pins.smoothing);
        if effects.aa == Some(SmoothingName::Off) {
            renderer.passes_mut().switch::<SpecularAntiAliasing>(false);
        }
        engine.find_pass_mut::<ToneMap>()?.curve = curve.into();
        engine.find_pass_mut::<DebugView>()?.channel = args.view.map(Into::into);
        engine.look_through(self.camera);
        Ok(engine.scene_mut().set_camera(self.camera, self.lens.exposure(self.exposure()))?)
    }
}
