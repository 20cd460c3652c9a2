//! A page's query as a command line: `?show=gbuffer&view=normal&floor`.

use clap::{
    CommandFactory, Parser,
    builder::{BoolishValueParser, TypedValueParser},
    error::ContextKind,
};

use crate::cli::Cli;

const SUBJECT: &str = "show";

/// The one command that a page has beside the window.
const DOCTOR: &str = "doctor";

/// The engine reads these itself.
const ENGINE_SETTINGS: [&str; 4] =
    ["ENGINE_DEVICE", "ENGINE_SCREENSHOT", "WGPU_BACKEND", "WGPU_ADAPTER_NAME"];

/// Sites add these to the links that they show.
fn is_tracker(name: &str) -> bool {
    name.starts_with("utm_") || name.ends_with("clid")
}

fn note_on(name: &str) -> String {
    let refusal = Cli::try_parse_from(["viewer", &format!("--{name}")]).err();
    let similar = refusal.as_ref().and_then(|error| error.get(ContextKind::SuggestedArg));
    let advice = similar.map_or(format!("a scene or a file goes in \"{SUBJECT}\""), |flag| {
        format!("did you mean {:?}?", flag.to_string().trim_start_matches('-'))
    });
    format!("The address has {name:?}, which is not a flag: {advice}")
}

/// The flags, and a note on each item that is none, or has a bad value.
pub(crate) fn parse(items: &[(String, String)]) -> Result<(Cli, Vec<String>), clap::Error> {
    let (mut command, mut words, mut notes) = (Cli::command(), vec!["viewer".to_owned()], Vec::new());
    if let Some(doctor) =
        command.find_subcommand(DOCTOR).filter(|_| items.iter().any(|(name, _)| name == DOCTOR))
    {
        command = doctor.clone();
        words.push(DOCTOR.to_owned());
    }
    for (name, value) in items {
        let accepted = words.len();
        match command.get_arguments().find(|flag| flag.get_long() == Some(name)) {
            Some(_) if value.is_empty() => words.push(format!("--{name}")),
            Some(flag) if flag.get_action().takes_values() => words.push(format!("--{name}={value}")),
            Some(_) => match BoolishValueParser::new().parse_ref(&command, None, value.as_ref()) {
                Ok(is_on) => words.extend(is_on.then(|| format!("--{name}"))),
                Err(_) => notes.push(format!("In the address, {name:?} is true or false, and not {value:?}")),
            },
            None if [SUBJECT, DOCTOR].contains(&name.as_str())
                || ENGINE_SETTINGS.contains(&name.as_str())
                || is_tracker(name) => {}
            None => notes.push(note_on(name)),
        }
        if let Err(error) = Cli::try_parse_from(&words) {
            words.truncate(accepted);
            notes.push(format!("In the address, {name:?} is left out: {}", crate::cli::one_line(&error)));
        }
    }
    let subject = items.iter().find(|(name, _)| name == SUBJECT);
    words.extend(subject.into_iter().flat_map(|(_, subject)| ["--".to_owned(), subject.clone()]));
    Ok((Cli::try_parse_from(words)?, notes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(query: &str) -> (Cli, Vec<String>) {
        let items = query.split('&').map(|item| item.split_once('=').unwrap_or((item, "")));
        parse(&items.map(|(name, value)| (name.into(), value.into())).collect::<Vec<_>>()).expect(query)
    }

    #[test]
    fn a_switch_stands_alone_or_is_true_or_false() {
        for (query, is_on) in
            [("paused", true), ("paused=true", true), ("paused=1", true), ("paused=false", false)]
        {
            let (cli, notes) = parsed(query);
            assert_eq!((cli.window.paused, notes.len()), (is_on, 0), "{query}");
        }
        assert!(parsed("floor=on").0.window.show.device.floor);
    }

    #[test]
    fn a_bad_value_gets_a_note_and_the_other_flags_hold() {
        let (cli, notes) = parsed("quality=ultra&paused&scale=half");
        assert!(cli.window.paused);
        assert!(notes.len() == 2 && notes[0].contains("ultra") && notes[1].contains("half"), "{notes:?}");
    }

    #[test]
    fn what_is_misspelt_gets_a_note_and_what_belongs_to_others_does_not() {
        let (cli, notes) =
            parsed("qualty=low&show=-a.glb&utm_source=x&WGPU_BACKEND=gl&url=b.glb&paused=maybe");
        assert_eq!(cli.window.show.subject.to_str(), Some("-a.glb"));
        assert_eq!(
            notes,
            [
                r#"The address has "qualty", which is not a flag: did you mean "quality"?"#,
                r#"The address has "url", which is not a flag: a scene or a file goes in "show""#,
                r#"In the address, "paused" is true or false, and not "maybe""#,
            ]
        );
    }
}
