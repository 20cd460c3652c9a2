//! How the cost of each edit grows with its size. `cargo xtask bench` runs it.
//!
//! The camera sees nothing, so a frame costs only what the edit brings.

use std::time::{Duration, Instant};

use anyhow::Result;
use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{ColorSpace, Image, Influences, MaterialId, MeshId, Ray, Skin, Texture, TextureRole},
};

/// A repeated edit's time is the median of so many.
const REPEATS: usize = 15;

type Operation = fn(&mut Engine, usize) -> Result<Duration>;

const OPERATIONS: [(&str, usize, Operation); 17] = [
    ("Removing children one by one", 100_000, remove_children),
    ("Removing assets beside five times as many nodes", 10_000, remove_assets),
    ("`set_mesh` on every mesh", 10_000, set_meshes),
    ("Moving the leaves of a chain", 20_000, move_leaves),
    ("Building a chain with `set_parent`", 50_000, build_chain),
    ("Adding 16-pixel textures", 20_000, add_textures),
    ("Respawning 50 nodes, after so many frames", 2_000, respawn),
    ("Resizing a mesh, removing a material and blending one, among objects", 100_000, change_assets),
    ("Changing one tint, among tinted objects", 100_000, change_tint),
    ("Moving the first and the last object", 1_000_000, move_ends),
    ("Posing 100 characters of so many parts", 20, |engine, parts| pose(engine, [100, parts], true)),
    ("Posing so many hidden characters", 1_000, |engine, count| pose(engine, [count, 1], false)),
    ("Moving roots", 100_000, |engine, count| move_families(engine, [count, 0], true)),
    ("Moving a root and its children", 100_000, |engine, count| move_families(engine, [1, count], true)),
    ("Moving roots and their four children", 20_000, |engine, count| move_families(engine, [count, 4], true)),
    ("Moving only roots of four children", 20_000, |engine, count| move_families(engine, [count, 4], false)),
    ("Picking 1,000 times, among objects", 100_000, pick),
];

fn main() -> Result<()> {
    println!("| Operation, and its frame | Size | ms at a tenth | ms | Growth |\n|---|---|---|---|---|");
    for (name, size, operation) in OPERATIONS {
        let measure = |size| {
            let mut engine = pollster::block_on(Engine::new(&Config::default().size(16, 16)))?;
            engine.renderer_mut().set_quality(Quality::Low);
            engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::NEG_Z * 100.0))?;
            anyhow::Ok(operation(&mut engine, size)?.as_secs_f64() * 1e3)
        };
        let [tenth, whole] = [measure(size / 10)?, measure(size)?];
        println!("| {name} | {size} | {tenth:.2} | {whole:.2} | {:.1} |", whole / tenth);
    }
    Ok(())
}

fn once(engine: &mut Engine, edit: impl FnOnce(&mut Scene) -> Result<()>) -> Result<Duration> {
    engine.render()?;
    engine.gpu().device().finish();
    let start = Instant::now();
    edit(engine.scene_mut())?;
    engine.render()?;
    Ok(start.elapsed())
}

fn repeated(engine: &mut Engine, mut edit: impl FnMut(&mut Scene, usize) -> Result<()>) -> Result<Duration> {
    let times = (1..=REPEATS).map(|round| once(engine, |scene| edit(scene, round)));
    let mut times = times.collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[REPEATS / 2])
}

fn several<T, E>(count: usize, make: impl FnMut(usize) -> Result<T, E>) -> Result<Vec<T>, E> {
    (0..count).map(make).collect()
}

/// An order that is neither from the front nor from the back.
fn scattered<T: Copy>(values: &[T]) -> impl Iterator<Item = T> {
    const PRIME: usize = 7919;
    (0..values.len()).map(|index| values[index * PRIME % values.len()])
}

fn card(scene: &mut Scene) -> Result<(MeshId, MaterialId)> {
    Ok((scene.add_mesh(Mesh::quad(1.0)), scene.add_material(Material::default())?))
}

