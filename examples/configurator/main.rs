//! A product on a transparent canvas, within a page that scrolls. HTML buttons drive it: `cargo xtask web configurator`.

#[cfg(target_arch = "wasm32")]
mod mug;
#[cfg(target_arch = "wasm32")]
pub mod page;

fn main() {
    #[cfg(not(target_arch = "wasm32"))]
    println!("This example is a web page: run `cargo xtask web configurator`.");
}
