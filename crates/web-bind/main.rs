//! `web-bind PROGRAM.wasm FOLDER` does what `wasm-bindgen --target web --out-name game` does, always in the version that
//! the lock file has. It is apart from `xtask` because it is slow to build.

use anyhow::Context;

fn main() -> anyhow::Result<()> {
    let mut args = std::env::args_os().skip(1);
    let (program, folder) = args.next().zip(args.next()).context("usage: web-bind PROGRAM.wasm FOLDER")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(program).out_name("game").omit_default_module_path(false).web(true)?.generate(folder)
}
