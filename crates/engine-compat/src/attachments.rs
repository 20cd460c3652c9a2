use std::fmt::{self, Display};

use wgpu_types::TextureFormat;

use crate::{Limit, Profile, Rule, Violation};

/// A format's name as WebGPU spells it, such as `rgba8unorm-srgb`.
#[doc(hidden)]
pub fn format_name(format: TextureFormat) -> String {
    format!("{format:?}").to_ascii_lowercase().replace("srgb", "-srgb")
}

/// The bytes per sample that a list of colour targets counts against `maxColorAttachmentBytesPerSample`.
/// `Display` writes out the sum, term by term.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct AttachmentCost<'a>(pub &'a [TextureFormat]);

struct Term {
    format: TextureFormat,
    padding: u32,
    cost: u32,
}

impl AttachmentCost<'_> {
    fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().scan(0_u32, |total, &format| {
            let padding = total.next_multiple_of(format.target_component_alignment().unwrap_or(1)) - *total;
            let cost = format.target_pixel_byte_cost().unwrap_or(0);
            *total += padding + cost;
            Some(Term { format, padding, cost })
        })
    }

    /// The total bytes per sample, with alignment padding.
    pub fn total(&self) -> u32 {
        self.terms().map(|term| term.padding + term.cost).sum()
    }

    /// Checks the number of colour targets, and their bytes per sample, against a profile's limits.
    pub fn check(&self, profile: &Profile, subject: impl Display) -> Result<(), Violation> {
        profile.within(Limit::ColorAttachments, &subject, "a colour target count of", self.0.len() as u64)?;
        let allowed = profile.limit(Limit::ColorAttachmentBytesPerSample);
        if u64::from(self.total()) <= allowed {
            return Ok(());
        }
        let problem =
            format!("needs {} bytes per sample; this device allows {allowed}: {self}", self.total());
        Err(Violation::new(Rule::AttachmentBytes, subject, problem))
    }
}

impl Display for AttachmentCost<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, term) in self.terms().enumerate() {
            if index > 0 {
                f.write_str(" + ")?;
            }
            if term.padding > 0 {
                write!(f, "padding {} + ", term.padding)?;
            }
            write!(f, "{} {}", format_name(term.format), term.cost)?;
        }
        write!(f, " = {}", self.total())
    }
}
