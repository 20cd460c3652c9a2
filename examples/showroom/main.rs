//! A product on a shadow catcher, before a mirror, with a section through it. Click a hotspot to move the section there.

use engine_core::{
    effects::{ClipPlane, Mirror, ShadowCatcher, Size, Sprite},
    prelude::*,
};

/// Each hotspot's name, and where it is.
const HOTSPOTS: [(&str, Vec3); 3] =
    [("base", vec3(0.75, 0.12, 0.0)), ("body", vec3(0.6, 0.75, 0.0)), ("handle", vec3(0.4, 1.4, 0.0))];

/// How near to a hotspot a click must be, as a share of the picture's height.
const HOTSPOT_SIZE: f32 = 0.03;

/// A kettle of closed meshes, so that a section caps them.
fn kettle(scene: &mut Scene) -> anyhow::Result<NodeId> {
    let root = scene.add(Node::default())?;
    let (steel, enamel) =
        (Material::metal(Vec3::splat(0.8), 0.3), Material::dielectric(vec3(0.05, 0.2, 0.7), 0.25));
    let upright = Quat::from_rotation_x(90_f32.to_radians());
    for (mesh, material, place) in [
        (Mesh::cylinder(0.7, 0.65, 0.2, 48, 1), steel.clone(), Transform::at(Vec3::Y * 0.1)),
        (Mesh::sphere(0.55, 48, 24), enamel, Transform::at(Vec3::Y * 0.72)),
        (Mesh::torus(0.3, 0.05, 48, 16), steel, Transform::at(Vec3::Y * 1.25).rotated(upright)),
    ] {
        let part = examples::add(scene, mesh, material, place)?;
        scene.set_parent(part, Some(root))?;
    }
    Ok(root)
}

/// The hotspot under a pixel.
fn hotspot_at(engine: &Engine, camera: NodeId, pixel: Vec2) -> anyhow::Result<Option<(&'static str, Vec3)>> {
    let reach = HOTSPOT_SIZE * engine.size()[1] as f32;
    let view = engine.scene().view_camera(camera, engine.size())?;
    let is_near = |place: Vec3| view.to_screen(place).is_some_and(|at| at.distance(pixel) < reach);
    Ok(HOTSPOTS.into_iter().find(|&(_, place)| is_near(place)))
}

fn main() -> anyhow::Result<()> {
    run(examples::config("showroom"), async |engine| {
        let scene = engine.scene_mut();
        (scene.ambient, scene.background) = (Vec3::splat(0.6), Background::Color(Vec3::splat(0.8)));
        scene.add(Node::sun(vec3(1.0, -2.0, -0.7), 2.5))?;
        let camera = scene.add(Node::camera(Camera::perspective(0.6, 0.2)))?;
        let mut orbit = Orbit::new(vec3(3.0, 1.9, 3.4), Vec3::Y * 0.75)
            .distances(2.5..=7.0)
            .elevations(0.0..=1.2)
            .azimuths(-0.3..=1.1)
            .pans(false)
            .damping(0.08)
            .auto_rotation(0.1);

        let product = kettle(scene)?;
        let glass = examples::add(
            scene,
            Mesh::quad(2.2),
            Material::metal(vec3(0.7, 0.8, 0.8), 0.0),
            vec3(0.7, 1.1, -1.4),
        )?;
        engine.attach(glass, Mirror::default().normal(Vec3::Z).scale(1.0))?;
        engine.add_with(Node::default(), ShadowCatcher::new(6.0).reach(0.6))?;
        let upright = Transform::at(Vec3::Z * 0.02).rotated(Quat::from_rotation_x(90_f32.to_radians()));
        let knife = ClipPlane::new(product).cap(vec3(0.9, 0.1, 0.05));
        let section = engine.add_with(Node::default().at(upright), knife)?;
        for (_, place) in HOTSPOTS {
            let mark = Sprite::new(Size::Screen(HOTSPOT_SIZE)).color(vec4(0.0, 0.6, 0.05, 1.0));
            engine.add_with(Node::default().at(place), mark)?;
        }

        Ok(move |engine: &mut Engine, tick: &Tick| {
            let tap = tick.input.touches().iter().find(|finger| finger.is_new).map(|finger| finger.position);
            if let Some(pixel) =
                tick.input.cursor().filter(|_| tick.input.was_pressed(MouseButton::Left)).or(tap)
                && let Some((name, place)) = hotspot_at(engine, camera, pixel)?
            {
                engine.scene_mut().set_transform(section, Transform::at(Vec3::Y * place.y))?;
                tick.send_event(&name)?;
            }
            if !orbit.update(&tick.input) {
                tick.sleep();
            }
            Ok(engine.scene_mut().set_transform(camera, orbit.transform())?)
        })
    })
}
