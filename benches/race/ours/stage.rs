//! Sets up the scene that a page's query describes. The query is that of the peers' pages: `model`, `env`, `eye`,
//! `target`, `fov`, `shadows`, `aa` and `motion`. `preset=high` draws at High, with that preset's own shadows and
//! anti-aliasing.

use anyhow::{Context, Result, ensure};
use engine_core::{
    device::setting as query,
    prelude::*,
    render::passes::{ToneCurve, ToneMap},
};

use crate::query::{query_is, query_point, query_url};

/// One lap takes ten seconds.
const ORBIT_DEGREES_PER_SECOND: f32 = 36.0;

/// Returns what the page does in each frame.
pub(crate) async fn stage(
    engine: &mut Engine,
) -> Result<impl FnMut(&mut Engine, &Tick) -> Result<()> + use<>> {
    let (eye, target) = (query_point("eye")?, query_point("target")?);
    let fov = query("fov").map_or(Ok(45.0), |text| text.parse::<f32>()).context("`fov` is no number")?;
    ensure!(fov > 0.0 && fov < 180.0, "`fov` must be between 0 and 180 degrees, and is {fov}");
    ensure!(eye != target, "`eye` and `target` must differ");
    let speed = if query_is("motion", "orbit") { ORBIT_DEGREES_PER_SECOND.to_radians() } else { 0.0 };

    let renderer = engine.renderer_mut();
    if query_is("preset", "high") {
        renderer.set_quality(Quality::High);
    } else {
        renderer.set_quality(Quality::Low);
        let smoothing = if query_is("aa", "msaa") { Smoothing::Msaa } else { Smoothing::Off };
        renderer.pins.smoothing = Some(smoothing);
        renderer.pins.shadows = Some(!query_is("shadows", "off"));
    }
    engine.find_pass_mut::<ToneMap>()?.curve = ToneCurve::Neutral;

    let model = engine.load(query_url("model").context("the query has no `model`")?);
    let sky = query_url("env").map(|url| engine.load_environment(url));
    let model = model.await?;
    if let Some(sky) = sky {
        let sky = sky.await?;
        engine.scene_mut().environment = Some(sky);
    }
    let scene = engine.scene_mut();
    let lens = Camera::perspective(fov.to_radians(), eye.distance(target) / 100.0);
    let camera = scene.add(Node::camera(lens))?;
    let root = scene.spawn(&model)?;
    if let Some(clip) = model.clips().first() {
        scene.animator_mut(root)?.play(clip.name())?;
    }
    engine.look_through(camera);

    Ok(move |engine: &mut Engine, tick: &Tick| {
        let place = target + Quat::from_rotation_y(tick.seconds * speed) * (eye - target);
        Ok(engine.scene_mut().set_transform(camera, Transform::at(place).looking_at(target))?)
    })
}
