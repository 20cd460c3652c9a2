//! A glyph as a signed distance field (Green, 2007).

use glam::{UVec2, Vec2};
use skrifa::{
    GlyphId, MetadataProvider,
    instance::{LocationRef, Size},
    outline::{DrawSettings, OutlinePen, pen::ControlBoundsPen},
};

use super::font::Face;

/// The size of an em, in texels, unless a glyph would be too large at that.
const EM: f32 = 48.0;
/// The distance from the outline, in texels, at which a byte is 0 or 255.
const SPREAD: f32 = 6.0;
/// A glyph with a longer side or a greater area than this gets fewer texels for an em.
const MAX_SIDE: f32 = 8.0 * EM;
const MAX_AREA: f32 = 6.0 * EM * EM;

/// A glyph's distance field, top row first. A space has none.
#[derive(Debug)]
pub(super) struct DistanceField {
    /// The offset from the pen to the field's top left.
    pub(super) offset: Vec2,
    pub(super) size: UVec2,
    pub(super) bytes: Vec<u8>,
    pub(super) texels_in_em: f32,
}

/// An outline flattened to straight edges, with y running down.
#[derive(Default)]
struct Edges {
    all: Vec<[Vec2; 2]>,
    start: Vec2,
    pen: Vec2,
}

impl Edges {
    fn add_line(&mut self, point: Vec2) {
        let from = std::mem::replace(&mut self.pen, point);
        // Edges are split, since a short one is either wholly covered by another contour or hardly at all.
        let steps = (from.distance(point).min(MAX_SIDE) / 3.0).ceil();
        let at = |step: u16| {
            if f32::from(step) == steps { point } else { from.lerp(point, f32::from(step) / steps) }
        };
        self.all.extend((0..steps as u16).map(|step| [at(step), at(step + 1)]));
    }

    fn add_cubic(&mut self, [b, c, d]: [Vec2; 3]) {
        let a = self.pen;
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        // This many segments keep the error within a twentieth of a texel.
        let steps = (15.0 * bend).sqrt().ceil().clamp(1.0, 32.0);
        for t in (1..=steps as u8).map(|step| f32::from(step) / steps) {
            let middle = b.lerp(c, t);
            self.add_line(a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t));
        }
    }

    /// The x and the winding direction of each edge that crosses a row.
    fn crossings(&self, y: f32) -> impl Iterator<Item = (f32, i32)> {
        let crossing = self.all.iter().filter(move |[a, b]| (a.y <= y) != (b.y <= y));
        crossing
            .map(move |[a, b]| (a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x), if a.y < b.y { 1 } else { -1 }))
    }
}

/// Whether a point is inside the outline, by the non-zero winding rule.
fn is_inside(x: f32, crossings: impl Iterator<Item = (f32, i32)>) -> bool {
    crossings.filter(|&(at, _)| at > x).map(|(_, winding)| winding).sum::<i32>() != 0
}

impl OutlinePen for Edges {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        (self.start, self.pen) = (Vec2::new(x, -y), Vec2::new(x, -y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add_line(Vec2::new(x, -y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let (control, end) = (Vec2::new(cx, -cy), Vec2::new(x, -y));
        self.add_cubic([self.pen.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.add_cubic([Vec2::new(cx0, -cy0), Vec2::new(cx1, -cy1), Vec2::new(x, -y)]);
    }

    fn close(&mut self) {
        self.add_line(self.start);
    }
}

impl DistanceField {
    pub(super) fn of(face: &Face, glyph: GlyphId) -> Option<Self> {
        let outline = face.file()?.outline_glyphs().get(glyph)?;
        let at = |em| DrawSettings::unhinted(Size::new(em), LocationRef::default());
        let (mut bounds, mut edges) = (ControlBoundsPen::new(), Edges::default());
        outline.draw(at(EM), &mut bounds).ok()?;
        let size =
            bounds.bounding_box().map(|all| Vec2::new(all.x_max - all.x_min, all.y_max - all.y_min))?;
        let shrinking = ((MAX_SIDE - 2.0 * SPREAD - 2.0) / size.max_element())
            .min((MAX_AREA / size.element_product()).sqrt());
        let texels_in_em = EM * shrinking.min(1.0);
        outline.draw(at(texels_in_em), &mut edges).ok()?;
        edges.close();
        (!edges.all.is_empty()).then(|| Self { texels_in_em, ..Self::around(&edges) })
    }

    fn around(edges: &Edges) -> Self {
        let points = edges.all.as_flattened().iter().copied();
        let offset = (points.clone().fold(Vec2::MAX, Vec2::min) - SPREAD).floor();
        let size = (points.fold(Vec2::MIN, Vec2::max) + SPREAD - offset)
            .ceil()
            .min(Vec2::splat(MAX_SIDE))
            .as_uvec2();
        let mut nearest_squared = vec![SPREAD * SPREAD; size.element_product() as usize];
        // Contours may overlap, as those of variable fonts do.
        let is_border = |[a, b]: &&[Vec2; 2]| {
            let aside = (*b - *a).perp().normalize_or_zero() * 0.05;
            ![aside, -aside]
                .map(|aside| a.midpoint(*b) + aside)
                .iter()
                .all(|at| is_inside(at.x, edges.crossings(at.y)))
        };
        for [a, b] in edges.all.iter().filter(is_border).map(|edge| edge.map(|end| end - offset)) {
            let (low, high) =
                ((a.min(b) - SPREAD).as_uvec2(), (a.max(b) + SPREAD).ceil().as_uvec2().min(size));
            for texel in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| UVec2::new(x, y))) {
                let (point, least) =
                    (texel.as_vec2() + 0.5, &mut nearest_squared[(texel.y * size.x + texel.x) as usize]);
                let along = ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
                *least = least.min(point.distance_squared(a.lerp(b, along)));
            }
        }
        let mut bytes = Vec::with_capacity(nearest_squared.len());
        for (y, row) in nearest_squared.chunks(size.x as usize).enumerate() {
            let crossings = Vec::from_iter(edges.crossings(offset.y + y as f32 + 0.5));
            bytes.extend(row.iter().enumerate().map(|(x, squared)| {
                let side =
                    if is_inside(offset.x + x as f32 + 0.5, crossings.iter().copied()) { 1.0 } else { -1.0 };
                (127.5 + 127.5 * side * squared.sqrt() / SPREAD).round() as u8
            }));
        }
        Self { offset, size, bytes, texels_in_em: EM }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_overlapping_squares_have_no_edge_between_them() {
        let mut edges = Edges::default();
        for left in [0.0, 15.0] {
            edges.move_to(left, 0.0);
            [(18.0, 0.0), (18.0, -18.0), (0.0, -18.0)]
                .into_iter()
                .for_each(|(x, y)| edges.line_to(left + x, y));
        }
        edges.close();
        let sdf = DistanceField::around(&edges);
        assert_eq!((sdf.offset, sdf.size), (Vec2::splat(-6.0), UVec2::new(45, 30)));
        let row = &sdf.bytes[15 * 45..][..45];
        // Texel centres lie 0.5 either side of the left edge, and a texel is 21.25 steps.
        assert_eq!((row[5], row[6]), (117, 138));
        assert!(row[12..33].iter().all(|&byte| byte == 255), "{row:?}");
    }
}
