#[cfg(not(target_arch = "wasm32"))]
use std::fs::write;
use std::path::Path;

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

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
        let mut png = Vec::new();
        let encoded = PngEncoder::new(&mut png).write_image(
            self.pixels.as_flattened(),
            self.width,
            self.height,
            ExtendedColorType::Rgba8,
        );
        encoded.map_err(|error| failed(&error))?;
        write(path.as_ref(), &png).map_err(|error| failed(&error))
    }
}

#[cfg(target_arch = "wasm32")]
fn write(path: &Path, png: &[u8]) -> std::io::Result<()> {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/screenshot.js")]
    extern "C" {
        fn download(name: &str, png: &[u8]);
    }
    download(&path.file_name().unwrap_or_default().to_string_lossy(), png);
    Ok(())
}