fn cards(scene: &mut Scene, count: usize) -> Result<Vec<NodeId>> {
    let (mesh, material) = card(scene)?;
    Ok(several(count, |_| scene.add(Node::mesh(mesh, material)))?)
}

fn tiny_texture() -> Result<Texture> {
    Ok(Texture::new(Image::rgba8(16, 16, |x, y| [x as u8, y as u8, 0, 255])?, ColorSpace::Srgb))
}

fn remove_children(engine: &mut Engine, count: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    let (parent, children) = (scene.add(Node::default())?, cards(scene, count)?);
    children.iter().try_for_each(|&child| scene.set_parent(child, Some(parent)))?;
    once(engine, |scene| Ok(scattered(&children).try_for_each(|child| scene.remove(child))?))
}

fn remove_assets(engine: &mut Engine, count: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    cards(scene, 5 * count)?;
    let assets = several(count, |_| {
        let texture = scene.add_texture(tiny_texture()?);
        let material = scene.add_material(Material::default().texture(TextureRole::BaseColor, texture))?;
        anyhow::Ok((scene.add_mesh(Mesh::quad(1.0)), material, texture))
    })?;
    once(engine, |scene| {
        Ok(scattered(&assets).try_for_each(|(mesh, material, texture)| {
            scene.remove_mesh(mesh).and(scene.remove_material(material)).and(scene.remove_texture(texture))
        })?)
    })
}

fn set_meshes(engine: &mut Engine, count: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    let material = scene.add_material(Material::default())?;
    let meshes = several(count, |_| {
        let mesh = scene.add_mesh(Mesh::quad(1.0));
        scene.add(Node::mesh(mesh, material)).map(|_| mesh)
    })?;
    repeated(engine, |scene, round| {
        Ok(meshes.iter().try_for_each(|&mesh| scene.set_mesh(mesh, Mesh::quad(round as f32)))?)
    })
}

fn chain(scene: &mut Scene, links: &[NodeId]) -> Result<()> {
    Ok(links.windows(2).try_for_each(|pair| scene.set_parent(pair[1], Some(pair[0])))?)
}

fn move_leaves(engine: &mut Engine, count: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    let (links, leaves) = (several(count, |_| scene.add(Node::default()))?, cards(scene, count)?);
    chain(scene, &links)?;
    leaves.iter().zip(links).try_for_each(|(&leaf, link)| scene.set_parent(leaf, Some(link)))?;
    repeated(engine, |scene, round| {
        Ok(scene.set_transforms(&leaves, |_| Transform::at(Vec3::X * round as f32))?)
    })
}

fn build_chain(engine: &mut Engine, count: usize) -> Result<Duration> {
    let links = cards(engine.scene_mut(), count)?;
    once(engine, |scene| chain(scene, &links))
}

fn add_textures(engine: &mut Engine, count: usize) -> Result<Duration> {
    let textures = several(count, |_| tiny_texture())?;
    once(engine, |scene| {
        textures.into_iter().for_each(|texture| _ = scene.add_texture(texture));
        Ok(())
    })
}

fn respawn(engine: &mut Engine, frames: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    let meshes: Vec<_> = (0..1000).map(|_| scene.add_mesh(Mesh::quad(1.0))).collect();
    let materials = several(500, |_| {
        let texture = scene.add_texture(tiny_texture()?);
        anyhow::Ok(scene.add_material(Material::default().texture(TextureRole::BaseColor, texture))?)
    })?;
    let (mut nodes, mut spawned) = (Vec::new(), 0);
    let mut step = |scene: &mut Scene, _| {
        nodes.drain(..).try_for_each(|node| scene.remove(node))?;
        nodes = several(50, |_| {
            spawned += 1;
            scene.add(Node::mesh(meshes[spawned % 1000], materials[(spawned + spawned / 1000) % 500]))
        })?;
        Ok(())
    };
    (0..frames).try_for_each(|frame| {
        step(engine.scene_mut(), frame).and_then(|()| Ok(engine.render().map(drop)?))
    })?;
    repeated(engine, step)
}

