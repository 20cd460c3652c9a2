//! Material code that combines: modules, plugins, parameters, globals and arrays.

use engine_core::{
    prelude::*,
    scene::{ColorSpace, CustomMaterial, Image, Scope, ShaderFile, Texture, TextureRole},
};

use crate::support::{Result, Studio, assert_near, chalk};

const IMPORTS: &str = "import engine::{point::Point, surface::Surface};\n";

pub(super) fn code(name: &str, text: &str) -> CustomMaterial {
    CustomMaterial::new(name, format!("{IMPORTS}{text}"))
}

pub(super) fn surface(body: &str) -> CustomMaterial {
    let head = "fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {";
    code("paint.wesl", &format!("{head}\nvar out = found;\n{body}\nreturn out;\n}}"))
}

pub(super) fn light(value: &str) -> CustomMaterial {
    code(
        "light.wesl",
        &format!(
            "fn light(found: Surface, at: Point, parameters: Parameters) -> vec3f {{ return {value}; }}"
        ),
    )
}

fn white_studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    Ok(studio)
}

/// The G-buffer holds base colours in 8 bits of sRGB.
fn assert_halves(studio: &mut Studio, expected: [Vec3; 2]) -> Result {
    studio.on_both_paths(8, |picture, path| {
        for (x, expected) in [-0.5, 0.5].into_iter().zip(expected) {
            assert_near(picture.showing(Vec3::X * x), expected, 0.01, (path, x));
        }
    })
}

#[test]
fn plugins_run_in_order_after_a_materials_own_code_for_their_scope_alone() -> Result {
    let mut studio = white_studio()?;
    let model = studio.scene().add(Node::default())?;
    let left =
        studio.add_card(1.0, chalk().custom(surface("out.base_color = vec3f(0.5);")), Vec3::X * -0.5)?;
    studio.scene().set_parent(left, Some(model))?;
    let scene = studio.scene();
    let add = scene.add_plugin(surface("out.base_color.r += parameters.more;").parameter("more", -0.25))?;
    let halve = scene.add_plugin(surface("out.base_color *= 0.5;"))?;
    scene.apply_plugin(halve, model)?;
    scene.apply_plugin(add, Scope::Scene)?;
    studio.add_card(1.0, chalk(), Vec3::X * 0.5)?;
    assert_halves(&mut studio, [vec3(0.125, 0.25, 0.25), vec3(0.75, 1.0, 1.0)])?;

    // A variant is another material on the same node.
    let mut drawn = studio.scene().renderable(left)?.unwrap();
    drawn.material = studio.scene().add_material(chalk())?;
    studio.scene().set_renderable(left, Some(drawn))?;
    studio.scene().set_plugin_parameter(add, "more", -0.5)?;
    assert_halves(&mut studio, [vec3(0.25, 0.5, 0.5), vec3(0.5, 1.0, 1.0)])?;

    studio.scene().withdraw_plugin(add, Scope::Scene)?;
    assert_halves(&mut studio, [Vec3::splat(0.5), Vec3::ONE])?;

    // Another plugin takes the same slot within one frame.
    studio.scene().remove_plugin(halve)?;
    let quarter = studio.scene().add_plugin(surface("out.base_color *= 0.25;"))?;
    studio.scene().apply_plugin(quarter, model)?;
    assert_halves(&mut studio, [Vec3::splat(0.25), Vec3::ONE])?;
    studio.scene().remove_plugin(quarter)?;
    assert_halves(&mut studio, [Vec3::ONE; 2])
}

#[test]
fn a_plugins_light_yields_to_a_materials_own_and_to_unlit_and_never_loses_emission() -> Result {
    let mut studio = Studio::new()?;
    let toon = studio.scene().add_plugin(light("vec3f(0.25)"))?;
    studio.scene().apply_plugin(toon, Scope::Scene)?;
    let glowing = || chalk().emissive(Vec3::X);
    let cases = [
        (glowing(), vec3(1.25, 0.75, 0.25)),
        (glowing().custom(light("vec3f(0.125)")), vec3(1.125, 0.625, 0.125)),
        (glowing().custom(light("found.emissive")), vec3(1.0, 0.5, 0.0)),
        (Material::unlit(Vec3::Z), vec3(0.0, 0.5, 1.0)),
    ];
    for (material, expected) in cases {
        let card = studio.add_card(2.0, material, Vec3::ZERO)?;
        studio.scene().set_appearance(card, Appearance::default().flash(Vec3::Y * 0.5))?;
        studio.on_both_paths(5, |picture, path| assert_near(picture.center(), expected, 0.005, path))?;
        studio.scene().remove(card)?;
    }
    Ok(())
}

