import package::waves::{SIDE, index_of};

@group(1) @binding(0) var<storage, read> before: array<vec4f>;
// Where a drop falls, in cells, and in z how deep it goes.
@group(1) @binding(1) var<uniform> settings: vec4f;

fn kernel(index: u32) -> vec4f {
    let cell = vec2i(i32(index) % SIDE, i32(index) / SIDE);
    let across = before[index_of(cell + vec2i(1, 0))].x + before[index_of(cell - vec2i(1, 0))].x;
    let down = before[index_of(cell + vec2i(0, 1))].x + before[index_of(cell - vec2i(0, 1))].x;
    let own = before[index];
    let speed = (own.y + 0.3 * (across + down - 4.0 * own.x)) * 0.99;
    let offset = vec2f(cell) - settings.xy;
    return vec4f(own.x * 0.999 + speed - settings.z * exp(-dot(offset, offset) / 6.0), speed, 0.0, 0.0);
}
