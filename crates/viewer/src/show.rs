//! Puts what the command line asks for into an engine.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use engine_core::{
    prelude::*,
    render::passes::{
        AmbientOcclusion, AntiAliasing, Bloom, DebugView, Shadows, SpecularAntiAliasing, ToneMap,
    },
    scene::{Bounds, Projection},
};

use crate::{
    cli::{ShowArgs, Switch},
    exhibit::{Exhibit, choose},
    scenes::{BuiltIn, Staging},
};

pub(crate) enum Subject<'a> {
    BuiltIn(BuiltIn),
    File(&'a Path),
}

impl<'a> Subject<'a> {
    /// It needs no device, so a mistyped name is refused at once.
    pub(crate) fn of(args: &'a ShowArgs) -> Result<Self> {
        let path = args.subject.as_path();
        if let Some(scene) = BuiltIn::ALL.into_iter().find(|scene| path == Path::new(scene.name())) {
            return Ok(Self::BuiltIn(scene));
        }
        if path.extension().is_none() && path.components().count() == 1 && !path.exists() {
            bail!(
                "there is no scene or file named {path:?}; the scenes are {}",
                BuiltIn::ALL.map(BuiltIn::name).join(", ")
            );
        }
        Ok(Self::File(path))
    }
}

/// A scene with the viewer's camera in it.
pub(crate) struct Show {
    staging: Staging,
    camera: NodeId,
    exhibit: Option<Exhibit>,
    /// Whether the scene, and not the user, moves the camera.
    is_on_rails: bool,
}

impl Show {
    pub(crate) async fn new(engine: &mut Engine, args: &ShowArgs) -> Result<Self> {
        let environment = args.env.as_ref().map(|path| engine.load_environment(path));
        let (mut staging, exhibit) = match Subject::of(args)? {
            Subject::BuiltIn(scene) => (scene.build(engine.scene_mut())?, None),
            Subject::File(path) => {
                let model = engine.load(path).await?;
                let exhibit = Exhibit::new(engine.scene_mut(), model, args)?;
                if args.env.is_none() {
                    engine.scene_mut().environment = Some(crate::scenes::daylight()?);
                }
                (framing(exhibit.bounds, args, engine.size()), Some(exhibit))
            }
        };
        configure(engine, &staging, args)?;
        if let Some(environment) = environment {
            let environment = environment.await?;
            let scene = engine.scene_mut();
            (scene.environment, scene.ambient, scene.background) =
                (Some(environment), Vec3::ZERO, Background::Sky);
        }
        let scene = engine.scene_mut();
        scene.background = args.background.map_or(scene.background, Into::into);

        staging.eye = args.eye.unwrap_or(staging.eye);
        staging.target = args.target.unwrap_or(staging.target);
        ensure!(staging.eye != staging.target, "the camera's eye and target are the same point");
        let mut placement = Transform::at(staging.eye).looking_at(staging.target);
        if let Some(fov) = args.fov {
            staging.camera.projection =
                Projection::Perspective { fov_y: fov.to_radians(), near: staging.camera.projection.near() };
        }
        if let Some(wanted) = &args.camera {
            let node = choose(
                "camera",
                wanted,
                scene.cameras().map(|(id, _)| (id, scene.name(id).ok().flatten())).collect(),
            )?;
            let (_, rotation, eye) = scene.world_transform(node)?.to_scale_rotation_translation();
            let reach = eye.distance(staging.target).max(staging.camera.projection.near());
            (staging.camera, placement) = (scene.camera(node)?, Transform::at(eye).rotated(rotation));
            (staging.eye, staging.target) = (eye, eye - rotation * Vec3::Z * reach);
        }
        staging.camera.exposure = args.exposure.unwrap_or(staging.camera.exposure);

        let camera = scene.add(Node::camera(staging.camera))?;
        engine.look_through(camera);
        let mut show = Self { staging, camera, exhibit, is_on_rails: args.eye.is_none() };
        show.place_camera(engine.scene_mut(), placement)?;
        Ok(show)
    }

