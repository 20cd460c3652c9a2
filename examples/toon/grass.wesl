import engine::point::Point;
import package::wind::gust;

fn displace(at: Point, parameters: Parameters) -> Point {
    let height = at.local.y * 2.0 + 0.5;
    var moved = at;
    moved.position += parameters.wind * gust(at.origin) * height * height;
    return moved;
}
