//! The program of a shipped site's `hdr` worker.

fn main() {
    engine_site::serve::<engine_assets::tasks::Hdr>();
}
