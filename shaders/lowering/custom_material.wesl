struct Parameters { MEMBERS }

fn custom_parameters(record: u32) -> Parameters {
    return Parameters(VALUES);
}

@if(custom_displace)
fn custom_displace(at: engine::point::Point, record: u32) -> engine::point::Point {
    return displace(at, custom_parameters(record));
}

@if(custom_surface)
fn custom_surface(found: engine::surface::Surface, at: engine::point::Point, record: u32) -> engine::surface::Surface {
    return surface(found, at, custom_parameters(record));
}

@if(custom_light)
fn custom_light(found: engine::surface::Surface, at: engine::point::Point, record: u32) -> vec3f {
    return light(found, at, custom_parameters(record));
}
