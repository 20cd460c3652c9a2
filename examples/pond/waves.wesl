// The pond's grid. Each cell holds its height in x, and its speed in y.

const SIDE = 128;

fn index_of(cell: vec2i) -> i32 {
    let inside = clamp(cell, vec2i(0), vec2i(SIDE - 1));
    return inside.y * SIDE + inside.x;
}
