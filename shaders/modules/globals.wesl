// The scene's globals and its plugins' parameters, by slot: this frame's, and then the last frame's.

import super::object_data::is_previous;

const GLOBAL_SLOTS = 256u;

@group(2) @binding(400) var<uniform> engine_globals: array<vec4f, 512>;

fn global_parameter(slot: u32) -> vec4f {
    @if(with_previous_frame) return select(engine_globals[slot], engine_globals[GLOBAL_SLOTS + slot], is_previous);
    @else return engine_globals[slot];
}
