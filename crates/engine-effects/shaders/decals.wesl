// Lit copies of surfaces, blended over them.

import engine::brdf::DIELECTRIC_F0;
import engine::camera::{camera, relative_distance, relative_towards_viewer};
import engine::environment::linear_sampler;
import engine::fog::fog_before_relative;
import engine::lighting::shade_relative;
import engine::output::to_output;
import engine::surface::Surface;
import package::quad::straight;

struct Piece {
    // From the decal's box, which runs from -0.5 to 0.5, to relative positions.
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

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) normal: vec3f,
    // With the depth in the box.
    @location(2) uv: vec3f,
    @location(3) @interpolate(flat, either) right: vec4f,
    @location(4) @interpolate(flat, either) back: vec4f,
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) glow: vec4f,
    @location(7) @interpolate(flat, either) storing: vec4f,
}

@group(1) @binding(0) var<storage, read> pieces: array<Piece>;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var normals: texture_2d<f32>;
@group(1) @binding(3) var finish: texture_2d<f32>;

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec4f, @location(2) number: u32) -> Corner {
    let piece = pieces[number];
    let axes = transpose(mat3x3f(piece.rows[0].xyz, piece.rows[1].xyz, piece.rows[2].xyz));
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    var out: Corner;
    out.relative = vec4f(position, 1.0) * piece.rows;
    out.normal = normalize(cofactors * normal.xyz * dot(cofactors[0], axes[0]));
    out.uv = vec3f(mix(piece.region.xy, piece.region.zw, vec2f(0.5 + position.x, 0.5 - position.y)), position.z);
    out.right = vec4f(normalize(axes[0]), piece.has_normals);
    out.back = vec4f(normalize(axes[2]), piece.receives_shadow);
    out.color = piece.color;
    out.glow = vec4f(piece.emissive, piece.roughness);
    out.storing = vec4f(piece.are_premultiplied, piece.metallic);
    // A level of detail strays from its mesh by about a pixel.
    let pixel_width = 2.0 * camera.clip_to_view[1].y * select(1.0, relative_distance(out.relative), camera.eye.w > 0.0) / camera.size.y;
    out.pixel = camera.relative_to_clip * vec4f(out.relative + relative_towards_viewer(out.relative) * pixel_width, 1.0);
    return out;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let texel = straight(textureSample(image, linear_sampler, in.uv.xy), in.storing.x);
    let bump = straight(textureSample(normals, linear_sampler, in.uv.xy), in.storing.y).xyz * 2.0 - 1.0;
    let gloss = straight(textureSample(finish, linear_sampler, in.uv.xy), in.storing.z);
    let normal = normalize(in.normal);
    // It fades where it would smear, and towards the ends of its box.
    let alpha = saturate(texel.a * in.color.a) * smoothstep(0.1, 0.4, dot(normal, in.back.xyz)) * saturate((0.5 - abs(in.uv.z)) * 10.0);
    if alpha <= 0.0 || dot(normal, relative_towards_viewer(in.relative)) < -0.02 {
        discard;
    }
    let tangent = normalize(in.right.xyz - normal * dot(normal, in.right.xyz));
    var surface: Surface;
    surface.base_color = saturate(texel.rgb * in.color.rgb);
    surface.normal = normalize(mix(normal, mat3x3f(tangent, cross(normal, tangent), normal) * bump, in.right.w));
    surface.roughness = saturate(in.glow.w * gloss.g);
    surface.metallic = saturate(in.storing.w * gloss.b);
    surface.emissive = in.glow.rgb * texel.rgb;
    surface.occlusion = 1.0;
    surface.reflectance = vec3f(DIELECTRIC_F0);
    surface.specular = 1.0;
    surface.receives_shadow = in.back.w > 0.0;
    let haze = fog_before_relative(in.relative);
    return to_output(vec4f(shade_relative(surface, in.relative, in.pixel.xy) * haze.a + haze.rgb, 1.0), in.pixel.xy) * alpha;
}
