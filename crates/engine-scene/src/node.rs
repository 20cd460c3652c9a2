use glam::Vec3;

use crate::{Appearance, Bounds, Camera, Label, Light, MaterialId, MeshId, NodeId, Probe, Transform};

/// A mesh and the material that it is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the types say it")]
pub struct Renderable {
    pub mesh: MeshId,
    pub material: MaterialId,
}

/// A node to [`add`](crate::Scene::add) to a scene. By default it is an empty root.
///
/// ```
/// # use engine_scene::{Light, Node, Scene};
/// # use glam::Vec3;
/// # let mut scene = Scene::default();
/// let cart = scene.add(Node::default().named("cart").at(Vec3::X))?;
/// let lamp = scene.add(Node::light(Light::point(2.0)).at(Vec3::Y).child_of(cart))?;
/// assert_eq!(Vec3::from(scene.world_transform(lamp)?.translation), Vec3::X + Vec3::Y);
/// # Ok::<_, engine_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub(crate) label: Label,
    pub(crate) appearance: Option<Appearance>,
    pub(crate) probe: Option<Probe>,
    pub(crate) parent: Option<NodeId>,
    pub(crate) transform: Transform,
    pub(crate) renderable: Option<Renderable>,
    pub(crate) light: Option<Light>,
    pub(crate) camera: Option<Camera>,
}

impl Node {
    /// A node that draws a mesh.
    pub fn mesh(mesh: MeshId, material: MaterialId) -> Self {
        Self { renderable: Some(Renderable { mesh, material }), ..Self::default() }
    }

    /// A node with a light.
    pub fn light(light: Light) -> Self {
        Self { light: Some(light), ..Self::default() }
    }

    /// A white sun whose rays travel along `direction`.
    pub fn sun(direction: Vec3, lux: f32) -> Self {
        Self::light(Light::directional(lux)).at(Transform::IDENTITY.looking_along(direction))
    }

    /// A node with a reflection probe.
    pub fn probe(probe: Probe) -> Self {
        Self { probe: Some(probe), ..Self::default() }
    }

    /// A node with a camera.
    pub fn camera(camera: Camera) -> Self {
        Self { camera: Some(camera), ..Self::default() }
    }

    /// A camera that sees all of a box, from the front and a little above, in any picture that is not taller
    /// than it is wide.
    pub fn camera_framing(bounds: Bounds) -> Self {
        let fov_y = 45_f32.to_radians();
        let (center, radius) = bounds.sphere();
        let eye = center + Vec3::new(0.4, 0.3, 1.0).normalize() * radius / (fov_y / 2.0).sin();
        Self::camera(Camera::perspective(fov_y, radius / 100.0)).at(Transform::at(eye).looking_at(center))
    }

    /// Sets the node's transform, relative to its parent.
    pub fn at(self, transform: impl Into<Transform>) -> Self {
        Self { transform: transform.into(), ..self }
    }

    /// Sets the node's parent.
    pub fn child_of(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Sets the node's name.
    pub fn named(mut self, name: impl AsRef<str>) -> Self {
        self.label.name = Some(name.as_ref().into());
        self
    }

    /// Sets the node's name and extras.
    pub fn labelled(self, label: Label) -> Self {
        Self { label, ..self }
    }

    /// Sets how the node and its descendants are drawn.
    pub fn appearance(self, appearance: Appearance) -> Self {
        Self { appearance: Some(appearance), ..self }
    }
}
