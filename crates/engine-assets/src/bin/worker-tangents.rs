//! The program of a shipped site's `tangents` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Tangents>();
}
