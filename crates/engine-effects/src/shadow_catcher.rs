//! A ground that shows only the shadows that fall on it.

use std::cell::RefCell;

use engine_render::{Footprint, FrameTarget, Result, Slot, Stage, View};
use engine_resources::{
    CompareFunction, DepthState, FrontFace, Gpu, PipelineDesc, TextureDesc, TextureFormat,
};
use engine_scene::{
    AlphaMode, Camera, Material, Mesh, Node, NodeId, Projection, Scene, TextureId, TextureSlot, Transform,
    ViewCamera, Wrap,
};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use crate::{Attached, attached::Drawable, ensure, owned::Owned};

/// `RADIUS` in `contact.wesl`: the blur's radius in texels, which is half of the reach.
const BLUR_TEXELS: f32 = 8.0;

/// The least and the most texels along a side of the contact map.
const SIDES: [f32; 2] = [16.0, 512.0];

/// An unseen square of ground in the node's XZ plane, which shows the shadows that fall on it, and darkens near what
/// stands on it. On a transparent background it darkens the page. It adds a child node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShadowCatcher {
    /// The square's side, in the node's units. Shadows fade out over its outer tenth.
    pub size: f32,
    /// Scales the darkening by the lights' shadows, from 0 to 1. At 1 it is that of a real, matt ground.
    pub shadow: f32,
    /// The darkening where something touches the ground, from 0 to 1. It needs no light.
    pub contact: f32,
    /// The height up to which things darken the ground below them, in the node's units.
    pub reach: f32,
}

setters!(ShadowCatcher: shadow: f32, contact: f32, reach: f32);

impl ShadowCatcher {
    /// A catcher of a size, whose reach is an eighth of that.
    pub fn new(size: f32) -> Self {
        Self { size, shadow: 1.0, contact: 0.7, reach: size / 8.0 }
    }

    fn side(&self) -> u32 {
        (self.size / self.reach * 2.0 * BLUR_TEXELS).clamp(SIDES[0], SIDES[1]) as u32
    }

    /// The camera that looks up through the ground. Its depth is 0.5 at the ground, and 0 at the reach.
    fn camera_below(&self, view: &View, placement: Affine3A) -> Result<ViewCamera> {
        let (size, reach) = (self.size * placement.x_axis.length(), self.reach * placement.y_axis.length());
        let lens = Camera::new(Projection::Orthographic { height: size, near: -reach, far: reach });
        let upwards =
            Affine3A::from_cols(placement.x_axis, placement.z_axis, -placement.y_axis, placement.translation);
        Ok(ViewCamera::new(lens.layers(view.camera().camera.layers), &upwards, [self.side(); 2])?)
    }
}

/// What a contact map was last drawn from.
struct Drawn {
    epoch: u64,
    footprint: Footprint,
}

#[allow(unreachable_pub, reason = "a sealed trait names it")]
pub struct ContactMaps {
    casting: PipelineDesc,
    blur: PipelineDesc,
    drawn: RefCell<FxHashMap<TextureId, Drawn>>,
}

impl ContactMaps {
    fn draw<'f>(&'f self, view: &mut View<'f>, camera: &ViewCamera, output: Slot) -> Result<()> {
        let ([side, _], casters) = (camera.size, view.casters_for(camera, f32::INFINITY)?);
        let [heights, rows] =
            [("contact heights", TextureFormat::Depth32Float), ("contact rows", TextureFormat::Rgba16Float)]
                .map(|(label, format)| view.transient_from(TextureDesc::d2(label, format, side, side)));
        let uniform = view.camera_uniform(camera)?;
        let step = view.render("contact").read("camera", uniform).depth(heights);
        step.record(move |draw| draw.depths(&casters, &self.casting))?;
        view.render("contact rows")
            .read("heights", heights)
            .target(rows)
            .fullscreen(self.blur.clone().flag("of_heights", true))?;
        view.render("contact").read("rows", rows).target(output).fullscreen(self.blur.clone())
    }
}

