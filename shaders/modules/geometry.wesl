// The vertex stage of every pass that draws the scene. The mesh decides the flags `normals`, `uv0` to `uv3`, `tangents`,
// `colors`, `skinned`, `eight_joints`, `morphed`, `morphed_surface` and `thin`;
// the material decides `depth_biased` and `custom_…`. Under `hull`, vertices move out by their node's outline.
//
// Under `factors_per_vertex` and `uvs_per_vertex` this stage reads the material's record, so that a pixel need not. Both
// take the locations of a custom material and of the last two UV sets, and so go with neither.

import super::camera::{camera, lifted_off_faces, relative_towards_viewer};
import super::deform::{MorphDeltas, morph_deltas, weighted_joints};
import super::material_record::{FIRST_MAPPING, MAPPING_TEXELS, factors_of, flash_of, mapped_uv, options_of};
import super::object_data::{object_floats, object_words};
import super::point::Point;
import super::surface::normalize_or;

struct Instance {
    // The rows of the matrix from the mesh's space to the world's, less `camera.origin`.
    rows: mat3x4f,
    // Texels of `object_data`.
    material: u32,
    pose: u32,
    appearance: u32,
    flags: u32,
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
    @if(skinned) @location(7) joints: vec4u,
    @if(skinned) @location(8) weights: vec4f,
    @if(eight_joints) @location(9) more_joints: vec4u,
    @if(eight_joints) @location(10) more_weights: vec4f,
    @if(morphed || morphed_surface) @location(11) morph_texels: vec2u,
    @if(uv2) @location(12) uv2: vec2f,
    @if(uv3) @location(13) uv3: vec2f,
    // The direction to the hull and, in w, half of the distance for a width of 1.
    @if(hull) @location(14) to_hull: vec4f,
}

// Under MSAA a pixel's centre may lie outside its triangle, and so in the next tile of an atlas. Centroids stay inside,
// but disturb the choice of mips, and a mipmapped filter reaches as far by itself.
struct Fragment {
    @builtin(position) pixel: vec4f,
    // The material, the appearance, the instance's flags with the material's options, and the bits of its mean scale.
    @location(0) @interpolate(flat, either) object: vec4u,
    @location(1) position: vec3f,
    @if(normals) @location(2) normal: vec3f,
    @if(uv0 && multisampled && sharp_texels) @location(3) @interpolate(perspective, centroid) uv0: vec2f,
    @elif(uv0) @location(3) uv0: vec2f,
    @if(uv1 && multisampled && sharp_texels) @location(4) @interpolate(perspective, centroid) uv1: vec2f,
    @elif(uv1) @location(4) uv1: vec2f,
    @if(tangents) @location(5) tangent: vec4f,
    @if(colors) @location(6) color: vec4f,
    @if(custom_code) @location(7) local: vec3f,
    @if(custom_code) @location(8) origin: vec3f,
    // `position` less the camera's.
    @if(multisampled && sharp_texels) @location(9) @interpolate(perspective, centroid) relative: vec3f,
    @else @location(9) relative: vec3f,
    @if(uv2 && multisampled && sharp_texels) @location(10) @interpolate(perspective, centroid) uv2: vec2f,
    @elif(uv2) @location(10) uv2: vec2f,
    @if(uv3 && multisampled && sharp_texels) @location(11) @interpolate(perspective, centroid) uv3: vec2f,
    @elif(uv3) @location(11) uv3: vec2f,
    // From where the vertex is to where it was in the last frame.
    @if(with_previous_frame) @location(12) to_previous: vec3f,
    // The scale that `object` has, for `centroid_correction`. GL's linker would fold a constant away.
    @elif(multisampled && sharp_texels) @location(12) @interpolate(perspective, centroid) centroid_scale: f32,
    // The columns of `factors_of`.
    @if(factors_per_vertex) @location(7) @interpolate(flat, either) tinted_color: vec4f,
    @if(factors_per_vertex) @location(8) @interpolate(flat, either) emission: vec4f,
    @if(factors_per_vertex) @location(10) @interpolate(flat, either) numbers: vec4f,
    @if(factors_per_vertex) @location(11) @interpolate(flat, either) dielectric: vec4f,
    // The coordinates under the record's two shared mappings.
    @if(uvs_per_vertex && multisampled && sharp_texels) @location(13) @interpolate(perspective, centroid) mapped_uvs: vec4f,
    @elif(uvs_per_vertex) @location(13) mapped_uvs: vec4f,
}

// A factor for the coordinates at a centroid. Mesa's software drivers divide them by the depth of the pixel's centre, which
// takes them out of their triangle again, and scales any other varying in the same way.
fn centroid_correction(in: Fragment) -> f32 {
    @if(multisampled && sharp_texels && !with_previous_frame) return bitcast<f32>(in.object.w) / in.centroid_scale;
    @else return 1.0;
}

