use engine_render::{Blended, Result, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, TextureId};
use glam::{Affine3A, Vec2, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use crate::{
    Facing, Size,
    attached::Drawable,
    ensure,
    overlay::{UnlitDrawable, draw_in_scene},
    quads::{Billboard, Quad},
    textured_pipeline::TexturedPipeline,
};

/// A textured quad at a node. It ignores lights and exposure, but is fogged and tone-mapped unless it is an
/// [`Overlay`](crate::Overlay). Sprites with the same texture share a draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sprite {
    /// The sprite's texture. With `None`, the sprite is a plain rectangle.
    pub texture: Option<TextureId>,
    /// The UV rectangle of the texture that is shown: left, top, right and bottom, from 0 to 1.
    pub region: Vec4,
    /// The sprite's height.
    pub height: Size,
    /// The sprite's width divided by its height. With `None`, it is that of the texture's region.
    pub aspect: Option<f32>,
    /// The point of the sprite that lies at the node, from (0, 0) at its top left to (1, 1).
    pub anchor: Vec2,
    /// The billboard mode.
    pub facing: Facing,
    /// A tint that multiplies the texture's colour and alpha.
    pub color: Vec4,
    /// Whether the sprite blends additively, as a glow does.
    pub is_additive: bool,
    /// Whether the sprite shows through occluders.
    pub is_on_top: bool,
}

setters!(Sprite: texture: TextureId, region: Vec4, aspect: f32, anchor: Vec2, facing: Facing, color: Vec4);

impl Sprite {
    /// A white square that faces the camera.
    pub fn new(height: Size) -> Self {
        Self {
            texture: None,
            region: Vec4::new(0.0, 0.0, 1.0, 1.0),
            height,
            aspect: None,
            anchor: Vec2::splat(0.5),
            facing: Facing::Camera,
            color: Vec4::ONE,
            is_additive: false,
            is_on_top: false,
        }
    }

    /// Makes the sprite blend additively.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Makes the sprite show through occluders.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }

    fn width(&self, view: &View) -> Result<f32> {
        let texels = self
            .texture
            .map(|id| view.scene().texture(id))
            .transpose()?
            .map_or([1; 2], |texture| texture.image.size());
        let shown =
            (self.region.zw() - self.region.xy()).abs() * Vec2::from(texels.map(|length| length as f32));
        Ok(self.aspect.unwrap_or(shown.x / shown.y.max(1e-6)))
    }
}

impl Drawable for Sprite {
    type State = TexturedPipeline;

    fn check(&self) -> Result<()> {
        self.height.check("a sprite's height must be finite, and not negative")?;
        ensure(
            self.region.is_finite()
                && self.anchor.is_finite()
                && self.color.is_finite()
                && self.aspect.is_none_or(f32::is_finite),
            "a sprite's region, anchor, colour and aspect must be finite",
        )
    }

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.texture.into_iter()
    }

    fn create(gpu: &Gpu) -> Result<TexturedPipeline> {
        TexturedPipeline::new(gpu, embedded!("quads"))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        draw_in_scene(all, state, view)
    }
}

impl UnlitDrawable for Sprite {
    fn is_marker(&self) -> bool {
        self.is_on_top || matches!(self.height, Size::Screen(_))
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        pipeline: &TexturedPipeline,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>> {
        let (mut quads, mut draws, mut draw_indices) = (Vec::new(), Vec::new(), FxHashMap::default());
        let frustum = view.frustum();
        for &(placement, sprite) in all {
            let billboard = Billboard::new(view, placement, sprite.facing, sprite.height);
            let size = Vec2::new(sprite.width(view)?, 1.0);
            let (top_left, number) = (-sprite.anchor * size, quads.len() as u32);
            let radius = billboard.bounding_radius(top_left, size);
            if frustum.distance_if_seen(billboard.origin.extend(radius)).is_none() && !view.is_warm_up() {
                continue;
            }
            let Some(sampled) = pipeline.sampled_texture(view, sprite.texture)? else { continue };
            let draw_index = *draw_indices.entry(sprite.texture).or_insert_with(|| {
                draws.push(Blended::new("sprites", pipeline.desc.clone(), 6).read("image", &sampled.texture));
                draws.len() - 1
            });
            draws[draw_index].push(billboard.origin, radius, number..number + 1);
            quads.push(Quad {
                is_premultiplied: sampled.is_premultiplied,
                coverage: f32::from(!sprite.is_additive),
                is_on_top: sprite.is_on_top.into(),
                region: sprite.region,
                color: sprite.color,
                ..billboard.quad(top_left, size)
            });
        }
        if quads.is_empty() {
            return Ok(draws);
        }
        let quads = view.data(&quads)?;
        Ok(draws.into_iter().map(|draw| draw.read("quads", quads.clone())).collect())
    }
}
