//! The code of `docs/recipes.md` that no example has. It is run, too.

use engine_core::{
    effects::{Size, Sprite},
    prelude::*,
    scene::{ColorSpace, CustomMaterial, Image, Texture, TextureId, TextureRole, TextureSlot, UvSet},
};

use crate::support::{Result, Studio, assert_near, chalk};

const TERRAIN: &str = "
import engine::{point::Point, surface::Surface};

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    let uv = at.position.xz / parameters.tile;
    let steep = 1.0 - smoothstep(0.6, 0.8, at.normal.y);
    var out = found;
    out.base_color = mix(textureSample(grass, grass_sampler, uv), textureSample(rock, rock_sampler, uv), steep).rgb;
    return out;
}";

fn texture(studio: &mut Studio, color: Vec3) -> Result<TextureId> {
    Ok(studio.scene().add_texture(Texture::new(Image::hdr(1, 1, |_, _| color.into())?, ColorSpace::Linear)))
}

#[test]
fn terrain_is_grass_where_it_is_flat_and_rock_where_it_is_steep() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    let (grass, rock) = (texture(&mut studio, Vec3::Y)?, texture(&mut studio, Vec3::X)?);
    let code = CustomMaterial::new("terrain.wesl", TERRAIN);
    let layers = code.texture("grass", grass).texture("rock", rock).parameter("tile", 4.0);
    studio.add(Mesh::sphere(1.0, 32, 32), chalk().custom(layers), Vec3::ZERO)?;
    let picture = studio.render(33)?;
    assert_eq!([picture.showing(Vec3::Y * 0.93), picture.center()].map(Vec3::round), [Vec3::Y, Vec3::X]);
    Ok(())
}

#[test]
fn a_health_bar_shrinks_towards_its_left_end() -> Result {
    let mut studio = Studio::new()?;
    let (enemy, health) = (studio.scene().add(Node::default().at(vec3(0.0, -2.0, 0.0)))?, 0.5);
    let engine = &mut *studio.engine;
    let full = Sprite::new(Size::Metres(0.1)).aspect(8.0).color(vec4(1.0, 0.0, 0.0, 1.0));
    let bar = engine.add_with(Node::default().at(Vec3::Y * 2.0).child_of(enemy), full)?;

    let sprite = engine.attached_mut::<Sprite>(bar)?;
    (sprite.aspect, sprite.anchor.x) = (Some(8.0 * health), 0.5 / health);
    let picture = studio.render(65)?;
    assert_eq!([-0.45, -0.35, -0.05, 0.05].map(|x| picture.showing(Vec3::X * x).x), [0.0, 1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn a_lightmap_lights_its_material() -> Result {
    let mut studio = Studio::new()?;
    let baked = texture(&mut studio, Vec3::splat(2.0))?;
    let mesh = Mesh::quad(2.0).with_uvs(UvSet::Second, vec![Vec2::ZERO; 4])?;
    let node = studio.add(mesh, chalk(), Vec3::ZERO)?;
    let scene = studio.scene();
    let id = scene.renderable(node)?.unwrap().material;
    let mut slot = TextureSlot::from(baked);
    slot.uv_set = UvSet::Second;
    scene.set_material(id, scene.material(id)?.clone().texture(TextureRole::Lightmap, slot))?;
    assert_near(studio.render(3)?.center(), Vec3::splat(2.0), 0.01, "lit");
    Ok(())
}

#[test]
fn a_levels_custom_properties_are_read() -> Result {
    let mut scene = Scene::default();
    let label =
        engine_core::scene::Label { extras: Some(r#"{"spawn": "enemy"}"#.into()), ..Default::default() };
    let level = scene.add(Node::default().at(Vec3::X))?;
    scene.add(Node::default().labelled(label).at(Vec3::Y).child_of(level))?;
    let mut camps = Vec::new();
    for node in scene.descendants(level) {
        let properties: serde_json::Value = serde_json::from_str(scene.extras(node)?.unwrap_or("{}"))?;
        if properties["spawn"] == "enemy" {
            camps.push(scene.world_transform(node)?.translation);
        }
    }
    assert_eq!(camps, [vec3(1.0, 1.0, 0.0).into()]);
    Ok(())
}

#[test]
fn a_fixed_step_shows_a_body_between_its_last_two_places() -> Result {
    const STEP: f32 = 1.0 / 64.0;
    let (mut scene, mut tick) = (Scene::default(), Tick::default());
    let ball = scene.add(Node::default())?;
    let (mut owed, mut before, mut now, step_physics) =
        (0.0, Vec3::ZERO, Vec3::ZERO, |at: Vec3, _| at + Vec3::X);
    tick.delta = 2.5 * STEP;
    owed += tick.delta;
    while owed >= STEP {
        (before, now, owed) = (now, step_physics(now, STEP), owed - STEP);
    }
    scene.set_translation(ball, before.lerp(now, owed / STEP))?;
    assert_eq!(scene.transform(ball)?.translation, Vec3::X * 1.5);
    Ok(())
}

#[test]
fn an_ecs_moves_its_nodes_in_one_call() -> Result {
    let mut scene = Scene::default();
    let query = [(scene.add(Node::default())?, Vec3::X), (scene.add(Node::default())?, Vec3::Y)];
    let (nodes, positions): (Vec<NodeId>, Vec<Vec3>) = query.into_iter().unzip();
    scene.set_transforms(&nodes, |index| Transform::at(positions[index]))?;
    assert!(query.iter().all(|&(node, position)| scene.transform(node).unwrap().translation == position));
    Ok(())
}
