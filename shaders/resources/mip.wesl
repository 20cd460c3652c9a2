import engine::fullscreen::{FullscreenLayer, fullscreen_layer_vertex};
import engine::texel::{source_size, source_texel};

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) layer: u32) -> FullscreenLayer {
    return fullscreen_layer_vertex(index, layer);
}

// How much of a target texel each of three source texels covers, along one axis. Halving an odd length
// gives each target texel a little more than two source texels.
fn coverage(texel: u32, source_length: u32) -> vec3f {
    if source_length % 2u == 0u || source_length == 1u {
        return vec3f(0.5, 0.5, 0.0);
    }
    let half_length = f32(source_length / 2u);
    return vec3f(half_length - f32(texel), half_length, f32(texel) + 1.0) / f32(source_length);
}

// A cut-out's colour is weighted by its alpha. Its first mip counts each texel as whole or absent, so that alpha is cover from
// there on. It has one layer, and the cutoff's byte takes that one's place.
fn counted(texel: vec4f, layer: u32) -> vec4f {
    @if(cut_out) return select(vec4f(0.0), texel / max(texel.a, 1e-4), texel.a * 255.0 + 0.5 >= f32(layer));
    @else return texel;
}

@fragment
fn fragment(in: FullscreenLayer) -> @location(0) vec4f {
    let texel = vec2u(in.position.xy);
    let across = coverage(texel.x, source_size().x);
    let down = coverage(texel.y, source_size().y);
    let taps = 2u + source_size() % 2u;
    var sum = vec4f(0.0);
    for (var y = 0u; y < taps.y; y++) {
        for (var x = 0u; x < taps.x; x++) {
            sum += across[x] * down[y] * counted(source_texel(texel * 2u + vec2u(x, y), in.layer), in.layer);
        }
    }
    return sum;
}
