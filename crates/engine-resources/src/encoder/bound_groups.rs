use engine_compat::{Profile, Rule};

use crate::{
    BindGroup, Layout, TextureView,
    error::{Result, invalid},
};

/// The bind groups that are set in a pass, and the checks of a draw or a dispatch against them.
#[derive(Default)]
pub(super) struct BoundGroups {
    groups: Vec<Option<BindGroup>>,
    /// Whether nothing has changed since the last check.
    is_checked: bool,
}

impl BoundGroups {
    /// Sets a bind group, and returns whether it differs from the group that was set before.
    pub(super) fn set(&mut self, group: &BindGroup) -> bool {
        let index = group.0.group as usize;
        self.groups.resize(self.groups.len().max(index + 1), None);
        let is_new = self.groups[index].as_ref() != Some(group);
        if is_new {
            self.groups[index] = Some(group.clone());
            self.is_checked = false;
        }
        is_new
    }

    pub(super) fn pipeline_changed(&mut self) {
        self.is_checked = false;
    }

    pub(super) fn check(&mut self, layout: &Layout, profile: &Profile, pass: &str) -> Result<()> {
        if self.is_checked {
            return Ok(());
        }
        let mut views: Vec<&TextureView> = Vec::new();
        for index in layout.groups() {
            let fits =
                |group: &&BindGroup| layout.group(index).is_some_and(|needed| needed.id == group.0.layout);
            let Some(group) = self.groups.get(index as usize).and_then(Option::as_ref).filter(fits) else {
                let names = layout.names_in(index).collect::<Vec<_>>().join("`, `");
                return Err(invalid(
                    pass,
                    format_args!("has not set @group({index}) for {layout}, which needs `{names}`"),
                ));
            };
            for view in &group.0.contents.views {
                let shape =
                    |view: &TextureView| (view.part.mips.clone(), view.part.aspect, view.part.swizzle);
                if let Some(other) =
                    views.iter().find(|other| other.texture == view.texture && shape(other) != shape(view))
                {
                    let problem = format!("is bound twice in {pass}, with {}", difference(other, view));
                    profile.forbid(Rule::MatchingViews, &view.texture, problem)?;
                }
                views.push(view);
            }
        }
        self.is_checked = true;
        Ok(())
    }
}

fn difference(first: &TextureView, second: &TextureView) -> String {
    match (&first.part, &second.part) {
        (first, second) if first.mips != second.mips => {
            format!("the mips {:?} and {:?}", first.mips, second.mips)
        }
        (first, second) if first.aspect != second.aspect => {
            format!("the aspects {:?} and {:?}", first.aspect, second.aspect)
        }
        _ => "different swizzles".to_owned(),
    }
}
