use std::{io::Read, path::Path, process::ExitCode};

use anyhow::{Context, ensure};
use engine_core::{
    gpu::{Location, Violation},
    prelude::*,
    wgsl::{Lowering, ShaderError, VariantOptions, generate, portable_profile},
};
use serde::Serialize;

use crate::cli::CheckArgs;

/// Far above any real shader, and low enough that a wrong file is refused at once.
const MAX_SHADER_BYTES: u64 = 4 << 20;

/// In the order of their exit codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Portable,
    NotPortable,
    Invalid,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Warning,
    Error,
}

#[derive(Serialize)]
struct Diagnostic {
    severity: Severity,
    rule: Option<&'static str>,
    message: String,
    help: Option<String>,
    file: String,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(skip)]
    source_line: Option<String>,
}

#[derive(Serialize)]
struct FileReport {
    file: String,
    verdict: Verdict,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn check(args: &CheckArgs) -> ExitCode {
    let verdict = match (args.emit, args.files.as_slice()) {
        (None, files) => {
            report(files.iter().map(|path| judge(path, Level::Compat, Lowering::Off).0).collect(), args.json)
        }
        (Some(level), [path]) => {
            emit(path, level, if args.approximate { Lowering::Approximate } else { Lowering::Exact })
        }
        (Some(_), files) => Err(anyhow::anyhow!("--emit takes one file, not {}", files.len())),
    };
    ExitCode::from(
        verdict.inspect_err(|error| eprintln!("error: {error:#}")).unwrap_or(Verdict::Invalid) as u8
    )
}

fn report(reports: Vec<FileReport>, as_json: bool) -> anyhow::Result<Verdict> {
    if as_json {
        super::print(serde_json::to_string_pretty(&reports)?)?;
    } else {
        for report in &reports {
            report.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
            let verdict = ["portable", "not portable", "invalid"][report.verdict as usize];
            super::print(format_args!("{}: {verdict}", report.file))?;
        }
    }
    Ok(reports.iter().map(|report| report.verdict).max().unwrap_or(Verdict::Portable))
}

fn emit(path: &Path, level: Level, lowering: Lowering) -> anyhow::Result<Verdict> {
    let (report, wgsl) = judge(path, level, lowering);
    wgsl.iter().try_for_each(|wgsl| super::print(wgsl.trim_end()))?;
    report.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    Ok(report.verdict)
}

fn read(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_SHADER_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_SHADER_BYTES,
        "it is larger than the limit of {MAX_SHADER_BYTES} bytes"
    );
    String::from_utf8(bytes).context("it is not UTF-8 text")
}

fn is_warning(violation: &Violation) -> bool {
    violation.rule().is_gl_trap() || violation.rule().is_advisory()
}

/// Also gives the variant's text, if there is one.
fn judge(path: &Path, level: Level, lowering: Lowering) -> (FileReport, Option<String>) {
    let mut wgsl = None;
    let violations = |shader| match generate(
        shader,
        &portable_profile(level),
        &VariantOptions::default().lowering(lowering),
    ) {
        Ok(variant) => {
            wgsl = Some(variant.wgsl);
            Ok([variant.violations, variant.warnings].concat())
        }
        Err(ShaderError::Violation(violation)) => Ok(vec![violation]),
        Err(error) => Err(error),
    };
    let file = path.display().to_string();
    let shader = read(path).map(|text| Shader::new(&file, text));
    let diagnostic = |message: String, location: Option<&Location>| {
        let own_line = location.filter(|location| location.file == file).zip(shader.as_ref().ok());
        Diagnostic {
            severity: Severity::Error,
            rule: None,
            message,
            help: None,
            file: location.map_or(&file, |location| &location.file).clone(),
            line: location.map(|location| location.line),
            column: location.map(|location| location.column),
            source_line: own_line
                .and_then(|(location, shader)| shader.text().lines().nth(location.line - 1))
                .map(str::to_owned),
        }
    };
    let of_violation = |violation: &Violation| Diagnostic {
        severity: if is_warning(violation) { Severity::Warning } else { Severity::Error },
        rule: Some(violation.rule().id()),
        help: Some(violation.help().to_owned()),
        ..diagnostic(violation.message().to_owned(), violation.location())
    };
    let (verdict, diagnostics) = match shader.as_ref().map(violations) {
        Ok(Ok(violations)) => {
            let is_portable = violations.iter().all(is_warning);
            (
                if is_portable { Verdict::Portable } else { Verdict::NotPortable },
                violations.iter().map(of_violation).collect(),
            )
        }
        Ok(Err(ShaderError::Invalid { location, message, .. })) => {
            (Verdict::Invalid, vec![diagnostic(message, location.as_ref())])
        }
        Ok(Err(error)) => (Verdict::Invalid, vec![diagnostic(error.to_string(), None)]),
        Err(error) => (Verdict::Invalid, vec![diagnostic(format!("cannot read the file: {error:#}"), None)]),
    };
    (FileReport { file, verdict, diagnostics }, wgsl)
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.severity == Severity::Warning { "warning" } else { "error" })?;
        self.rule.iter().try_for_each(|rule| write!(f, "[{rule}]"))?;
        write!(f, ": {}\n  --> {}", self.message, self.file)?;
        if let Some((line, column)) = self.line.zip(self.column) {
            write!(f, ":{line}:{column}")?;
            if let Some(source) = &self.source_line {
                let source: String = source.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
                write!(f, "\n   | {source}\n   | {}^", " ".repeat(column - 1))?;
            }
        }
        self.help.iter().try_for_each(|help| write!(f, "\n   = help: {help}"))
    }
}
