// Mesh decals: lit copies of the receiving surfaces, blended over those surfaces.

import engine::brdf::DIELECTRIC_F0;
import engine::camera::{camera, relative_distance, relative_towards_viewer};
import engine::environment::linear_sampler;
import engine::fog::fog_before_relative;
import engine::lighting::shade_relative;
import engine::output::to_output;
import engine::surface::Surface;
import package::quad::unpremultiplied;

struct Vertex {
    position: vec3f,
    slot: u32,
    @size(16) normal: vec3f,
}

struct DecalMesh {
    // The transform from the decal's box, which runs from -0.5 to 0.5, to camera-relative positions.
    rows: mat3x4f,
    region: vec4f,
    color: vec4f,
    emissive: vec3f,
    roughness: f32,
    are_premultiplied: vec3f,
    metallic: f32,
    has_normals: f32,
    @size(12) receives_shadow: f32,
}

struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) normal: vec3f,
    // The texture coordinates, and in z the depth within the decal's box.
    @location(2) uv: vec3f,
    @location(3) @interpolate(flat, either) right: vec4f,
    @location(4) @interpolate(flat, either) back: vec4f,
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) emissive_roughness: vec4f,
    @location(7) @interpolate(flat, either) premultiplied_metallic: vec4f,
}

@group(1) @binding(0) var<storage, read> decal_meshes: array<DecalMesh>;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var normals: texture_2d<f32>;
@group(1) @binding(3) var metallic_roughness: texture_2d<f32>;
@group(1) @binding(4) var<storage, read> vertices: array<Vertex>;
// Each slot's index in `decal_meshes`.
@group(1) @binding(5) var<storage, read> decal_mesh_numbers: array<u32>;

@if(instance_per_triangle) @vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) triangle: u32) -> Varyings {
    return placed(vertices[3u * triangle + corner]);
}

@else @vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    return placed(vertices[index]);
}

fn placed(stored: Vertex) -> Varyings {
    let position = stored.position;
    let mesh = decal_meshes[decal_mesh_numbers[stored.slot]];
    let axes = transpose(mat3x3f(mesh.rows[0].xyz, mesh.rows[1].xyz, mesh.rows[2].xyz));
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    var out: Varyings;
    out.relative = vec4f(position, 1.0) * mesh.rows;
    out.normal = normalize(cofactors * stored.normal * dot(cofactors[0], axes[0]));
    out.uv = vec3f(mix(mesh.region.xy, mesh.region.zw, vec2f(0.5 + position.x, 0.5 - position.y)), position.z);
    out.right = vec4f(normalize(axes[0]), mesh.has_normals);
    out.back = vec4f(normalize(axes[2]), mesh.receives_shadow);
    out.color = mesh.color;
    out.emissive_roughness = vec4f(mesh.emissive, mesh.roughness);
    out.premultiplied_metallic = vec4f(mesh.are_premultiplied, mesh.metallic);
    // A level of detail deviates from its mesh by about a pixel, so the decal is offset that far towards the camera.
    let pixel_width = 2.0 * camera.clip_to_view[1].y * select(1.0, relative_distance(out.relative), camera.eye.w > 0.0) / camera.size.y;
    out.pixel = camera.relative_to_clip * vec4f(out.relative + relative_towards_viewer(out.relative) * pixel_width, 1.0);
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let texel = unpremultiplied(textureSample(image, linear_sampler, in.uv.xy), in.premultiplied_metallic.x);
    let tangent_normal = unpremultiplied(textureSample(normals, linear_sampler, in.uv.xy), in.premultiplied_metallic.y).xyz * 2.0 - 1.0;
    let factors = unpremultiplied(textureSample(metallic_roughness, linear_sampler, in.uv.xy), in.premultiplied_metallic.z);
    let normal = normalize(in.normal);
    // The decal fades at grazing angles, where it would stretch, and towards the front and back of its box.
    let alpha = saturate(texel.a * in.color.a) * smoothstep(0.1, 0.4, dot(normal, in.back.xyz)) * saturate((0.5 - abs(in.uv.z)) * 10.0);
    if alpha <= 0.0 || dot(normal, relative_towards_viewer(in.relative)) < -0.02 {
        discard;
    }
    let tangent = normalize(in.right.xyz - normal * dot(normal, in.right.xyz));
    var surface: Surface;
    surface.base_color = saturate(texel.rgb * in.color.rgb);
    surface.normal = normalize(mix(normal, mat3x3f(tangent, cross(normal, tangent), normal) * tangent_normal, in.right.w));
    surface.roughness = saturate(in.emissive_roughness.w * factors.g);
    surface.metallic = saturate(in.premultiplied_metallic.w * factors.b);
    surface.emissive = in.emissive_roughness.rgb * texel.rgb;
    surface.occlusion = 1.0;
    surface.reflectance = vec3f(DIELECTRIC_F0);
    surface.specular = 1.0;
    surface.receives_shadow = in.back.w > 0.0;
    let fog_term = fog_before_relative(in.relative);
    return to_output(vec4f(shade_relative(surface, in.relative, in.pixel.xy) * fog_term.a + fog_term.rgb, 1.0), in.pixel.xy) * alpha;
}
