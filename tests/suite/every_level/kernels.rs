//! Kernels, which write what materials read at every level.

use engine_core::{
    effects::Kernel,
    prelude::*,
    scene::{ArrayId, Texture},
};

use super::plugins::light;
use crate::support::{Result, Studio, assert_near, chalk};

fn kernel(text: &str) -> Shader {
    Shader::new("step.wesl", text)
}

/// A card that shows an array's first element in red, its last in green, and its length in blue.
fn showing(length: usize) -> Result<(Studio, ArrayId)> {
    let mut studio = Studio::new()?;
    let array = studio.scene().add_array(vec![Vec4::ONE; length])?;
    let code =
        light("vec3f(values[0].x, values[arrayLength(&values) - 1u].x, f32(arrayLength(&values))) / 64.0");
    studio.add_card(2.0, chalk().custom(code.array("values", array)), Vec3::ZERO)?;
    Ok((studio, array))
}

#[test]
fn a_kernel_reads_its_own_last_output_in_each_step() -> Result {
    // The lengths lie on both sides of a data texture's row, and of a workgroup.
    for length in [1, 65, 2048, 4100] {
        let (mut studio, array) = showing(length)?;
        let mirror_sum = kernel(
            "@group(1) @binding(0) var<storage, read> before: array<vec4f>;
            @group(1) @binding(1) var<uniform> settings: vec4f;
            fn kernel(index: u32) -> vec4f {
                return before[arrayLength(&before) - 1u - index] * settings.x + f32(index == 0u);
            }",
        );
        let id = studio
            .engine
            .add_built_in(Kernel::new(mirror_sum, array, Vec4::splat(2.0)).read("before", array))?;
        let expected = if length == 1 { [[3.0; 2], [15.0; 2]] } else { [[3.0, 2.0], [13.0, 10.0]] };
        for (steps, [first, last]) in [(1, expected[0]), (2, expected[1]), (0, expected[1])] {
            studio.engine.pass_mut(id)?.steps = steps;
            assert_near(
                studio.render(3)?.center() * 64.0,
                vec3(first, last, length as f32),
                0.001,
                (length, steps),
            );
        }
        studio.scene().set_array(array, vec![Vec4::splat(5.0); length])?;
        assert_near(studio.render(3)?.center() * 64.0, vec3(5.0, 5.0, length as f32), 0.001, "set anew");
    }
    Ok(())
}

#[test]
fn queued_steps_are_taken_once_though_the_first_frames_of_streaming_show_nothing() -> Result {
    let (mut studio, array) = showing(1)?;
    let counting = "@group(1) @binding(0) var<storage, read> before: array<vec4f>;
        fn kernel(index: u32) -> vec4f { return before[index] + 1.0; }";
    let mut counter = Kernel::new(kernel(counting), array, ()).read("before", array);
    counter.steps = 0;
    counter.queue_steps(3);
    studio.engine.add_built_in(counter)?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    crate::support::frames_until_done(&mut studio.engine)?;
    studio.engine.renderer_mut().streaming = None;
    assert_eq!(studio.render(3)?.center() * 64.0, vec3(4.0, 4.0, 1.0));
    Ok(())
}

#[test]
fn a_kernel_fills_a_texture_from_an_array_and_from_itself() -> Result {
    let mut studio = Studio::new()?;
    let (array, texture) =
        (studio.scene().add_array([Vec4::X, Vec4::Y])?, studio.scene().add_texture(Texture::target(2, 2)?));
    let code = light("textureLoad(map, vec2u(at.uv * 2.0), 0).rgb").texture("map", texture);
    studio.add_card(2.0, chalk().custom(code), Vec3::ZERO)?;
    let summing = kernel(
        "@group(1) @binding(0) var<storage, read> rows: array<vec4f>;
        @group(1) @binding(1) var before: texture_2d<f32>;
        fn kernel(texel: vec2u) -> vec4f { return textureLoad(before, texel, 0) + rows[texel.y] * f32(texel.x + 1u); }",
    );
    studio
        .engine
        .add_built_in(Kernel::new(summing, texture, ()).read("rows", array).read("before", texture))?;
    for frame in [1.0, 2.0] {
        let picture = studio.render(2)?;
        let expected = [Vec3::X, Vec3::X * 2.0, Vec3::Y, Vec3::Y * 2.0].map(|texel| texel * frame);
        assert_eq!([[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| picture.at(x, y)), expected);
    }
    Ok(())
}

#[test]
fn what_a_fragment_pass_cannot_do_is_refused_with_the_reason() -> Result {
    let (mut studio, array) = showing(4)?;
    let plain = "fn kernel(index: u32) -> vec4f { return vec4f(0.0); }";
    for (text, expected) in [
        (
            format!("@group(1) @binding(0) var<storage, read_write> all: array<u32>; {plain}"),
            "it writes to a storage buffer (`read_write`)",
        ),
        (format!("var<workgroup> sum: u32; {plain}"), "it shares memory within a workgroup"),
        (plain.replace("kernel", "main"), "a kernel defines `fn kernel(index: u32) -> vec4f`"),
        (plain.replace("u32", "vec2u"), "a kernel defines"),
    ] {
        let message =
            studio.engine.add_built_in(Kernel::new(kernel(&text), array, ())).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("step.wesl"), "{message}");
    }
    Ok(())
}
