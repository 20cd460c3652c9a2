import engine::camera::towards_viewer;
import engine::point::Point;
import engine::surface::Surface;

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    var out = found;
    out.channel.x = at.values.x * (0.5 + 0.5 * dot(at.normal, towards_viewer(at.position)));
    return out;
}
