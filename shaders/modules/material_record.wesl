// A material's record in `object_data`:
//
//   0  base colour, alpha                    5  sheen colour, its roughness
//   1  emissive, alpha cutoff                6  transmission, thickness, depth bias, options
//   2  metallic, roughness,                  7  absorption, dispersion
//      normal scale, occlusion strength      8  iridescence, its ior, its two thicknesses    | only under
//   3  reflectance, specular                 9  anisotropy's cosine and sine, its strength   | `long_record`
//   4  clearcoat, its roughness,            10  diffuse transmission's colour, its share     |
//      its normal scale, ior                    and then the UV mappings, if it has textures
//
// A mapping is two texels: the rows of a transform, with the set of coordinates and the texture's layer in w. The first
// is shared by most textures, the second by occlusion and the lightmap, and then each texture has its own.
//
// A custom material's parameters lie just before its record.

import super::camera::camera;
import super::object_data::object_floats;

@if(long_record) const FIRST_MAPPING = 11u;
@else const FIRST_MAPPING = 8u;
const MAPPING_TEXELS = 2u;

// An instance's flags.
const RECEIVES_SHADOW = 1u;
const FLASHES = 2u;

// The material's options, which follow the instance's flags. They are bits of a number and not shader flags, so that
// materials that differ in them share a draw.
const FIRST_OPTION = 4u;
const IS_PREMULTIPLIED = FIRST_OPTION;
const IS_ADDITIVE = FIRST_OPTION << 1u;
const HAS_SOLID_PART = FIRST_OPTION << 2u;
// These options describe the base colour's texture.
const IS_WEIGHTED = FIRST_OPTION << 3u;
const MIPS_HOLD_COVER = FIRST_OPTION << 4u;
const HAS_MIPS = FIRST_OPTION << 5u;
const IGNORES_ALPHA = FIRST_OPTION << 6u;

fn options_of(record: u32) -> u32 {
    return u32(object_floats(record + 6u).w) * FIRST_OPTION;
}

// The first four texels, with an instance's tint. `object` is the record, the appearance and the flags.
fn factors_of(object: vec3u) -> mat4x4f {
    let color = object_floats(object.x) * object_floats(object.y);
    return mat4x4f(color, object_floats(object.x + 1u), object_floats(object.x + 2u), object_floats(object.x + 3u));
}

// The radiance that an instance's flash adds.
fn flash_of(object: vec3u) -> vec3f {
    if (object.z & FLASHES) != 0u {
        return object_floats(object.y + 2u).rgb / (camera.exposure * camera.adaptation);
    }
    return vec3f(0.0);
}

// Coordinates under the mapping at a texel. The columns of `sets` are a mesh's four sets of coordinates.
fn mapped_uv(texel: u32, sets: mat4x2f) -> vec2f {
    let rows = mat2x4f(object_floats(texel), object_floats(texel + 1u));
    var uv = sets[0];
    @if(uv1) uv = select(uv, sets[1], rows[0].w == 1.0);
    @if(uv2) uv = select(uv, sets[2], rows[0].w == 2.0);
    @if(uv3) uv = select(uv, sets[3], rows[0].w == 3.0);
    return vec4f(uv, 1.0, 0.0) * rows;
}
