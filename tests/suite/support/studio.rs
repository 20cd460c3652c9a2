//! A scene to render and measure.

use engine_core::{
    effects::Attachable,
    gpu::{TextureDesc, TextureFormat},
    prelude::*,
    render::{
        Frame, FrameTarget, RenderPath,
        passes::{AmbientOcclusion, AntiAliasing, Bloom, SpecularAntiAliasing, ToneCurve, ToneMap},
    },
    scene::{ColorSpace, Image, Projection, Texture, TextureId},
};
use half::f16;

use super::{Result, Watched, engine, gltf::Gltf, read};

pub(crate) const PATHS: [RenderPath; 2] = [RenderPath::Deferred, RenderPath::Forward];

/// Linear light, with no tone curve.
pub(crate) struct Hdr {
    width: u32,
    pub(crate) pixels: Vec<Vec4>,
    pub(crate) frame: Frame,
    camera: engine_core::scene::ViewCamera,
}

impl Hdr {
    pub(crate) fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.width + x) as usize].truncate()
    }

    /// The pixel that shows a point of the world.
    pub(crate) fn showing(&self, point: Vec3) -> Vec3 {
        let pixel = self.camera.to_screen(point).unwrap();
        assert!(
            pixel.min_element() >= 0.0 && pixel.max_element() < self.width as f32,
            "{point} is out of view"
        );
        self.at(pixel.x as u32, pixel.y as u32)
    }

    pub(crate) fn center(&self) -> Vec3 {
        self.at(self.width / 2, self.width / 2)
    }
}

/// An engine whose camera looks along -Z from z = 5, and sees x and y from -1 to 1. Every effect is off.
pub(crate) struct Studio {
    pub(crate) engine: Watched<Engine>,
    pub(crate) camera: NodeId,
}

impl Studio {
    pub(crate) fn new() -> Result<Self> {
        Self::with(Requirements::default())
    }

    pub(crate) fn with(requirements: Requirements) -> Result<Self> {
        let mut engine = engine(Config::default().size(64, 64).requirements(requirements));
        let tone_map = engine.find_pass_mut::<ToneMap>()?;
        (tone_map.curve, tone_map.dithers) = (ToneCurve::None, false);
        let passes = engine.renderer_mut().passes_mut();
        passes.switch::<AmbientOcclusion>(false);
        passes.switch::<AntiAliasing>(false);
        passes.switch::<Bloom>(false);
        passes.switch::<SpecularAntiAliasing>(false);
        engine.renderer_mut().levels_of_detail = None;
        let lens = Camera::new(Projection::Orthographic { height: 2.0, near: 0.1, far: 20.0 });
        let camera = engine.scene_mut().add(Node::camera(lens).at(Vec3::Z * 5.0))?;
        Ok(Self { engine, camera })
    }

    /// With a file's model in it, whose root is returned.
    pub(crate) fn showing(file: &Gltf) -> Result<(Self, NodeId)> {
        let mut studio = Self::new()?;
        let model = pollster::block_on(studio.engine.load(file.source()))?;
        assert_eq!(model.warnings(), [""; 0]);
        let root = studio.scene().spawn(&model)?;
        Ok((studio, root))
    }

    pub(crate) fn switch_on<P: Pass>(&mut self) -> Result<&mut P> {
        self.engine.renderer_mut().passes_mut().switch::<P>(true);
        Ok(self.engine.find_pass_mut()?)
    }

    /// Hands bloom, occlusion and smoothing back to the presets.
    pub(crate) fn follow_presets(&mut self) {
        let passes = self.engine.renderer_mut().passes_mut();
        passes.follow_settings::<AmbientOcclusion>();
        passes.follow_settings::<AntiAliasing>();
        passes.follow_settings::<Bloom>();
    }

    /// Chooses a preset, with its effects.
    pub(crate) fn set_quality(&mut self, quality: Quality) {
        self.engine.renderer_mut().set_quality(quality);
        self.follow_presets();
    }

    pub(crate) fn on_both_paths(&mut self, side: u32, mut check: impl FnMut(&Hdr, RenderPath)) -> Result {
        for path in PATHS {
            self.engine.renderer_mut().path = Some(path);
            check(&self.render(side)?, path);
        }
        Ok(())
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

    /// Puts something on a new node.
    pub(crate) fn attach(
        &mut self,
        value: impl Attachable,
        transform: impl Into<Transform>,
    ) -> Result<NodeId> {
        Ok(self.engine.add_with(Node::default().at(transform), value)?)
    }

    /// The message with which attaching something is refused.
    pub(crate) fn refusal(&mut self, value: impl Attachable) -> String {
        self.attach(value, Vec3::ZERO).unwrap_err().to_string()
    }

    pub(crate) fn add_texture(
        &mut self,
        size: [u32; 2],
        space: ColorSpace,
        texel: impl Fn(u32, u32) -> [u8; 4],
    ) -> Result<TextureId> {
        Ok(self.scene().add_texture(Texture::new(Image::rgba8(size[0], size[1], texel)?, space)))
    }

    /// A square that faces +Z.
    pub(crate) fn add_card(&mut self, side: f32, material: Material, center: Vec3) -> Result<NodeId> {
        self.add(Mesh::quad(side), material, center)
    }

    pub(crate) fn look(&mut self, camera: Camera, eye: Vec3, target: Vec3) -> Result {
        self.engine.scene_mut().set_camera(self.camera, camera)?;
        Ok(self.engine.scene_mut().set_transform(self.camera, Transform::at(eye).looking_at(target))?)
    }

    /// What the engine shows in its own picture, of 64x64 unless it was resized.
    pub(crate) fn screenshot(&mut self) -> Result<image::RgbaImage> {
        let shot = pollster::block_on(self.engine.screenshot())?;
        Ok(image::RgbaImage::from_raw(shot.width, shot.height, shot.pixels.into_flattened()).unwrap())
    }

    /// A square picture. An odd side has a pixel in the very centre.
    pub(crate) fn render(&mut self, side: u32) -> Result<Hdr> {
        let target =
            self.engine.gpu().texture(&TextureDesc::d2("linear", TextureFormat::Rgba16Float, side, side))?;
        let frame = self.engine.render_to(&[FrameTarget::new(&target, [Pane::new(self.camera)])])?.unwrap();
        let halves: Vec<[f16; 4]> = read(self.engine.gpu(), &target.region())?;
        Ok(Hdr {
            camera: self.engine.scene().view_camera(self.camera, [side; 2])?,
            width: side,
            pixels: halves.into_iter().map(|pixel| pixel.map(f32::from).into()).collect(),
            frame,
        })
    }
}

/// White paint with no gloss, which under a sun of pi lux has a radiance of the cosine.
pub(crate) fn chalk() -> Material {
    let mut chalk = Material::dielectric(Vec3::ONE, 1.0);
    chalk.specular = 0.0;
    chalk
}

/// One of the font files that egui comes with.
pub(crate) fn font_file(name: &str) -> Vec<u8> {
    engine_core::egui::FontDefinitions::default().font_data[name].font.as_ref().as_ref().to_vec()
}

/// Draws until a frame lacks nothing. Other threads finish between frames, so their speed changes no count.
pub(crate) fn frames_until_done(engine: &mut Engine) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    while frames.is_empty() || !engine.renderer().progress().is_done() {
        anyhow::ensure!(frames.len() < 500, "the scene never arrived");
        frames.extend(engine.render()?);
        engine.gpu().device().wait_for_tasks();
        engine.gpu().device().finish();
    }
    Ok(frames)
}
