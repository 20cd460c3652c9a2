//! Text in the world. `shaping` picks its glyphs from a `font`, `layout` places them, `sdf` turns each into a signed
//! distance field, and `atlas` packs the fields.

mod atlas;
mod font;
mod layout;
mod sdf;
mod shaping;

use std::cell::RefCell;

use atlas::{Atlas, Lookup};
use engine_render::{Blended, Result, View};
use engine_resources::{Gpu, PipelineDesc};
use engine_scene::NodeId;
pub use font::{Font, FontError};
use glam::{Affine3A, Vec2, Vec4};
use layout::{Layout, Style};

use crate::{
    Facing, Size,
    attached::Drawable,
    ensure,
    overlay::{UnlitDrawable, draw_in_scene},
    quads::{Billboard, Quad},
};

const MAX_BYTES: usize = 16_384;

/// The horizontal alignment of shorter lines within the longest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Align {
    Left,
    #[default]
    Center,
    Right,
}

/// Text at a node, sharp at any size. It ignores lights and exposure, but is fogged and tone-mapped unless it is an
/// [`Overlay`](crate::Overlay). All text shares a draw.
///
/// ```no_run
/// # use engine_effects::{Align, Font, Size, Text};
/// let latin = Font::new(std::fs::read("latin.ttf")?)?;
/// let font = latin.fallback(&Font::new(std::fs::read("arabic.ttf")?)?);
/// let sign = Text::new("The north gate is shut", &font, Size::Metres(0.2)).wrap(8.0).align(Align::Left);
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Text {
    /// The string, of up to 16,384 bytes, in any scripts and directions.
    pub content: String,
    /// The font that the text is set in.
    pub font: Font,
    /// The font size: the height of an em.
    pub size: Size,
    /// The point of the text's box that lies at the node, from (0, 0) at the top left to (1, 1).
    pub anchor: Vec2,
    /// The alignment of the text's lines.
    pub align: Align,
    /// The width in ems at which lines wrap. With `None`, they break only at newlines.
    pub wrap: Option<f32>,
    /// The billboard mode.
    pub facing: Facing,
    /// The text's colour and alpha.
    pub color: Vec4,
    /// The colour of an outline around each glyph, a fourteenth of an em wide. Its alpha is 0 by default.
    pub border: Vec4,
    /// Whether the text shows through occluders.
    pub is_on_top: bool,
    layout: Option<Layout>,
}

setters!(Text: anchor: Vec2, align: Align, wrap: f32, facing: Facing, color: Vec4, border: Vec4);

impl Text {
    /// White text that faces the camera.
    pub fn new(content: impl Into<String>, font: &Font, size: Size) -> Self {
        Self {
            content: content.into(),
            font: font.clone(),
            size,
            anchor: Vec2::splat(0.5),
            align: Align::Center,
            wrap: None,
            facing: Facing::Camera,
            color: Vec4::ONE,
            border: Vec4::ZERO,
            is_on_top: false,
            layout: None,
        }
    }

    /// Makes the text show through occluders.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }

    /// The width and height of the text's box, in ems.
    pub fn measure(&self) -> Vec2 {
        Layout::new(&self.content, self.style()).size
    }

    fn style(&self) -> Style {
        Style { font: self.font.clone(), align: self.align, wrap: self.wrap }
    }
}

/// Appends a quad for each glyph of the visible texts. Returns whether every glyph fitted in the atlas.
fn add_glyphs(
    all: &[(Affine3A, &Text)],
    view: &mut View,
    atlas: &mut Atlas,
    draw: &mut Blended,
    quads: &mut Vec<Quad>,
) -> Result<bool> {
    let (mut all_fitted, frustum) = (true, view.frustum());
    for &(placement, text) in all {
        let Some(layout) = &text.layout else { continue };
        let (billboard, top_left) =
            (Billboard::new(view, placement, text.facing, text.size), -text.anchor * layout.size);
        let (start, bounding_radius) =
            (quads.len(), billboard.bounding_radius(top_left - 0.5, layout.size + 1.0));
        if frustum.distance_if_seen(billboard.origin.extend(bounding_radius)).is_none() && !view.is_warm_up()
        {
            continue;
        }
        layout
            .missing
            .into_iter()
            .for_each(|letter| view.gpu().warn_once(format!("a font has no glyph for {letter:?}")));
        // In play, a warm-up leaves the frame's budget to the text that shows.
        for glyph in if view.is_warm_up() && view.must_spread_work() { &[][..] } else { &layout.glyphs } {
            match atlas.look_up(view, glyph)? {
                Lookup::Tile(tile) => quads.push(Quad {
                    coverage: 1.0,
                    is_on_top: text.is_on_top.into(),
                    region: tile.texels,
                    color: text.color,
                    ..billboard.quad(top_left + glyph.pen + tile.offset, tile.size)
                }),
                Lookup::Blank => {}
                Lookup::Later => view.keep_settling(),
                Lookup::NoRoom => all_fitted = false,
            }
        }
        if text.border.w > 0.0 {
            // All borders are drawn first, so that none covers the glyph before it.
            let end = quads.len();
            quads.extend_from_within(start..);
            quads[start..end]
                .iter_mut()
                .for_each(|quad| (quad.color, quad.border) = (Vec4::ZERO, text.border));
        }
        draw.push(billboard.origin, bounding_radius, start as u32..quads.len() as u32);
    }

    Ok(all_fitted)
}

impl Drawable for Text {
    type State = (PipelineDesc, RefCell<Atlas>);

    fn check(&self) -> Result<()> {
        self.size.check("a text's size must be finite, and not negative")?;
        ensure(self.content.len() <= MAX_BYTES, "a text can have at most 16,384 bytes")?;
        ensure(self.wrap.is_none_or(|width| width > 0.0), "the width at which a text wraps must be above 0")?;
        ensure(
            self.anchor.is_finite() && self.color.is_finite() && self.border.is_finite(),
            "a text's anchor and colours must be finite",
        )
    }

    fn rebuild(&mut self) {
        let style = self.style();
        self.layout.take_if(|layout| !layout.is_of(&self.content, &style));
        self.layout.get_or_insert_with(|| Layout::new(&self.content, style));
    }

    fn create(gpu: &Gpu) -> Result<Self::State> {
        let desc =
            PipelineDesc::new(embedded!("quads")).module("quad", embedded!("quad")).flag("glyphs", true);
        Ok((desc, Atlas::new(gpu)?.into()))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        draw_in_scene(all, state, view)
    }
}

impl UnlitDrawable for Text {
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
            if add_glyphs(all, view, atlas, &mut draw, &mut quads)? || !atlas.make_room(view)? {
                break (draw, quads);
            }
        };
        if quads.is_empty() && !view.is_warm_up() {
            return Ok(Vec::new());
        }
        // Padding, since a warm-up draws the first quad even if there is no text.
        quads.push(bytemuck::Zeroable::zeroed());
        Ok(vec![draw.read("quads", view.data(&quads)?).read("image", atlas.texture())])
    }
}
