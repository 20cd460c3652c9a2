//! The program of a shipped site's `raster` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Raster>();
}
