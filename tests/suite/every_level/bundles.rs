//! Different meshes and small textures share draws, and each node stays its own.

use engine_core::{
    gpu::{TextureDesc, TextureFormat},
    prelude::*,
    render::{FrameTarget, Streaming, passes::TemporalAntiAliasing},
    scene::{ColorSpace, Image, Ray, Renderable, Sides, Texture, TextureId, TextureRole},
};

use crate::support::{Result, Studio, assert_near, chalk, frames_until_done, read};

const SIDE: u32 = 16;
const CELL: f32 = 2.0 / SIDE as f32;

fn center(index: usize) -> Vec3 {
    (vec2((index as u32 % SIDE) as f32, (index as u32 / SIDE) as f32) * CELL + CELL / 2.0 - 1.0).extend(0.0)
}

fn color(index: usize) -> Vec3 {
    vec3(index as f32, 255.0 - index as f32, 51.0) / 255.0
}

fn plain(bytes: [u8; 3]) -> Result<Texture> {
    Ok(Texture::new(Image::rgba8(8, 8, |_, _| [bytes[0], bytes[1], bytes[2], 255])?, ColorSpace::Linear))
}

/// Tiles that fill the picture, each with a mesh, a material and a texture of its own.
fn tiles() -> Result<(Studio, Vec<NodeId>, Vec<TextureId>)> {
    let (mut studio, mut nodes, mut textures) = (Studio::new()?, Vec::new(), Vec::new());
    for index in 0..=u8::MAX {
        let texture = studio.scene().add_texture(plain([index, 255 - index, 51])?);
        let material = Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, texture);
        nodes.push(studio.add_card(CELL * 0.9, material, center(index.into()))?);
        textures.push(texture);
    }
    studio.scene().background = Background::Color(Vec3::ZERO);
    Ok((studio, nodes, textures))
}

/// Returns the draws of the scene.
#[track_caller]
fn check(studio: &mut Studio, expected: impl Fn(usize) -> Vec3) -> Result<u64> {
    let mut draws = u64::MAX;
    studio.on_both_paths(64, |picture, path| {
        (0..256).for_each(|index| {
            assert_near(picture.showing(center(index)), expected(index), 2e-3, (index, path))
        });
        draws = draws.min(picture.frame.work.draws);
    })?;
    Ok(draws)
}

#[test]
fn each_node_of_a_bundle_moves_hides_changes_and_is_picked() -> Result {
    let (mut studio, nodes, textures) = tiles()?;
    // Four bundles of 64, and at most the tone map.
    assert!(check(&mut studio, color)? <= 5);
    assert_eq!(studio.render(64)?.frame.visible_objects, 256);

    let is_hidden = |index: usize| index.is_multiple_of(3);
    (0..256).try_for_each(|index| studio.scene().set_visible(nodes[index], !is_hidden(index)))?;
    assert!(check(&mut studio, |index| color(index) * f32::from(!is_hidden(index)))? <= 5);
    nodes.iter().try_for_each(|&node| studio.scene().set_visible(node, true))?;

    studio.scene().set_transforms(&nodes, |index| Transform::at(center(255 - index)))?;
    assert!(check(&mut studio, |index| color(255 - index))? <= 5);
    let ray = Ray { origin: center(7) + Vec3::Z, direction: Vec3::NEG_Z };
    assert_eq!(studio.scene().pick(ray, Layers::ALL).map(|hit| hit.node), Some(nodes[248]));
    studio.scene().set_transforms(&nodes, |index| Transform::at(center(index)))?;

    let scene = studio.scene();
    let (drawn, blue) =
        (scene.renderable(nodes[20])?.unwrap(), scene.add_material(Material::unlit(Vec3::Z))?);
    scene.set_renderable(nodes[20], Some(Renderable { material: blue, ..drawn }))?;
    scene.set_appearance(nodes[21], Appearance::default().shadow_only(true))?;
    scene.set_mesh(scene.renderable(nodes[22])?.unwrap().mesh, Mesh::plane(CELL))?;
    scene.set_texture(textures[23], plain([255, 0, 255])?)?;
    // Its slot and its vertices go to another, which is out of view.
    scene.remove(nodes[24])?;
    scene.remove_unused();
    studio.add_card(9.0, Material::unlit(Vec3::ONE), Vec3::X * 20.0)?;
    // A second user of a mesh is an instance.
    let shared = studio.scene().renderable(nodes[26])?.unwrap();
    studio.scene().set_renderable(nodes[25], Some(shared))?;
    check(&mut studio, |index| match index {
        20 => Vec3::Z,
        21 | 22 | 24 => Vec3::ZERO,
        23 => vec3(1.0, 0.0, 1.0),
        25 => color(26),
        _ => color(index),
    })?;
    Ok(())
}

