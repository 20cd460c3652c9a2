//! An edit costs what it changes, and textures keep within what a device and a game allow.

use engine_core::{
    device::Restrictions,
    glam::Affine3A,
    gpu::Counters,
    prelude::*,
    scene::{BlockFormat, ColorSpace, Image, Influences, Skin, Texels, Texture, TextureRole},
};

use crate::support::{Result, Studio, assert_near, chalk, logged_warnings};

fn work(studio: &mut Studio) -> Result<Counters> {
    // llvmpipe 22 can crash when a buffer is written while a frame that read it ends.
    studio.engine.gpu().device().finish();
    Ok(studio.engine.render()?.unwrap().work)
}

/// What an edit adds to a still frame's uploads.
fn bytes_of(studio: &mut Studio, edit: impl FnOnce(&mut Scene) -> Result) -> Result<u64> {
    work(studio)?;
    let still = work(studio)?.bytes_uploaded;
    edit(studio.scene())?;
    Ok(work(studio)?.bytes_uploaded.saturating_sub(still))
}

#[test]
fn an_edit_among_many_objects_uploads_only_itself() -> Result {
    let mut studio = Studio::new()?;
    let tint = |red| Appearance::default().tint(Vec4::ONE.with_x(red));
    let scene = studio.scene();
    let (card, material, spare) =
        (scene.add_mesh(Mesh::quad(0.1)), scene.add_material(chalk())?, scene.add_material(chalk())?);
    let far = Node::mesh(card, material).at(Vec3::X * 9.0).appearance(tint(0.5));
    let nodes = (0..40_000).map(|_| scene.add(far.clone())).collect::<Result<Vec<_>, _>>()?;
    let own = studio.add_card(1.0, chalk(), Vec3::ZERO)?;
    let drawn = studio.scene().renderable(own)?.unwrap();
    let bytes = [
        bytes_of(&mut studio, |scene| Ok(scene.set_mesh(drawn.mesh, Mesh::sphere(0.5, 4, 3))?))?,
        bytes_of(&mut studio, |scene| Ok(scene.remove_material(spare)?))?,
        bytes_of(&mut studio, |scene| Ok(scene.set_material(drawn.material, chalk().blended(0.5))?))?,
        bytes_of(&mut studio, |scene| Ok(scene.set_appearance(nodes[7], tint(0.2))?))?,
        bytes_of(&mut studio, |scene| {
            Ok(nodes
                .iter()
                .step_by(1000)
                .chain(nodes.last())
                .try_for_each(|&node| scene.set_translation(node, Vec3::X * 8.0))?)
        })?,
    ];
    // All of the objects take 2.5 MB.
    assert!(bytes.iter().all(|&bytes| bytes < 8 << 10), "{bytes:?}");
    Ok(())
}

#[test]
fn parts_share_a_skin_and_a_hidden_one_is_not_uploaded_but_stays_current() -> Result {
    const JOINTS: u64 = 200;
    let mut studio = Studio::new()?;
    let root = studio.scene().add(Node::default())?;
    let joints = (0..JOINTS)
        .map(|_| studio.scene().add(Node::default().child_of(root)))
        .collect::<Result<Vec<_>, _>>()?;
    let mesh =
        Mesh::quad(0.4).with_influences(vec![vec![Influences { joints: [9; 4], weights: [1.0; 4] }; 4]])?;
    for _ in 0..20 {
        let part = studio.add(mesh.clone(), Material::unlit(Vec3::X), Vec3::ZERO)?;
        studio.scene().set_parent(part, Some(root))?;
        studio.scene().set_skin(part, Skin::new(joints.iter().map(|&joint| (joint, Affine3A::IDENTITY))))?;
    }
    let shown = bytes_of(&mut studio, |scene| Ok(scene.set_translation(joints[9], Vec3::X * 0.1)?))?;
    // A data texture takes its bytes a second time.
    assert!((48 * JOINTS..3 * 48 * JOINTS).contains(&shown), "{shown}");

    studio.scene().set_visible(root, false)?;
    assert_eq!(bytes_of(&mut studio, |scene| Ok(scene.set_translation(joints[9], Vec3::Y * 0.3)?))?, 0);
    let heights = studio.scene().triangles(root)?.into_iter().flatten().map(|corner| corner.y);
    assert!((heights.fold(0.0, f32::max) - 0.5).abs() < 1e-6);
    studio.scene().set_translation(joints[9], Vec3::Y * -0.6)?;
    work(&mut studio)?;
    studio.scene().set_visible(root, true)?;
    assert_near(studio.render(32)?.showing(Vec3::Y * -0.6), Vec3::X, 0.01, "the card");
    Ok(())
}

