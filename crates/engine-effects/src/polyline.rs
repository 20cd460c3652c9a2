use bytemuck::{Pod, Zeroable};
use engine_render::{Blended, Result, View};
use engine_resources::{Gpu, PipelineDesc};
use engine_scene::{Bounds, NodeId};
use glam::{Affine3A, Vec3, Vec4};

use crate::{
    Size,
    attached::Drawable,
    ensure,
    overlay::{UnlitDrawable, draw_in_scene},
};

/// A wide, anti-aliased line through some points, with round joins and caps. It ignores lights and exposure, but is
/// fogged and tone-mapped unless it is an [`Overlay`](crate::Overlay).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Polyline {
    /// The line's points, in its node's space. With fewer than two, nothing is drawn.
    pub points: Vec<Vec3>,
    /// The line's width. Below a pixel, the line gets fainter instead of thinner.
    pub width: Size,
    /// The line's colour and alpha.
    pub color: Vec4,
    /// Whether the line shows through occluders.
    pub is_on_top: bool,
}

setters!(Polyline: color: Vec4);

impl Polyline {
    /// A white line.
    pub fn new(points: impl IntoIterator<Item = Vec3>, width: Size) -> Self {
        Self { points: points.into_iter().collect(), width, color: Vec4::ONE, is_on_top: false }
    }

    /// Makes the line show through occluders.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }
}

/// `Point` in `polyline.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    relative: Vec3,
    /// Bit 0 is set if a segment ends at this point, and bit 1 if one starts at it.
    joins: u32,
    color: Vec4,
    metres: f32,
    screen: f32,
    is_on_top: [f32; 2],
}

impl Drawable for Polyline {
    type State = PipelineDesc;

    fn check(&self) -> Result<()> {
        self.width.check("a line's width must be finite, and not negative")?;
        ensure(
            self.color.is_finite() && self.points.iter().all(|point| point.is_finite()),
            "a line's points and colour must be finite",
        )
    }

    fn create(_gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(embedded!("polyline")).module("quad", embedded!("quad")))
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        draw_in_scene(all, state, view)
    }
}

impl UnlitDrawable for Polyline {
    fn is_marker(&self) -> bool {
        self.is_on_top || matches!(self.width, Size::Screen(_))
    }

    fn gather<'f>(
        all: &[(Affine3A, &Self)],
        desc: &PipelineDesc,
        view: &mut View<'f>,
    ) -> Result<Vec<Blended<'f>>> {
        let (mut points, mut draw) = (Vec::new(), Blended::new("polylines", desc.clone(), 6));
        for (placement, line) in all.iter().filter(|(_, line)| line.points.len() > 1) {
            let (start, last) = (points.len(), line.points.len() - 1);
            let [metres, screen] = match line.width {
                Size::Metres(metres) => [metres, 0.0],
                Size::Screen(fraction) => [0.0, fraction],
            };
            points.extend(line.points.iter().enumerate().map(|(index, &point)| Point {
                relative: placement.transform_point3(point),
                joins: u32::from(index > 0) | u32::from(index < last) << 1,
                color: line.color,
                metres,
                screen,
                is_on_top: [line.is_on_top.into(); 2],
            }));
            let (center, radius) =
                Bounds::around(points[start..].iter().map(|point| point.relative)).sphere();
            let farthest = center - view.camera().view_to_world.z_axis.truncate() * radius;
            draw.push(
                center,
                radius + line.width.in_metres(view.camera(), farthest),
                start as u32..(start + last) as u32,
            );
        }
        if points.is_empty() && !view.is_warm_up() {
            return Ok(Vec::new());
        }
        // Padding, since a warm-up draws the first segment even if there is no line.
        points.extend([Point::zeroed(); 2]);
        Ok(vec![draw.read("points", view.data(&points)?)])
    }
}
