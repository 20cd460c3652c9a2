use anyhow::Result;
use engine_core::{
    Input,
    prelude::*,
    scene::{AlphaMode, ColorSpace, Image, MaterialId, Texture, TextureId, TextureRole, UvSet},
};

pub(crate) struct Mug {
    root: NodeId,
    angle: f32,
    glaze: MaterialId,
    print: TextureId,
}

impl Mug {
    pub(crate) fn new(scene: &mut Scene) -> Result<Self> {
        (scene.ambient, scene.background) = (Vec3::splat(0.7), Background::Transparent);
        scene.add(Node::sun(vec3(-1.0, -1.5, -1.5), 4.0))?;
        let eye = Transform::at(vec3(0.0, 1.0, 3.0)).looking_at(Vec3::ZERO);
        scene.add(Node::camera(Camera::perspective(0.55, 0.5)).at(eye))?;

        let root = scene.add(Node::default())?;
        let glaze = scene.add_material(Material::dielectric(Vec3::splat(0.8), 0.25))?;
        let coffee = scene.add_material(Material::dielectric(vec3(0.04, 0.015, 0.005), 0.3))?;
        let print = scene.add_texture(Texture::new(Image::rgba8(1, 1, |_, _| [0; 4])?, ColorSpace::Srgb));
        let ink = Material::dielectric(Vec3::ONE, 0.4).alpha_mode(AlphaMode::Mask(0.5));
        let ink = scene.add_material(ink.texture(TextureRole::BaseColor, print))?;
        let upright = Quat::from_rotation_x(90_f32.to_radians());
        for (mesh, material, place) in [
            (Mesh::cylinder(0.45, 0.45, 1.0, 64, 1), glaze, Transform::IDENTITY),
            (Mesh::torus(0.42, 0.03, 64, 12), glaze, Transform::at(Vec3::Y * 0.5)),
            (Mesh::torus(0.28, 0.06, 48, 16), glaze, Transform::at(Vec3::X * 0.47).rotated(upright)),
            (Mesh::cylinder(0.4, 0.4, 0.01, 64, 1), coffee, Transform::at(Vec3::Y * 0.5)),
            (sleeve()?, ink, Transform::IDENTITY),
        ] {
            let mesh = scene.add_mesh(mesh);
            scene.add(Node::mesh(mesh, material).at(place).child_of(root))?;
        }
        Ok(Self { root, angle: 0.0, glaze, print })
    }

    pub(crate) fn glaze(&self, scene: &mut Scene, color: Vec3) -> Result<()> {
        Ok(scene.set_material(self.glaze, Material::dielectric(color, 0.25))?)
    }

    pub(crate) fn print(&self, scene: &mut Scene, image: Image) -> Result<()> {
        Ok(scene.set_texture(self.print, Texture::new(image, ColorSpace::Srgb))?)
    }

    pub(crate) fn turn(&mut self, scene: &mut Scene, input: &Input) -> Result<()> {
        let fingers: f32 = input.touches().iter().map(|finger| finger.motion.x).sum();
        self.angle += (input.drag(MouseButton::Left).x + fingers) / input.pixel_ratio() / 100.0;
        Ok(scene.set_rotation(self.root, Quat::from_rotation_y(self.angle))?)
    }
}

/// A square that is wrapped around the front of the mug.
fn sleeve() -> Result<Mesh> {
    const STRIPS: u32 = 24;
    let uvs: Vec<_> =
        (0..=STRIPS).flat_map(|strip| [0.0, 1.0].map(|v| vec2(strip as f32 / STRIPS as f32, v))).collect();
    let normals: Vec<_> = uvs.iter().map(|uv| Quat::from_rotation_y((uv.x - 0.5) * 1.6) * Vec3::Z).collect();
    let positions =
        uvs.iter().zip(&normals).map(|(uv, normal)| normal * 0.455 + Vec3::Y * (0.5 - uv.y) * 0.7);
    let indices = (0..STRIPS).flat_map(|strip| [0, 1, 2, 2, 1, 3].map(|corner| strip * 2 + corner));
    Ok(Mesh::new(positions.collect(), indices.collect())?
        .with_normals(normals)?
        .with_uvs(UvSet::First, uvs)?)
}
