//! Decodes an image off a page's thread: by the browser where that gives the engine's own texels, or else by a task.

use engine_scene::{Image, Texels};
use engine_site::{Site, run_in_worker};

use super::{Format, Purpose, Warn};
use crate::{
    Problem,
    job::Job,
    tasks::{self, images::Request},
};

pub(super) async fn decode(
    format: Format,
    bytes: &[u8],
    purpose: Purpose,
    job: &Job,
    warn: Warn<'_>,
) -> Result<Vec<Image>, Problem> {
    let request = Request::new(bytes, purpose, job);
    let response = match format {
        Format::Raster => match by_browser(bytes, job).await? {
            Some(image) => return Ok(vec![image]),
            None => run_in_worker(tasks::Raster(request)).await,
        },
        Format::Hdr => run_in_worker(tasks::Hdr(request)).await,
        #[cfg(feature = "exr")]
        Format::Exr => run_in_worker(tasks::Exr(request)).await,
        #[cfg(feature = "ktx2")]
        Format::Ktx2 => run_in_worker(tasks::Ktx2(request)).await,
    };
    response?.replay(job, warn)
}

/// The browser is not given a file that must be scaled down, since each would filter it in its own way.
async fn by_browser(bytes: &[u8], job: &Job) -> Result<Option<Image>, Problem> {
    let size = imagesize::blob_size(bytes).ok().map(|size| [size.width, size.height].map(|side| side as u32));
    let Some([width, height]) =
        size.filter(|size| size.iter().all(|&side| side <= job.options.max_texture_size))
    else {
        return Ok(None);
    };
    let texel_bytes = u64::from(width) * u64::from(height) * 4;
    job.spend(texel_bytes)?;
    let texels = Site::decode_image(bytes).await?;
    let image = texels.and_then(|texels| Image::new(width, height, Texels::Rgba8(texels)).ok());
    if image.is_none() {
        job.refund(texel_bytes);
    }
    Ok(image)
}
