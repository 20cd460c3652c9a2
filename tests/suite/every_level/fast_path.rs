//! The work that a frame takes, as counts.

use engine_core::{
    effects::Reflections,
    gpu::Counters,
    prelude::*,
    render::{RenderPath, passes::AmbientOcclusion},
    scene::Renderable,
};

use crate::support::{Result, Studio, assert_near};

const RECORD_BYTES: u64 = 64;
const MATERIAL_BYTES: u64 = 128;

/// 10,000 cubes in view, each with a material of its own.
fn crowd() -> Result<(Studio, Vec<NodeId>)> {
    let mut studio = Studio::new()?;
    let scene = studio.scene();
    let mesh = scene.add_mesh(Mesh::cuboid(Vec3::splat(0.01)));
    let mut nodes = Vec::new();
    for index in 0..10_000_u16 {
        let material = scene.add_material(Material::dielectric(Vec3::splat(f32::from(index) / 1e4), 0.5))?;
        nodes.push(scene.add(Node::mesh(mesh, material).at(vec3(
            f32::from(index % 100),
            f32::from(index / 100),
            0.0,
        ) / 55.0
            - 0.9))?);
    }
    studio.engine.render()?;
    Ok((studio, nodes))
}

fn work(studio: &mut Studio) -> Result<Counters> {
    Ok(studio.engine.render()?.unwrap().work)
}

#[test]
fn a_still_scene_is_one_draw_and_creates_and_writes_nothing() -> Result {
    let (mut studio, _) = crowd()?;
    let still = work(&mut studio)?;
    assert_eq!(still.draws, 1);
    assert_eq!(
        [still.bind_groups_created, still.pipelines_created, still.textures_created, still.buffers_created],
        [0; 4]
    );
    assert_eq!((still.buffer_writes, still.bytes_uploaded), (0, 0));
    Ok(())
}

#[test]
fn only_what_changed_is_uploaded() -> Result {
    let (mut studio, nodes) = crowd()?;
    let still = work(&mut studio)?;
    for index in [3, 4, 5000, 9999] {
        studio.scene().set_rotation(nodes[index], Quat::from_rotation_y(1.0))?;
    }
    let same = studio.scene().transform(nodes[77])?;
    studio.scene().set_transform(nodes[77], same)?;
    let moved = work(&mut studio)? - still;
    // Where an array is a data texture, what is written to its buffer is then copied.
    let is_once_or_twice = |work: Counters, bytes| [bytes, 2 * bytes].contains(&work.bytes_uploaded);
    assert!(moved.buffer_writes == 3 && is_once_or_twice(moved, 4 * RECORD_BYTES), "{moved:?}");

    let material = studio.scene().renderable(nodes[9])?.unwrap().material;
    studio.scene().set_material(material, Material::dielectric(Vec3::X, 0.1))?;
    let repainted = work(&mut studio)? - still;
    assert_eq!((repainted.buffer_writes, repainted.draws), (1, 0));
    assert!(is_once_or_twice(repainted, MATERIAL_BYTES), "{repainted:?}");

    nodes
        .iter()
        .step_by(7)
        .try_for_each(|&node| studio.scene().set_rotation(node, Quat::from_rotation_x(1.0)))?;
    assert!((work(&mut studio)? - still).buffer_writes <= 16);
    assert_eq!(work(&mut studio)?, still);
    Ok(())
}

#[test]
fn thousands_that_move_at_once_take_one_write_and_are_culled_where_they_are() -> Result {
    let (mut studio, nodes) = crowd()?;
    let place = |index: usize| Transform::at(Vec3::X * if index.is_multiple_of(4) { 0.0 } else { 100.0 });
    studio.scene().set_transforms(&nodes, place)?;
    let frame = studio.engine.render()?.unwrap();
    // The records, and the list of those in view.
    assert_eq!((frame.visible_objects, frame.work.buffer_writes), (2500, 2));
    Ok(())
}

#[test]
fn culling_keeps_what_touches_the_frustum_and_nothing_far_outside() -> Result {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(std::f32::consts::FRAC_PI_2, 0.1), Vec3::ZERO, Vec3::NEG_Z)?;
    let glow = Material::default().emissive(Vec3::ONE);
    for place in [vec3(0.0, 0.0, 5.0), vec3(9.0, 0.0, -5.0), vec3(0.0, -9.0, -5.0), vec3(-9.0, 9.0, -5.0)] {
        studio.add(Mesh::cuboid(Vec3::ONE), glow.clone(), place)?;
    }
    // Its centre is outside, and its edge inside.
    studio.add(
        Mesh::cuboid(Vec3::ONE),
        glow.clone(),
        Transform::at(vec3(8.0, 0.0, -5.0)).scaled(vec3(8.0, 1.0, 1.0)),
    )?;
    studio.add(Mesh::cuboid(Vec3::splat(1e4)), glow, Vec3::NEG_Z * 1e5)?;
    let picture = studio.render(33)?;
    assert_eq!(picture.frame.visible_objects, 2);
    assert_near(picture.at(32, 16), Vec3::ONE, 0.01, "the edge");
    assert_near(picture.center(), Vec3::ONE, 0.01, "100 km away");
    Ok(())
}

