// From a fragment to the normal that it is shaded with.

import super::camera::relative_towards_viewer;
import super::geometry::Fragment;
import super::surface::normalize_or;

// The normal on the side that is seen. A mesh without normals is shaded flat.
fn visible_normal(in: Fragment, side: f32) -> vec3f {
    let viewer = relative_towards_viewer(in.relative);
    @if(normals) {
        return normalize_or(in.normal * side, viewer);
    }
    @else {
        let face = normalize_or(cross(dpdx(in.relative), dpdy(in.relative)), viewer);
        return faceForward(face, -viewer, face);
    }
}

// The tangent and the bitangent: the directions along u, and up the image.
fn tangent_frame(in: Fragment, normal: vec3f, side: f32, uv: vec2f) -> mat2x3f {
    @if(tangents) {
        let tangent = normalize_or(in.tangent.xyz, vec3f(0.0));
        return mat2x3f(tangent * side, cross(normal, tangent) * in.tangent.w);
    }
    @else {
        let across = dpdx(uv);
        let down = dpdy(uv);
        let orientation = sign(across.x * down.y - across.y * down.x) * side;
        let along_u = dpdx(in.relative) * down.y - dpdy(in.relative) * across.y;
        let along_v = dpdy(in.relative) * across.x - dpdx(in.relative) * down.x;
        let tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3f(0.0));
        return mat2x3f(tangent, -normalize_or(along_v - normal * dot(normal, along_v), vec3f(0.0))) * orientation;
    }
}

fn mapped_normal(in: Fragment, normal: vec3f, side: f32, uv: vec2f, encoded: vec4f, scale: f32) -> vec3f {
    let texel = encoded.xyz * 2.0 - 1.0;
    return normalize_or(tangent_frame(in, normal, side, uv) * (texel.xy * scale) + normal * texel.z, normal);
}

// Specular anti-aliasing: widens a lobe by how far the normal turns within a pixel (Tokuyoshi and Kaplanyan, 2019). A
// pixel is a box,
// whose variance is 1/12.
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    let variance = (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal))) / 12.0;
    let alpha = roughness * roughness;
    return sqrt(sqrt(saturate(alpha * alpha + min(2.0 * variance, 0.18))));
}
