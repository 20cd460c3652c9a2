use std::process::Command;

use anyhow::ensure;
use naga::{
    Module, ShaderStage,
    back::{glsl, hlsl, msl},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use crate::support::Result;

pub(super) fn parse(text: &str) -> Result<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(text)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok((module, info))
}

pub(super) fn to_hlsl_and_msl(text: &str) -> Result {
    let (module, info) = parse(text)?;
    let mut hlsl = String::new();
    let reflection =
        hlsl::Writer::new(&mut hlsl, &hlsl::Options::default(), &hlsl::PipelineOptions::default())
            .write(&module, &info, None)?;
    reflection.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &options, &msl::PipelineOptions::default())?;
    Ok(translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

pub(super) fn compile_as_glsl(text: &str) -> Result {
    let ((module, info), folder) = (parse(text)?, tempfile::tempdir()?);
    let mut files = Vec::new();
    for (index, version) in
        [glsl::Version::Desktop(330), glsl::Version::Embedded { version: 300, is_webgl: true }]
            .into_iter()
            .enumerate()
    {
        for entry in &module.entry_points {
            let stage = glsl::PipelineOptions {
                shader_stage: entry.stage,
                entry_point: entry.name.clone(),
                multiview: None,
            };
            let mut source = String::new();
            glsl::Writer::new(
                &mut source,
                &module,
                &info,
                &glsl::Options { version, ..Default::default() },
                &stage,
                Default::default(),
            )?
            .write()?;
            let path = folder.path().join(format!(
                "{index}.{}",
                if entry.stage == ShaderStage::Vertex { "vert" } else { "frag" }
            ));
            std::fs::write(&path, source)?;
            files.push(path);
        }
    }
    let output = Command::new("glslangValidator").args(files).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    Ok(())
}
