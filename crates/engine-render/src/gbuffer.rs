use std::fmt;

use engine_resources::{AttachmentCost, Profile, TextureFormat, Violation};

use crate::order::sort_by_rank;

/// One colour attachment of the G-buffer. Passes and shaders find it by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub struct GBufferChannel {
    pub name: &'static str,
    pub format: TextureFormat,
}

impl GBufferChannel {
    /// A channel of a float, unorm or uint format.
    pub const fn new(name: &'static str, format: TextureFormat) -> Self {
        Self { name, format }
    }
}

/// The G-buffer's attachments, in `@location` order. `Display` shows the sum of their bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GBufferLayout(Vec<GBufferChannel>);

/// The built-in channels; `modules/gbuffer.wesl` has the diagram. They cost 24 of the 32 bytes that every device has.
const BUILT_IN: [GBufferChannel; 2] = [
    GBufferChannel::new("gbuffer_color", TextureFormat::Rgba8UnormSrgb),
    GBufferChannel::new("gbuffer_packed", TextureFormat::Rgba32Uint),
];

impl GBufferLayout {
    /// The built-in channels and some more, whether they fit or not.
    pub fn new(extra: &[GBufferChannel]) -> Self {
        let mut extra = extra.to_vec();
        // The most aligned channels go first, so that none needs padding.
        sort_by_rank(&mut extra, |channel| {
            !u64::from(channel.format.target_component_alignment().unwrap_or(0))
        });
        Self([&BUILT_IN[..], &extra].concat())
    }

    /// Fits the channels within `maxColorAttachments` and `maxColorAttachmentBytesPerSample`, or shows the sum that
    /// does not fit.
    pub fn plan(profile: &Profile, extra: &[GBufferChannel]) -> Result<Self, Violation> {
        let layout = Self::new(extra);
        AttachmentCost(&layout.formats()).check(profile, "the G-buffer").map(|()| layout)
    }

    /// How many attachments the G-buffer has.
    pub fn attachments(&self) -> usize {
        self.0.len()
    }

    /// The G-buffer's attachments.
    pub fn channels(&self) -> &[GBufferChannel] {
        &self.0
    }

    /// What the attachments cost against `maxColorAttachmentBytesPerSample`.
    pub fn bytes_per_sample(&self) -> u32 {
        AttachmentCost(&self.formats()).total()
    }

    fn formats(&self) -> Vec<TextureFormat> {
        self.0.iter().map(|channel| channel.format).collect()
    }
}

impl fmt::Display for GBufferLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        AttachmentCost(&self.formats()).fmt(f)
    }
}
