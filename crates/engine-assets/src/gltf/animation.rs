//! Converts glTF's animations to clips.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use engine_scene::{Clip, Interpolation, Property, Track};
use serde_json::Value;

use super::{
    Loader,
    json::{Index, get, items, read},
    pointer::Animated,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// The keyframe data read so far, by accessor index and component count. Most tracks share their times.
type Keys = HashMap<(u32, usize), Arc<[f32]>>;

fn required(object: &Value, pointer: &str) -> Result<u32, Problem> {
    read(object, pointer)?.ok_or_else(|| malformed(format_args!("it has no {pointer:?}")))
}

impl Loader<'_> {
    /// Adds a clip for each animation. A clip with no name, or with an earlier clip's name, is named by its index.
    pub(super) fn add_clips(&mut self) -> Result<(), Problem> {
        let (mut keys, mut names) = (Keys::new(), HashSet::new());
        for (index, written) in items(self.document.json, "animations")?.iter().enumerate() {
            let (mut tracks, part) = (Vec::new(), format!("animation {index}"));
            for (number, channel) in items(written, "channels").in_part(&part)?.iter().enumerate() {
                let part = format!("{part}, channel {number}");
                match self.tracks(written, channel, &mut keys) {
                    Ok(Ok(made)) => tracks.extend(made),
                    Ok(Err(cause)) => self.warn(format!("{part} was left out: {cause}")),
                    Err(problem) => return Err(problem).in_part(part),
                }
            }
            let name = read::<String>(written, "/name")
                .in_part(part)?
                .filter(|name| !name.is_empty() && names.insert(name.clone()));
            self.parts.clips.push(Clip::new(name.unwrap_or_else(|| index.to_string()), tracks));
        }
        Ok(())
    }

    /// A track for each target of a channel, or the reason why the channel is left out.
    fn tracks(
        &mut self,
        written: &Value,
        channel: &Value,
        keys: &mut Keys,
    ) -> Result<Result<Vec<Track>, String>, Problem> {
        let sampler =
            get(items(written, "samplers")?, Index::new(required(channel, "/sampler")?), "sampler")?;
        let path = read::<String>(channel, "/target/path")?.unwrap_or_default();
        let pointer = match (
            read::<u32>(channel, "/target/node")?,
            read::<String>(channel, "/target/extensions/KHR_animation_pointer/pointer")?,
        ) {
            (_, Some(pointer)) if path == "pointer" => pointer,
            (Some(node), _) => format!("/nodes/{node}/{path}"),
            (None, _) => return Ok(Err(format!("it changes {path:?} of no node"))),
        };
        let Some(animated) = self.animated(&pointer)? else {
            return Ok(Err(format!("{pointer:?} is not a path that can be animated here")));
        };
        let interpolation = match read::<String>(sampler, "/interpolation")?.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(_) => return Err(malformed("its interpolation is not one that glTF has")),
        };
        let width = match &animated {
            Animated::Nodes(_, property) => property.width().unwrap_or(1),
            Animated::MorphTarget(..) => 1,
            Animated::Material(_, property) => property.width(),
        };
        let times = self.keys(required(sampler, "/input")?, 1, keys)?;
        let values = self.keys(required(sampler, "/output")?, width, keys)?;
        let tracks = match animated {
            Animated::Nodes(nodes, property) => {
                // glTF's `ymag` is half of the view's height.
                let values = if property == Property::ViewHeight {
                    values.iter().map(|half| 2.0 * half).collect()
                } else {
                    values
                };
                self.document.spend((nodes.len() * (values.len() + size_of::<Track>())) as u64)?;
                nodes
                    .into_iter()
                    .map(|node| Track::new(node, property, interpolation, times.clone(), values.clone()))
                    .collect()
            }
            Animated::MorphTarget(node, target) => {
                Track::of_morph_target(node, target, interpolation, times, values).map(|track| vec![track])
            }
            Animated::Material(id, property) => {
                Track::of_material(id, property, interpolation, times, values).map(|track| vec![track])
            }
        };
        Ok(tracks.map_err(|problem| problem.to_string()))
    }

    fn keys(&self, accessor: u32, width: usize, known: &mut Keys) -> Result<Arc<[f32]>, Problem> {
        let (document, index) = (self.document, Index::new(accessor));
        let numbers: Arc<[f32]> = match (known.get(&(accessor, width)), width) {
            (Some(known), _) => known.clone(),
            (None, 1) => document.vectors::<1>(index, false)?.as_flattened().into(),
            (None, 2) => document.vectors::<2>(index, false)?.as_flattened().into(),
            (None, 3) => document.vectors::<3>(index, false)?.as_flattened().into(),
            (None, _) => document.vectors::<4>(index, false)?.as_flattened().into(),
        };
        known.insert((accessor, width), numbers.clone());
        // Shared keyframes count again, since each track validates them and a player keeps two values for each track.
        document.spend(numbers.len() as u64).map(|()| numbers)
    }
}
