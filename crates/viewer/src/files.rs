//! The files that a show needs.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use engine_core::{prelude::*, scene::Model};

use crate::{cli::ShowArgs, scenes::BuiltIn};

/// With 20 times its cubes, `cubes` nearly fills the largest buffer that every device can bind.
const MAX_GROWTH: u32 = 20;

pub(crate) enum Subject {
    BuiltIn(BuiltIn),
    File,
}

impl Subject {
    pub(crate) fn built_in(path: &Path) -> Option<BuiltIn> {
        BuiltIn::ALL.into_iter().find(|scene| path == Path::new(scene.name()))
    }

    pub(crate) fn of(args: &ShowArgs) -> Result<Self> {
        let scene = Self::built_in(&args.subject);
        if let Some(count) = args.count {
            let most = scene
                .and_then(BuiltIn::count)
                .context("--count is only for the benchmark scenes that have many of something")?
                * MAX_GROWTH;
            ensure!(count.get() <= most, "--count is at most {most} for this scene");
        }
        Self::named(&args.subject)
    }

    /// It needs no device, so a mistyped name is refused at once.
    pub(crate) fn named(path: &Path) -> Result<Self> {
        if let Some(scene) = Self::built_in(path) {
            return Ok(Self::BuiltIn(scene));
        }
        if path.extension().is_none() && path.components().count() == 1 && !path.exists() {
            bail!(
                "there is no scene or file named {path:?}; the scenes are {}",
                BuiltIn::ALL.map(BuiltIn::name).join(", ")
            );
        }
        Ok(Self::File)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Files {
    pub(crate) model: Option<Model>,
    pub(crate) environment: Option<Environment>,
    /// The bytes of baked light.
    pub(crate) light: Option<Arc<[u8]>>,
}

impl Files {
    pub(crate) async fn load(engine: &Engine, args: &ShowArgs) -> Result<Self> {
        let model = matches!(Subject::of(args)?, Subject::File).then(|| engine.load(&args.subject));
        let environment = args.env.as_ref().map(|path| engine.load_environment(path));
        let light = args.light.as_ref().map(|path| engine.load_bytes(path));
        let mut files = Self::default();
        if let Some(model) = model {
            files.model = Some(model.await?);
        }
        if let Some(environment) = environment {
            files.environment = Some(environment.await?);
        }
        if let Some(light) = light {
            files.light = Some(light.await?.into());
        }
        Ok(files)
    }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

pub(crate) fn is_gltf(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb"])
}
