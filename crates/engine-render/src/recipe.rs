use crate::{
    Content, Needs, Quality, Settings, cache::MaterialNeeds, content::ContentSet, pass_list::Switches,
};

/// All that a renderer chooses pipelines by, but for a view's own settings and the passes' fields. While it streams, it
/// draws by the last recipe whose pipelines are ready.
#[derive(Clone, PartialEq)]
pub(crate) struct Recipe {
    pub(crate) quality: Quality,
    pub(crate) pins: Settings,
    pub(crate) switches: Switches,
    pub(crate) contents: ContentSet,
    pub(crate) materials: MaterialNeeds,
}

impl Recipe {
    /// Those of the scene's materials, and of those that are expected.
    pub(crate) fn material_needs(&self) -> MaterialNeeds {
        let of_glass =
            if self.contents.has(Content::Glass) { Needs::NOTHING.hdr_color() } else { Needs::NOTHING };
        MaterialNeeds {
            needs: Needs::from_iter([self.materials.needs, of_glass]),
            blends: self.materials.blends || self.contents.has(Content::Blending),
        }
    }
}