/// A card that shows an image, smaller than its texels are many.
fn show(studio: &mut Studio, image: Image, side: f32) -> Result {
    let texture = studio.scene().add_texture(Texture::new(image, ColorSpace::Srgb));
    studio
        .add_card(side, Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, texture), Vec3::ZERO)
        .map(drop)
}

fn stripes(width: u32, height: u32) -> Result<Image> {
    Ok(Image::rgba8(width, height, |x, _| [if x % 3 == 0 { 255 } else { 0 }, 255, 0, 255])?)
}

#[test]
fn small_textures_get_their_mips_in_linear_light_with_no_pass() -> Result {
    let mut studio = Studio::new()?;
    show(&mut studio, stripes(63, 15)?, 0.5)?;
    assert_near(studio.render(3)?.center(), vec3(1.0 / 3.0, 1.0, 0.0), 0.01, "the last mip");
    let still = work(&mut studio)?.passes;
    (0..200).try_for_each(|_| {
        stripes(16, 16).map(|image| _ = studio.scene().add_texture(Texture::new(image, ColorSpace::Srgb)))
    })?;
    assert_eq!(work(&mut studio)?.passes, still);
    Ok(())
}

#[test]
fn what_a_device_cannot_hold_is_reduced_or_left_out_with_one_warning_each() -> Result {
    let mut studio = Studio::new()?;
    let weaker = Restrictions::default()
        .lower_limit(Limit::TextureDimension2d, 1024)
        .lower_limit(Limit::BufferSize, 1 << 20);
    studio.engine.renegotiate(Requirements::default().restrict(weaker));
    studio.engine.render()?;
    show(&mut studio, stripes(4097, 1)?, 2.0)?;
    let blocks = Texels::Blocks { format: BlockFormat::Bc1, mips: vec![vec![0; 2048 / 4 * 8]] };
    studio.scene().add_texture(Texture::new(Image::new(2048, 4, blocks)?, ColorSpace::Srgb));
    let mut huge = Mesh::sphere(0.5, 400, 400);
    huge.label.name = Some("moon".into());
    studio.add(huge, chalk(), Vec3::Z)?;
    studio.scene().environment = Some(Environment::equirectangular(Image::hdr(2048, 2, |_, _| [0.5; 3])?));
    for _ in 0..2 {
        assert_near(studio.render(33)?.center(), vec3(1.0 / 3.0, 1.0, 0.0), 0.02, "the stripes");
    }
    let warnings = logged_warnings();
    let causes = ["\"moon\" (160801 vertices) is left out", "(4097x1) is reduced", "(2048x4) is left out"];
    assert!(
        warnings.len() == 3 && warnings.iter().zip(causes).all(|(warning, cause)| warning.contains(cause)),
        "{warnings:?}"
    );
    Ok(())
}

#[test]
fn the_largest_textures_are_halved_to_fit_a_budget_and_grow_again_without_it() -> Result {
    let mut studio = Studio::new()?;
    show(&mut studio, stripes(1024, 1024)?, 2.0)?;
    studio.scene().add_texture(Texture::new(stripes(256, 256)?, ColorSpace::Srgb));
    let mut at_rest = |budget| {
        studio.engine.renderer_mut().memory_budget = budget;
        (0..30).try_for_each(|_| work(&mut studio).map(drop))?;
        let created = studio.engine.gpu().counters().textures_created;
        (0..15).try_for_each(|_| work(&mut studio).map(drop))?;
        assert_eq!(studio.engine.gpu().counters().textures_created, created);
        anyhow::Ok((studio.engine.gpu().memory().bytes, studio.screenshot()?[(32, 32)].0))
    };
    let with_mips = |side: u64| (4 * side * side - 1) / 3 * 4;
    let (whole, color) = at_rest(None)?;
    let (halved, same) = at_rest(Some(whole - 1))?;
    assert!(
        whole - halved == with_mips(1024) - with_mips(512) && same[0].abs_diff(color[0]) < 8,
        "{color:?}, {same:?}"
    );
    assert_eq!(halved - at_rest(Some(halved - 1))?.0, with_mips(512) - with_mips(256));
    assert_eq!((at_rest(None)?.0, logged_warnings().len()), (whole, 0));
    at_rest(Some(1))?;
    assert!(logged_warnings().concat().contains("too small"));
    Ok(())
}
