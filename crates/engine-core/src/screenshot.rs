use std::{borrow::Cow, path::Path};

use engine_site::Task;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A frame that was read back from the GPU: sRGB, with straight alpha.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screenshot {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The RGBA pixels, top row first.
    pub pixels: Vec<[u8; 4]>,
}

impl Screenshot {
    /// Writes a PNG file, whatever the path's extension. In a browser this starts a download with the path's
    /// file name.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let failed = |reason: &dyn ToString| Error::Save {
            path: path.as_ref().to_owned(),
            reason: reason.to_string(),
        };
        if self.pixels.len() as u64 != u64::from(self.width) * u64::from(self.height) {
            return Err(failed(&"its size does not match its pixels"));
        }
        let task = EncodePng { size: [self.width, self.height], pixels: self.pixels.as_slice().into() };
        write(path.as_ref(), task).map_err(|reason| failed(&reason))
    }
}

/// Encodes a picture. Few games save one, so a shipped site fetches the encoder only then.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct EncodePng<'p> {
    size: [u32; 2],
    #[serde(with = "engine_site::plain")]
    pixels: Cow<'p, [[u8; 4]]>,
}

impl Task for EncodePng<'_> {
    const NAME: &'static str = "png";
    type Output = Result<Vec<u8>, String>;

    fn run(self) -> Self::Output {
        let (mut png, [width, height]) = (Vec::new(), self.size);
        let encoded = PngEncoder::new(&mut png).write_image(
            self.pixels.as_flattened(),
            width,
            height,
            ExtendedColorType::Rgba8,
        );
        encoded.map(|()| png).map_err(|error| error.to_string())
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn write(path: &Path, task: EncodePng) -> Result<(), String> {
    std::fs::write(path, task.run()?).map_err(|error| error.to_string())
}

/// The download starts once the file is encoded, so a failure is only logged.
#[cfg(target_arch = "wasm32")]
fn write(path: &Path, EncodePng { size, pixels }: EncodePng) -> Result<(), String> {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/screenshot.js")]
    extern "C" {
        fn download(name: &str, png: &[u8]);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let task = EncodePng { size, pixels: pixels.into_owned().into() };
    wasm_bindgen_futures::spawn_local(async move {
        match engine_site::run(task).await.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(png) => download(&name, &png),
            Err(reason) => log::error!("{}", Error::Save { path: name.into(), reason }),
        }
    });
    Ok(())
}