fn change_assets(engine: &mut Engine, count: usize) -> Result<Duration> {
    let scene = engine.scene_mut();
    cards(scene, count)?;
    let (mesh, material) = card(scene)?;
    scene.add(Node::mesh(mesh, material))?;
    let spare = several(REPEATS + 1, |_| scene.add_material(Material::default()))?;
    repeated(engine, |scene, round| {
        scene.set_mesh(mesh, Mesh::sphere(1.0, 3 + round as u16, 3))?;
        scene.remove_material(spare[round])?;
        Ok(scene.set_material(
            material,
            if round % 2 == 1 { Material::default().blended(0.5) } else { Material::default() },
        )?)
    })
}

fn change_tint(engine: &mut Engine, count: usize) -> Result<Duration> {
    let tinted = |red: usize| Appearance::default().tint(Vec4::ONE.with_x(red as f32));
    let nodes = cards(engine.scene_mut(), count)?;
    nodes.iter().try_for_each(|&node| engine.scene_mut().set_appearance(node, tinted(0)))?;
    repeated(engine, |scene, round| Ok(scene.set_appearance(nodes[count / 2], tinted(round))?))
}

fn move_ends(engine: &mut Engine, count: usize) -> Result<Duration> {
    let nodes = cards(engine.scene_mut(), count)?;
    repeated(engine, |scene, round| {
        Ok([nodes[0], nodes[count - 1]]
            .into_iter()
            .try_for_each(|node| scene.set_translation(node, Vec3::X * round as f32))?)
    })
}

fn move_families(
    engine: &mut Engine,
    [roots, children]: [usize; 2],
    moves_children: bool,
) -> Result<Duration> {
    let scene = engine.scene_mut();
    let ((mesh, material), mut moving) = (card(scene)?, Vec::new());
    for _ in 0..roots {
        let root = scene.add(Node::mesh(mesh, material))?;
        let below = several(children, |_| scene.add(Node::mesh(mesh, material).child_of(root)))?;
        moving.push(root);
        moving.extend(below.into_iter().filter(|_| moves_children));
    }
    repeated(engine, |scene, round| {
        Ok(scene.set_transforms(&moving, |_| Transform::at(Vec3::X * round as f32))?)
    })
}

fn pick(engine: &mut Engine, count: usize) -> Result<Duration> {
    let place = |index: usize| vec3((index % 300) as f32, (index / 300) as f32, 0.0);
    let nodes = cards(engine.scene_mut(), count)?;
    engine.scene_mut().set_transforms(&nodes, |index| Transform::at(place(index)))?;
    repeated(engine, |scene, _| {
        for index in (0..1000).map(|step| step * count / 1000) {
            let ray = Ray { origin: place(index) + vec3(0.1, 0.2, 5.0), direction: Vec3::NEG_Z };
            anyhow::ensure!(scene.pick(ray, Layers::ALL).is_some(), "a ray missed its card");
        }
        Ok(())
    })
}

fn pose(engine: &mut Engine, [characters, parts]: [usize; 2], is_visible: bool) -> Result<Duration> {
    let scene = engine.scene_mut();
    let pulls = vec![Influences { joints: [0, 1, 2, 3], weights: [1.0; 4] }; 4];
    let (mesh, material) = (
        scene.add_mesh(Mesh::quad(1.0).with_influences(vec![pulls])?),
        scene.add_material(Material::default())?,
    );
    let roots = several(characters, |_| {
        let joints = several(50, |_| scene.add(Node::default()))?;
        chain(scene, &joints)?;
        for _ in 0..parts {
            let part = scene.add(Node::mesh(mesh, material).child_of(joints[0]))?;
            scene.set_skin(part, Skin::new(joints.iter().map(|&joint| (joint, Affine3A::IDENTITY))))?;
        }
        anyhow::Ok(scene.set_visible(joints[0], is_visible).map(|()| joints[0])?)
    })?;
    repeated(engine, |scene, round| {
        Ok(scene.set_transforms(&roots, |_| Transform::at(Vec3::X * round as f32))?)
    })
}
