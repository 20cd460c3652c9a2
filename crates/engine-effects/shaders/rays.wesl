// Traces rays through a two-level BVH: a tree of objects, whose leaves are trees of triangles. `geometry.rs` has the
// layout.

struct RaySpace {
    // The offset from camera-relative to origin-relative positions.
    eye: vec3f,
    // From origin-relative positions to the top-level tree's space: subtract `corner`, and multiply by `scale`.
    scale: f32,
    corner: vec3f,
    thumbnail_side: f32,
}

@group(2) @binding(0) var<uniform> ray_space: RaySpace;
@group(2) @binding(1) var ray_data: texture_2d<u32>;
@group(2) @binding(2) var thumbnails: texture_2d<f32>;

const DATA_WIDTH = 2048u;

// A link below `LEAF` is the address of two sibling nodes. From `LEAF` up, its top four bits count a leaf's triangles.
const LEAF = 0x10000000u;
const NULL_LINK = 0x70000000u;
const OBJECT = 0x80000000u;

const HAS_FRONT = 1u;
const HAS_BACK = 2u;
const CASTS_SHADOW = 4u;
const IS_ALPHA_TESTED = 8u;
const IS_UNLIT = 16u;
const IS_WALL = 32u;
const IS_SOLID = 64u;

// The traversal stack's size. Overflowing it would take trees far more unbalanced than any that are built.
const STACK_SIZE = 32;

struct Hit {
    distance: f32,
    // The addresses of the object and the triangle. `object` is 0 for a miss.
    object: u32,
    triangle: u32,
    barycentrics: vec2f,
}

fn data_at(address: u32) -> vec4u {
    return textureLoad(ray_data, vec2u(address % DATA_WIDTH, address / DATA_WIDTH), 0);
}

fn floats_at(address: u32) -> vec4f {
    return bitcast<vec4f>(data_at(address));
}

// Three texels that hold the rows of the matrix from the origin's space to the mesh's.
fn object_rows(object: u32) -> mat3x4f {
    return mat3x4f(floats_at(object), floats_at(object + 1u), floats_at(object + 2u));
}

fn vertex_uv(bits: u32) -> vec2f {
    return (vec2f(vec2u(bits, bits >> 12u) & vec2u(0xfffu)) + 0.5) / 256.0;
}

fn uv_of(corners: vec3u, barycentrics: vec2f) -> vec2f {
    return vertex_uv(corners.x) * (1.0 - barycentrics.x - barycentrics.y) + vertex_uv(corners.y) * barycentrics.x + vertex_uv(corners.z) * barycentrics.y;
}

// Samples a texture's thumbnail. Thumbnails are numbered from 1, and 0 gives white.
fn thumbnail(number: u32, uv: vec2f) -> vec4f {
    if number == 0u {
        return vec4f(1.0);
    }
    let side = u32(ray_space.thumbnail_side);
    let across = textureDimensions(thumbnails).x / side;
    let tile = vec2u((number - 1u) % across, (number - 1u) / across);
    return textureLoad(thumbnails, tile * side + vec2u(max(uv, vec2f(0.0)) * f32(side)) % side, 0);
}

fn reciprocal(along: vec3f) -> vec3f {
    return 1.0 / select(along, vec3f(1e-15), abs(along) < vec3f(1e-15));
}

// The slab test: the distance to a node's box, or 1e30 for a miss.
fn box_distance(node: vec4u, start: vec3f, inverse_direction: vec3f, max_distance: f32) -> f32 {
    let a = (vec3f(node.xyz & vec3u(0xffffu)) - start) * inverse_direction;
    let b = (vec3f(node.xyz >> vec3u(16u)) - start) * inverse_direction;
    let near = min(a, b);
    let far = max(a, b);
    let enters = max(max(near.x, near.y), max(near.z, 0.0));
    return select(1e30, enters, enters <= min(min(far.x, far.y), min(far.z, max_distance)));
}

