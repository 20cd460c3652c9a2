//! Shadow map caching: still casters stay in a kept map. Only the part that moving casters have touched is erased and
//! drawn again.

use engine_resources::{CompareFunction, DepthState, PipelineDesc, Resource};
use engine_scene::ViewCamera;
use glam::{Mat4, UVec2, Vec2};

use super::map::{Coverage, Map};
use engine_render::{DrawList, Footprint, Result, Slot, View};

/// The slope-scaled bias: a caster is pushed back by what it recedes over this many texels. With more, the filter would
/// miss a thin wall at a join.
const SLOPE_BIAS: f32 = 1.0;

/// What a map was last drawn with.
struct LastDrawn {
    corner: [u32; 2],
    footprint: Footprint,
    /// Whether most of the map had changed.
    was_busy: bool,
    /// Whether the map has all casters. If not, it lacks those whose shadows the view could not see.
    is_complete: bool,
}

struct MapPatch {
    viewport: [u32; 4],
    scissor: [u32; 4],
    camera: Resource,
    casters: DrawList,
}

fn casting() -> PipelineDesc {
    PipelineDesc::new(engine_shaders::SHADOWS)
        .depth(DepthState::test_and_write(CompareFunction::Greater).bias(-2, -SLOPE_BIAS))
}

fn erasing() -> PipelineDesc {
    PipelineDesc::new(engine_shaders::ERASE_DEPTH).depth(DepthState::test_and_write(CompareFunction::Always))
}

/// Uses every pipeline that any map could need.
pub(super) fn warm_up(view: &mut View, layer: Slot, has_suns: bool, has_lamps: bool) -> Result<()> {
    let casters = view.casters_for(&{ *view.camera() }, f32::INFINITY)?;
    view.render("shadows").depth(layer).fullscreen(erasing())?;
    let lists = [has_suns.then(|| casters.clone().blocking_sun()), has_lamps.then_some(casters)];
    view.render("shadows")
        .depth(layer)
        .record(move |draw| lists.iter().flatten().try_for_each(|casters| draw.depths(casters, &casting())))
}

/// The camera that sees only a rectangle of another's picture.
fn cropped(camera: &ViewCamera, [x, y, width, height]: [u32; 4]) -> ViewCamera {
    let (whole, size) = (UVec2::from(camera.size).as_vec2(), UVec2::new(width, height).as_vec2());
    let center = ((UVec2::new(x, y).as_vec2() * 2.0 + size) / whole - 1.0) * Vec2::new(1.0, -1.0);
    let mut camera = *camera;
    camera.view_to_clip = Mat4::from_scale((whole / size).extend(1.0))
        * Mat4::from_translation(-center.extend(0.0))
        * camera.view_to_clip;
    camera
}

/// What the map will hold, and what must be drawn for that.
fn plan_map(view: &mut View, map: &Map, held: Option<&LastDrawn>) -> Result<(LastDrawn, Option<MapPatch>)> {
    let Map { camera, corner, coverage, .. } = map;
    let reach = if let Coverage::Range(range) = coverage { *range } else { f32::INFINITY };
    let whole @ [.., width, height] = [0, 0, camera.size[0], camera.size[1]];
    let footprint = view.footprint(camera, reach, held.map(|held| &held.footprint));
    let changed = held.map_or(Some(whole), |held| footprint.changed_since(&held.footprint));
    let is_busy = changed.is_some_and(|[.., across, down]| across * down > width * height / 2);
    let stale = if is_busy || held.is_some_and(|held| !held.is_complete) { Some(whole) } else { changed };
    let mut now = LastDrawn { corner: *corner, footprint, was_busy: is_busy, is_complete: true };
    let Some(stale) = stale else { return Ok((now, None)) };
    let casters = match coverage {
        // The map is unlikely to last, so it need serve only this view.
        Coverage::Slice { distances, margin } if is_busy && held.is_some_and(|held| held.was_busy) => {
            now.is_complete = false;
            view.casters_into(camera, distances.clone(), *margin)?
        }
        _ => view.casters_for(&cropped(camera, stale), reach)?,
    };
    let casters = if matches!(coverage, Coverage::Slice { .. }) { casters.blocking_sun() } else { casters };
    let [viewport, scissor] =
        [whole, stale].map(|[x, y, width, height]| [corner[0] + x, corner[1] + y, width, height]);
    Ok((now, Some(MapPatch { viewport, scissor, camera: view.camera_uniform(camera)?, casters })))
}

/// Brings one layer up to date.
pub(super) fn draw_layer(view: &mut View, layer: Slot, maps: &[Map]) -> Result<()> {
    let earlier: Vec<LastDrawn> = view.take_note(layer)?.unwrap_or_default();
    let plan = |map: &Map| plan_map(view, map, earlier.iter().find(|held| held.corner == map.corner));
    let (held, patches): (Vec<_>, Vec<_>) = maps.iter().map(plan).collect::<Result<_>>()?;
    view.leave_note(layer, held)?;
    let keeps_any =
        patches.iter().any(|patch| patch.as_ref().is_none_or(|patch| patch.scissor != patch.viewport));
    if keeps_any && patches.iter().all(Option::is_none) {
        return Ok(());
    }
    let step = view.render("shadows").depth(layer);
    (if keeps_any { step } else { step.cleared() }).record(move |draw| {
        let (desc, eraser) = (casting(), draw.gpu().pipeline(&erasing())?);
        // Setting the pipeline compiles it now, and not when something first moves.
        draw.set_pipeline(&eraser)?;
        patches.into_iter().flatten().try_for_each(|MapPatch { viewport, scissor, camera, casters }| {
            draw.pass().set_viewport(viewport)?;
            draw.pass().set_scissor(scissor)?;
            if keeps_any {
                draw.fullscreen(&eraser)?;
            }
            draw.bind("camera", camera);
            draw.depths(&casters, &desc)
        })
    })
}
