use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use engine_render::{Blended, Result, View};
use engine_resources::{Gpu, PipelineDesc};
use engine_scene::{Bounds, NodeId};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::{
    Size,
    attached::Drawable,
    ensure,
    geometry_store::{Geometry, GeometryStore, StoredVertex},
    overlay::{UnlitDrawable, draw_in_scene},
};

const MAX_POINTS: usize = 1_000_000;

/// A wide, anti-aliased line through some points, with round joins and caps. It ignores lights and exposure, but is
/// fogged and tone-mapped unless it is an [`Overlay`](crate::Overlay).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Polyline {
    /// The line's points, in its node's space: up to a million. With fewer than two, nothing is drawn.
    pub points: Vec<Vec3>,
    /// The line's width. Below a pixel, the line gets fainter instead of thinner.
    pub width: Size,
    /// The line's colour and alpha.
    pub color: Vec4,
    /// Whether the line shows through occluders.
    pub is_on_top: bool,
    /// `points` as the GPU reads them, and their bounds.
    stored: Option<(Geometry<Point>, Bounds)>,
}

setters!(Polyline: color: Vec4);

impl Polyline {
    /// A white line.
    pub fn new(points: impl IntoIterator<Item = Vec3>, width: Size) -> Self {
        Self { points: points.into_iter().collect(), width, color: Vec4::ONE, is_on_top: false, stored: None }
    }

    /// Makes the line show through occluders.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }
}

/// `Point` in `polyline.wesl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Point {
    position: Vec3,
    /// Bit 0 is set if a segment ends at this point, and bit 1 if one starts at it. The line's slot is above them.
    joins_and_slot: u32,
}

impl StoredVertex for Point {
    fn in_slot(self, slot: u32) -> Self {
        Self { joins_and_slot: self.joins_and_slot | slot << 2, ..self }
    }
}

/// `Line` in `polyline.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LineRecord {
    rows: [Vec4; 3],
    color: Vec4,
    metres: f32,
    screen: f32,
    is_on_top: [f32; 2],
}

impl Drawable for Polyline {
    type State = (PipelineDesc, RefCell<GeometryStore>);

    fn check(&self) -> Result<()> {
        self.width.check("a line's width must be finite, and not negative")?;
        ensure(self.points.len() <= MAX_POINTS, "a line can have at most a million points")?;
        ensure(
            self.color.is_finite() && self.points.iter().all(|point| point.is_finite()),
            "a line's points and colour must be finite",
        )
    }

    fn rebuild(&mut self) {
        let positions = |stored: &Geometry<Point>| {
            stored.vertices.iter().map(|point| point.position).eq(self.points.iter().copied())
        };
        if !self.stored.as_ref().is_some_and(|(stored, _)| positions(stored)) {
            let points = self.points.iter().enumerate().map(|(index, &position)| Point {
                position,
                joins_and_slot: u32::from(index > 0) | u32::from(index + 1 < self.points.len()) << 1,
            });
            self.stored =
                Some((Geometry::new(Vec::from_iter(points)), Bounds::around(self.points.iter().copied())));
        }
    }

    fn create(_gpu: &Gpu) -> Result<Self::State> {
        Ok((PipelineDesc::new(embedded!("polyline")).module("quad", embedded!("quad")), RefCell::default()))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        draw_in_scene(all, state, view)
    }
}

impl UnlitDrawable for Polyline {
    fn is_marker(&self) -> bool {
        self.is_on_top || matches!(self.width, Size::Screen(_))
    }

    /// A line's points are in its node's space, whatever the units of that are.
    fn placement(view: &View, node: NodeId) -> Option<Affine3A> {
        view.placement(node)
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        (desc, store): &Self::State,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>> {
        let (mut geometries, mut spheres, mut records) = (Vec::new(), Vec::new(), Vec::new());
        let frustum = view.frustum();
        for (placement, line) in all.iter().filter(|(_, line)| line.points.len() > 1 && !view.is_warm_up()) {
            let Some((geometry, bounds)) = &line.stored else { continue };
            let (center, radius) = bounds.transformed(placement).sphere();
            let farthest = center - view.camera().view_to_world.z_axis.truncate() * radius;
            let sphere = center.extend(radius + line.width.in_metres(view.camera(), farthest));
            if frustum.distance_if_seen(sphere).is_some() {
                geometries.push(geometry);
                spheres.push(sphere);
                records.push(line.record(*placement));
            }
        }
        if records.is_empty() && !view.is_warm_up() {
            store.borrow_mut().free_if_idle(view);
            return Ok(Vec::new());
        }
        let (stored, mut draw) =
            (store.borrow_mut().store(view, &geometries)?, Blended::new("polylines", desc.clone(), 6));
        for ((geometry, sphere), &first) in geometries.iter().zip(spheres).zip(&stored.first_vertices) {
            draw.push(sphere.truncate(), sphere.w, first..first + geometry.vertices.len() as u32 - 1);
        }
        // Padding, since a warm-up draws the first segment even if there is no line.
        records.push(LineRecord::zeroed());
        let draw = draw.read("points", stored.vertices).read("line_numbers", stored.record_numbers);
        Ok(vec![draw.read("lines", view.data(&records)?)])
    }
}

impl Polyline {
    fn record(&self, placement: Affine3A) -> LineRecord {
        let [metres, screen] = match self.width {
            Size::Metres(metres) => [metres, 0.0],
            Size::Screen(fraction) => [0.0, fraction],
        };
        let rows = [0, 1, 2].map(|row| Mat4::from(placement).row(row));
        LineRecord { rows, color: self.color, metres, screen, is_on_top: [self.is_on_top.into(); 2] }
    }
}
