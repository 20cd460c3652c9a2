//! What WGSL defines and naga's GLSL, or its SPIR-V, would get wrong. Each value is worked out from the specification.

use engine_core::{
    gpu::{AddressMode, BufferUsages, Resource, SamplerDesc, TextureDesc, TextureFormat},
    prelude::*,
};

use crate::support::{FULLSCREEN_VERTEX, Result, draw, gpu};

/// The four numbers that a body returns. `zero` is 0 at run time, and each buffer holds the integers from 0.
#[track_caller]
fn returned(declarations: &str, body: &str) -> Result<Vec<u32>> {
    let text = format!(
        "{FULLSCREEN_VERTEX} {declarations} @fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4u {{
            let zero = u32(pixel.x); {body}
        }}"
    );
    let (gpu, counting) = (gpu(), Vec::from_iter(0..64_u32));
    let texture = gpu.texture(&TextureDesc::d2("ramp", TextureFormat::R8Unorm, 2, 1))?;
    gpu.write_texture(&texture.region(), &[10_u8, 200])?;
    let all: [(&str, Resource); 4] = [
        ("given", gpu.buffer_with("given", BufferUsages::UNIFORM, &counting)?.into()),
        ("stored", gpu.buffer_with("stored", BufferUsages::STORAGE, &counting)?.into()),
        ("ramp", texture.into()),
        ("repeating", gpu.sampler(SamplerDesc::LINEAR.address(AddressMode::Repeat))?.into()),
    ];
    let used = Vec::from_iter(all.into_iter().filter(|(name, _)| body.contains(name)));
    Ok(draw(
        &gpu,
        &PipelineDesc::new(Shader::new("subject", text)),
        &used,
        TextureFormat::Rgba32Uint,
        [1, 1],
    )?)
}

#[test]
fn buffers_have_the_layouts_that_wgsl_gives() -> Result {
    let sized = "struct Sized { @size(16) a: u32, @size(12) b: u32, c: u32 } @group(0) @binding(0) var<uniform> given: Sized;";
    assert_eq!(returned(sized, "return vec4u(given.a, given.b, given.c, Sized(1, 2, 3).c);")?, [0, 4, 7, 3]);
    // `Inner` takes its alignment of 32 into `Outer`, whose stride is then 96.
    let nested = "struct Inner { a: u32, @align(32) b: u32 } struct Outer { first: u32, inner: Inner }
        @group(0) @binding(0) var<storage> stored: array<Outer, 2>;";
    let members =
        "let all = stored[1]; return vec4u(stored[zero].inner.a, stored[0].inner.b, all.first, all.inner.b);";
    assert_eq!(returned(nested, members)?, [8, 16, 24, 40]);
    let matrix =
        "struct Turn { turn: mat2x2f, after: vec4u } @group(0) @binding(0) var<uniform> given: Turn;";
    assert_eq!(
        returned(matrix, "return vec4u(bitcast<vec2u>(given.turn[1]), given.after.xw);")?,
        [2, 3, 4, 7]
    );
    Ok(())
}

#[test]
fn integers_are_defined_at_their_edges() -> Result {
    let divisions = "let least = i32(zero) - 2147483647 - 1; return vec4u(7u / zero, 7u % zero, u32(least / (i32(zero) - 1)), 1u << (zero + 33u));";
    assert_eq!(returned("", divisions)?, [7, 0, 1 << 31, 2]);
    let conversions = "let one = pixel.x * 2.0; return vec4u(u32(-3.0 * one), u32(i32(-1e20 * one)), u32(1e20 * one) >> 8u, abs(~zero));";
    assert_eq!(returned("", conversions)?, [0, 1 << 31, 0xff_ffff, u32::MAX]);
    let counts = "let x = zero + 0x00f0f000u; return vec4u(countOneBits(x), countLeadingZeros(x), firstTrailingBit(x), firstLeadingBit(zero));";
    assert_eq!(returned("", counts)?, [8, 8, 12, u32::MAX]);
    let fields = "let x = zero + 0x12345687u;
        return vec4u(reverseBits(x), u32(extractBits(i32(x), 4u, 4u)), insertBits(x, 0xabu, 28u + zero, 8u), u32(firstLeadingBit(i32(zero) - 9)));";
    assert_eq!(returned("", fields)?, [0xe16a_2c48, (-8_i32).cast_unsigned(), 0xb234_5687, 3]);
    Ok(())
}

