struct Parameters { MEMBERS }

fn engine_custom_parameters(record: u32) -> Parameters {
    return Parameters(VALUES);
}

@if(custom_displace)
fn engine_custom_displace(at: engine::point::Point, record: u32) -> engine::point::Point {
    return displace(at, engine_custom_parameters(record));
}

@if(custom_surface)
fn engine_custom_surface(found: engine::surface::Surface, at: engine::point::Point, record: u32) -> engine::surface::Surface {
    return surface(found, at, engine_custom_parameters(record));
}

@if(custom_light)
fn engine_custom_light(found: engine::surface::Surface, at: engine::point::Point, record: u32) -> vec3f {
    return light(found, at, engine_custom_parameters(record));
}
