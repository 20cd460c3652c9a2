//! Text in the world. `font` shapes it, `field` makes each glyph a signed distance field, and `atlas` holds those.

mod atlas;
mod field;
mod font;

use std::cell::RefCell;

use atlas::Atlas;
use engine_render::{Blended, Result, View};
use engine_resources::{Gpu, PipelineDesc};
use engine_scene::{NodeId, Scene};
use font::Layout;
pub use font::{Font, FontError};
use glam::{Affine3A, Vec2, Vec4};

use crate::{
    Facing, Size,
    attached::Drawn,
    ensure,
    overlay::{Flat, in_scene},
    quads::{Quad, Sheet},
};

const MOST_BYTES: usize = 16_384;

/// Where shorter lines lie within the longest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Align {
    Left,
    #[default]
    Center,
    Right,
}

/// Text at a node, sharp at any size. It is unlit and unexposed, but fogged and tone-mapped unless it is an [`Overlay`](crate::Overlay).
/// All of it shares a draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Text {
    /// Up to 16,384 bytes. It breaks only at its line ends.
    pub content: String,
    /// What it is set in.
    pub font: Font,
    /// The font's em.
    pub size: Size,
    /// The point of its box that lies at the node, from (0, 0) at the top left to (1, 1).
    pub anchor: Vec2,
    /// How its lines lie.
    pub align: Align,
    /// Which way it is turned.
    pub facing: Facing,
    /// With its alpha.
    pub color: Vec4,
    /// The colour of a border around each letter, of a fourteenth of the em. It starts with an alpha of 0.
    pub border: Vec4,
    /// Whether it shows through walls.
    pub is_on_top: bool,
    layout: Option<Layout>,
}

setters!(Text: anchor: Vec2, align: Align, facing: Facing, color: Vec4, border: Vec4);

impl Text {
    /// White, and facing the camera.
    pub fn new(content: impl Into<String>, font: &Font, size: Size) -> Self {
        Self {
            content: content.into(),
            font: font.clone(),
            size,
            anchor: Vec2::splat(0.5),
            align: Align::Center,
            facing: Facing::Camera,
            color: Vec4::ONE,
            border: Vec4::ZERO,
            is_on_top: false,
            layout: None,
        }
    }

    /// Has it show through walls.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }
}

/// Returns whether every glyph had room in the atlas.
fn add_glyphs(
    all: &[(Affine3A, &Text)],
    view: &View,
    atlas: &mut Atlas,
    draw: &mut Blended,
    quads: &mut Vec<Quad>,
) -> Result<bool> {
    let (mut had_room, frustum) = (true, view.frustum());
    for &(placement, text) in all {
        let Some(layout) = &text.layout else { continue };
        let (sheet, top_left) =
            (Sheet::new(view, placement, text.facing, text.size), -text.anchor * layout.size);
        let (start, reach) = (quads.len(), sheet.reach(top_left - 0.5, layout.size + 1.0));
        if frustum.distance_if_seen(sheet.origin.extend(reach)).is_none() && !view.is_warm_up() {
            continue;
        }
        layout
            .missing
            .into_iter()
            .for_each(|letter| view.gpu().warn_once(format!("a font has no glyph for {letter:?}")));
        for &(glyph, pen) in &layout.glyphs {
            let tile = atlas.tile(view.gpu(), &text.font, glyph)?;
            had_room &= tile.is_some();
            quads.extend(tile.filter(|tile| tile.size != Vec2::ZERO).map(|tile| Quad {
                cover: 1.0,
                is_on_top: text.is_on_top.into(),
                region: tile.texels,
                color: text.color,
                ..sheet.quad(top_left + pen + tile.offset, tile.size)
            }));
        }
        if text.border.w > 0.0 {
            // All borders come first, so that none covers the letter before it.
            let end = quads.len();
            quads.extend_from_within(start..);
            quads[start..end]
                .iter_mut()
                .for_each(|quad| (quad.color, quad.border) = (Vec4::ZERO, text.border));
        }
        draw.push(sheet.origin, reach, start as u32..quads.len() as u32);
    }

    Ok(had_room)
}

impl Drawn for Text {
    type State = (PipelineDesc, RefCell<Atlas>);

    fn check(&self) -> Result<()> {
        self.size.check("a text's size must be finite, and not negative")?;
        ensure(self.content.len() <= MOST_BYTES, "a text can have at most 16,384 bytes")?;
        ensure(
            self.anchor.is_finite() && self.color.is_finite() && self.border.is_finite(),
            "a text's anchor and colours must be finite",
        )
    }

    fn follow(&mut self, _: NodeId, _: &mut Scene) -> Result<()> {
        self.layout.take_if(|layout| !layout.is_of(&self.font, &self.content, self.align));
        self.layout.get_or_insert_with(|| self.font.lay_out(&self.content, self.align));
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<Self::State> {
        let desc =
            PipelineDesc::new(embedded!("quads")).module("quad", embedded!("quad")).flag("glyphs", true);
        Ok((desc, Atlas::new(gpu)?.into()))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        in_scene(all, state, view)
    }
}

impl Flat for Text {
    fn is_marker(&self) -> bool {
        self.is_on_top || matches!(self.size, Size::Screen(_))
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        (desc, atlas): &Self::State,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>> {
        let atlas = &mut *atlas.borrow_mut();
        let (draw, mut quads) = loop {
            let (mut draw, mut quads) = (Blended::new("text", desc.clone(), 6), Vec::new());
            if add_glyphs(all, view, atlas, &mut draw, &mut quads)?
                || !atlas.make_room(view.gpu(), view.frame_number())?
            {
                break (draw, quads);
            }
        };
        if quads.is_empty() && !view.is_warm_up() {
            return Ok(Vec::new());
        }
        // A warm-up draws the first, whatever there is.
        quads.push(bytemuck::Zeroable::zeroed());
        Ok(vec![draw.read("quads", view.data(&quads)?).read("image", atlas.texture())])
    }
}
