//! The files that a show needs.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use engine_core::{assets::Loading, prelude::*, scene::Model};

use crate::{cli::ShowArgs, scenes::BuiltIn};

/// With 20 times its cubes, `cubes` nearly fills the largest buffer that every device can bind.
const MAX_GROWTH: u32 = 20;

pub(crate) enum Subject<'a> {
    BuiltIn(BuiltIn),
    File(&'a Path),
}

impl<'a> Subject<'a> {
    pub(crate) fn built_in(path: &Path) -> Option<BuiltIn> {
        BuiltIn::ALL.into_iter().find(|scene| path == Path::new(scene.name()))
    }

    /// It needs no device, so a mistyped name is refused at once.
    pub(crate) fn of(args: &'a ShowArgs) -> Result<Self> {
        let path = args.subject.as_path();
        let scene = Self::built_in(path);
        if let Some(count) = args.count {
            let most = scene
                .and_then(BuiltIn::count)
                .context("--count is only for the benchmark scenes that have many of something")?
                * MAX_GROWTH;
            ensure!(count.get() <= most, "--count is at most {most} for this scene");
        }
        if let Some(scene) = scene {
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

#[derive(Clone, Default)]
pub(crate) struct Files {
    pub(crate) model: Option<Model>,
    pub(crate) environment: Option<Environment>,
}

/// Files on their way.
pub(crate) struct Opening {
    files: Files,
    model: Option<Loading<Model>>,
    environment: Option<Loading<Environment>>,
}

impl Opening {
    /// Loads what `args` names, except what `kept` has already.
    pub(crate) fn new(engine: &Engine, args: &ShowArgs, kept: Files) -> Result<Self> {
        let model = match Subject::of(args)? {
            Subject::File(path) if kept.model.is_none() => Some(engine.load(path)),
            _ => None,
        };
        let environment = args.env.as_ref().filter(|_| kept.environment.is_none());
        Ok(Self { model, environment: environment.map(|path| engine.load_environment(path)), files: kept })
    }

    pub(crate) async fn finish(mut self) -> Result<Files> {
        if let Some(model) = self.model {
            self.files.model = Some(model.await?);
        }
        if let Some(environment) = self.environment {
            self.files.environment = Some(environment.await?);
        }
        Ok(self.files)
    }

    /// The files, once all have arrived. It does not wait.
    pub(crate) fn poll(&mut self) -> Result<Option<Files>> {
        fn collect<T: 'static>(loading: &mut Option<Loading<T>>, into: &mut Option<T>) -> Result<bool> {
            if let Some(loaded) = loading.as_mut().and_then(Loading::take) {
                (*loading, *into) = (None, Some(loaded?));
            }
            Ok(loading.is_none())
        }
        let is_done = collect(&mut self.model, &mut self.files.model)?
            & collect(&mut self.environment, &mut self.files.environment)?;
        Ok(is_done.then(|| self.files.clone()))
    }

    pub(crate) fn progress(&self) -> f32 {
        let model = self.model.as_ref().map_or(1.0, Loading::progress);
        model.min(self.environment.as_ref().map_or(1.0, Loading::progress))
    }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

pub(crate) fn is_gltf(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb"])
}
