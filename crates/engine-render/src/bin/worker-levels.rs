//! The program of a shipped site's `levels` worker.

fn main() {
    engine_site::serve::<engine_render::LevelsTask>();
}