fn uv_sets_of(in: Fragment) -> mat4x2f {
    var sets: mat4x2f;
    @if(uv0) sets[0] = in.uv0;
    @if(uv1) sets[1] = in.uv1;
    @if(uv2) sets[2] = in.uv2;
    @if(uv3) sets[3] = in.uv3;
    return sets * centroid_correction(in);
}

fn point_of(in: Fragment) -> Point {
    var point: Point;
    point.position = in.position;
    point.relative = in.relative;
    point.normal = vec3f(0.0, 1.0, 0.0);
    point.scale = bitcast<f32>(in.object.w);
    point.color = vec4f(1.0);
    point.values = object_floats(in.object.y + 1u);
    point.pixel = in.pixel.xy;
    @if(normals) point.normal = normalize_or(in.normal, point.normal);
    @if(uv0) point.uv = uv_sets_of(in)[0];
    @if(uv1) point.second_uv = uv_sets_of(in)[1];
    @if(colors) point.color = in.color;
    @if(custom_code) point.local = in.local;
    @if(custom_code) point.origin = in.origin;
    return point;
}

fn transform_vertex(in: Vertex) -> Fragment {
    return place_vertex(in, instances[in.instance]);
}

fn place_vertex(in: Vertex, instance: Instance) -> Fragment {
    var rows = instance.rows;
    @if(skinned) {
        let pose = object_words(instance.pose);
        if pose.x > 0u {
            rows = weighted_joints(pose.z, pose.x, in.joints, in.weights);
            @if(eight_joints) rows += weighted_joints(pose.z, pose.x, in.more_joints, in.more_weights);
        }
    }
    var morph: MorphDeltas;
    @if(morphed || morphed_surface) morph = morph_deltas(instance.pose, in.morph_texels);
    let deltas = morph.shape;
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    let handedness = select(1.0, -1.0, dot(cross(x, y), z) < 0.0);

    var out: Fragment;
    let scale = sqrt((dot(x, x) + dot(y, y) + dot(z, z)) / 3.0);
    out.object = vec4u(instance.material, instance.appearance, instance.flags, bitcast<u32>(scale));
    @if(multisampled && sharp_texels && !with_previous_frame) out.centroid_scale = scale;
    let placed = vec4f(in.position + deltas[0], 1.0) * rows;
    out.position = placed + camera.origin;
    out.relative = placed - camera.from_origin;
    // Cofactors keep normals at right angles to the surface under any scale, with no inverse.
    @if(normals) out.normal = handedness * normalize_or((in.normal + deltas[1]) * mat3x3f(cross(y, z), cross(z, x), cross(x, y)), vec3f(0.0));
    @if(tangents) out.tangent = vec4f(normalize_or((in.tangent.xyz + deltas[2]) * mat3x3f(x, y, z), vec3f(0.0)), in.tangent.w * handedness);
    @if(uv0) out.uv0 = in.uv0 + morph.surface[1].xy;
    @if(uv1) out.uv1 = in.uv1 + morph.surface[1].zw;
    @if(uv2) out.uv2 = in.uv2 + morph.surface[2].xy;
    @if(uv3) out.uv3 = in.uv3 + morph.surface[2].zw;
    @if(colors && morphed_surface) out.color = saturate(in.color + morph.surface[0]);
    @elif(colors) out.color = in.color;
    @if(custom_code) out.local = in.position;
    @if(custom_code) out.origin = vec4f(0.0, 0.0, 0.0, 1.0) * instance.rows + camera.origin;
    @if(custom_displace) {
        let moved = package::engine_hooks::engine_displace(point_of(out), instance.material);
        let offset = moved.relative - out.relative;
        out.position += offset;
        out.relative += offset;
        @if(normals) out.normal = moved.normal;
        @if(uv0) out.uv0 = moved.uv;
    }
    @if(hull) {
        let outwards = handedness * normalize_or(in.to_hull.xyz * mat3x3f(cross(y, z), cross(z, x), cross(x, y)), vec3f(0.0));
        let offset = outwards * (2.0 * in.to_hull.w * object_floats(instance.appearance + 3u).w);
        out.position += offset;
        out.relative += offset;
    }
    @if(alpha_tested || blended) out.object.z |= options_of(instance.material);
    @if(factors_per_vertex) {
        let factors = factors_of(out.object.xyz);
        out.tinted_color = factors[0];
        out.emission = factors[1];
        out.numbers = factors[2];
        out.dielectric = factors[3];
        @if(!has_emissive_texture) out.emission += vec4f(flash_of(out.object.xyz), 0.0);
    }
    @if(uvs_per_vertex) {
        let first = instance.material + FIRST_MAPPING;
        out.mapped_uvs = vec4f(mapped_uv(first, uv_sets_of(out)), mapped_uv(first + MAPPING_TEXELS, uv_sets_of(out)));
    }
    var tested = out.relative;
    @if(thin) tested = lifted_off_faces(tested);
    @if(depth_biased) tested += relative_towards_viewer(tested) * object_floats(instance.material + 6u).z;
    out.pixel = camera.relative_to_clip * vec4f(tested, 1.0);
    return out;
}
