//! Rain on a pond. A kernel steps the waves, by compute or at the fallback level by a fragment pass, and the water's
//! material reads them.

use engine_core::{
    effects::{Kernel, Mirror},
    prelude::*,
};

/// `SIDE` in `waves.wesl`: the cells along a side of the pond.
const SIDE: u16 = 128;
const STEP_SECONDS: f32 = 1.0 / 60.0;

/// Where the drop of a step falls, in cells, and in z how deep it goes. Most steps have none.
fn drop_at(step: u32) -> Vec4 {
    let place = (vec2(0.754_877_7, 0.569_840_3) * (step / 12 + 1) as f32).fract();
    ((place * 0.6 + 0.2) * f32::from(SIDE))
        .extend(if step.is_multiple_of(12) { 0.06 } else { 0.0 })
        .extend(0.0)
}

fn main() -> anyhow::Result<()> {
    run(examples::config("pond"), async |engine| {
        let scene = engine.scene_mut();
        examples::stage(scene, vec3(0.0, 2.0, 5.5))?;
        for (x, color) in
            [(-1.8, vec3(0.8, 0.05, 0.05)), (0.0, vec3(0.05, 0.7, 0.1)), (1.8, vec3(0.9, 0.7, 0.05))]
        {
            examples::add(
                scene,
                Mesh::cylinder(0.35, 0.25, 2.4, 24, 1),
                Material::dielectric(color, 0.6),
                vec3(x, 1.2, -2.6),
            )?;
        }

        let waves = scene.add_array(vec![Vec4::ZERO; usize::from(SIDE).pow(2)])?;
        let rippled = custom_material!("water.wesl", "waves.wesl").array("waves", waves).reach(0.1);
        let mut water = Material::dielectric(vec3(0.01, 0.04, 0.06), 0.05).custom(rippled);
        water.ior = 2.0;
        let pond = examples::add(scene, Mesh::grid(6.0, SIDE - 1), water, Vec3::Y * 0.1)?;
        engine.attach(pond, Mirror::default())?;

        let step = shader!("step.wesl").with_module("waves", shader!("waves.wesl"));
        let kernel = engine.add_built_in(Kernel::new(step, waves, Vec4::ZERO).read("before", waves))?;
        engine.pass_mut(kernel)?.steps = 0;

        let mut steps = 0;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            let due = ((tick.seconds / STEP_SECONDS) as u32).saturating_sub(steps);
            let kernel = engine.pass_mut(kernel)?;
            // A slow frame takes up to four steps, and any drop that falls in them.
            let drops = (steps..steps + due).map(drop_at).find(|drop| drop.z > 0.0).unwrap_or_default();
            kernel.queue_steps(due.min(4 - kernel.queued_steps()));
            kernel.settings = drops.with_z(drops.z / kernel.queued_steps().max(1) as f32);
            steps += due;
            Ok(())
        })
    })
}
