use anyhow::{Context, Result, ensure};

use crate::{cli::DoctorArgs, doctor::examine};

pub(crate) async fn doctor(args: &DoctorArgs) -> Result<()> {
    let report = examine(args, |_| {}).await?;
    super::print(&report.text)?;
    if let Some(path) = &args.save_references {
        let bytes = Vec::from_iter(report.thumbnails.into_iter().flat_map(|thumbnail| thumbnail.0));
        return std::fs::write(path, bytes).with_context(|| format!("cannot write {path:?}"));
    }
    ensure!(report.has_passed, "this device draws wrongly");
    Ok(())
}
