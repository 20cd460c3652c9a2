import engine::point::Point;
import package::waves::{SIDE, index_of};

const METRES = 6.0;

fn displace(at: Point, parameters: Parameters) -> Point {
    let cell = vec2i(round((at.local.xz / METRES + 0.5) * f32(SIDE - 1)));
    let across = waves[index_of(cell + vec2i(1, 0))].x - waves[index_of(cell - vec2i(1, 0))].x;
    let down = waves[index_of(cell + vec2i(0, 1))].x - waves[index_of(cell - vec2i(0, 1))].x;
    var moved = at;
    moved.position.y += waves[index_of(cell)].x;
    moved.normal = normalize(vec3f(-across, 2.0 * METRES / f32(SIDE - 1), -down));
    return moved;
}
