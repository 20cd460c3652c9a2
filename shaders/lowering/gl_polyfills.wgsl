// What naga's GLSL lacks, gets wrong or leaves undefined. Each is one expression, which is copied into its caller.
// `T` is the first argument's type, and `I` and `U` are the signed and the unsigned integers of that shape.

fn divisor_u32(a: T, b: T) -> T {
    return max(b, T(1u));
}

fn divisor_i32(a: T, b: T) -> T {
    return select(b, T(1i), (b == T(0i)) | ((a == T(-2147483647i - 1i)) & (b == T(-1i))));
}

fn shift_amount(bits: T) -> T {
    return bits & T(31u);
}

fn to_u32(x: T) -> U {
    return U(clamp(x, T(0.0), T(4294967040.0)));
}

fn to_i32(x: T) -> I {
    return I(clamp(x, T(-2147483648.0), T(2147483520.0)));
}

// GLSL's is undefined where the first edge is the higher.
fn smooth_step(low: T, high: T, x: T) -> T {
    let share = saturate((x - low) / (high - low));
    return share * share * (3.0 - 2.0 * share);
}

fn whole_part(x: T) -> T {
    return trunc(x);
}

fn fractional_part(x: T) -> T {
    return x - trunc(x);
}

fn pack_4x8_unorm(v: T) -> u32 {
    return dot(U(0.5 + 255.0 * saturate(v)), U(0x1u, 0x100u, 0x10000u, 0x1000000u));
}

fn pack_4x8_snorm(v: T) -> u32 {
    return dot(U(I(floor(0.5 + 127.0 * clamp(v, T(-1.0), T(1.0))))) & U(0xffu), U(0x1u, 0x100u, 0x10000u, 0x1000000u));
}

fn pack_2x16_unorm(v: T) -> u32 {
    return dot(U(0.5 + 65535.0 * saturate(v)), U(0x1u, 0x10000u));
}

fn pack_2x16_snorm(v: T) -> u32 {
    return dot(U(I(floor(0.5 + 32767.0 * clamp(v, T(-1.0), T(1.0))))) & U(0xffffu), U(0x1u, 0x10000u));
}

fn pack_4x8(v: T) -> u32 {
    return dot(U(v) & U(0xffu), U(0x1u, 0x100u, 0x10000u, 0x1000000u));
}

fn pack_4xi8_clamp(v: T) -> u32 {
    return dot(U(clamp(v, T(-128i), T(127i))) & U(0xffu), U(0x1u, 0x100u, 0x10000u, 0x1000000u));
}

fn pack_4xu8_clamp(v: T) -> u32 {
    return dot(min(v, T(0xffu)), U(0x1u, 0x100u, 0x10000u, 0x1000000u));
}

// GLSL ES gives most of the rest a low precision, which spreads to the expression around them, and version 300 lacks them.

fn unpack_4xu8(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
}

fn unpack_4xi8(word: u32) -> vec4i {
    return vec4i(vec4u(word) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u);
}

fn unpack_4x8_unorm(word: u32) -> vec4f {
    return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu)) / 255.0;
}

fn unpack_4x8_snorm(word: u32) -> vec4f {
    return max(vec4f(vec4i(vec4u(word) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u)) / 127.0, vec4f(-1.0));
}

fn unpack_2x16_snorm(word: u32) -> vec2f {
    return max(vec2f(vec2i(vec2u(word << 16u, word)) >> vec2u(16u)) / 32767.0, vec2f(-1.0));
}

fn dot_4xu8(a: u32, b: u32) -> u32 {
    let shifts = vec4u(0u, 8u, 16u, 24u);
    return dot((vec4u(a) >> shifts) & vec4u(0xffu), (vec4u(b) >> shifts) & vec4u(0xffu));
}

fn dot_4xi8(a: u32, b: u32) -> i32 {
    let shifts = vec4u(24u, 16u, 8u, 0u);
    return dot(vec4i(vec4u(a) << shifts) >> vec4u(24u), vec4i(vec4u(b) << shifts) >> vec4u(24u));
}

// A half float's exponent has a bias that is 112 less, and below 2^-14 it counts in steps of 2^-24.
fn unpack_2x16_float(word: u32) -> vec2f {
    let halves = vec2u(word & 0xffffu, word >> 16u);
    let magnitude = halves & vec2u(0x7fffu);
    let value = select(bitcast<vec2f>((magnitude << vec2u(13u)) + (112u << 23u)), vec2f(magnitude) * 0x1p-24f, magnitude < vec2u(0x400u));
    return select(value, -value, halves != magnitude);
}

