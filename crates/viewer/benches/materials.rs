//! What each addition to a game's materials costs, at a usual size and at ten times that, beside the same scene without it.
//!
//! `cargo bench --bench materials -- [--frames N] [--height PIXELS]`

use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use engine_core::{
    effects::{ClipPlane, Kernel, Mirror, ShadowCatcher},
    prelude::*,
    scene::{CustomMaterial, Scope},
};

/// The usual size: so many moving objects with a material each, or thousands of a kernel's elements.
const USUAL: u32 = 100;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "100")]
    frames: u16,
    #[arg(long, default_value = "1080")]
    height: u32,
    #[arg(long, hide = true)]
    bench: bool,
}

/// What a part does in each frame.
type Update = Box<dyn FnMut(&mut Scene, f32) -> Result<()>>;

/// Adds a part to a scene of some objects.
type Part = fn(&mut Engine, &[NodeId]) -> Result<Update>;

fn idle() -> Result<Update> {
    Ok(Box::new(|_, _| Ok(())))
}

fn tinting() -> CustomMaterial {
    let text = "import engine::{point::Point, surface::Surface};
        fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
            var out = found;
            out.base_color *= parameters.share;
            return out;
        }";
    CustomMaterial::new("tinting.wesl", text).parameter("share", 0.5)
}

fn with_appearance(engine: &mut Engine, objects: &[NodeId], appearance: Appearance) -> Result<Update> {
    objects.iter().try_for_each(|&node| engine.scene_mut().set_appearance(node, appearance))?;
    idle()
}

const PARTS: [(&str, Part); 9] = [
    ("nothing", |_, _| idle()),
    ("plugin, set in each frame", |engine, _| {
        let plugin = engine.scene_mut().add_plugin(tinting())?;
        engine.scene_mut().apply_plugin(plugin, Scope::Scene)?;
        Ok(Box::new(move |scene, seconds| {
            Ok(scene.set_plugin_parameter(plugin, "share", seconds.fract())?)
        }))
    }),
    ("each material's parameter", |engine, _| {
        let scene = engine.scene_mut();
        let materials = Vec::from_iter(scene.material_table().iter().map(|(id, _)| id));
        materials.iter().try_for_each(|&id| scene.set_material(id, Material::default().custom(tinting())))?;
        Ok(Box::new(move |scene, seconds| {
            Ok(materials.iter().try_for_each(|&id| scene.set_parameter(id, "share", seconds.fract()))?)
        }))
    }),
    ("fade", |engine, objects| with_appearance(engine, objects, Appearance::default().opacity(0.5))),
    ("hull outline", |engine, objects| {
        with_appearance(engine, objects, Appearance::default().outline(Vec3::ZERO, 0.01))
    }),
    ("kernel", |engine, objects| {
        let array = engine.scene_mut().add_array(vec![Vec4::ONE; objects.len() * 1000])?;
        let text = "@group(1) @binding(0) var<storage, read> before: array<vec4f>;
            fn kernel(index: u32) -> vec4f { return mix(before[index], before[index / 2u], 0.5); }";
        engine
            .add_built_in(Kernel::new(Shader::new("mixing.wesl", text), array, ()).read("before", array))?;
        idle()
    }),
    ("mirror", |engine, _| {
        let scene = engine.scene_mut();
        let floor = Node::mesh(
            scene.add_mesh(Mesh::plane(12.0)),
            scene.add_material(Material::metal(Vec3::ONE, 0.0))?,
        );
        engine.add_with(floor, Mirror::default())?;
        idle()
    }),
    ("shadow catcher", |engine, _| {
        engine.add_with(Node::default(), ShadowCatcher::new(12.0)).map(|_| idle())?
    }),
    ("clip plane, with caps", |engine, _| {
        engine.add_with(Node::default().at(Vec3::Y * 0.5), ClipPlane::new(Scope::Scene)).map(|_| idle())?
    }),
];

/// The median milliseconds of a frame's calls, and of the whole frame.
struct Times {
    calls: f64,
    whole: f64,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}

fn measure(args: &Args, part: Part, count: u32) -> Result<Times> {
    let mut engine =
        pollster::block_on(Engine::new(&Config::default().size(args.height * 16 / 9, args.height)))?;
    engine.renderer_mut().set_quality(Quality::Low);
    let (scene, side) = (engine.scene_mut(), count.isqrt());
    scene.ambient = Vec3::splat(0.3);
    scene.add(Node::sun(vec3(-1.0, -2.0, -1.0), 3.0))?;
    scene.add(
        Node::camera(Camera::perspective(0.8, 0.2))
            .at(Transform::at(vec3(0.0, 6.0, 9.0)).looking_at(Vec3::ZERO)),
    )?;
    let ball = scene.add_mesh(Mesh::sphere(4.0 / side as f32, 12, 6));
    let mut objects = Vec::new();
    for index in 0..count {
        let place = vec2((index % side) as f32, (index / side) as f32) / side as f32 * 10.0 - 5.0;
        let material = scene.add_material(Material::default())?;
        objects.push(scene.add(Node::mesh(ball, material).at(vec3(place.x, 0.5, place.y)))?);
    }
    let mut update = part(&mut engine, &objects)?;
    engine.prepare()?;
    let (mut calls, mut whole) = (Vec::new(), Vec::new());
    for frame in 0..args.frames {
        let (seconds, start) = (f32::from(frame) / 60.0, Instant::now());
        objects
            .iter()
            .try_for_each(|&node| engine.scene_mut().set_rotation(node, Quat::from_rotation_y(seconds)))?;
        update(engine.scene_mut(), seconds)?;
        engine.render()?;
        calls.push(start.elapsed().as_secs_f64() * 1e3);
        engine.gpu().device().finish();
        whole.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Times { calls: median(calls), whole: median(whole) })
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("{:28}ms of calls, and of the whole frame: at {USUAL}, and at {}", "", 10 * USUAL);
    for (name, part) in PARTS {
        let (usual, tenfold) = (measure(&args, part, USUAL)?, measure(&args, part, 10 * USUAL)?);
        println!(
            "{name:28}{:8.2}{:8.2}{:12.2}{:8.2}",
            usual.calls, usual.whole, tenfold.calls, tenfold.whole
        );
    }
    Ok(())
}
