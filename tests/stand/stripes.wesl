import engine::{point::Point, surface::Surface};

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    var striped = found;
    striped.base_color = mix(found.base_color, parameters.color, 0.5 + 0.5 * sin(at.position.y * parameters.count));
    return striped;
}
