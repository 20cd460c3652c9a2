import engine::point::Point;
import engine::surface::Surface;

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    var out = found;
    out.emissive = vec3f(0.0, 1.0, 0.0);
    return out;
}
