import super::camera::camera;
import super::snapshot::opaque_radiance;
import super::surface::Surface;

// The exposed light that comes through a surface from the opaque scene behind it.
fn transmitted(surface: Surface, relative: vec3f, viewer: vec3f) -> vec3f {
    let exit = relative + refract(-viewer, surface.normal, 1.0 / surface.ior) * surface.thickness;
    let clip = camera.relative_to_clip * vec4f(exit, 1.0);
    let uv = vec2f(clip.x, -clip.y) / max(clip.w, 1e-9) * 0.5 + 0.5;
    // A microfacet that is tilted by an angle bends a ray by (ior - 1) times that, and the tilts span 2 alpha.
    let spread = 2.0 * surface.transmission_roughness * surface.transmission_roughness * min(surface.ior - 1.0, 1.0);
    let pixels_per_radian = camera.size.y / 2.0 / select(1.0, camera.clip_to_view[1].y, camera.eye.w > 0.0);
    let behind = opaque_radiance(uv, min(spread * pixels_per_radian, camera.size.y)) * camera.exposure;
    return behind * surface.base_color * exp(-surface.absorption * surface.thickness);
}
