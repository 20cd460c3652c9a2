//! Shows, renders and benchmarks scenes.

fn main() -> std::process::ExitCode {
    // Without this variable, as in most containers, libwayland prints an error each time that a driver looks for
    // a compositor. A folder that does not exist gives the same answer quietly.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[allow(unsafe_code, reason = "no other thread has started, so none can be reading the environment")]
        unsafe {
            std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent");
        }
    }
    viewer::main()
}
