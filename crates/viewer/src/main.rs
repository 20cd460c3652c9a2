//! Shows, renders and benchmarks scenes.

fn main() -> std::process::ExitCode {
    viewer::main()
}
