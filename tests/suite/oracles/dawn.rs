//! Has Dawn, Chrome's WebGPU, build a pipeline from each shader on a core and on a compat device.

use std::{path::Path, process::Command};

use anyhow::ensure;
use naga::{AddressSpace, Binding, Handle, ImageDimension, Module, ScalarKind, ShaderStage, Type, TypeInner};
use serde_json::{Value, json};

use super::translation::parse;
use crate::support::Result;

/// Dawn's first error at each level.
pub(crate) struct Verdict {
    pub(crate) core: Option<String>,
    pub(crate) compat: Option<String>,
}

/// Each `@location` of an argument or a result, with the kind of its numbers.
fn locations(module: &Module, ty: Handle<Type>, binding: Option<&Binding>) -> Vec<Value> {
    match (&module.types[ty].inner, binding) {
        (TypeInner::Struct { members, .. }, _) => {
            members.iter().flat_map(|member| locations(module, member.ty, member.binding.as_ref())).collect()
        }
        (inner, Some(Binding::Location { location, .. })) => {
            let kind = match inner.scalar_kind() {
                Some(ScalarKind::Uint) => "uint",
                Some(ScalarKind::Sint) => "sint",
                _ => "float",
            };
            vec![json!({ "location": location, "kind": kind })]
        }
        _ => Vec::new(),
    }
}

fn job(text: &str) -> Result<Value> {
    let (module, _) = parse(text)?;
    let function =
        |stage| module.entry_points.iter().find(|entry| entry.stage == stage).map(|entry| &entry.function);
    let arguments = function(ShaderStage::Vertex).into_iter().flat_map(|function| &function.arguments);
    let results = function(ShaderStage::Fragment).into_iter().flat_map(|function| &function.result);
    let variables = || {
        module.global_variables.iter().map(|(_, variable)| (variable.space, &module.types[variable.ty].inner))
    };
    Ok(json!({
        "code": text,
        "isCompute": function(ShaderStage::Compute).is_some(),
        "attributes": arguments.flat_map(|argument| locations(&module, argument.ty, argument.binding.as_ref())).collect::<Vec<_>>(),
        "outputs": results.flat_map(|result| locations(&module, result.ty, result.binding.as_ref())).collect::<Vec<_>>(),
        "hasCubeArray": variables().any(|(_, ty)| matches!(ty, TypeInner::Image { dim: ImageDimension::Cube, arrayed: true, .. })),
        "uniformBytes": variables().filter(|(space, _)| *space == AddressSpace::Uniform).map(|(_, ty)| ty.size(module.to_ctx())).max().unwrap_or(16),
    }))
}

pub(crate) fn judge(texts: &[String]) -> Result<Vec<Verdict>> {
    let folder = tempfile::tempdir()?;
    let (jobs, verdicts) = (folder.path().join("jobs.json"), folder.path().join("verdicts.json"));
    std::fs::write(
        &jobs,
        Value::from(texts.iter().map(|text| job(text)).collect::<Result<Vec<_>>>()?).to_string(),
    )?;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("dawn/judge.mjs");
    let output = Command::new("node").args([&script, &jobs, &verdicts]).output()?;
    ensure!(output.status.success(), "Dawn failed: {}", String::from_utf8_lossy(&output.stderr));
    let verdicts: Vec<[Option<String>; 2]> = serde_json::from_slice(&std::fs::read(verdicts)?)?;
    assert_eq!(verdicts.len(), texts.len());
    Ok(verdicts.into_iter().map(|[core, compat]| Verdict { core, compat }).collect())
}
