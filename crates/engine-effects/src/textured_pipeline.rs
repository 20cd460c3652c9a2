//! A pipeline that samples the scene's textures, for sprites, particles and decals.

use engine_render::{Result, SceneTexture, View};
use engine_resources::{Gpu, PipelineDesc, Shader, Texture, TextureDesc, TextureFormat};
use engine_scene::TextureId;

#[derive(Clone, Debug)]
pub(crate) struct SampledTexture {
    pub(crate) texture: Texture,
    /// 1 for premultiplied alpha and 0 for straight, as the shader reads it.
    pub(crate) is_premultiplied: f32,
}

/// A pipeline that samples textures, and the white texture that is bound where there is none.
#[derive(Debug)]
#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct TexturedPipeline {
    pub(crate) desc: PipelineDesc,
    white: SampledTexture,
}

impl TexturedPipeline {
    pub(crate) fn new(gpu: &Gpu, shader: Shader) -> Result<Self> {
        let texture = gpu.texture(&TextureDesc::d2("white", TextureFormat::Rgba8Unorm, 1, 1))?;
        gpu.write_texture(&texture.region(), &[u8::MAX; 4])?;
        let desc = PipelineDesc::new(shader).module("quad", embedded!("quad"));
        Ok(Self { desc, white: SampledTexture { texture, is_premultiplied: 1.0 } })
    }

    /// The texture to bind for `id`. Returns `None` while the texture is being uploaded, except in a warm-up.
    pub(crate) fn sampled_texture(
        &self,
        view: &View,
        id: Option<TextureId>,
    ) -> Result<Option<SampledTexture>> {
        Ok(match id.map(|id| view.sampled_texture(id)).transpose()? {
            Some(Some(SceneTexture { texture, is_premultiplied, .. })) => {
                Some(SampledTexture { texture: texture.clone(), is_premultiplied: is_premultiplied.into() })
            }
            Some(None) if !view.is_warm_up() => None,
            _ => Some(self.white.clone()),
        })
    }
}
