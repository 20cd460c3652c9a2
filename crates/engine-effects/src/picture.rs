//! The scene's textures, for passes to sample.

use engine_render::{Result, SceneTexture, View};
use engine_resources::{Gpu, PipelineDesc, Shader, Texture, TextureDesc, TextureFormat};
use engine_scene::TextureId;

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub(crate) texture: Texture,
    /// 1 or 0, for the shader.
    pub(crate) is_premultiplied: f32,
}

/// A pipeline that samples pictures, and the white one that stands in for none.
#[derive(Debug)]
#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct Painter {
    pub(crate) desc: PipelineDesc,
    white: Picture,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu, shader: Shader) -> Result<Self> {
        let texture = gpu.texture(&TextureDesc::d2("white", TextureFormat::Rgba8Unorm, 1, 1))?;
        gpu.write_texture(&texture.region(), &[u8::MAX; 4])?;
        let desc = PipelineDesc::new(shader).module("quad", embedded!("quad"));
        Ok(Self { desc, white: Picture { texture, is_premultiplied: 1.0 } })
    }

    /// There is none while the texture is on its way, but in a warm-up.
    pub(crate) fn picture(&self, view: &View, id: Option<TextureId>) -> Result<Option<Picture>> {
        Ok(match id.map(|id| view.sampled_texture(id)).transpose()? {
            Some(Some(SceneTexture { texture, is_premultiplied, .. })) => {
                Some(Picture { texture: texture.clone(), is_premultiplied: is_premultiplied.into() })
            }
            Some(None) if !view.is_warm_up() => None,
            _ => Some(self.white.clone()),
        })
    }
}
