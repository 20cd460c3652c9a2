//! Colour grading, outlines and flashes.

use engine_core::{
    effects::{AutoExposure, ColorGrading, Outline},
    prelude::*,
    render::passes::{Bloom, Effect},
};

use crate::support::{Result, Studio, assert_near, chalk};

/// It moves green to red, inverts blue into green, and halves red into blue.
fn cube_file(side: u8) -> String {
    let steps = || (0..side).map(|step| f32::from(step) / f32::from(side - 1));
    let rows = steps().flat_map(|blue| {
        steps()
            .flat_map(move |green| steps().map(move |red| format!("{green} {} {}\n", 1.0 - blue, red / 2.0)))
    });
    format!(
        "# Made by a tool\nTITLE \"A look\"\nLUT_3D_SIZE {side}\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n\n{}",
        String::from_iter(rows)
    )
}

#[test]
fn grading_maps_display_colours_however_its_file_was_saved() -> Result {
    let mut studio = Studio::new()?;
    // 200, 100 and 50 in sRGB.
    studio.add_card(2.0, Material::unlit(vec3(0.5776, 0.1274, 0.0319)), Vec3::ZERO)?;
    let (clean, pass) =
        (cube_file(5), studio.engine.add_pass(Stage::DisplayPost, ColorGrading::from_cube(cube_file(2))?)?);
    let saved = [
        cube_file(33).into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', " \r").replace(' ', "\t").trim_end().into(),
        [b"# caf\xe9\nLUT_3D_INPUT_RANGE 0 1\n", clean.as_bytes()].concat(),
    ];
    let is_near =
        |pixel: [u8; 4], expected: [u8; 4]| pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1);
    for file in saved {
        *studio.engine.pass_mut(pass)? = ColorGrading::from_cube(file)?;
        let pixel = studio.screenshot()?[(32, 32)].0;
        assert!(is_near(pixel, [100, 205, 100, 255]), "{pixel:?}");
    }
    studio.engine.pass_mut(pass)?.amount = 0.5;
    assert!(is_near(studio.screenshot()?[(32, 32)].0, [150, 152, 75, 255]));
    Ok(())
}