#[test]
fn floats_are_packed_and_taken_apart() -> Result {
    let packed = "let v = vec4f(1.0, -1.0, 0.25, 2.0) * pixel.x * 2.0;
        return vec4u(pack4x8unorm(v), pack4x8snorm(v), pack2x16float(v.yz), pack4xU8(vec4u(1u, 2u, 3u, zero + 0x104u)) * 2u);";
    assert_eq!(returned("", packed)?, [0xff40_00ff, 0x7f20_817f, 0x3400_bc00, 0x0806_0402]);
    let parts = "let x = pixel.x * 12.5; let split = frexp(x);
        return bitcast<vec4u>(vec4f(split.fract, ldexp(modf(x).fract, split.exp), unpack2x16float(zero + 0xc5000001u)));";
    assert_eq!(returned("", parts)?, [0.78125, 2.0, 2.0_f32.powi(-24), -5.0].map(f32::to_bits));
    Ok(())
}

#[test]
fn samples_keep_their_offsets_and_their_edges() -> Result {
    let texture =
        "@group(0) @binding(0) var ramp: texture_2d<f32>; @group(0) @binding(1) var repeating: sampler;";
    let samples = "let copy = ramp; let edge = textureSampleBaseClampToEdge(copy, repeating, vec2f(0.0)).x;
        return vec4u(round(255.0 * vec4f(edge, textureSample(ramp, repeating, vec2f(0.25), vec2i(1)).x, vec2f())));";
    assert_eq!(returned(texture, samples)?, [10, 200, 0, 0]);
    Ok(())
}

#[test]
fn loops_keep_their_values_and_their_jumps() -> Result {
    let carried = "var out = vec4u(vec3u(), 0u); var n = zero;
        loop { let before = n; let twice = doubled(n); n += 10u; continuing { out.x += before; out.y += twice; break if n > 25u; } }
        for (var k = 0u; k < 2u; k++) { switch zero { default: { switch k { case 0u: { continue; } default: {} } out.z++; } } }
        return out;";
    assert_eq!(returned("fn doubled(n: u32) -> u32 { return 2u * n; }", carried)?, [30, 60, 1, 0]);
    Ok(())
}

#[test]
fn structs_work_in_every_place_once_they_are_taken_apart() -> Result {
    let declarations =
        "struct Point { id: u32, at: vec2u } struct Path { points: array<Point, 2>, count: u32 }
        const START = Point(1u << 20u, vec2u(2u, 3u)); var<private> path = Path(array(START, Point()), 1u);
        fn moved(point: Point) -> Point { return Point(point.id + 1u, point.at.yx); }
        fn push(to: ptr<private, Path>, point: Point) { (*to).points[(*to).count] = point; (*to).count++; }";
    let body = "push(&path, moved(moved(path.points[zero]))); let first = moved(START); let copy = path;
        return vec4u(copy.points[zero + 1u].id, first.at, copy.count);";
    assert_eq!(returned(declarations, body)?, [(1 << 20) + 2, 3, 2, 2]);
    Ok(())
}

#[test]
fn code_that_is_not_reached_needs_no_feature() -> Result {
    let unreached = "@group(1) @binding(0) var skies: texture_cube_array<f32>; fn count() -> u32 { return textureNumLevels(skies); }";
    assert_eq!(returned(unreached, "return vec4u(5u);")?, [5; 4]);
    Ok(())
}
