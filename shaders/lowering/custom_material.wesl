// Calls the hooks of a material's own code and of its plugins. `custom_code.rs` puts the calls in place of the words in capitals.

import engine::point::Point;
import engine::surface::{Surface, normalize_or};

// A hook may move either position, and the next is given both moved.
fn moved_alike(before: Point, after: Point) -> Point {
    var out = after;
    out.position += after.relative - before.relative;
    out.relative += after.position - before.position;
    return out;
}

fn with_unit_normal(before: Surface, after: Surface) -> Surface {
    var out = after;
    out.normal = normalize_or(after.normal, before.normal);
    return out;
}

fn engine_displace(first: Point, record: u32) -> Point {
    var at = first;
    DISPLACEMENTS
    return at;
}

fn engine_is_cut_away(at: Point, record: u32) -> bool {
    var is_cut = false;
    CUTS
    return is_cut;
}

fn engine_surface(first: Surface, at: Point, record: u32) -> Surface {
    var found = first;
    SURFACES
    return found;
}

fn engine_light(found: Surface, at: Point, record: u32) -> vec3f {
    return LIGHT;
}

fn engine_final_color(first: vec3f, found: Surface, at: Point, record: u32) -> vec3f {
    var color = first;
    COLORS
    return color;
}
