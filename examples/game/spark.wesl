import engine::camera::camera;
import engine::point::Point;
import engine::surface::Surface;

// Turns the square to face the camera.
fn displace(at: Point, parameters: Parameters) -> Point {
    var moved = at;
    moved.position = at.origin + (camera.view_to_world * vec4f(at.local * at.scale, 0.0)).xyz;
    return moved;
}

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    let glow = saturate(1.0 - 2.0 * distance(at.uv, vec2f(0.5)));
    var out = found;
    out.base_color = at.values.rgb;
    out.alpha = glow * glow;
    return out;
}
