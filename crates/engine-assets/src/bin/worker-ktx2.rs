//! The program of a shipped site's `ktx2` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Ktx2>();
}
