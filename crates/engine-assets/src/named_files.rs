//! Reads the buffers and images that a model names, each within its [`Confinement`].

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::try_join_all;

use crate::{
    Problem,
    confinement::{Admitted, Confinement, FileKind, Scope, folder_of},
    disk,
    error::{Context, malformed},
    job::Job,
    source::Reader,
};

/// A model's mention of another file.
pub(crate) struct Reference {
    pub(crate) kind: FileKind,
    /// The index of the buffer or the image.
    pub(crate) index: usize,
    /// The decoded URI, relative to the model's folder.
    pub(crate) name: String,
}

impl Reference {
    /// Adds the buffer or the image, and its file's name, to a problem.
    fn blame<T>(&self, problem: Problem) -> Result<T, Problem> {
        Err(problem)
            .in_part(format_args!("{:?}", self.name))
            .in_part(format_args!("{} {}", self.kind, self.index))
    }
}

/// The files that one model names.
pub(crate) struct NamedFiles {
    model: PathBuf,
    /// Each file's bytes, or why it could not be fetched. `None` for the file system, which is read on demand.
    fetched: Option<HashMap<PathBuf, Result<Vec<u8>, String>>>,
}

impl NamedFiles {
    pub(crate) fn on_disk(model: PathBuf) -> Self {
        Self { model, fetched: None }
    }

    /// Fetches all the admitted files at once, since decoding cannot await them. A refused buffer ends the load before
    /// anything is fetched. A refused or missing image is reported when it is read.
    pub(crate) async fn fetch(
        model: PathBuf,
        references: &[Reference],
        reader: &Reader,
        job: &Arc<Job>,
    ) -> Result<Self, Problem> {
        let ends_load = |reference: &Reference, problem: &Problem| {
            reference.kind == FileKind::Buffer || problem.is_fatal()
        };
        let (mut wanted, mut fetched) = (Vec::new(), HashMap::new());
        for reference in references {
            match Confinement::ModelByName(&model).admit(
                Path::new(&reference.name),
                reference.kind,
                &job.options,
            ) {
                Ok(Admitted { name, .. }) if !fetched.contains_key(&name) => {
                    // This holds the file's place until it has arrived.
                    fetched.insert(name.clone(), Ok(Vec::new()));
                    wanted.push((reference, name));
                }
                Err(problem) if ends_load(reference, &problem) => return reference.blame(problem),
                _ => {}
            }
        }
        let fetch = async |(reference, name): (&Reference, PathBuf)| match reader
            .read(&model, Some(&name), job)
            .await
        {
            Err(problem) if ends_load(reference, &problem) => reference.blame(problem),
            bytes => Ok((name, bytes.map_err(|problem| problem.to_string()))),
        };
        fetched.extend(try_join_all(wanted.into_iter().map(fetch)).await?);
        Ok(Self { model, fetched: Some(fetched) })
    }

    /// A file's bytes, and the scope that admitted it. Each use is judged by its own kind, so a file that was fetched as an
    /// image cannot be read as a buffer.
    pub(crate) fn read(&self, name: &str, kind: FileKind, job: &Job) -> Result<(Vec<u8>, Scope), Problem> {
        let confinement = match self.fetched {
            None => Confinement::ModelOnDisk(&self.model),
            Some(_) => Confinement::ModelByName(&self.model),
        };
        let Admitted { name, scope } = confinement.admit(Path::new(name), kind, &job.options)?;
        let bytes = match &self.fetched {
            None => disk::read(&folder_of(&self.model).join(name), job)?,
            Some(files) => {
                files.get(&name).ok_or_else(|| malformed("it was not fetched"))?.clone().map_err(malformed)?
            }
        };
        Ok((bytes, scope))
    }
}