fn pack_2x16_float(v: T) -> u32 {
    let bits = bitcast<U>(abs(v));
    let normal = (bits - (112u << 23u) + 0xfffu + ((bits >> U(13u)) & U(1u))) >> U(13u);
    let magnitude = select(min(normal, U(0x7c00u)), U(round(min(abs(v), T(1.0)) * 0x1p24f)), abs(v) < T(0x1p-14f));
    return dot(magnitude | ((bitcast<U>(v) >> U(16u)) & U(0x8000u)), U(0x1u, 0x10000u));
}

fn quantize_to_f16(x: T) -> T {
    let bits = bitcast<U>(x);
    let normal = bitcast<T>((bits + 0xfffu + ((bits >> U(13u)) & U(1u))) & U(0xffffe000u));
    return select(normal, round(x * 0x1p24f) * 0x1p-24f, abs(x) < T(0x1p-14f));
}

// In two steps, since one power of two may be out of range where the result is not.
fn load_exponent(x: T, power: I) -> T {
    let whole = clamp(power, I(-252i), I(254i));
    let first = whole >> U(1u);
    return x * bitcast<T>((first + 127i) << U(23u)) * bitcast<T>((whole - first + 127i) << U(23u));
}

fn significand(x: T) -> T {
    return select(bitcast<T>((bitcast<U>(x) & U(0x807fffffu)) | U(0x3f000000u)), x, x == T(0.0));
}

fn exponent(x: T) -> I {
    return select(I((bitcast<U>(x) >> U(23u)) & U(0xffu)) - 126i, I(0i), x == T(0.0));
}

fn identity(x: T) -> T {
    return x;
}

fn count_one_bits(x: T) -> T {
    let pairs = U(x) - ((U(x) >> U(1u)) & U(0x55555555u));
    let nibbles = (pairs & U(0x33333333u)) + ((pairs >> U(2u)) & U(0x33333333u));
    return T((((nibbles + (nibbles >> U(4u))) & U(0x0f0f0f0fu)) * 0x01010101u) >> U(24u));
}

// These two have a 1 for each such zero.
fn zeros_above_highest_one(x: T) -> T {
    let a = U(x) | (U(x) >> U(1u));
    let b = a | (a >> U(2u));
    let c = b | (b >> U(4u));
    let d = c | (c >> U(8u));
    return T(~(d | (d >> U(16u))));
}

fn zeros_below_lowest_one(x: T) -> T {
    return T(~U(x) & (U(x) - 1u));
}

fn without_sign_bits(x: T) -> T {
    return x ^ (x >> U(31u));
}

// A bit's index, from the count of zeros on one side of it. With 32 zeros it is all ones.
fn index_from_top(zeros: T) -> T {
    return 31 - zeros;
}

fn index_from_bottom(zeros: T) -> T {
    return select(zeros, ~T(0), zeros == T(32));
}

fn reverse_bits(x: T) -> T {
    let a = ((U(x) >> U(1u)) & U(0x55555555u)) | ((U(x) & U(0x55555555u)) << U(1u));
    let b = ((a >> U(2u)) & U(0x33333333u)) | ((a & U(0x33333333u)) << U(2u));
    let c = ((b >> U(4u)) & U(0x0f0f0f0fu)) | ((b & U(0x0f0f0f0fu)) << U(4u));
    let d = ((c >> U(8u)) & U(0x00ff00ffu)) | ((c & U(0x00ff00ffu)) << U(8u));
    return T((d >> U(16u)) | (d << U(16u)));
}

fn extract_bits(x: T, offset: u32, count: u32) -> T {
    let start = min(offset, 32u);
    let width = min(count, 32u - start);
    return select((x << U((32u - start - width) & 31u)) >> U((32u - width) & 31u), T(0), width == 0u);
}

fn insert_bits(x: T, field: T, offset: u32, count: u32) -> T {
    let start = min(offset, 32u);
    let width = min(count, 32u - start);
    let mask = U(select((0xffffffffu >> ((32u - width) & 31u)) << (start & 31u), 0u, width == 0u));
    return T((U(x) & ~mask) | ((U(field) << U(start & 31u)) & mask));
}

fn clamped_to_edge(uv: T, source: texture_2d<f32>) -> T {
    let half_texel = 0.5 / T(textureDimensions(source));
    return clamp(uv, half_texel, 1.0 - half_texel);
}

// These imitate a driver that keeps 16 bits of a number.

fn narrow_f32(x: T) -> T {
    return bitcast<T>((bitcast<U>(clamp(x, T(-65504.0), T(65504.0))) + U(0x1000u)) & U(0xffffe000u));
}

fn narrow_u32(x: T) -> T {
    return x & T(0xffffu);
}

fn narrow_i32(x: T) -> T {
    return (x << U(16u)) >> U(16u);
}
