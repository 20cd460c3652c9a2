//! Image files that a worker decodes, each format by a program of its own.

use std::borrow::Cow;

use engine_scene::{BlockFamily, BlockFormat, Image, Texels};
use engine_site::Task;
use serde::{Deserialize, Serialize};

use crate::{
    LoadOptions, Problem,
    image::{Decoder, Purpose},
    job::Job,
};

/// A file, and what its decoder must know of the load.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request<'b> {
    #[serde(with = "engine_site::plain")]
    bytes: Cow<'b, [u8]>,
    purpose: Purpose,
    max_texture_size: u32,
    block_families: Vec<BlockFamily>,
    max_bytes: u64,
    spent_bytes: u64,
}

/// A decoder's faces and warnings, and the memory that it has counted.
#[derive(Serialize, Deserialize)]
pub struct Response {
    faces: Result<Vec<Face>, Failure>,
    warnings: Vec<String>,
    spent_bytes: u64,
}

#[derive(Serialize, Deserialize)]
enum Failure {
    TooLarge { bytes: u64, limit: u64 },
    Malformed(String),
}

#[derive(Serialize, Deserialize)]
struct Face {
    size: [u32; 2],
    texels: FaceTexels,
}

#[derive(Serialize, Deserialize)]
enum FaceTexels {
    Rgba8(#[serde(with = "engine_site::plain")] Vec<[u8; 4]>),
    RgbF32(#[serde(with = "engine_site::plain")] Vec<[f32; 3]>),
    Blocks(BlockFormat, Vec<Mip>),
}

#[derive(Serialize, Deserialize)]
struct Mip(#[serde(with = "engine_site::plain")] Vec<u8>);

impl Face {
    fn of(image: Image) -> Option<Self> {
        let texels = match image.texels().clone() {
            Texels::Rgba8(texels) => FaceTexels::Rgba8(texels),
            Texels::RgbF32(texels) => FaceTexels::RgbF32(texels),
            Texels::Blocks { format, mips } => {
                FaceTexels::Blocks(format, mips.into_iter().map(Mip).collect())
            }
            _ => return None,
        };
        Some(Self { size: image.size(), texels })
    }
}

impl Request<'_> {
    fn answer(self, decode: Decoder) -> Response {
        let Self { bytes, purpose, max_texture_size, block_families, max_bytes, spent_bytes } = self;
        let (job, mut warnings) = (
            Job::new(&LoadOptions { max_texture_size, block_families, max_bytes, folder: None }),
            Vec::new(),
        );
        let faces = job
            .spend(spent_bytes)
            .and_then(|()| decode(&bytes, purpose, &job, &mut |warning| warnings.push(warning)));
        let faces = faces.map(|faces| faces.into_iter().filter_map(Face::of).collect()).map_err(|problem| {
            match problem {
                Problem::TooLarge { bytes, limit } => Failure::TooLarge { bytes, limit },
                other => Failure::Malformed(other.to_string()),
            }
        });
        Response { faces, warnings, spent_bytes: job.spent_bytes().saturating_sub(spent_bytes) }
    }
}

#[cfg(target_arch = "wasm32")]
impl<'b> Request<'b> {
    pub(crate) fn new(bytes: &'b [u8], purpose: Purpose, job: &Job) -> Self {
        let LoadOptions { max_texture_size, ref block_families, max_bytes, .. } = job.options;
        let block_families = block_families.clone();
        Self {
            bytes: bytes.into(),
            purpose,
            max_texture_size,
            block_families,
            max_bytes,
            spent_bytes: job.spent_bytes(),
        }
    }
}

#[cfg(target_arch = "wasm32")]
impl Response {
    /// What the decoder would have done in the load itself.
    pub(crate) fn replay(self, job: &Job, warn: &mut dyn FnMut(String)) -> Result<Vec<Image>, Problem> {
        self.warnings.into_iter().for_each(warn);
        let faces = self.faces.map_err(|failure| match failure {
            Failure::TooLarge { bytes, limit } => Problem::TooLarge { bytes, limit },
            Failure::Malformed(message) => Problem::Malformed(message),
        })?;
        job.spend(self.spent_bytes)?;
        let image = |Face { size: [width, height], texels }| {
            let texels = match texels {
                FaceTexels::Rgba8(texels) => Texels::Rgba8(texels),
                FaceTexels::RgbF32(texels) => Texels::RgbF32(texels),
                FaceTexels::Blocks(format, mips) => {
                    Texels::Blocks { format, mips: mips.into_iter().map(|mip| mip.0).collect() }
                }
            };
            Ok(Image::new(width, height, texels)?)
        };
        faces.into_iter().map(image).collect()
    }
}

macro_rules! image_task {
    ($(#[$doc:meta])* $task:ident, $name:literal, $decoder:path) => {
        $(#[$doc])*
        #[derive(Serialize, Deserialize)]
        pub struct $task<'b>(pub(crate) Request<'b>);

        impl Task for $task<'_> {
            const NAME: &'static str = $name;
            type Output = Response;

            fn run(self) -> Response {
                self.0.answer($decoder)
            }
        }
    };
}

image_task!(
    /// A PNG, JPEG or WebP file that the browser does not decode as the engine does.
    Raster, "raster", crate::image::raster::decode
);
image_task!(
    /// A Radiance HDR file.
    Hdr, "hdr", crate::image::radiance::decode
);
#[cfg(feature = "exr")]
image_task!(
    /// An OpenEXR file.
    Exr, "exr", crate::image::raster::decode_exr
);
#[cfg(feature = "ktx2")]
image_task!(
    /// A KTX2 file.
    Ktx2, "ktx2", crate::image::ktx::decode
);