#[test]
fn what_is_left_of_bundles_is_bundled_again_and_all_is_freed() -> Result {
    let (mut studio, nodes, _) = tiles()?;
    check(&mut studio, color)?;
    let is_kept = |index: usize| index.is_multiple_of(2);
    (0..256).filter(|&index| !is_kept(index)).try_for_each(|index| studio.scene().remove(nodes[index]))?;
    assert!(check(&mut studio, |index| color(index) * f32::from(is_kept(index)))? <= 3);
    let before = studio.engine.gpu().memory().bytes;
    (0..256).filter(|&index| is_kept(index)).try_for_each(|index| studio.scene().remove(nodes[index]))?;
    studio.scene().remove_unused();
    (0..40).try_for_each(|_| check(&mut studio, |_| Vec3::ZERO).map(drop))?;
    // The array of textures alone has 256 layers of 8x8 texels.
    assert!(before - studio.engine.gpu().memory().bytes > 256 * 8 * 8 * 4);
    Ok(())
}

#[test]
fn a_texture_of_an_array_can_still_be_used_on_its_own() -> Result {
    let (mut studio, nodes, textures) = tiles()?;
    check(&mut studio, color)?;
    let scene = studio.scene();
    let large =
        scene.add_texture(Texture::new(Image::rgba8(256, 256, |_, _| [0, 0, 0, 255])?, ColorSpace::Linear));
    let mut glowing =
        chalk().texture(TextureRole::BaseColor, large).texture(TextureRole::Emissive, textures[200]);
    glowing.emissive = Vec3::ONE;
    scene.set_material(scene.renderable(nodes[3])?.unwrap().material, glowing)?;
    check(&mut studio, |index| color(if index == 3 { 200 } else { index }))?;
    studio.scene().set_texture(textures[200], plain([0, 255, 0])?)?;
    check(&mut studio, |index| if matches!(index, 3 | 200) { Vec3::Y } else { color(index) }).map(drop)
}

#[test]
fn a_member_that_casts_no_shadow_casts_none_among_those_that_do() -> Result {
    let mut studio = Studio::new()?;
    let sun = Node::light(Light::directional(std::f32::consts::PI * 2_f32.sqrt()).casts_shadow(true));
    studio.scene().add(sun.at(Transform::IDENTITY.looking_along(vec3(1.0, 0.0, -1.0))))?;
    let wall = studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.scene().set_appearance(wall, Appearance::default().casts_shadow(false))?;
    let casts = |index: usize| index % 16 < 4 || index % 16 > 9;
    for index in 0..256 {
        let tile = studio.add_card(CELL, chalk(), center(index) + vec3(-3.0, 0.0, 3.0))?;
        studio.scene().set_appearance(tile, Appearance::default().casts_shadow(casts(index)))?;
    }
    let picture = studio.render(64)?;
    for (index, lit) in [(130, 0.0), (135, 1.0), (141, 0.0)] {
        assert_near(picture.showing(center(index)), Vec3::splat(lit), 0.02, index);
    }
    Ok(())
}

#[test]
fn bundles_stream_in_without_waiting_for_a_pipeline() -> Result {
    let (mut studio, nodes, _) = tiles()?;
    studio.engine.add_pass(Stage::DisplayPost, TemporalAntiAliasing::default())?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default().upload_bytes(256 << 10));
    let frames = frames_until_done(&mut studio.engine)?;
    let last = frames.last().unwrap();
    assert!(last.visible_objects == 256 && last.work.draws < 16, "{last:?}");
    studio.scene().set_translation(nodes[0], center(0) + Vec3::Z * 0.1)?;
    assert_eq!(studio.engine.render()?.unwrap().work.pipelines_created, 0);
    Ok(())
}

#[test]
fn while_a_stream_catches_up_a_tile_keeps_its_own_layer() -> Result {
    let (mut studio, nodes, textures) = tiles()?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default().upload_bytes(64 << 10));
    frames_until_done(&mut studio.engine)?;
    let before = studio.screenshot()?;
    frames_until_done(&mut studio.engine)?;
    // The last tile's new texture comes last, long after its old one has gone.
    let scene = studio.scene();
    for index in 200..256 {
        let (material, white) =
            (scene.renderable(nodes[index])?.unwrap().material, scene.add_texture(plain([255; 3])?));
        scene.set_material(material, Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, white))?;
        scene.remove_texture(textures[index])?;
    }
    let material = scene.renderable(nodes[0])?.unwrap().material;
    let mut two_sided = scene.material(material)?.clone();
    two_sided.sides = Sides::Both;
    scene.set_material(material, two_sided)?;
    let target =
        studio.engine.gpu().texture(&TextureDesc::d2("picture", TextureFormat::Rgba8Unorm, 64, 64))?;
    for _ in 0..4 {
        studio.engine.render_to(&[FrameTarget::new(&target, [Pane::new(studio.camera)])])?;
    }
    let pixels: Vec<[u8; 4]> = read(studio.engine.gpu(), &target.region())?;
    assert!(!studio.engine.renderer().progress().is_done());
    assert_eq!([pixels[2 * 64 + 62], pixels[62 * 64 + 2]], [before[(62, 2)].0, before[(2, 62)].0]);
    Ok(())
}
