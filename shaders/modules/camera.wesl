// The view that is being drawn. Every pass has `camera` bound.
//
// A `position` is in the world. A `relative` one has the camera's subtracted, and is precise however far out it is.

struct Camera {
    world_to_clip: mat4x4f,
    world_to_view: mat4x4f,
    view_to_world: mat4x4f,
    clip_to_view: mat4x4f,
    // The camera's position with w = 1 or, if it is orthographic, the direction towards the viewer with w = 0.
    eye: vec4f,
    // The view's size in pixels.
    size: vec2f,
    // HDR colour holds radiance times this, which keeps real light levels within half floats.
    exposure: f32,
    // The scene's time.
    seconds: f32,
    relative_to_clip: mat4x4f,
    // The origin that objects are placed relative to, and the camera's position from there.
    origin: vec3f,
    // 1 in a view that fills a texture or a probe, and 0 in one that is shown.
    is_offscreen: f32,
    from_origin: vec3f,
    // The factor by which auto exposure is expected to scale HDR colour. A colour that no exposure changes is divided by it.
    adaptation: f32,
    // How far the matrices shift the picture, in pixels, while a pass needs jitter.
    jitter: vec2f,
    // What materials add to a texture's mip level.
    mip_bias: f32,
    // A number from 0 up to 1 that changes with the jitter, for noise that is to average out.
    phase: f32,
}

@if(!with_previous_frame) @group(0) @binding(0) var<uniform> camera: Camera;
// The last frame's camera, without jitter, while a pass needs motion.
@group(0) @binding(17) var<uniform> previous_camera: Camera;

// A shader that places each vertex in both frames sets `camera` to each frame's camera in turn.
@if(with_previous_frame) @group(0) @binding(0) var<uniform> current_camera: Camera;
@if(with_previous_frame) var<private> camera: Camera;

// The point in view space that a pixel and its depth show. Depth is reversed: 1 is near and 0 is far.
fn view_position(uv: vec2f, depth: f32) -> vec3f {
    let point = camera.clip_to_view * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
    return point.xyz / point.w;
}

fn world_position(uv: vec2f, depth: f32) -> vec3f {
    return (camera.view_to_world * vec4f(view_position(uv, depth), 1.0)).xyz;
}

// As `view_ray`, of any length. It is linear in `uv`, so a vertex stage can interpolate it.
fn unnormalized_view_ray(uv: vec2f) -> vec3f {
    let near = camera.clip_to_view * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0);
    return (camera.view_to_world * vec4f(select(vec3f(0.0, 0.0, -1.0), near.xyz, camera.eye.w > 0.0), 0.0)).xyz;
}

// The direction in the world that a pixel looks along.
fn view_ray(uv: vec2f) -> vec3f {
    return normalize(unnormalized_view_ray(uv));
}

fn towards_viewer(position: vec3f) -> vec3f {
    return normalize(camera.eye.xyz - position * camera.eye.w);
}

// How far in front of the camera a point lies.
fn view_distance(position: vec3f) -> f32 {
    return -(camera.world_to_view * vec4f(position, 1.0)).z;
}

fn to_relative(position: vec3f) -> vec3f {
    return position - camera.origin - camera.from_origin;
}

fn from_relative(relative: vec3f) -> vec3f {
    return relative + camera.from_origin + camera.origin;
}

fn relative_position(uv: vec2f, depth: f32) -> vec3f {
    return (camera.view_to_world * vec4f(view_position(uv, depth), 0.0)).xyz;
}

fn relative_towards_viewer(relative: vec3f) -> vec3f {
    return normalize(select(camera.eye.xyz, -relative, camera.eye.w > 0.0));
}

fn relative_distance(relative: vec3f) -> f32 {
    return -dot(camera.view_to_world[2].xyz, relative);
}

// The picture's height in metres, at a distance.
fn view_height(distance: f32) -> f32 {
    return 2.0 * camera.clip_to_view[1].y * select(1.0, distance, camera.eye.w > 0.0);
}

// Brings a line or a point a few pixels' widths nearer, so that a face that it lies on does not cut it.
fn lifted_off_faces(relative: vec3f) -> vec3f {
    return relative + relative_towards_viewer(relative) * (3.0 * view_height(relative_distance(relative)) / camera.size.y);
}
