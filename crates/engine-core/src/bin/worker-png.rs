//! The program of a shipped site's `png` worker.

fn main() {
    engine_site::serve::<engine_core::EncodePng>();
}
