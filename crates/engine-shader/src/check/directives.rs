use engine_compat::{Feature, LanguageFeature, Profile, Rule, Violation};

use crate::{
    link::Linked,
    syntax::{Kind, Tokens},
};

/// Rejects an `enable` or a `requires` directive that the device does not support, before naga parses the
/// shader.
pub(crate) fn directives(linked: &Linked, profile: &Profile) -> Result<(), Violation> {
    let tokens = Tokens::new(&linked.text);
    let subject = format!("shader {:?}", linked.file);
    for directive in tokens
        .declarations()
        .take_while(|found| found.kind == Kind::Directive)
        .map(|declaration| declaration.tokens)
    {
        for index in (directive.start + 1..directive.end - 1).filter(|&index| tokens.get(index) != ",") {
            let checked = match tokens.get(directive.start) {
                "enable" => enable(profile, &subject, tokens.get(index)),
                "requires" => requires(profile, &subject, tokens.get(index)),
                _ => break,
            };
            checked.map_err(|violation| violation.at(linked.locate(tokens.span(index).start)))?;
        }
    }
    Ok(())
}

fn enable(profile: &Profile, subject: &str, extension: &str) -> Result<(), Violation> {
    let feature = match extension {
        "f16" => Feature::ShaderF16,
        "dual_source_blending" => Feature::DualSourceBlending,
        "clip_distances" => Feature::ClipDistances,
        "primitive_index" => Feature::PrimitiveIndex,
        _ => {
            let problem = format!("uses `enable {extension}`, which no device is granted");
            return Err(
                Violation::new(Rule::Feature, subject, problem).with_help("write the shader without it")
            );
        }
    };
    profile.needs(feature, subject, format_args!("`enable {extension}`"))
}

fn requires(profile: &Profile, subject: &str, name: &str) -> Result<(), Violation> {
    if profile.language_features.iter().copied().map(LanguageFeature::name).any(|granted| granted == name) {
        return Ok(());
    }
    Err(Violation::new(
        Rule::LanguageFeature,
        subject,
        format!("has `requires {name}`, which this device lacks"),
    ))
}
