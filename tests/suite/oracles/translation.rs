use std::process::Command;

use anyhow::{Context, ensure};
use engine_core::wgsl::{GlOptions, module_for_gl};
use naga::{
    Module, ShaderStage,
    back::{glsl, hlsl, msl, pipeline_constants::process_overrides},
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

pub(crate) const WEBGL2: glsl::Version = glsl::Version::Embedded { version: 300, is_webgl: true };

/// The GLSL of each entry point, as the engine gives it to a driver.
pub(crate) fn to_glsl(text: &str, version: glsl::Version) -> Result<Vec<(ShaderStage, String)>> {
    let options = GlOptions { splits_structs: true, imitates_narrow_structs: false };
    let module =
        module_for_gl(text, &Default::default(), options).context("it cannot be rewritten for GL")?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let translate = |entry: &naga::EntryPoint| {
        let (module, info) =
            process_overrides(&module, &info, Some((entry.stage, &entry.name)), &Default::default())?;
        let stage = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        let (mut source, options) = (String::new(), glsl::Options { version, ..Default::default() });
        glsl::Writer::new(&mut source, &module, &info, &options, &stage, Default::default())?.write()?;
        Ok((entry.stage, source))
    };
    module.entry_points.iter().map(translate).collect()
}

pub(super) fn compile_as_glsl(text: &str) -> Result {
    let (folder, mut files) = (tempfile::tempdir()?, Vec::new());
    for (index, version) in [glsl::Version::Desktop(330), WEBGL2].into_iter().enumerate() {
        for (stage, source) in to_glsl(text, version)? {
            let path = folder
                .path()
                .join(format!("{index}.{}", if stage == ShaderStage::Vertex { "vert" } else { "frag" }));
            std::fs::write(&path, source)?;
            files.push(path);
        }
    }
    let output = Command::new("glslangValidator").args(files).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    Ok(())
}
