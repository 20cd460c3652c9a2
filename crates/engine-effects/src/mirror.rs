//! Planar reflections: the scene is drawn again from the camera's mirror image, and takes the place of a surface's glossy light.

use engine_render::{FrameTarget, Frustum, OffscreenView, Result, Settings, View};
use engine_resources::Gpu;
use engine_scene::{Camera, Layers, NodeId, Projection, Scene, TextureSlot, ViewCamera, Wrap};
use glam::{Affine3A, Mat4, UVec2, Vec3, Vec4};

use crate::{attached::Drawable, ensure, owned::Owned, plane::Plane};

/// The longest side of a mirror's texture.
const MAX_SIDE: f32 = 2048.0;

/// The mirrored view ends this share of the camera's height above the plane, so that it leaves out the mirror itself.
const CLEARANCE: f32 = 1e-3;

/// Makes the meshes of a node and its descendants reflect the scene in the plane through the node, as a mirror, a
/// polished floor or water does. Their materials say how much is reflected, and their normals ripple it.
///
/// Each pane that sees the front of the plane draws the scene once more. The reflection is sharp, and gives way to the
/// environment's between a roughness of 0.2 and 0.5.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mirror {
    /// The plane's normal, in the node's space. The default, +Y, suits `Mesh::plane`; `Mesh::quad` needs +Z.
    pub normal: Vec3,
    /// The reflection's size over the picture's, up to 1.
    pub scale: f32,
    /// How far a tilted normal shifts the reflection: the share of the picture's height, for each radian.
    pub distortion: f32,
    /// The layers that are reflected, of those that the camera sees.
    pub layers: Layers,
    /// The reflection's own settings. By default it has small shadow maps, and no ambient occlusion.
    pub settings: Settings,
}

setters!(Mirror: normal: Vec3, scale: f32, distortion: f32, layers: Layers, settings: Settings);

impl Default for Mirror {
    fn default() -> Self {
        let settings = Settings::default().shadow_map_size(1024).cascades(1).ambient_occlusion(false);
        Self { normal: Vec3::Y, scale: 0.5, distortion: 0.2, layers: Layers::ALL, settings }
    }
}

/// Replaces a projection's near plane by a plane in view space, and keeps depth above 0 in all of the picture (Lengyel, 2005).
fn with_near_plane(projection: Mat4, plane: Vec4) -> Mat4 {
    let (clip_to_view, mut rows) = (projection.inverse(), projection.transpose());
    let far_corners =
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|[x, y]| Vec4::new(x, y, 0.0, 1.0));
    let deepest = far_corners.map(|corner| plane.dot(clip_to_view * corner)).into_iter().fold(1e-3, f32::max);
    rows.z_axis = rows.w_axis - plane * (0.99 / deepest);
    rows.transpose()
}

/// The camera that sees what a plane reflects. It is no mirror image itself, so its picture is flipped from left to right.
fn mirrored(camera: &ViewCamera, plane: Plane, layers: Layers) -> Result<ViewCamera> {
    let height = plane.normal.as_dvec3().dot(camera.exact_position() - plane.point.as_dvec3());
    let [right, up, back] =
        [0, 1, 2].map(|axis| camera.view_to_world.col(axis).truncate().reflect(plane.normal));
    let axes = Affine3A::from_cols((-right).into(), up.into(), back.into(), glam::Vec3A::ZERO);
    let near_plane =
        axes.inverse().transform_vector3(plane.normal).extend(-(height as f32).abs() * (1.0 + CLEARANCE));
    let flip = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let projection = Projection::Custom(with_near_plane(flip * camera.view_to_clip * flip, near_plane));
    let lens = Camera::new(projection)
        .exposure(camera.camera.exposure)
        .layers(Layers(layers.0 & camera.camera.layers.0));
    let position = camera.exact_position() - plane.normal.as_dvec3() * 2.0 * height;
    Ok(ViewCamera::new(lens, &axes, camera.size)?.shifted(position))
}

impl Drawable for Mirror {
    type State = ();

    fn check(&self) -> Result<()> {
        ensure(self.normal.try_normalize().is_some(), "a mirror's normal must be finite and not zero")?;
        ensure(self.scale > 0.0 && self.scale <= 1.0, "a mirror's scale must be above 0, and at most 1")?;
        ensure(self.distortion.is_finite(), "a mirror's distortion must be finite")
    }

    fn maintain(
        &self,
        node: NodeId,
        owned: &mut Owned,
        scene: &mut Scene,
        targets: &mut [FrameTarget],
    ) -> Result<()> {
        let rects = targets
            .iter()
            .flat_map(|target| target.panes().iter().filter_map(|pane| pane.rect(target.size())));
        let size =
            rects.map(|[.., width, height]| UVec2::new(width, height)).fold(UVec2::ONE, UVec2::max).as_vec2();
        let size = (size * self.scale.min(MAX_SIDE / size.max_element())).ceil().as_uvec2();
        let texture = owned.target(scene, size.into())?;
        let plugin = owned.plugin(scene, node.into(), || {
            let mut slot = TextureSlot::from(texture);
            (slot.sampling.wrap, slot.sampling.mips) = ([Wrap::Clamp; 2], None);
            embedded_code!("mirror")
                .texture("reflection", slot)
                .parameter("normal", Vec3::Y)
                .parameter("distortion", 0.0)
        })?;
        let (plane, bounds) = (Plane::of(scene, node, self.normal)?, scene.world_bounds(node)?);
        scene.set_plugin_parameter(plugin, "normal", plane.normal)?;
        scene.set_plugin_parameter(plugin, "distortion", self.distortion)?;

        let (center, radius) = bounds.sphere();
        for target in targets {
            for (index, pane) in target.panes().to_vec().into_iter().enumerate() {
                let Some([.., width, height]) = pane.rect(target.size()) else { continue };
                let camera = scene.view_camera(pane.camera(), [width, height])?;
                let is_needed = plane.relative_to(camera.position()).w > 0.0
                    && Frustum::of(&camera).distance_if_seen(center.extend(radius)).is_some();
                // An idle view is only compiled for, which any camera does.
                let mut view = OffscreenView::new(
                    if is_needed { mirrored(&camera, plane, self.layers)? } else { camera },
                    texture,
                );
                (view.settings, view.is_needed) =
                    (self.settings, is_needed && view.camera.camera.projection.near().is_finite());
                target.add_offscreen_view(index, view);
            }
        }
        Ok(())
    }

    fn create(_gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn plan<'f>(_all: &[(NodeId, &Self)], (): &'f (), _view: &mut View<'f>) -> Result<()> {
        Ok(())
    }
}
