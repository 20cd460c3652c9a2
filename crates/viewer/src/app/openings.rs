//! Files on their way. A model and an environment arrive apart, so that a slow one holds up nothing else.

use std::path::{Path, PathBuf};

use anyhow::Result;
use engine_core::{assets::Loading, prelude::*, scene::Model};

use super::drops::Choice;
use crate::{
    cli::ShowArgs,
    files::{Files, Subject},
    show::Show,
};

#[derive(Clone, Copy)]
pub(super) enum Part {
    Subject,
    Environment,
}

/// A built-in scene has nothing to load, and neither has the lack of an environment.
struct Opening<Name, T> {
    name: Name,
    loading: Option<Loading<T>>,
}

#[derive(Default)]
pub(super) struct Openings {
    subject: Option<Opening<PathBuf, Model>>,
    environment: Option<Opening<Option<PathBuf>, Environment>>,
}

/// Empties a place whose file has arrived or failed.
fn arrived<Name, T: 'static>(place: &mut Option<Opening<Name, T>>) -> Result<Option<(Name, Option<T>)>> {
    let loaded = match place.as_mut().and_then(|opening| opening.loading.as_mut()).map(Loading::take) {
        Some(None) => return Ok(None),
        loaded => loaded.flatten(),
    };
    let opening = place.take();
    let file = loaded.transpose()?;
    Ok(opening.map(|opening| (opening.name, file)))
}

impl Openings {
    /// Each part takes the place of an earlier one that is still on its way.
    pub(super) fn start(&mut self, engine: &Engine, choice: Choice) -> Result<()> {
        if let Some(path) = choice.environment {
            self.environment =
                Some(Opening { loading: Some(engine.load_environment(&path)), name: Some(path) });
        }
        if let Some(name) = choice.subject {
            let loading = matches!(Subject::named(&name)?, Subject::File).then(|| engine.load(&name));
            self.subject = Some(Opening { name, loading });
        }
        Ok(())
    }

    pub(super) fn clear_environment(&mut self) {
        self.environment = Some(Opening { name: None, loading: None });
    }

    pub(super) fn cancel(&mut self, part: Part) {
        match part {
            Part::Subject => self.subject = None,
            Part::Environment => self.environment = None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.subject.is_none() && self.environment.is_none()
    }

    pub(super) fn progress(&self) -> impl Iterator<Item = (Part, &Path, f32)> {
        let subject = self.subject.as_ref().and_then(|Opening { name, loading }| {
            Some((Part::Subject, name.as_path(), loading.as_ref()?.progress()))
        });
        let environment = self.environment.as_ref().and_then(|Opening { name, loading }| {
            Some((Part::Environment, name.as_deref()?, loading.as_ref()?.progress()))
        });
        subject.into_iter().chain(environment)
    }

    /// The flags and the files of a show with one more part that has arrived. It does not wait.
    pub(super) fn poll(&mut self, show: &Show) -> Result<Option<(ShowArgs, Files)>> {
        let (mut args, mut files) = (show.args.clone(), show.files.clone());
        if let Some(subject) = arrived(&mut self.subject)? {
            (args.subject, files.model) = subject;
            args.forget_subject_flags();
            files.light = None;
        } else if let Some(environment) = arrived(&mut self.environment)? {
            (args.env, files.environment) = environment;
        } else {
            return Ok(None);
        }
        Ok(Some((args, files)))
    }
}