    pub(crate) fn warnings(&self) -> usize {
        self.exhibit.as_ref().map_or(0, |exhibit| exhibit.model.warnings().len())
    }

    pub(crate) fn orbit(&self) -> Orbit {
        Orbit::new(self.staging.eye, self.staging.target)
    }

    /// Takes the camera over from the scene.
    pub(crate) fn follow(&mut self, scene: &mut Scene, orbit: &Orbit) -> Result<()> {
        (self.is_on_rails, self.staging.target) = (false, orbit.target());
        self.place_camera(scene, orbit.transform())
    }

    fn place_camera(&mut self, scene: &mut Scene, placement: Transform) -> Result<()> {
        (self.staging.eye, self.staging.camera.projection) =
            (placement.translation, self.projection_from(placement.translation));
        scene.set_camera(self.camera, self.staging.camera)?;
        Ok(scene.set_transform(self.camera, placement)?)
    }

    /// As far out as the model allows, since GL's depth precision depends on the near plane.
    fn projection_from(&self, eye: Vec3) -> Projection {
        match (
            self.staging.camera.projection,
            self.exhibit.as_ref().map(|exhibit| exhibit.bounds).filter(|bounds| !bounds.is_empty()),
        ) {
            (Projection::Perspective { fov_y, .. }, Some(bounds)) => {
                let clearance = eye.distance(eye.clamp(bounds.min, bounds.max));
                Projection::Perspective { fov_y, near: (clearance / 4.0).max(bounds.sphere().1 / 5000.0) }
            }
            (projection, _) => projection,
        }
    }

    /// Moves the scene to a moment.
    pub(crate) fn seek(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        if let Some(rails) = self.staging.rails.as_ref().filter(|_| self.is_on_rails) {
            self.staging.eye = rails(seconds);
            scene.set_transform(
                self.camera,
                Transform::at(self.staging.eye).looking_at(self.staging.target),
            )?;
        }
        self.exhibit.iter().try_for_each(|exhibit| exhibit.seek(scene, seconds))?;
        Ok((self.staging.animate)(scene, seconds)?)
    }
}

fn framing(bounds: Bounds, args: &ShowArgs, [width, height]: [u32; 2]) -> Staging {
    let fov_y = args.fov.unwrap_or(45.0).to_radians();
    let narrower = ((fov_y / 2.0).tan() * (width as f32 / height as f32).min(1.0)).atan();
    let (center, radius) = bounds.sphere();
    let eye = center + vec3(0.0, 0.2, 1.0).normalize() * radius / narrower.sin().max(1e-6);
    Staging::still(Camera::perspective(fov_y, radius / 100.0), eye, center)
}

/// The preset comes first, then the scene's own settings, and then the flags.
fn configure(engine: &mut Engine, staging: &Staging, args: &ShowArgs) -> Result<()> {
    fn switch<P: Pass>(engine: &mut Engine, flag: Option<Switch>) {
        flag.into_iter().for_each(|is_on| engine.renderer_mut().passes().switch::<P>(is_on.into()));
    }
    engine.renderer_mut().set_quality(args.quality.into());
    (staging.configure)(engine)?;
    let renderer = engine.renderer_mut();
    ensure!((0.1..=2.0).contains(&args.scale), "--scale must be from 0.1 to 2");
    (renderer.path, renderer.scale) = (args.path.map_or(renderer.path, Into::into), args.scale);
    switch::<Bloom>(engine, args.effects.bloom);
    switch::<AmbientOcclusion>(engine, args.effects.ao);
    switch::<Shadows>(engine, args.effects.shadows);
    switch::<AntiAliasing>(engine, args.effects.aa);
    switch::<SpecularAntiAliasing>(engine, args.effects.aa);
    engine.find_pass::<ToneMap>()?.curve = args.tonemap.into();
    engine.find_pass::<DebugView>()?.channel = args.view.map(Into::into);
    Ok(())
}
