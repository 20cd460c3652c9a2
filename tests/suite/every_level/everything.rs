//! The fullest shaders that the engine makes, which must fit the fallback level's 16 textures.

use std::f32::consts::PI;

use engine_core::{
    glam::Affine3A,
    gpu::{Gpu, TextureFormat},
    prelude::*,
    render::{
        Provider, RenderError, Term,
        passes::{AmbientOcclusion, AntiAliasing, Bloom, Fog, SpecularAntiAliasing},
    },
    scene::{ColorSpace, Image, Influences, MorphTarget, Probe, Skin, Texture, TextureRole::*},
};

use crate::support::{Result, Studio, assert_near, chalk, logged_warnings};

/// Takes the texture that is allotted to indirect light.
struct IndirectLight;

impl Pass for IndirectLight {
    type State = (Shader, engine_core::gpu::Texture);

    fn create(&self, gpu: &Gpu) -> Result<Self::State, RenderError> {
        let code = "@group(0) @binding(20) var bounces: texture_2d<f32>;
            fn indirect_light(at: vec3f, normal: vec3f, pixel: vec2f) -> vec3f { return textureLoad(bounces, vec2u(), 0).rgb; }";
        let desc = engine_core::gpu::TextureDesc::d2("bounces", TextureFormat::Rgba16Float, 1, 1);
        Ok((Shader::new("bounces", code), gpu.texture(&desc)?))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(
        &'f self,
        (module, texture): &'f Self::State,
        view: &mut View<'f>,
    ) -> Result<(), RenderError> {
        view.provide(Provider::new(Term::IndirectLight, module.clone()).read("bounces", texture));
        Ok(())
    }
}

/// Three cards whose textures make them black and matt, so that each shows its green glow, dimmed by the fog.
#[test]
fn every_feature_at_once_draws_fully_textured_skinned_materials() -> Result {
    let mut studio = Studio::new()?;
    let scene = studio.scene();
    let [black, green, up] = [[0, 0, 0, 0], [0, 255, 0, 255], [128, 128, 255, 255]].map(|texel| {
        scene.add_texture(Texture::new(Image::rgba8(4, 4, |_, _| texel).unwrap(), ColorSpace::Linear))
    });
    scene.environment = Some(Environment::equirectangular(Image::hdr(8, 4, |_, _| [0.5; 3])?));
    scene.add(Node::sun(vec3(0.2, -0.2, -1.0), PI))?;
    scene.add(Node::light(Light::point(2.0).casts_shadow(true)).at(Vec3::Z * 2.0))?;
    scene.add(Node::light(Light::spot(2.0, 0.5, 1.0).casts_shadow(true)).at(Vec3::Z * 3.0))?;
    scene.add(Node::probe(Probe::new(Vec3::splat(4.0))).at(Vec3::Z))?;
    studio.add_card(4.0, chalk(), Vec3::NEG_Z * 0.2)?;

    let textures = [
        (BaseColor, black),
        (Normal, up),
        (MetallicRoughness, green),
        (Emissive, green),
        (Occlusion, black),
        (Specular, black),
    ];
    let textured =
        textures.into_iter().fold(Material::default().emissive(Vec3::splat(4.0)), |material, (role, id)| {
            material.texture(role, id)
        });
    let mut glass = textured.clone().clearcoat(0.2).texture(Clearcoat, black).texture(Transmission, black);
    glass.transmission = 1.0;
    let materials = [
        textured.clone().texture(Lightmap, black).texture(SpecularColor, black),
        textured.clearcoat(0.2).sheen(Vec3::ONE, 0.5).texture(Clearcoat, black).texture(SheenColor, black),
        glass,
    ];
    let pulls = vec![Influences { joints: [0; 4], weights: [1.0; 4] }; 4];
    let mesh = Mesh::quad(0.5)
        .with_influences(vec![pulls; 2])?
        .with_morph_targets(vec![MorphTarget::new(vec![Vec3::Y; 4])])?;
    for (material, x) in materials.into_iter().zip([-0.6, 0.0, 0.6]) {
        let node = studio.add(mesh.clone(), material, Vec3::ZERO)?;
        let joint = studio.scene().add(Node::default().at(Vec3::X * x))?;
        studio.scene().set_skin(node, Skin::new([(joint, Affine3A::IDENTITY)]))?;
        studio.scene().set_morph_weights(node, &[0.5])?;
    }

    studio.engine.add_pass(Stage::Shadows, IndirectLight)?;
    studio.switch_on::<AmbientOcclusion>()?;
    studio.switch_on::<AntiAliasing>()?;
    studio.switch_on::<SpecularAntiAliasing>()?;
    studio.switch_on::<Bloom>()?.strength = 0.005;
    studio.switch_on::<Fog>()?.density = 0.1;
    studio.on_both_paths(64, |picture, path| {
        for x in [-0.6, 0.0, 0.6] {
            assert_near(
                picture.showing(vec3(x, 0.5, 0.0)),
                Vec3::Y * 4.0 * (-0.5_f32).exp(),
                0.01,
                (path, x),
            );
        }
    })?;
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}
