import engine::camera::camera;
import engine::point::Point;
import engine::surface::Surface;

fn displace(at: Point, parameters: Parameters) -> Point {
    var moved = at;
    moved.position += at.normal * parameters.wobble * sin(at.local.y * 14.0 + camera.seconds * 4.0);
    return moved;
}

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    let wave = sin(at.local * 15.0);
    let left = 0.55 + 0.15 * (wave.x + wave.y + wave.z) - at.values.x;
    var out = found;
    out.alpha = 0.5 + left;
    out.emissive = parameters.ember * smoothstep(0.0, 1.0, 1.0 - left * 20.0);
    return out;
}
