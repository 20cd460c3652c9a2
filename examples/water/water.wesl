import engine::camera::{camera, view_distance};
import engine::point::Point;
import engine::snapshot::{opaque_distance, opaque_radiance};
import engine::surface::Surface;

// The height of a few crossing waves, and its slopes along x and z.
fn waves(place: vec2f) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 1.0; index <= 4.0; index += 1.0) {
        let along = vec2f(cos(index * 2.4), sin(index * 2.4)) * index * 2.0;
        let phase = dot(place, along) + camera.seconds * round(sqrt(index) * 20.0) / 10.0;
        sum += vec3f(sin(phase), along * cos(phase)) / index;
    }
    return sum;
}

fn displace(at: Point, parameters: Parameters) -> Point {
    var moved = at;
    moved.position.y += waves(at.position.xz).x * parameters.height;
    return moved;
}

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    let slope = waves(at.position.xz).yz * parameters.height;
    let distance = view_distance(at.position);
    let bent = at.pixel + slope * camera.size.y * saturate(opaque_distance(at.pixel) - distance) / distance;
    // What stands in front of the water must not show in it.
    let pixel = select(at.pixel, bent, opaque_distance(bent) > distance);
    let depth = max(opaque_distance(pixel) - distance, 0.0);

    var out = found;
    out.normal = vec3f(-slope.x, 1.0, -slope.y);
    out.emissive = mix(parameters.deep, opaque_radiance(pixel / camera.size, 0.0), exp(-parameters.absorption * depth));
    out.base_color = vec3f(saturate(1.0 - depth * 12.0) * 0.5);
    return out;
}
