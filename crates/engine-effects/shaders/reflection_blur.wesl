// Averages the rays of 4x4 texels, which together cover the specular lobe. A mirror's texel keeps its own ray. With the
// flag `wide` it then smooths those means, whose box filter leaves blocks where a rough lobe meets something bright.

import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import package::reflection_texels::{add_ray, is_glossy, mean_ray, relative_at};

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = vec2u(in.position.xy);
    let surface = gbuffer_surface_at(texel * 2u);
    if gbuffer_depth_at(texel * 2u) == 0.0 || !is_glossy(surface) {
        return vec4f(0.0);
    }
    let relative = relative_at(texel * 2u);
    @if(wide) {
        let spread = smoothstep(0.1, 0.3, surface.roughness);
        let stride = 1 + i32(surface.roughness > 0.3);
        for (var index = 0; index < 25; index++) {
            let offset = vec2i(index % 5, index / 5) - 2;
            let tent = vec2f(3 - abs(offset)) / 3.0;
            let weight = select(spread, 1.0, index == 12) * tent.x * tent.y;
            if weight > 0.0 {
                add_ray(surface, relative, vec2i(texel) + offset * stride, weight);
            }
        }
    }
    @else {
        let spread = smoothstep(0.03, 0.12, surface.roughness);
        for (var index = 0; index < 16; index++) {
            let offset = vec2i(index % 4, index / 4) - 2;
            add_ray(surface, relative, vec2i(texel) + offset, select(spread, 1.0, all(offset == vec2i(0))));
        }
    }
    return mean_ray();
}
