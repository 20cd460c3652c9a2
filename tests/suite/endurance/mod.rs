//! Long runs of random edits.

mod features;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    render::Needs,
    scene::{ColorSpace, CustomMaterial, Image, Influences, Renderable, Skin, Texture, TextureRole},
};
use fastrand::Rng;
use features::{Decor, Setup};

use crate::support::{Result, Studio, assert_same_picture, logged_warnings};

const PLACES: usize = 12;

const POLISHED: &str = "import engine::{point::Point, surface::Surface};
    fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
        var out = found;
        out.roughness = 0.4 - 0.3 * parameters.polish;
        return out;
    }";

/// All that decides how one thing looks.
#[derive(Clone, Copy)]
struct Thing {
    place: Vec3,
    sectors: u16,
    texel: [u8; 4],
    texture_side: u32,
    is_blended: bool,
    /// The parameter of its custom material, if it has one.
    polish: Option<f32>,
    is_skinned: bool,
    is_grouped: bool,
    is_visible: bool,
    tint: Vec4,
    glow: f32,
}

impl Thing {
    fn random(random: &mut Rng) -> Self {
        Self {
            place: vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0,
            sectors: random.u16(3..12),
            texel: [random.u8(..), random.u8(..), random.u8(..), 160],
            texture_side: random.u32(1..9),
            is_blended: random.bool(),
            polish: (random.u8(..4) == 0).then(|| random.f32()),
            is_skinned: random.bool(),
            is_grouped: random.bool(),
            is_visible: random.u8(..4) > 0,
            tint: Vec4::ONE.with_x(random.f32()),
            glow: random.f32(),
        }
    }

    fn mesh(&self) -> Result<Mesh> {
        let mesh = Mesh::sphere(0.3, self.sectors, 4);
        let pulls = vec![Influences::default(); mesh.positions().len()];
        Ok(if self.is_skinned { mesh.with_influences(vec![pulls])? } else { mesh })
    }

    fn texture(&self) -> Result<Texture> {
        Ok(Texture::new(
            Image::rgba8(self.texture_side, self.texture_side, |_, _| self.texel)?,
            ColorSpace::Srgb,
        ))
    }

    fn material(&self, scene: &mut Scene) -> Result<Material> {
        let mut material =
            Material::default().texture(TextureRole::BaseColor, scene.add_texture(self.texture()?));
        material.custom = self
            .polish
            .map(|polish| CustomMaterial::new("polished.wesl", POLISHED).parameter("polish", polish));
        Ok(if self.is_blended { material.blended(1.0) } else { material })
    }

    fn add(&self, scene: &mut Scene, group: NodeId) -> Result<NodeId> {
        let material = self.material(scene)?;
        let node = Node::mesh(scene.add_mesh(self.mesh()?), scene.add_material(material)?).at(self.place);
        let node = node.appearance(Appearance::default().tint(self.tint));
        let node = scene.add(if self.is_grouped { node.child_of(group) } else { node })?;
        scene.set_skin(node, Skin::new([(node, Affine3A::IDENTITY)]))?;
        scene.set_light(node, Light::point(self.glow).range(1.0))?;
        Ok(scene.set_visible(node, self.is_visible).map(|()| node)?)
    }
}

struct World {
    studio: Studio,
    group: NodeId,
    things: [Option<(NodeId, Thing)>; PLACES],
}

impl World {
    fn new(quality: Quality) -> Result<Self> {
        let mut studio = Studio::new()?;
        studio.engine.renderer_mut().path = None;
        studio.set_quality(quality);
        studio.engine.renderer_mut().pins.shadow_map_size = Some(256);
        let group = Self::reset(&mut studio)?;
        Ok(Self { studio, group, things: [None; PLACES] })
    }

    /// Starts a new scene, and returns its group.
    fn reset(studio: &mut Studio) -> Result<NodeId> {
        let scene = studio.scene();
        *scene = Scene::default();
        scene.ambient = Vec3::splat(0.2);
        scene.add(Node::camera(Camera::perspective(0.6, 0.5)).at(Vec3::Z * 5.0))?;
        scene.add(Node::sun(vec3(1.0, -1.0, -1.0), 2.0))?;
        Ok(scene.add(Node::default())?)
    }

