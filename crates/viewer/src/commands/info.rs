use anyhow::Result;
use engine_core::device::negotiate;

use crate::{cli::InfoArgs, device_info::Info};

pub(crate) async fn info(args: &InfoArgs) -> Result<()> {
    let info = Info::of(&negotiate(&args.device.requirements()).await?);
    Ok(super::print(if args.json { serde_json::to_string_pretty(&info)? } else { info.to_string() })?)
}
