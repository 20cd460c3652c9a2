//! `cargo fuzz run --sanitizer none load CORPUS` looks for a file that crashes the loader.
//! `cargo run -p fuzz FILE...` tries files again.
#![cfg_attr(fuzzing, no_main)]

use engine_assets::{LoadOptions, Source, load_model};
use engine_scene::Scene;

fn load(bytes: &[u8]) {
    let (mut options, mut scene) = (LoadOptions::default(), Scene::default());
    options.max_bytes = 16 << 20;
    let Ok(model) = pollster::block_on(load_model(Source::bytes("fuzzed", bytes), &options)) else { return };
    let root = scene.spawn(&model).expect("a model that loads can be spawned");
    for clip in model.clips() {
        scene.animator_mut(root).and_then(|animator| animator.play(clip.name())).expect("its clips play");
    }
    scene.advance(0.4);
    scene.bounds();
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| load(bytes));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|bytes| load(&bytes)))
}