#[test]
fn displacements_add_up_and_a_final_colour_follows_the_lighting() -> Result {
    let mut studio = white_studio()?;
    let shift = |member: &str| {
        let body = format!("var moved = at; moved.{member}.x -= 1.5; return moved;");
        code("shift.wesl", &format!("fn displace(at: Point, parameters: Parameters) -> Point {{ {body} }}"))
            .reach(1.5)
    };
    let card = studio.add_card(1.0, chalk().custom(shift("position")), Vec3::X * 3.5)?;
    let invert = "fn final_color(color: vec3f, found: Surface, at: Point, parameters: Parameters) -> vec3f { return vec3f(1.5, 2.0, 3.0) - color; }";
    for plugin in [shift("relative"), code("invert.wesl", invert)] {
        let plugin = studio.scene().add_plugin(plugin)?;
        studio.scene().apply_plugin(plugin, card)?;
    }
    assert_halves(&mut studio, [Vec3::ZERO, vec3(0.5, 1.0, 2.0)])
}

#[test]
fn a_parameter_or_a_global_changes_with_no_new_pipeline_and_a_small_upload() -> Result {
    let mut studio = white_studio()?;
    let shared = studio.scene().add_global(vec2(0.25, 0.5))?;
    let paint = surface("out.base_color = vec3f(parameters.own, parameters.both);");
    let paint = paint.parameter("own", 1.0).parameter("both", shared);
    let [left, _] =
        [-0.5, 0.5].map(|x| studio.add_card(1.0, chalk().custom(paint.clone()), Vec3::X * x).unwrap());
    assert_halves(&mut studio, [vec3(1.0, 0.25, 0.5); 2])?;
    let still = studio.render(8)?.frame.work.bytes_uploaded;

    let material = studio.scene().renderable(left)?.unwrap().material;
    studio.scene().set_parameter(material, "own", 0.125)?;
    let work = studio.render(8)?.frame.work;
    // At the fallback level the bytes go to a buffer, and from there to its data texture.
    assert!(work.pipelines_created == 0 && (16..=64).contains(&(work.bytes_uploaded - still)), "{work:?}");
    studio.scene().set_global(shared, vec2(0.75, 0.0))?;
    assert_eq!(studio.render(8)?.frame.work.pipelines_created, 0);
    assert_halves(&mut studio, [vec3(0.125, 0.75, 0.0), vec3(1.0, 0.75, 0.0)])
}

#[test]
fn modules_textures_and_arrays_of_one_name_stay_apart() -> Result {
    let mut studio = white_studio()?;
    let scene = studio.scene();
    let [half, red] = [[0.5; 3], [1.0, 0.5, 0.5]].map(|color| {
        scene.add_texture(Texture::new(Image::hdr(1, 1, |_, _| color).unwrap(), ColorSpace::Linear))
    });
    let array = scene.add_array([Vec4::ZERO, vec4(1.0, 1.0, 0.5, 0.0)])?;
    let module = ShaderFile::new("shaders/sampling.wesl", "fn middle() -> vec2f { return vec2f(0.5); }");
    let mapped = |more: &str| {
        let body = format!(
            "out.base_color *= textureSample(map, map_sampler, package::sampling::middle()).rgb {more};"
        );
        surface(&body).module(module.clone())
    };
    let plugin = scene
        .add_plugin(mapped("* last[arrayLength(&last) - 1u].rgb").texture("map", red).array("last", array))?;
    let own = chalk().texture(TextureRole::BaseColor, half).custom(mapped("").texture("map", half));
    let card = studio.add_card(1.0, own, Vec3::X * 0.5)?;
    studio.scene().apply_plugin(plugin, card)?;
    assert_halves(&mut studio, [Vec3::ZERO, vec3(0.25, 0.125, 0.0625)])?;

    studio.scene().set_array(array, vec![vec4(0.0, 2.0, 4.0, 0.0); 5000])?;
    studio.scene().set_texture(red, Texture::new(Image::hdr(2, 2, |_, _| [1.0; 3])?, ColorSpace::Linear))?;
    studio.scene().remove_unused();
    assert_halves(&mut studio, [Vec3::ZERO, vec3(0.0, 0.5, 1.0)])?;
    assert_eq!(
        studio.scene().remove_array(array).unwrap_err().to_string(),
        "the array cannot be removed while it is in use"
    );
    Ok(())
}

#[test]
fn nothing_vanishes_while_a_plugin_and_its_texture_stream_in() -> Result {
    let mut studio = white_studio()?;
    // So many small textures become layers of an array.
    for index in 0..40 {
        let texture = studio.add_texture([4, 4], ColorSpace::Srgb, |_, _| [255; 4])?;
        studio.add_card(
            1.0,
            chalk().texture(TextureRole::BaseColor, texture),
            Vec3::Z * index as f32 * 0.01,
        )?;
    }
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    crate::support::frames_until_done(&mut studio.engine)?;
    let large = studio.add_texture([2048, 2048], ColorSpace::Srgb, |_, _| [255, 0, 0, 255])?;
    let snow = surface("out.base_color = textureSample(map, map_sampler, at.uv).rgb * parameters.depth;");
    let plugin = studio.scene().add_plugin(snow.texture("map", large).parameter("depth", 1.0))?;
    studio.scene().apply_plugin(plugin, Scope::Scene)?;
    let frames = crate::support::frames_until_done(&mut studio.engine)?;
    assert!(frames.len() > 1 && frames.iter().all(|frame| frame.visible_objects == 40), "{frames:?}");
    assert_eq!(studio.screenshot()?[(32, 32)].0, [255, 0, 0, 255]);
    Ok(())
}

