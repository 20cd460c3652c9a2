@group(0) @binding(0) var flat: texture_2d<f32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var cube: texture_cube<f32>;
@group(0) @binding(3) var volume: texture_3d<f32>;
@group(0) @binding(4) var line: texture_1d<f32>;
@group(0) @binding(5) var words: texture_2d<u32>;
@group(0) @binding(6) var depths: texture_depth_2d_array;
@group(0) @binding(7) var nearest: sampler;
@group(0) @binding(8) var comparison: sampler_comparison;
@group(0) @binding(9) var<uniform> seeds: vec4u;
var<private> id: u32;
var<private> seed: u32;
var<private> hash: u32;
fn begin(index: u32) { id = index; seed = seeds[index]; }
fn fold(numbers: vec4u) { hash = hash * 31u + dot(numbers, vec4u(1u, 257u, 65537u, 16777259u)); }
fn exact1(x: f32) -> f32 { return clamp(floor(x * 8.0) / 8.0, -64.0, 64.0); }
fn exact2(x: vec2f) -> vec2f { return exact4(x.xyxy).xy; }
fn exact3(x: vec3f) -> vec3f { return exact4(x.xyzx).xyz; }
fn exact4(x: vec4f) -> vec4f { return clamp(floor(x * 8.0) / 8.0, vec4f(-64.0), vec4f(64.0)); }
fn shade(texel: vec4f) -> vec4f { return round(texel * 255.0) / 8.0; }
fn center(texel: vec2u) -> vec2f { return (vec2f(texel % 4u) + 0.5) / 4.0; }
fn tap(source: texture_2d<f32>, how: sampler, uv: vec2f) -> vec4f { let copy = source; return textureSampleLevel(copy, how, uv, 0.0); }
