//! One game for a phone and a desktop: a finger turns the camera, and Back or Escape leaves. As a library it is an
//! Android app, which `docs/android.md` packages.

use engine_core::{Governor, prelude::*};

fn play(config: Config) -> anyhow::Result<()> {
    run(config, async |engine| {
        let model = engine.load("assets/robot.gltf").await?;
        let scene = engine.scene_mut();
        let robot = scene.spawn(&model)?;
        scene.animator_mut(robot)?.play("walk")?;
        (scene.ambient, scene.background) = (Vec3::splat(0.4), Background::Color(vec3(0.1, 0.2, 0.4)));
        scene.add(Node::sun(vec3(1.0, -2.0, -2.0), 4.0))?;
        let camera = scene.add(Node::camera(Camera::perspective(0.9, 0.1)))?;
        let mut orbit = Orbit::new(vec3(1.0, 1.4, 3.0), Vec3::Y * 0.9);
        engine.set_governor(Some(Governor::new(std::time::Duration::from_secs(1) / 60)));

        Ok(move |engine: &mut Engine, tick: &Tick| {
            if tick.input.was_pressed(KeyCode::Escape) {
                tick.exit();
            }
            orbit.update(&tick.input);
            Ok(engine.scene_mut().set_transform(camera, orbit.transform())?)
        })
    })
}

#[cfg(target_os = "android")]
#[allow(unsafe_code, reason = "the activity finds this function by its name")]
#[unsafe(no_mangle)]
fn android_main(app: engine_core::AndroidApp) {
    let outcome = play(Config::default().android(app));
    // Android may start the activity again in this process, and winit makes only one loop in each.
    std::process::exit(outcome.inspect_err(|error| eprintln!("{error:#}")).is_err().into());
}

#[cfg_attr(target_os = "android", allow(dead_code, reason = "an app starts in `android_main`"))]
fn main() -> anyhow::Result<()> {
    play(Config::default().title("android").size(390, 760))
}
