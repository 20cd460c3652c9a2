//! Reads a file of the file system, within a load's limits.

use std::{fs::File, io::Read, path::Path};

use crate::{Problem, confinement::check_on_disk, error::malformed, job::Job};

pub(crate) fn read(path: &Path, job: &Job) -> Result<Vec<u8>, Problem> {
    let options = &job.options;
    if let Some(folder) = &options.folder {
        check_on_disk(path, folder)?;
    }
    // A pipe or a device may never end, or never open.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(malformed("it is not a regular file"));
    }
    options.check_size(metadata.len())?;
    job.count_file(metadata.len());
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(options.max_bytes).read_to_end(&mut bytes)?;
    options.check_file(&bytes).map(|()| bytes)
}
