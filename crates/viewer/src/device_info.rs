//! What a device was asked and granted, for `viewer info` and for the device panel.

use std::fmt::{self, Display};

use engine_core::{device::Device, prelude::*, render::GBufferLayout};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Info {
    pub(crate) adapter: String,
    pub(crate) driver: String,
    pub(crate) backend: &'static str,
    pub(crate) software: bool,
    pub(crate) level: &'static str,
    pub(crate) adapter_level: &'static str,
    pub(crate) rejected: Vec<String>,
    pub(crate) limits: Vec<LimitRow>,
    pub(crate) features: Vec<FeatureRow>,
    pub(crate) language_features: Vec<&'static str>,
    pub(crate) gbuffer: GBufferBudget,
}

#[derive(Serialize)]
pub(crate) struct LimitRow {
    pub(crate) name: &'static str,
    pub(crate) floor: u64,
    pub(crate) adapter: u64,
    pub(crate) granted: u64,
}

#[derive(Serialize)]
pub(crate) struct FeatureRow {
    pub(crate) name: &'static str,
    pub(crate) granted: bool,
    pub(crate) why: String,
}

#[derive(Serialize)]
pub(crate) struct GBufferBudget {
    /// `None` when it does not fit.
    pub(crate) attachments: Option<usize>,
    pub(crate) bytes_per_sample: Option<u32>,
    pub(crate) max_attachments: u64,
    pub(crate) max_bytes_per_sample: u64,
    /// The sum, or the reason why it does not fit.
    pub(crate) detail: String,
}

impl Info {
    pub(crate) fn of(device: &Device) -> Self {
        let (capabilities, report) = (device.capabilities(), device.report());
        let profile = &capabilities.profile;
        let limit_row = |&limit: &Limit| LimitRow {
            name: limit.name(),
            floor: limit.floor(profile.level),
            adapter: report.support.limits[limit],
            granted: profile.limit(limit),
        };
        let features = report.features.iter().map(|&(feature, why)| FeatureRow {
            name: feature.name(),
            granted: profile.has(feature),
            why: why.to_string(),
        });
        let layout = GBufferLayout::plan(profile, &[]);
        Self {
            adapter: capabilities.adapter.name.clone(),
            driver: capabilities.adapter.driver.clone(),
            backend: capabilities.adapter.backend.name(),
            software: capabilities.is_software,
            level: profile.level.name(),
            adapter_level: report.support.level.name(),
            rejected: report.rejected.iter().map(ToString::to_string).collect(),
            limits: Limit::ALL.iter().map(limit_row).collect(),
            features: features.collect(),
            language_features: profile.language_features.iter().map(|feature| feature.name()).collect(),
            gbuffer: GBufferBudget {
                attachments: layout.as_ref().ok().map(GBufferLayout::attachments),
                bytes_per_sample: layout.as_ref().ok().map(GBufferLayout::bytes_per_sample),
                max_attachments: profile.limit(Limit::ColorAttachments),
                max_bytes_per_sample: profile.limit(Limit::ColorAttachmentBytesPerSample),
                detail: layout.map_or_else(|violation| violation.to_string(), |layout| layout.to_string()),
            },
        }
    }
}

impl Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "adapter   {} ({}{})",
            self.adapter,
            self.backend,
            if self.software { ", software" } else { "" }
        )?;
        writeln!(f, "driver    {}", self.driver)?;
        writeln!(f, "level     {} (the adapter offers {})", self.level, self.adapter_level)?;
        self.rejected.iter().try_for_each(|rejection| writeln!(f, "rejected  {rejection}"))?;
        let GBufferBudget { attachments, max_attachments, max_bytes_per_sample, detail, .. } = &self.gbuffer;
        match attachments {
            Some(used) => writeln!(
                f,
                "G-buffer  {detail} of {max_bytes_per_sample} bytes, in {used} of {max_attachments} attachments"
            )?,
            None => writeln!(f, "G-buffer  {detail}")?,
        }
        writeln!(f, "\n{:<36}{:>12}{:>22}{:>12}", "limit", "floor", "adapter", "granted")?;
        for LimitRow { name, floor, adapter, granted } in &self.limits {
            writeln!(f, "{name:<36}{floor:>12}{adapter:>22}{granted:>12}")?;
        }
        writeln!(f, "\n{:<36}{:<9}why", "feature", "granted")?;
        for FeatureRow { name, granted, why } in &self.features {
            writeln!(f, "{name:<36}{:<9}{why}", if *granted { "yes" } else { "no" })?;
        }
        let language = if self.language_features.is_empty() {
            "none".to_owned()
        } else {
            self.language_features.join(", ")
        };
        write!(f, "\nWGSL language features: {language}")
    }
}