fn ground(contact_map: TextureId) -> Material {
    let mut slot = TextureSlot::from(contact_map);
    (slot.sampling.wrap, slot.sampling.mips) = ([Wrap::Clamp; 2], None);
    let code = embedded_code!("shadow_catcher")
        .texture("contact_map", slot)
        .parameter("shadow", 0.0)
        .parameter("contact", 0.0);
    let mut material = Material::dielectric(Vec3::ZERO, 1.0).alpha_mode(AlphaMode::Blend).custom(code);
    (material.depth_write, material.draw_order) = (Some(false), i8::MIN);
    material
}

impl Drawable for ShadowCatcher {
    type State = ContactMaps;

    const STAGE: Stage = Stage::Shadows;

    fn check(&self) -> Result<()> {
        let is_length = |length: f32| length.is_finite() && length > 0.0;
        ensure(
            is_length(self.size) && is_length(self.reach),
            "a shadow catcher's size and reach must be above 0",
        )?;
        let are_shares = [self.shadow, self.contact].iter().all(|share| (0.0..=1.0).contains(share));
        ensure(are_shares, "a shadow catcher's shadow and contact must be from 0 to 1")
    }

    fn maintain(
        &self,
        node: NodeId,
        owned: &mut Owned,
        scene: &mut Scene,
        _: &mut [FrameTarget],
    ) -> Result<()> {
        let contact_map = owned.target(scene, [self.side(); 2])?;
        let (child, material) = match owned.node.zip(owned.material) {
            Some(known) => known,
            None => {
                let mesh = *owned.mesh.insert(scene.add_mesh(Mesh::plane(1.0)));
                let material = *owned.material.insert(scene.add_material(ground(contact_map))?);
                (
                    *owned.node.insert(
                        scene.add(Node::mesh(mesh, material).named("shadow catcher").child_of(node))?,
                    ),
                    material,
                )
            }
        };
        let mut transform = Transform::IDENTITY;
        transform.scale = Vec3::splat(self.size);
        if scene.transform(child)? != transform {
            scene.set_transform(child, transform)?;
        }
        scene.set_parameter(material, "shadow", self.shadow)?;
        Ok(scene.set_parameter(material, "contact", self.contact)?)
    }

    fn create(_gpu: &Gpu) -> Result<ContactMaps> {
        let casting = PipelineDesc::new(embedded!("outline_mask"))
            .flag("only_depth", true)
            .cull(FrontFace::Ccw, None)
            .depth(DepthState::test_and_write(CompareFunction::Greater));
        Ok(ContactMaps { casting, blur: PipelineDesc::new(embedded!("contact")), drawn: RefCell::default() })
    }

    fn plan<'f>(all: &[(NodeId, &Self)], maps: &'f ContactMaps, view: &mut View<'f>) -> Result<()> {
        let (scene, drawn) = (view.scene(), &mut *maps.drawn.borrow_mut());
        drawn.retain(|&texture, _| scene.texture(texture).is_ok());
        for &(node, catcher) in all {
            let texture = Attached::<Self>::owned(scene, node).and_then(|owned| owned.texture);
            let Some(texture) = texture.filter(|_| catcher.contact > 0.0 && view.placement(node).is_some())
            else {
                continue;
            };
            let Ok(camera) = catcher.camera_below(view, scene.world_transform(node)?) else { continue };
            if view.is_warm_up() {
                // A step whose transient target nothing reads would be dropped, and so not compiled.
                let output = view.import(&view.gpu().texture(&TextureDesc::d2(
                    "contact",
                    TextureFormat::Rgba16Float,
                    1,
                    1,
                ))?);
                maps.draw(view, &camera, output)?;
                continue;
            }
            let earlier =
                drawn.get(&texture).filter(|drawn| drawn.epoch == view.epoch()).map(|drawn| &drawn.footprint);
            let footprint = view.footprint(&camera, f32::INFINITY, earlier);
            if earlier.is_none_or(|earlier| footprint.changed_since(earlier).is_some()) {
                let output = view.scene_texture(texture)?;
                maps.draw(view, &camera, output)?;
            }
            drawn.insert(texture, Drawn { epoch: view.epoch(), footprint });
        }
        Ok(())
    }
}
