//! Finds the passes whose work the tone map's pass can do, which saves a pass over the whole picture for each.

use super::PassFacts;
use crate::{Place, Role, Stage};

/// The places between the last built-in pass on HDR colour and the tone map, in order.
const BEFORE: [Place; 2] = [Place::EndOf(Stage::HdrPost), Place::Before(Role::ToneMap)];

/// The places after the tone map, in order. Only anti-aliasing and the debug view lie between them.
const AFTER: [Place; 5] = [
    Place::EndOf(Stage::ToneMap),
    Place::Before(Role::AntiAliasing),
    Place::Before(Role::DebugView),
    Place::Before(Role::TemporalAntiAliasing),
    Place::EndOf(Stage::DisplayPost),
];

/// Leaves `joins_tone_map` set for only the tone map's two neighbours, and only if `can_join`. The later one moves to
/// just before the tone map, so that it can provide its term in time.
pub(super) fn choose(passes: &mut Vec<PassFacts>, can_join: bool) {
    let before = BEFORE.iter().rev().find_map(|&place| passes.iter().rposition(|pass| pass.place == place));
    let after = AFTER.iter().find_map(|&place| passes.iter().position(|pass| pass.place == place));
    for (index, pass) in passes.iter_mut().enumerate() {
        pass.needs.joins_tone_map &= can_join && [before, after].contains(&Some(index));
    }
    if let Some(index) = after.filter(|&index| passes[index].needs.joins_tone_map) {
        let moved = passes.remove(index);
        passes.push(PassFacts { place: Place::Before(Role::ToneMap), ..moved });
    }
}
