import super::camera::camera;
import super::snapshot::opaque_radiance;
import super::surface::Surface;

fn refracted(surface: Surface, relative: vec3f, viewer: vec3f, ior: f32) -> vec3f {
    let exit = relative + refract(-viewer, surface.normal, 1.0 / ior) * surface.thickness;
    let clip = camera.relative_to_clip * vec4f(exit, 1.0);
    let uv = vec2f(clip.x, -clip.y) / max(clip.w, 1e-9) * 0.5 + 0.5;
    // A microfacet that is tilted by an angle bends a ray by (ior - 1) times that, and the tilts span 2 alpha.
    let spread = 2.0 * surface.transmission_roughness * surface.transmission_roughness * min(ior - 1.0, 1.0);
    let pixels_per_radian = camera.size.y / 2.0 / select(1.0, camera.clip_to_view[1].y, camera.eye.w > 0.0);
    return opaque_radiance(uv, min(spread * pixels_per_radian, camera.size.y));
}

// The exposed light that reaches a surface from what was drawn behind it.
fn transmitted(surface: Surface, relative: vec3f, viewer: vec3f) -> vec3f {
    var behind = refracted(surface, relative, viewer, surface.ior);
    @if(dispersion) {
        let half_spread = (surface.ior - 1.0) * 0.025 * surface.dispersion;
        behind.r = refracted(surface, relative, viewer, max(surface.ior - half_spread, 1.0)).r;
        behind.b = refracted(surface, relative, viewer, surface.ior + half_spread).b;
    }
    return behind * camera.exposure;
}
