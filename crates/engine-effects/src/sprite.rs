use engine_render::{Blended, Result, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, TextureId};
use glam::{Affine3A, Vec2, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use crate::{
    Facing, Size,
    attached::Drawn,
    ensure,
    overlay::{Flat, in_scene},
    picture::Painter,
    quads::{Quad, Sheet},
};

/// A flat picture at a node. It is unlit and unexposed, but fogged and tone-mapped unless it is an [`Overlay`](crate::Overlay).
/// Those of one texture share a draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sprite {
    /// With none, it is a plain rectangle.
    pub texture: Option<TextureId>,
    /// The part of the texture that shows: its left, top, right and bottom, from 0 to 1.
    pub region: Vec4,
    /// Its height.
    pub height: Size,
    /// Its width over its height. With `None`, that of what it shows.
    pub aspect: Option<f32>,
    /// The point of it that lies at the node, from (0, 0) at its top left to (1, 1).
    pub anchor: Vec2,
    /// Which way it is turned.
    pub facing: Facing,
    /// Multiplies the texture's colour and alpha.
    pub color: Vec4,
    /// Whether it only adds light, as a glow does.
    pub is_additive: bool,
    /// Whether it shows through walls.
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

    /// Has it only add light.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Has it show through walls.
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

impl Drawn for Sprite {
    type State = Painter;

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

    fn create(gpu: &Gpu) -> Result<Painter> {
        Painter::new(gpu, embedded!("quads"))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        in_scene(all, state, view)
    }
}

impl Flat for Sprite {
    fn is_marker(&self) -> bool {
        self.is_on_top || matches!(self.height, Size::Screen(_))
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        painter: &Painter,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>> {
        let (mut quads, mut draws, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
        for &(placement, sprite) in all {
            let Some(picture) = painter.picture(view, sprite.texture)? else { continue };
            let place = *places.entry(sprite.texture).or_insert_with(|| {
                draws.push(Blended::new("sprites", painter.desc.clone(), 6).read("image", &picture.texture));
                draws.len() - 1
            });
            let (sheet, size) = (
                Sheet::new(view, placement, sprite.facing, sprite.height),
                Vec2::new(sprite.width(view)?, 1.0),
            );
            let (top_left, number) = (-sprite.anchor * size, quads.len() as u32);
            draws[place].push(sheet.origin, sheet.reach(top_left, size), number..number + 1);
            quads.push(Quad {
                is_premultiplied: picture.is_premultiplied,
                cover: f32::from(!sprite.is_additive),
                is_on_top: sprite.is_on_top.into(),
                region: sprite.region,
                color: sprite.color,
                ..sheet.quad(top_left, size)
            });
        }
        if quads.is_empty() {
            return Ok(draws);
        }
        let quads = view.data(&quads)?;
        Ok(draws.into_iter().map(|draw| draw.read("quads", quads.clone())).collect())
    }
}