    fn edit(&mut self, random: &mut Rng) -> Result {
        let (scene, new, slot) =
            (self.studio.engine.scene_mut(), Thing::random(random), &mut self.things[random.usize(..PLACES)]);
        let Some((node, thing)) = slot else {
            *slot = Some((new.add(scene, self.group)?, new));
            return Ok(());
        };
        let (node, Renderable { mesh, material }) = (*node, scene.renderable(*node)?.unwrap());
        match random.u8(..11) {
            0 => scene.set_translation(node, new.place).map(|()| thing.place = new.place)?,
            1 => scene
                .set_mesh(mesh, new.mesh()?)
                .map(|()| (thing.sectors, thing.is_skinned) = (new.sectors, new.is_skinned))?,
            2 => {
                let texture = scene.material(material)?.textures[&TextureRole::BaseColor].texture;
                (thing.texel, thing.texture_side) = (new.texel, new.texture_side);
                scene.set_texture(texture, thing.texture()?)?;
            }
            3 => {
                (thing.is_blended, thing.polish) = (new.is_blended, new.polish);
                let changed = thing.material(scene)?;
                scene.set_material(material, changed)?;
            }
            4 => scene
                .set_parent(node, new.is_grouped.then_some(self.group))
                .map(|()| thing.is_grouped = new.is_grouped)?,
            5 => scene.set_visible(node, new.is_visible).map(|()| thing.is_visible = new.is_visible)?,
            6 => scene
                .set_appearance(node, Appearance::default().tint(new.tint))
                .map(|()| thing.tint = new.tint)?,
            7 => scene.set_light(node, Light::point(new.glow).range(1.0)).map(|()| thing.glow = new.glow)?,
            8 => scene.set_transform(
                self.group,
                Transform::at(new.place / 4.0).scaled(Vec3::ONE.with_x(new.place.x.signum())),
            )?,
            9 => scene.remove_unused(),
            _ => scene.remove(node).map(|()| *slot = None)?,
        }
        Ok(())
    }
}

/// Fails every view while it is switched on, after the scene's changes were uploaded.
struct Failing;

impl Pass for Failing {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), _view: &mut View<'f>) -> Result<(), RenderError> {
        Err(RenderError::NoPipeline)
    }
}

fn fail_a_frame(engine: &mut Engine) -> Result {
    let id = engine.add_pass(Stage::Once, Failing)?;
    let has_failed = !matches!(engine.render(), Ok(Some(_))) || !engine.renderer().progress().is_done();
    assert!(has_failed);
    Ok(engine.renderer_mut().passes_mut().remove(id)?)
}

#[test]
fn failing_frames_pile_up_nothing() -> Result {
    let mut world = World::new(Quality::Low)?;
    let scene = world.studio.scene();
    let card = Node::mesh(scene.add_mesh(Mesh::quad(0.01)), scene.add_material(Material::default())?);
    let nodes = (0..20_000).map(|_| scene.add(card.clone())).collect::<Result<Vec<_>, _>>()?;
    let mut held = Vec::new();
    for frame in 0..40_u8 {
        world.studio.scene().set_transforms(&nodes, |_| Transform::at(Vec3::X * f32::from(frame)))?;
        fail_a_frame(&mut world.studio.engine)?;
        let report = world.studio.engine.gpu().device().unchecked_wgpu().device.generate_allocator_report();
        held.push(
            report.map_or(world.studio.engine.gpu().memory().bytes, |report| report.total_allocated_bytes),
        );
    }
    // Each frame writes 1.3 MB.
    assert!(held[39] < held[5] + (1 << 20), "{held:?}");
    Ok(())
}

#[test]
fn any_edits_failures_and_losses_draw_the_same_as_the_final_scene_built_directly() -> Result {
    let (mut edited, mut direct) = (World::new(Quality::Medium)?, World::new(Quality::Medium)?);
    let (mut random, mut held) = (Rng::with_seed(6), Vec::new());
    for round in 0..60 {
        let slow = Streaming::default().upload_bytes(random.u64(..64 << 10));
        edited.studio.engine.renderer_mut().streaming = random.bool().then_some(slow);
        for _ in 0..30 {
            edited.edit(&mut random)?;
            match random.u16(..400) {
                0 => edited.studio.engine.gpu().device().destroy(),
                1..16 => fail_a_frame(&mut edited.studio.engine)?,
                16..120 => _ = edited.studio.engine.render()?,
                _ => {}
            }
        }
        let group = World::reset(&mut direct.studio)?;
        direct.studio.scene().set_transform(group, edited.studio.scene().transform(edited.group)?)?;
        edited
            .things
            .iter()
            .flatten()
            .try_for_each(|(_, thing)| thing.add(direct.studio.scene(), group).map(drop))?;
        let [a, b] = [&mut edited, &mut direct].map(|world| world.studio.screenshot().unwrap());
        assert_same_picture(&a, &b, round);
        let differing = a
            .pixels()
            .zip(b.pixels())
            .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 1));
        assert!(differing.count() == 0 && a.pixels().any(|pixel| pixel[1] > 30), "round {round}");
        // What was dropped lives on for a few frames.
        (0..10).try_for_each(|_| edited.studio.engine.render().map(drop))?;
        held.push(edited.studio.engine.gpu().memory().bytes);
    }
    let (early, late) = held.split_at_mut(30);
    let [early, late] = [early, late].map(|half| *half.select_nth_unstable(15).1);
    assert!(late < early + early / 100, "{held:?}");
    let warnings = logged_warnings();
    assert!(
        !warnings.is_empty() && warnings.iter().all(|warning| warning.contains("the device was lost")),
        "{warnings:?}"
    );
    Ok(())
}

