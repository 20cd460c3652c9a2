// The vertex stage of every pass that draws the scene. The mesh decides the flags `normals`, `uv0`, `uv1`,
// `tangents` and `colors`.

import super::camera::camera;
import super::surface::normalize_or;

struct Instance {
    // The rows of the matrix from the mesh's space to the world's.
    rows: mat3x4f,
    material: u32,
}

@group(1) @binding(0) var<storage, read> instances: array<Instance>;

struct Vertex {
    @location(0) instance: u32,
    @location(1) position: vec3f,
    @if(normals) @location(2) normal: vec3f,
    @if(uv0) @location(3) uv0: vec2f,
    @if(uv1) @location(4) uv1: vec2f,
    @if(tangents) @location(5) tangent: vec4f,
    @if(colors) @location(6) color: vec4f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) material: u32,
    @location(1) position: vec3f,
    @if(normals) @location(2) normal: vec3f,
    @if(uv0) @location(3) uv0: vec2f,
    @if(uv1) @location(4) uv1: vec2f,
    @if(tangents) @location(5) tangent: vec4f,
    @if(colors) @location(6) color: vec4f,
}

fn transform_vertex(in: Vertex) -> Fragment {
    let instance = instances[in.instance];
    let x = instance.rows[0].xyz;
    let y = instance.rows[1].xyz;
    let z = instance.rows[2].xyz;
    let handedness = select(1.0, -1.0, dot(cross(x, y), z) < 0.0);

    var out: Fragment;
    out.material = instance.material;
    out.position = vec4f(in.position, 1.0) * instance.rows;
    out.pixel = camera.world_to_clip * vec4f(out.position, 1.0);
    // Cofactors keep normals at right angles to the surface under any scale, with no inverse.
    @if(normals) out.normal = handedness * normalize_or(in.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)), vec3f(0.0));
    @if(tangents) out.tangent = vec4f(normalize_or(in.tangent.xyz * mat3x3f(x, y, z), vec3f(0.0)), in.tangent.w * handedness);
    @if(uv0) out.uv0 = in.uv0;
    @if(uv1) out.uv1 = in.uv1;
    @if(colors) out.color = in.color;
    return out;
}