// Finds the closest hit or, for a shadow ray, any hit on an object with the flag `blocker`, which is 0 for other rays.
// Both sides of a triangle block a ray, but for the backs of an object with the flag `hollow`.
fn trace(relative: vec3f, direction: vec3f, max_distance: f32, blocker: u32, hollow: u32) -> Hit {
    let is_shadow = blocker != 0u;
    let outer_start = (relative + ray_space.eye - ray_space.corner) * ray_space.scale;
    let outer_inverse_direction = reciprocal(direction * ray_space.scale);
    var hit = Hit(max_distance, 0u, 0u, vec2f(0.0));
    var start = outer_start;
    var inverse_direction = outer_inverse_direction;
    var along = direction;
    var stack: array<u32, STACK_SIZE>;
    var height = 0;
    // While traversing an object: its address, its fourth texel, and the stack's height on entry.
    var object = 0u;
    var header = vec4u(0u);
    var entered = -1;
    var link = 0u;
    loop {
        while link < LEAF {
            let a = data_at(header.x + link);
            let b = data_at(header.x + link + 1u);
            let distances = vec2f(box_distance(a, start, inverse_direction, hit.distance), box_distance(b, start, inverse_direction, hit.distance));
            let links = select(vec2u(b.w, a.w), vec2u(a.w, b.w), distances.x <= distances.y);
            link = select(NULL_LINK, links.x, min(distances.x, distances.y) < 1e30);
            if max(distances.x, distances.y) < 1e30 && height < STACK_SIZE {
                stack[height] = links.y;
                height++;
            }
        }
        if link >= OBJECT {
            object = link - OBJECT;
            header = data_at(object + 3u);
            let rows = object_rows(object);
            start = vec4f(relative + ray_space.eye, 1.0) * rows;
            along = vec4f(direction, 0.0) * rows;
            inverse_direction = reciprocal(along);
            entered = height;
            link = select(0u, NULL_LINK, (header.y & blocker) != blocker);
            continue;
        }
        for (; link >= LEAF && link < NULL_LINK; link += 3u - LEAF) {
            // The Moller-Trumbore test. A triangle is stored as a vertex and two edges.
            let address = header.x + link % LEAF;
            let corner = data_at(address);
            let first = data_at(address + 1u);
            let second = data_at(address + 2u);
            let offset = start - bitcast<vec3f>(corner.xyz);
            let across = cross(along, bitcast<vec3f>(second.xyz));
            let turned = cross(offset, bitcast<vec3f>(first.xyz));
            let determinant = dot(bitcast<vec3f>(first.xyz), across);
            let found = vec3f(dot(offset, across), dot(along, turned), dot(bitcast<vec3f>(second.xyz), turned)) / determinant;
            if min(found.x, found.y) >= -1e-5 && found.x + found.y <= 1.00001 && found.z > 0.0 && found.z < hit.distance && (determinant > 0.0 || (header.y & hollow) == 0u) {
                if (header.y & IS_ALPHA_TESTED) == 0u || thumbnail(header.z & 0xffffu, uv_of(vec3u(corner.w, first.w, second.w), found.xy)).a >= bitcast<f32>(header.w) {
                    hit = Hit(found.z, object, address, found.xy);
                }
            }
        }
        if height == 0 || (is_shadow && hit.object != 0u) {
            break;
        }
        if height == entered {
            start = outer_start;
            inverse_direction = outer_inverse_direction;
            header = vec4u(0u);
            entered = -1;
        }
        height--;
        link = stack[height];
    }
    return hit;
}

struct Face {
    // The geometric normal, facing the ray.
    normal: vec3f,
    // False if the ray hit a side that is culled.
    is_drawn: bool,
}

fn face_at_hit(hit: Hit, direction: vec3f) -> Face {
    let own = normalize(cross(floats_at(hit.triangle + 1u).xyz, floats_at(hit.triangle + 2u).xyz));
    let normal = normalize((object_rows(hit.object) * own).xyz);
    let is_front = dot(normal, direction) < 0.0;
    return Face(select(-normal, normal, is_front), (data_at(hit.object + 3u).y & select(HAS_BACK, HAS_FRONT, is_front)) != 0u);
}

struct HitMaterial {
    color: vec3f,
    metallic: f32,
    // The emitted radiance, before exposure.
    emitted: vec3f,
    roughness: f32,
    specular: f32,
}

fn material_at_hit(hit: Hit) -> HitMaterial {
    let header = data_at(hit.object + 3u);
    let corners = vec3u(data_at(hit.triangle).w, data_at(hit.triangle + 1u).w, data_at(hit.triangle + 2u).w);
    let uv = uv_of(corners, hit.barycentrics);
    let base = floats_at(hit.object + 4u);
    let color = base.rgb * thumbnail(header.z & 0xffffu, uv).rgb * vec3f(corners >> vec3u(24u)) / 255.0;
    let emissive_roughness = floats_at(hit.object + 5u);
    let emitted = emissive_roughness.rgb * thumbnail(header.z >> 16u, uv).rgb;
    if (header.y & IS_UNLIT) != 0u {
        return HitMaterial(vec3f(0.0), 0.0, emitted + color, 1.0, 0.0);
    }
    return HitMaterial(saturate(color), base.w, emitted, emissive_roughness.w, f32(header.y >> 24u) / 255.0);
}
