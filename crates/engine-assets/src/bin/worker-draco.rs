//! The program of a shipped site's `draco` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Draco>();
}
