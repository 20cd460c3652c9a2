// A mirror's plugin. It exchanges the glossy light of the surroundings for that of the mirrored view.

import engine::ambient::ambient_light_of;
import engine::camera::{camera, relative_towards_viewer};
import engine::point::Point;
import engine::surface::Surface;

fn final_color(color: vec3f, found: Surface, at: Point, parameters: Parameters) -> vec3f {
    // Waves that rise above the plane must not show in their own reflection.
    if camera.is_offscreen > 0.0 && dot(relative_towards_viewer(at.relative), parameters.normal) < 0.0 {
        discard;
    }
    let tilt = (camera.world_to_view * vec4f(found.normal - parameters.normal, 0.0)).xy;
    let uv = (at.pixel + tilt * vec2f(1.0, -1.0) * (parameters.distortion * camera.size.y)) / camera.size;
    let mirrored = textureSampleLevel(reflection, reflection_sampler, vec2f(1.0 - uv.x, uv.y), 0.0);
    // The texture serves only the pane that it was drawn for, and only faces that lie in the plane.
    let facing = smoothstep(0.5, 0.8, dot(found.normal, parameters.normal)) * (1.0 - camera.is_offscreen);
    let share = facing * (1.0 - smoothstep(0.2, 0.5, found.roughness)) * f32(!found.is_unlit);
    let ambient = ambient_light_of(found, at.relative, at.pixel);
    // A game's own `light` has added no glossy light that could be taken away.
    @if(custom_light) let replaced = color;
    @else let replaced = ambient.glossy;
    return max(color + share * ambient.glossy_albedo * (mirrored.rgb * camera.exposure - replaced * mirrored.a), vec3f(0.0));
}