#[test]
fn a_shadow_of_still_code_is_kept_until_a_parameter_changes() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::sun(vec3(1.0, 0.0, -1.0), std::f32::consts::PI * 2.0_f32.sqrt()))?;
    studio.add_card(4.0, chalk(), Vec3::ZERO)?;
    let cut = code(
        "cut.wesl",
        "fn is_cut_away(at: Point, parameters: Parameters) -> bool { return at.position.y > parameters.top; }",
    );
    let caster = studio.add_card(1.0, chalk().custom(cut.parameter("top", 0.0)), vec3(-1.5, 0.0, 1.5))?;
    let shown = |picture: &crate::support::Hdr| [-0.25, 0.25].map(|y| picture.showing(Vec3::Y * y).x.round());
    let (first, second) = (studio.render(32)?, studio.render(32)?);
    assert_eq!([shown(&first), shown(&second)], [[0.0, 1.0]; 2]);
    assert_eq!(second.frame.work.passes, studio.render(32)?.frame.work.passes);
    assert!(second.frame.work.passes < first.frame.work.passes);
    let unread = studio.scene().add_global(0.0)?;
    studio.scene().set_global(unread, 1.0)?;
    assert_eq!(second.frame.work.passes, studio.render(32)?.frame.work.passes);
    let material = studio.scene().renderable(caster)?.unwrap().material;
    studio.scene().set_parameter(material, "top", 1.0)?;
    assert_eq!(shown(&studio.render(32)?), [0.0; 2]);
    Ok(())
}

#[test]
fn mistakes_in_code_name_the_file_the_line_and_the_types() -> Result {
    let clashing = |text: &str| surface("").module(ShaderFile::new("common.wesl", text));
    let cases = [
        (
            code(
                "a.wesl",
                "fn surfce(found: Surface, at: Point, parameters: Parameters) -> Surface { return found; }",
            ),
            "a.wesl:2:4: nothing calls `surfce`, which is no hook; did you mean `surface`?",
        ),
        (
            code("b.wesl", "fn shade() {}"),
            "b.wesl: it defines none of `fn displace(Point, Parameters) -> Point`",
        ),
        (
            code("c.wesl", "fn light(found: Surface, at: Point) -> vec3f { return vec3f(); }"),
            "c.wesl:2:4: `light` must have the types of `fn light(Surface, Point, Parameters) -> vec3f`",
        ),
        (
            surface("out.base_color = at.color;"),
            "`at.color` (vec4<f32>) cannot be assigned to `out.base_color` (vec3<f32>)",
        ),
        (light("at.color"), "expected `vec3<f32>`, found `vec4<f32>`"),
        (
            light("vec3f(length(at.color + at.normal))"),
            "the operation Add cannot take `at.color` (vec4<f32>) and `at.normal` (vec3<f32>)",
        ),
        (light("package::noise::grain()"), "module not found: `package::noise`"),
        (clashing("const A = 2;"), "different modules that are both named `package::common`"),
    ];
    for (code, expected) in cases {
        let mut studio = Studio::new()?;
        let plugin = studio.scene().add_plugin(clashing("const A = 1;"))?;
        studio.scene().apply_plugin(plugin, Scope::Scene)?;
        let file = code.code.name().to_owned();
        studio.add_card(1.0, chalk().custom(code), Vec3::ZERO)?;
        let message = studio.engine.render().unwrap_err().to_string();
        assert!(
            message.contains(expected) && (message.contains(&file) || expected.contains("common")),
            "{message}"
        );
    }
    Ok(())
}

#[test]
fn bad_parameters_and_handles_are_refused() -> Result {
    let (mut scene, mut other) = (Scene::default(), Scene::default());
    let material = scene.add_material(chalk().custom(surface("").parameter("wind", Vec3::X)))?;
    let (global, array) = (other.add_global(1.0)?, other.add_array([Vec4::ONE])?);
    let refusals = [
        (
            scene.set_parameter(material, "wnd", Vec3::Y),
            "there is no parameter named \"wnd\"; there are [\"wind\"]",
        ),
        (scene.set_parameter(material, "wind", 1.0), "the parameter \"wind\" has the type vec3f, not f32"),
        (scene.set_parameter(material, "wind", Vec3::NAN), "must be finite"),
        (scene.set_global(global, 2.0), "the global was removed, or belongs to another scene"),
        (scene.add_plugin(surface("").parameter("a", global)).map(drop), "the global was removed"),
        (scene.add_plugin(surface("").array("a", array)).map(drop), "the array was removed"),
        (scene.add_array([]).map(drop), "from 1 to 4,194,303 elements"),
        ((0..17).try_for_each(|_| scene.add_plugin(surface("")).map(drop)), "at most 16 plugins"),
        ((0..256).try_for_each(|_| scene.add_global(0.0).map(drop)), "at most 255 globals"),
    ];
    for (outcome, expected) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}
