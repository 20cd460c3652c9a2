//! Rendering scenes, and comparing pictures.

use std::fmt::Debug;

use engine_core::{
    gpu::{TextureDesc, TextureFormat},
    prelude::*,
    render::{
        Frame, ViewTarget,
        passes::{ToneCurve, ToneMap},
    },
    scene::Projection,
};
use half::f16;

use super::{Result, Watched, engine, read};

/// Linear light, with no tone curve.
pub(crate) struct Hdr {
    width: u32,
    pub(crate) pixels: Vec<Vec4>,
    pub(crate) frame: Frame,
}

impl Hdr {
    pub(crate) fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.width + x) as usize].truncate()
    }

    pub(crate) fn center(&self) -> Vec3 {
        self.at(self.width / 2, self.width / 2)
    }
}

/// An engine whose camera looks along -Z from z = 5, and sees x and y from -1 to 1.
pub(crate) struct Studio {
    pub(crate) engine: Watched<Engine>,
    pub(crate) camera: NodeId,
}

impl Studio {
    pub(crate) fn new() -> Result<Self> {
        let mut engine = engine(Config::default().size(64, 64));
        engine.find_pass::<ToneMap>()?.curve = ToneCurve::None;
        let lens = Camera::new(Projection::Orthographic { height: 2.0, near: 0.1, far: 20.0 });
        let camera = engine.scene_mut().add(Node::camera(lens).at(Vec3::Z * 5.0))?;
        Ok(Self { engine, camera })
    }

    pub(crate) fn scene(&mut self) -> &mut Scene {
        self.engine.scene_mut()
    }

    pub(crate) fn add(
        &mut self,
        mesh: Mesh,
        material: Material,
        transform: impl Into<Transform>,
    ) -> Result<NodeId> {
        let scene = self.scene();
        let node = Node::mesh(scene.add_mesh(mesh), scene.add_material(material)?);
        Ok(scene.add(node.at(transform))?)
    }

    /// A square that faces +Z.
    pub(crate) fn add_card(&mut self, side: f32, material: Material, center: Vec3) -> Result<NodeId> {
        self.add(
            Mesh::plane(side),
            material,
            Transform::at(center).rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)),
        )
    }

    pub(crate) fn look(&mut self, camera: Camera, eye: Vec3, target: Vec3) -> Result {
        self.engine.scene_mut().set_camera(self.camera, camera)?;
        Ok(self.engine.scene_mut().set_transform(self.camera, Transform::at(eye).looking_at(target))?)
    }

    /// A square picture. An odd side has a pixel in the very centre.
    pub(crate) fn render(&mut self, side: u32) -> Result<Hdr> {
        let target =
            self.engine.gpu().texture(&TextureDesc::d2("linear", TextureFormat::Rgba16Float, side, side))?;
        let frame = self.engine.render_views(&[ViewTarget::new(self.camera, &target)])?;
        let halves: Vec<[f16; 4]> = read(self.engine.gpu(), &target.region())?;
        Ok(Hdr {
            width: side,
            pixels: halves.into_iter().map(|pixel| pixel.map(f32::from).into()).collect(),
            frame,
        })
    }
}

pub(crate) fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// `tolerance` is a share of the largest expected channel. Values near zero may also be off by 1/2000.
#[track_caller]
pub(crate) fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32, what: impl Debug) {
    let allowed = tolerance * expected.abs().max_element() + 5e-4;
    assert!(actual.abs_diff_eq(expected, allowed), "{what:?}: expected {expected}, got {actual}");
}

/// The mean difference is under 1/255, and no 32x32 tile's is over 8/255.
#[track_caller]
pub(crate) fn assert_same_picture(a: &image::RgbaImage, b: &image::RgbaImage, what: impl Debug) {
    assert_eq!(a.dimensions(), b.dimensions(), "{what:?}");
    let mean_difference = |left: u32, top: u32, side: u32| {
        let points = (top..a.height().min(top + side))
            .flat_map(|y| (left..a.width().min(left + side)).map(move |x| (x, y)));
        let differences: Vec<_> = points
            .flat_map(|(x, y)| {
                [0, 1, 2].map(|channel| f32::from(a[(x, y)][channel].abs_diff(b[(x, y)][channel])))
            })
            .collect();
        differences.iter().sum::<f32>() / differences.len() as f32
    };
    let mean = mean_difference(0, 0, a.width().max(a.height()));
    let tiles =
        (0..a.height()).step_by(32).flat_map(|top| (0..a.width()).step_by(32).map(move |left| (left, top)));
    let worst = tiles.map(|(left, top)| mean_difference(left, top, 32)).fold(0.0, f32::max);
    assert!(
        mean < 1.0 && worst <= 8.0,
        "{what:?}: the mean difference is {mean}, and the worst tile's {worst}"
    );
}