#[test]
fn grading_takes_resolves_1d_tables_shapers_and_video_ranges() -> Result {
    let mut studio = Studio::new()?;
    // 200, 100 and 50 in sRGB.
    studio.add_card(2.0, Material::unlit(vec3(0.5776, 0.1274, 0.0319)), Vec3::ZERO)?;
    let pass = studio.engine.add_built_in(ColorGrading::from_cube(cube_file(2))?)?;
    let lattice = cube_file(2).split_once("\n\n").unwrap().1.to_owned();
    let squares =
        String::from_iter((0..4096).map(|step| format!("{0} {0} {0}\n", (step as f32 / 4095.0).powi(2))));
    let cases = [
        (format!("LUT_1D_SIZE 4096\n{squares}"), [157, 39, 10]),
        (format!("LUT_1D_SIZE 4096\nLUT_1D_INPUT_RANGE 0.0 2.0\n{squares}"), [39, 10, 2]),
        // The shaper doubles, and the table's range halves again.
        (
            format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n{lattice}"),
            [100, 205, 100],
        ),
        (format!("LUT_1D_SIZE 4096\nLUT_3D_SIZE 2\n{squares}{lattice}"), [39, 245, 78]),
        // Video range has black at 16, and white at 234.
        ("LUT_1D_SIZE 2\nLUT_IN_VIDEO_RANGE\n0 0 0\n1 1 1".to_owned(), [187, 102, 59]),
        ("LUT_1D_SIZE 2\nLUT_OUT_VIDEO_RANGE\n0 0 0\n1 1 1".to_owned(), [215, 98, 40]),
    ];
    for (file, expected) in cases {
        *studio.engine.pass_mut(pass)? = ColorGrading::from_cube(&file)?;
        let pixel = studio.screenshot()?[(32, 32)].0;
        assert!(pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{pixel:?}, not {expected:?}");
    }
    Ok(())
}

#[test]
fn exposure_and_grading_join_the_tone_maps_pass_unless_another_comes_between() -> Result {
    let draw = |has_looks: bool, has_effects_between: bool| {
        let mut studio = Studio::new()?;
        studio.switch_on::<Bloom>()?;
        studio.add_card(4.0, Material::unlit(Vec3::splat(8.0)), Vec3::ZERO)?;
        let plain =
            Shader::new("plain.wesl", "fn effect(color: vec4f, uv: vec2f) -> vec4f { return color; }");
        if has_looks {
            studio.engine.add_built_in(AutoExposure::default())?;
        }
        for stage in [Stage::HdrPost, Stage::DisplayPost].into_iter().filter(|_| has_effects_between) {
            studio.engine.add_pass(stage, Effect::new(plain.clone(), ()))?;
        }
        if has_looks {
            studio.engine.add_built_in(ColorGrading::from_cube(cube_file(2))?)?;
        }
        let pixel = studio.screenshot()?[(32, 32)].0;
        anyhow::Ok((pixel, studio.engine.render()?.unwrap().work.passes))
    };
    for has_effects_between in [false, true] {
        let [(_, without), (pixel, with)] =
            [draw(false, has_effects_between)?, draw(true, has_effects_between)?];
        // Exposure makes the grey 0.25, which is 137 in sRGB. Metering and adapting take a tiny pass each.
        assert!(pixel.iter().zip([137, 118, 68, 255]).all(|(a, b)| a.abs_diff(b) <= 1), "{pixel:?}");
        assert_eq!(with - without, if has_effects_between { 4 } else { 2 });
    }
    Ok(())
}

#[test]
fn a_bad_cube_file_is_refused_with_its_cause() {
    let clean = cube_file(2);
    let bad = [
        (clean.replace("SIZE 2", "SIZE 3"), "has 8 colours, and its size needs 27"),
        (clean.replace("SIZE 2", "SIZE 4000"), "line 3 of the .cube file is not a size from 2 to 128"),
        (clean.replace("0.5", "0,5"), "line 8 of the .cube file is not three numbers: \"0 1 0,5\""),
        (clean.replace('\n', "\r\n").replace("0.5", "nan"), "line 8"),
        (clean.replace("3D", "1D"), "has 8 colours, and its size needs 2"),
        (clean.replace("MIN 0", "MIN 2"), "DOMAIN_MIN"),
        (clean.chars().flat_map(|letter| [letter, '\0']).collect(), "not UTF-8"),
        (String::new(), "no LUT_3D_SIZE"),
    ];
    for (file, cause) in bad {
        let message = ColorGrading::from_cube(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_outline_has_its_width_around_what_shows_of_the_selected_nodes() -> Result {
    const SELECTED: Layers = Layers::only(5);
    let mut studio = Studio::new()?;
    let card = studio.add_card(1.0, Material::unlit(Vec3::Z), Vec3::ZERO)?;
    studio.add_card(1.0, Material::unlit(Vec3::Y), vec3(0.75, 0.0, 1.0))?;
    let without = studio.screenshot()?;
    let pass = studio
        .engine
        .add_pass(Stage::Forward, Outline::new(SELECTED).color(vec4(1.0, 0.0, 0.0, 1.0)).width(3.0))?;
    assert_eq!(studio.screenshot()?, without);
    studio.scene().set_appearance(card, Appearance::default().layers(Layers::FIRST | SELECTED))?;
    for (quality, is_on_top, right) in [(None, false, 40), (None, true, 48), (Some(Quality::Low), false, 40)]
    {
        if quality.is_some() {
            studio.follow_presets();
        }
        (studio.engine.renderer_mut().path, studio.engine.renderer_mut().pins.quality) = (None, quality);
        studio.engine.pass_mut(pass)?.is_on_top = is_on_top;
        let picture = studio.screenshot()?;
        let red = Vec::from_iter((0..64).filter(|&x| picture[(x, 32)][0] > 20));
        assert_eq!(red, [13, 14, 15, right, right + 1, right + 2], "{quality:?}");
    }
    studio.engine.pass_mut(pass)?.width = 17.0;
    assert!(studio.screenshot().unwrap_err().to_string().contains("from 0 to 16"));
    Ok(())
}

#[test]
fn a_flash_adds_its_light_to_one_node_at_any_exposure() -> Result {
    let mut studio = Studio::new()?;
    let (camera, scene) = (studio.camera, studio.scene());
    scene.set_camera(camera, scene.camera(camera)?.exposure(0.01))?;
    scene.ambient = Vec3::splat(20.0);
    let (mesh, material) = (scene.add_mesh(Mesh::quad(0.5)), scene.add_material(chalk())?);
    let [flashing, _] = [-0.5, 0.5].map(|x| scene.add(Node::mesh(mesh, material).at(Vec3::X * x)).unwrap());
    for flash in [vec3(3.0, 0.5, 0.0), Vec3::ZERO] {
        studio.scene().set_appearance(flashing, Appearance::default().flash(flash))?;
        studio.on_both_paths(16, |picture, path| {
            assert_near(picture.showing(Vec3::X * -0.5), flash + 0.2, 0.01, path);
            assert_near(picture.showing(Vec3::X * 0.5), Vec3::splat(0.2), 0.01, path);
        })?;
    }
    assert!(studio.scene().set_appearance(flashing, Appearance::default().flash(Vec3::NAN)).is_err());
    Ok(())
}
