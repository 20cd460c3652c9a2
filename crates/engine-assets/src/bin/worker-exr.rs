//! The program of a shipped site's `exr` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Exr>();
}
