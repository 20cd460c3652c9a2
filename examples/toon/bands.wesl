import engine::arrival::{sun_arrival, sun_count, uniform_ambient};
import engine::brdf::PI;
import engine::point::Point;
import engine::surface::Surface;

fn light(found: Surface, at: Point, parameters: Parameters) -> vec3f {
    var sum = uniform_ambient();
    for (var sun = 0u; sun < sun_count(); sun++) {
        let arrival = sun_arrival(sun, found, at.position);
        let facing = saturate(dot(found.normal, arrival.towards));
        sum += arrival.illuminance / PI * ceil(facing * parameters.bands) / parameters.bands;
    }
    return found.base_color * sum;
}
