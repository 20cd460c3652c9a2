//! Random choices among the engine's features and settings.

use std::sync::LazyLock;

use engine_core::{
    effects::*,
    prelude::*,
    render::{BuiltInPass, LevelsOfDetail, RenderPath, passes::Fog},
    scene::Bounds,
};
use fastrand::Rng;

use crate::support::{Result, font_file};

const OUTLINED: Layers = Layers::only(20);

static FONT: LazyLock<Font> = LazyLock::new(|| Font::new(font_file("Hack")).unwrap());

/// Attaches a value, or detaches that of its type.
fn set_attached<T: Attachable>(engine: &mut Engine, node: NodeId, value: Option<T>) -> Result {
    match value {
        Some(value) => engine.attach(node, value)?,
        None => _ = engine.detach::<T>(node),
    }
    Ok(())
}

/// Adds a pass, or removes that of its type.
fn set_pass<P: BuiltInPass>(engine: &mut Engine, pass: Option<P>) -> Result {
    match (engine.renderer().passes().find::<P>(), pass) {
        (Err(_), Some(pass)) => _ = engine.add_built_in(pass)?,
        (Ok(id), None) => engine.renderer_mut().passes_mut().remove(id)?,
        _ => {}
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Decal,
    Particles,
    Sprite,
    Text,
    Line,
    Label,
    Fade,
    Hull,
    Outline,
    Mirror,
}

/// What one thing carries, or how its node is drawn.
#[derive(Clone, Copy)]
pub(super) struct Decor {
    kind: Kind,
    color: Vec4,
}

impl Decor {
    pub(super) fn random(random: &mut Rng) -> Self {
        use Kind::*;
        let kinds = [Decal, Decal, Particles, Sprite, Text, Line, Label, Fade, Hull, Outline, Mirror];
        Self { kind: random.choice(kinds).unwrap(), color: vec4(random.f32(), 1.0, random.f32(), 0.8) }
    }

    /// Changes only what differs, so that what the engine has cached for the rest is put to the test.
    pub(super) fn apply(self, engine: &mut Engine, node: NodeId, place: usize, tint: Vec4) -> Result {
        let (Self { kind, color }, own_layer, size) =
            (self, Layers::only(1 + place as u8), Size::Metres(0.5));
        let layers = Layers::FIRST | own_layer | if kind == Kind::Outline { OUTLINED } else { Layers(0) };
        let mut appearance = Appearance::default().tint(tint).layers(layers);
        match kind {
            Kind::Fade => appearance = appearance.opacity(0.5),
            Kind::Hull => appearance = appearance.outline(color.truncate(), 0.05),
            _ => {}
        }
        engine.scene_mut().set_appearance(node, appearance)?;
        match engine.attached_mut::<Decal>(node) {
            Ok(decal) if kind == Kind::Decal => decal.emissive = color.truncate(),
            _ => set_attached(
                engine,
                node,
                (kind == Kind::Decal)
                    .then(|| Decal::new(vec3(0.4, 0.4, 1.0)).onto(own_layer).emissive(color.truncate())),
            )?,
        }
        let particles =
            Emitter::default().rate(10.0).size([0.3]).color([color]).follows_node(true).starts_full(true);
        set_attached(engine, node, (kind == Kind::Particles).then_some(particles))?;
        set_attached(
            engine,
            node,
            (kind == Kind::Sprite).then(|| Sprite::new(size).anchor(Vec2::ZERO).color(color)),
        )?;
        set_attached(
            engine,
            node,
            (kind == Kind::Text).then(|| Text::new(format!("No. {place}"), &FONT, size).color(color)),
        )?;
        set_attached(
            engine,
            node,
            (kind == Kind::Label).then(|| Overlay(Sprite::new(size).anchor(Vec2::ONE).color(color))),
        )?;
        set_attached(engine, node, (kind == Kind::Mirror).then(|| Mirror::default().normal(Vec3::Z)))?;
        let line = Polyline::new([Vec3::ZERO, color.truncate()], Size::Screen(0.05)).color(color);
        set_attached(engine, node, (kind == Kind::Line).then_some(line))
    }
}

/// The renderer's settings and optional passes, and what applies to the whole scene.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setup {
    quality: Quality,
    path: Option<RenderPath>,
    smoothing: Option<Smoothing>,
    scale: f32,
    has_levels: bool,
    culls_hidden: bool,
    has_fog: bool,
    has_reflections: bool,
    pub(super) has_indirect_light: bool,
    adapts: bool,
    is_graded: bool,
    has_section: bool,
    has_catcher: bool,
    is_transparent: bool,
}

impl Setup {
    pub(super) fn random(random: &mut Rng) -> Self {
        let [
            has_levels,
            culls_hidden,
            has_fog,
            has_reflections,
            has_indirect_light,
            adapts,
            is_graded,
            has_section,
            has_catcher,
            is_transparent,
        ] = [(); 10].map(|()| random.u8(..3) == 0);
        Self {
            quality: random.choice([Quality::Low, Quality::Medium, Quality::High]).unwrap(),
            path: random.choice([None, Some(RenderPath::Forward), Some(RenderPath::Deferred)]).unwrap(),
            smoothing: random.choice([None, Some(Smoothing::Msaa), Some(Smoothing::Temporal)]).unwrap(),
            scale: random.choice([1.0, 1.0, 0.7]).unwrap(),
            has_levels,
            culls_hidden,
            has_fog,
            has_reflections,
            has_indirect_light,
            adapts,
            is_graded,
            has_section,
            has_catcher,
            is_transparent,
        }
    }

    pub(super) fn apply(self, engine: &mut Engine, group: NodeId) -> Result {
        let renderer = engine.renderer_mut();
        renderer.set_quality(self.quality);
        renderer.set_occlusion_culling(self.culls_hidden);
        (renderer.path, renderer.pins.smoothing, renderer.scale) = (self.path, self.smoothing, self.scale);
        renderer.levels_of_detail = self.has_levels.then(LevelsOfDetail::generated);
        engine.find_pass_mut::<Fog>()?.density = if self.has_fog { 0.1 } else { 0.0 };
        engine.scene_mut().background =
            if self.is_transparent { Background::Transparent } else { Background::Color(Vec3::splat(0.1)) };
        set_pass(engine, Some(Outline::new(OUTLINED)))?;
        set_pass(engine, self.has_reflections.then(Reflections::default))?;
        let mut indirect = IndirectLight::default();
        (indirect.probes, indirect.spacing) = (512, Some(0.7));
        indirect.volume = Some(Bounds { min: Vec3::splat(-2.0), max: Vec3::splat(2.0) });
        set_pass(engine, self.has_indirect_light.then_some(indirect))?;
        set_pass(engine, self.adapts.then(AutoExposure::default))?;
        set_pass(
            engine,
            self.is_graded.then(|| ColorGrading::from_cube("LUT_1D_SIZE 2\n0 0.2 0\n1 1 0.5")).transpose()?,
        )?;
        set_attached(engine, group, self.has_section.then(|| ClipPlane::new(group)))?;
        set_attached(engine, group, self.has_catcher.then(|| ShadowCatcher::new(3.0)))
    }
}
