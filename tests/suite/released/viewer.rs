//! What scripts and manifests name: the viewer's flags and JSON fields, the rules' IDs, and the cargo features.

use std::process::Command;

use engine_core::gpu::Rule;
use serde_json::Value;
use viewer::scenes::BuiltIn;

use super::promises::Promises;
use crate::{
    programs::{outcome, program, quietly, targets},
    support::Result,
};

/// Each command's flags, with their defaults and their values, as `-h` shows them.
#[test]
fn the_flags_stay() {
    let mut promises = Promises::default();
    for command in ["", "render", "info", "check", "bench", "sheet"] {
        let help = quietly(program("viewer").args(command.split_whitespace()).arg("-h"));
        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
        let required: Vec<_> = usage.split_whitespace().filter(|word| word.starts_with("--")).collect();
        promises.add(format!("viewer {command}").trim(), format_args!("requires only {required:?}"));
        for entry in help.split("\n      --").skip(1) {
            let entry = entry.split("\n\n").next().unwrap().split("\n  -").next().unwrap();
            let words: Vec<_> = entry.split_whitespace().collect();
            let (flag, text) =
                (format!("viewer {command} --{}", words[0]).replace("  ", " "), words.join(" "));
            promises.add(&flag, if words[1].starts_with('<') { "takes a value" } else { "stands alone" });
            let listed = |name| text.split_once(name).and_then(|(_, rest)| Some(rest.split_once(']')?.0));
            // A longer default is prose.
            let default = listed("[default: ").filter(|default| !default.contains(' '));
            default.iter().for_each(|default| promises.add(&flag, format_args!("default {default}")));
            let values = listed("[possible values: ").into_iter().flat_map(|values| values.split(", "));
            values.for_each(|value| promises.add(&flag, format_args!("={value}")));
        }
    }
    BuiltIn::ALL.iter().for_each(|scene| promises.add("scenes", scene.name()));
    promises.assert_keep("flags.txt");
}

fn add_fields(promises: &mut Promises, path: &str, value: &Value) {
    match value {
        Value::Null => promises.add(path, "present"),
        Value::Bool(_) => promises.add(path, "boolean"),
        Value::Number(number) => promises.add(path, if number.is_f64() { "number" } else { "integer" }),
        Value::String(_) => promises.add(path, "string"),
        Value::Array(items) => {
            promises.add(path, "array");
            items.iter().for_each(|item| add_fields(promises, &format!("{path}[]"), item));
        }
        // Its keys are the labels of the steps.
        Value::Object(_) if path.ends_with(".pass_ms") => promises.add(path, "object"),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| add_fields(promises, &format!("{path}.{name}"), field));
        }
    }
}

#[test]
#[cfg(unix)]
fn the_json_fields_stay() -> Result {
    let (mut promises, shader) = (Promises::default(), tempfile::NamedTempFile::new()?);
    std::fs::write(&shader, "@fragment fn main() -> @location(0) vec4f { return dpdxFine(vec4f()); }")?;
    let check = ["check", shader.path().to_str().unwrap()];
    for args in [&["info"][..], &check, &["bench", "one-cube", "--size=16x16", "--frames=1"]] {
        let (_, output, _) =
            outcome(program("viewer").args(args).arg("--json").envs(targets().swap_remove(0).1));
        add_fields(&mut promises, args[0], &serde_json::from_str(&output)?);
    }
    promises.assert_keep("json.txt");
    Ok(())
}

#[test]
fn the_rule_ids_and_the_cargo_features_stay() -> Result {
    let mut promises = Promises::default();
    Rule::ALL.iter().for_each(|rule| promises.add(format_args!("Rule::{rule:?}"), rule.id()));
    let metadata = quietly(Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]));
    for package in serde_json::from_str::<Value>(&metadata)?["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        for (feature, enabled) in package["features"].as_object().unwrap() {
            let subject = format!("{name}/{feature}");
            promises.add(&subject, "feature");
            let own = enabled.as_array().unwrap().iter().filter_map(Value::as_str);
            own.filter(|other| !other.contains([':', '/'])).for_each(|other| promises.add(&subject, other));
        }
    }
    promises.assert_keep("names.txt");
    Ok(())
}