#[test]
fn any_features_and_settings_draw_the_same_as_the_final_scene_built_directly() -> Result {
    compare_random_features(|setup| setup.has_indirect_light = false)
}

#[test]
#[ignore = "is slow: run `cargo xtask release-check endurance`"]
fn indirect_light_among_any_features_draws_the_same_as_the_final_scene_built_directly() -> Result {
    compare_random_features(|_| {})
}

fn compare_random_features(restrict: impl Fn(&mut Setup)) -> Result {
    let (mut edited, mut direct) = (World::new(Quality::Low)?, World::new(Quality::Low)?);
    let (mut random, mut decor) = (Rng::with_seed(8), [None::<Decor>; PLACES]);
    for round in 0..12 {
        let slow = Streaming::default().upload_bytes(random.u64(..64 << 10));
        edited.studio.engine.renderer_mut().streaming = random.bool().then_some(slow);
        let mut setup = Setup::random(&mut random);
        restrict(&mut setup);
        setup.apply(&mut edited.studio.engine, edited.group)?;
        for _ in 0..40 {
            edited.edit(&mut random)?;
            let place = random.usize(..PLACES);
            if random.bool() {
                decor[place] = Some(Decor::random(&mut random));
            }
            for (place, (thing, decor)) in edited.things.iter().zip(&decor).enumerate() {
                if let (Some((node, thing)), Some(decor)) = (thing, decor) {
                    decor.apply(&mut edited.studio.engine, *node, place, thing.tint)?;
                }
            }
            match random.u8(..100) {
                0 => edited.studio.engine.gpu().device().destroy(),
                1..4 => fail_a_frame(&mut edited.studio.engine)?,
                4..25 => _ = edited.studio.engine.render()?,
                _ => {}
            }
        }
        let group = World::reset(&mut direct.studio)?;
        direct.studio.scene().set_transform(group, edited.studio.scene().transform(edited.group)?)?;
        setup.apply(&mut direct.studio.engine, group)?;
        for (place, (thing, decor)) in edited.things.iter().zip(&decor).enumerate() {
            let Some((_, thing)) = thing else { continue };
            let node = thing.add(direct.studio.scene(), group)?;
            decor
                .iter()
                .try_for_each(|decor| decor.apply(&mut direct.studio.engine, node, place, thing.tint))?;
        }
        let [a, b] = [&mut edited, &mut direct].map(|world| {
            world.studio.engine.renderer_mut().cut();
            world.studio.screenshot().unwrap()
        });
        assert!(a.pixels().any(|pixel| pixel[1] > 30), "round {round}");
        assert_same_picture(&a, &b, (round, setup));
    }
    let warnings = logged_warnings();
    let is_expected = |warning: &String| {
        ["the device was lost", "in place of MSAA"].iter().any(|cause| warning.contains(cause))
    };
    assert!(warnings.iter().all(is_expected), "{warnings:?}");
    Ok(())
}

#[test]
fn ten_thousand_frames_of_churn_leave_resources_level() -> Result {
    let (mut world, mut random) = (World::new(Quality::Low)?, Rng::with_seed(7));
    let mut at_rest = Vec::new();
    for _ in 0..10 {
        for _ in 0..1000 {
            (0..3).try_for_each(|_| world.edit(&mut random))?;
            if random.u8(..8) == 0 {
                world.studio.engine.resize(random.u32(0..24), random.u32(0..24));
            }
            world.studio.engine.render()?;
        }
        let engine = &mut world.studio.engine;
        let busy = engine.gpu().memory();
        world
            .things
            .iter_mut()
            .filter_map(Option::take)
            .try_for_each(|(node, _)| engine.scene_mut().remove(node))?;
        engine.scene_mut().remove_unused();
        engine.resize(16, 16);
        (0..12).try_for_each(|_| engine.render().map(drop))?;
        let memory = engine.gpu().memory();
        assert!(memory.bytes < busy.bytes && memory.textures < busy.textures, "{busy:?}, then {memory:?}");
        at_rest.push(memory);
    }
    // Arrays that have grown keep their size, so the first rounds find the level.
    assert!(at_rest[2..].iter().all(|memory| *memory == at_rest[2]), "{at_rest:#?}");
    Ok(())
}
