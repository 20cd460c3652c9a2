// A clip plane's plugin. With a normal of zero it cuts nothing.

import engine::camera::to_relative;
import engine::point::Point;

fn is_cut_away(at: Point, parameters: Parameters) -> bool {
    return dot(at.relative - to_relative(parameters.point), parameters.normal) > 0.0;
}