/// The cache must follow any sequence of edits. Each node's own cell glows in its material's colour if it is shown.
#[test]
fn random_edits_draw_what_the_scene_holds() -> Result {
    const CELLS: usize = 12;
    let mut studio = Studio::new()?;
    let mut random = fastrand::Rng::with_seed(3);
    let mut cells: Vec<Option<(NodeId, Vec3, bool)>> = vec![None; CELLS * CELLS];
    let group = studio.scene().add(Node::default())?;
    for _ in 0..30 {
        for _ in 0..40 {
            let (index, scene) = (random.usize(..cells.len()), studio.engine.scene_mut());
            let color = vec3(random.f32(), random.f32(), 1.0);
            let mut material = Material::metal(Vec3::ZERO, 1.0).emissive(color);
            material = if random.bool() { material.blended(1.0) } else { material };
            cells[index] = match (cells[index], random.u8(..4)) {
                (None, _) => {
                    let drawn = Node::mesh(
                        scene.add_mesh(Mesh::sphere(0.08, random.u16(8..90), 40)),
                        scene.add_material(material)?,
                    );
                    let place = (vec3((index % CELLS) as f32, (index / CELLS) as f32, 0.0) + 0.5) / 6.0 - 1.0;
                    Some((scene.add(drawn.at(place * vec3(1.0, -1.0, 0.0)))?, color, true))
                }
                (Some((node, ..)), 0) => {
                    let Renderable { mesh, material } = scene.renderable(node)?.unwrap();
                    scene
                        .remove(node)
                        .and(scene.remove_mesh(mesh))
                        .and(scene.remove_material(material))
                        .map(|()| None)?
                }
                (Some((node, color, is_shown)), 1) => {
                    scene.set_visible(node, !is_shown).map(|()| Some((node, color, !is_shown)))?
                }
                (Some(cell), 2) => {
                    scene.set_parent(cell.0, random.bool().then_some(group)).map(|()| Some(cell))?
                }
                (Some((node, _, is_shown)), _) => scene
                    .set_material(scene.renderable(node)?.unwrap().material, material)
                    .map(|()| Some((node, color, is_shown)))?,
            };
        }
        let picture = studio.render(CELLS as u32 * 3)?;
        for (index, cell) in cells.iter().enumerate() {
            let expected = cell.filter(|&(.., is_shown)| is_shown).map_or(Vec3::ZERO, |(_, color, _)| color);
            assert_near(
                picture.at((index % CELLS * 3 + 1) as u32, (index / CELLS * 3 + 1) as u32),
                expected,
                0.005,
                index,
            );
        }
    }
    Ok(())
}

#[test]
fn there_is_no_gbuffer_unless_a_pass_reads_it() -> Result {
    let (mut studio, _) = crowd()?;
    studio.scene().add(Node::light(Light::point(1.0)))?;
    assert_eq!(work(&mut studio)?.draws, 1);
    let path = |studio: &Studio| studio.engine.renderer().path_for(studio.engine.scene());
    studio.switch_on::<AmbientOcclusion>()?;
    assert_eq!(path(&studio), RenderPath::Forward);
    studio.engine.add_built_in(Reflections::default())?;
    assert_eq!(path(&studio), RenderPath::Deferred);
    Ok(())
}

#[test]
fn what_is_near_is_drawn_before_the_wall_behind_it() -> Result {
    struct LastWins;

    impl Pass for LastWins {
        type State = PipelineDesc;

        fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc, RenderError> {
            let text = "import engine::geometry::{Fragment, Vertex, transform_vertex};
                @vertex fn vertex(in: Vertex) -> Fragment { return transform_vertex(in); }
                @fragment fn fragment(in: Fragment) -> @location(0) vec4f { return vec4f(in.position.z); }";
            Ok(PipelineDesc::new(Shader::new("height.wesl", text)))
        }

        fn needs(&self, _: &Self::State) -> Needs {
            Needs::NOTHING.hdr_color()
        }

        fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
            let (objects, color) = (view.visible().opaque.clone(), view.color());
            view.render("no depth test").target(color).record(move |draw| draw.shapes(&objects, desc))
        }
    }

    let mut studio = Studio::new()?;
    studio.add_card(8.0, Material::default(), Vec3::Z)?;
    studio.add_card(1.0, Material::default(), Vec3::Z * 2.0)?;
    studio.engine.add_pass(Stage::HdrPost, LastWins)?;
    assert_near(studio.render(8)?.center(), Vec3::ONE, 0.001, "the wall comes last");
    Ok(())
}

#[test]
fn a_shape_of_no_size_draws_nothing() -> Result {
    let mut studio = Studio::new()?;
    let empty = studio.render(4)?.pixels;
    for mesh in [Mesh::sphere(0.0, 8, 4), Mesh::plane(0.0), Mesh::cuboid(Vec3::ZERO)] {
        studio.add(mesh, Material::default(), Vec3::ZERO)?;
    }
    assert_eq!(studio.render(4)?.pixels, empty);
    Ok(())
}
