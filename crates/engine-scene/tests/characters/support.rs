use engine_scene::{Animator, Clip, Interpolation, Node, NodeId, Property, Scene, SceneError, Track};
use glam::{Quat, Vec3};

pub(crate) type Result<T = ()> = std::result::Result<T, SceneError>;

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

/// The error must say what is wrong.
#[track_caller]
pub(crate) fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().map(|error| error.to_string());
    assert!(message.as_ref().is_some_and(|message| message.contains(words)), "{message:?} lacks {words:?}");
}

pub(crate) fn moves(node: NodeId, keys: &[(f32, Vec3)]) -> Result<Track> {
    let values = Vec::from_iter(keys.iter().flat_map(|key| key.1.to_array()));
    let times = Vec::from_iter(keys.iter().map(|key| key.0));
    Track::new(node, Property::Translation, Interpolation::Linear, times, values)
}

pub(crate) fn turns(node: NodeId, keys: &[(f32, Quat)]) -> Result<Track> {
    let values = Vec::from_iter(keys.iter().flat_map(|key| key.1.to_array()));
    let times = Vec::from_iter(keys.iter().map(|key| key.0));
    Track::new(node, Property::Rotation, Interpolation::Linear, times, values)
}

pub(crate) fn place(scene: &Scene, node: NodeId) -> Result<Vec3> {
    Ok(scene.world_transform(node)?.translation.into())
}

/// A node under a root whose clips "x", "y" and "z" each slide it along that axis at 1 m/s for 4 s.
pub(crate) struct Slider {
    pub(crate) scene: Scene,
    pub(crate) root: NodeId,
    pub(crate) node: NodeId,
}

impl Slider {
    pub(crate) fn new() -> Result<Self> {
        Self::with(&[("x", 4.0, Vec3::X * 4.0), ("y", 4.0, Vec3::Y * 4.0), ("z", 4.0, Vec3::Z * 4.0)])
    }

    /// Each clip has a name, a duration and an end.
    pub(crate) fn with(clips: &[(&str, f32, Vec3)]) -> Result<Self> {
        let mut scene = Scene::default();
        let root = scene.add(Node::default())?;
        let node = scene.add(Node::default().child_of(root))?;
        let clip = |&(name, seconds, end): &(&str, f32, Vec3)| {
            Ok(Clip::new(name, vec![moves(node, &[(0.0, Vec3::ZERO), (seconds, end)])?]))
        };
        scene.set_clips(root, clips.iter().map(clip).collect::<Result<_>>()?)?;
        Ok(Self { scene, root, node })
    }

    pub(crate) fn animator(&mut self) -> Result<&mut Animator> {
        self.scene.animator_mut(self.root)
    }

    /// The node's translation after a step.
    pub(crate) fn after(&mut self, seconds: f32) -> Result<Vec3> {
        self.scene.advance(seconds);
        Ok(self.scene.transform(self.node)?.translation)
    }

    /// The names of the events of a step.
    pub(crate) fn events_of(&mut self, seconds: f32) -> Result<String> {
        self.scene.advance(seconds);
        Ok(Vec::from_iter(self.animator()?.events().into_iter().map(|event| event.name)).join(" "))
    }
}
