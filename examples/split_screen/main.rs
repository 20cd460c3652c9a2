//! Three views a frame: two halves of the window, and a camera drawn into a texture. Only the map sees the marker.

use engine_core::{
    prelude::*,
    scene::{Projection, Texture, TextureRole},
};

const MAP_ONLY: Layers = Layers::only(1);

fn main() -> anyhow::Result<()> {
    run(examples::config("split_screen"), async |engine| {
        let model = engine.load(examples::ROBOT).await?;
        let scene = engine.scene_mut();
        let player = examples::stage(scene, vec3(0.0, 2.0, 6.5))?;
        let lens = scene.camera(player)?.layers(Layers::ALL.without(MAP_ONLY));
        scene.set_camera(player, lens)?;
        let from_above = Camera::new(Projection::Orthographic { height: 7.0, near: 0.1, far: 20.0 });
        let map =
            scene.add(Node::camera(from_above).at(Transform::at(Vec3::Y * 10.0).looking_at(Vec3::ZERO)))?;

        let (pivot, robot) = (scene.add(Node::default())?, scene.spawn(&model)?);
        scene.set_parent(robot, Some(pivot))?;
        scene.set_translation(robot, Vec3::NEG_X * 1.2)?;
        scene.animator_mut(robot)?.play("walk")?;
        let marker =
            examples::add(scene, Mesh::torus(0.7, 0.08, 32, 8), Material::unlit(Vec3::Y), Vec3::Y * 2.0)?;
        scene.set_parent(marker, Some(robot))?;
        scene.set_appearance(marker, Appearance::default().layers(MAP_ONLY).casts_shadow(false))?;

        let portrait = Transform::at(vec3(0.0, 1.4, 1.3)).looking_at(Vec3::Y * 1.3);
        let portrait = scene.add(Node::camera(lens).at(portrait).child_of(robot))?;
        let feed = scene.add_texture(Texture::target(256, 256)?);
        let screen = Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, feed);
        examples::add(scene, Mesh::quad(2.4), screen, vec3(-0.8, 2.2, -2.5))?;

        engine.set_panes([
            Pane::texture(portrait, feed),
            Pane::area(player, Vec2::ZERO, vec2(0.5, 1.0)),
            Pane::area(map, vec2(0.5, 0.0), Vec2::ONE)
                .settings(Settings::default().quality(Quality::Low).shadows(false)),
        ]);

        Ok(move |engine: &mut Engine, tick: &Tick| {
            let scene = engine.scene_mut();
            scene.set_rotation(pivot, Quat::from_rotation_y(tick.seconds))?;
            let feet = Vec3::from(scene.world_transform(robot)?.translation);
            scene.draw_line(Vec3::Y * 0.01, feet.with_y(0.01), Vec3::X * 2.0);
            Ok(())
        })
    })
}
