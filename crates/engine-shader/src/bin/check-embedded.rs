//! `check-embedded FILE...` checks the shader files of a game that `engine-ship` is building. It fails only if a file is
//! wrong however the game uses it.

use std::process::ExitCode;

use engine_shader::{Shader, check_alone};

fn main() -> ExitCode {
    let mut outcome = ExitCode::SUCCESS;
    for file in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&file).map_err(|error| format!("{file}: {error}"));
        match text.and_then(|text| check_alone(&Shader::new(&file, text)).map_err(|error| error.to_string()))
        {
            Ok(Some(violations)) => violations.iter().for_each(|violation| eprintln!("warning: {violation}")),
            Ok(None) => eprintln!(
                "note: {file} depends on how the game uses it, so only a run on a desktop checks all of it"
            ),
            Err(error) => {
                eprintln!("error: {error}");
                outcome = ExitCode::FAILURE;
            }
        }
    }
    outcome
}
