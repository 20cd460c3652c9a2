//! The program of a shipped site's `meshopt` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Meshopt>();
}
