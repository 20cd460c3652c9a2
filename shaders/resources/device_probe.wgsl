@group(0) @binding(0) var<storage, read_write> probe: u32;

@compute @workgroup_size(1)
fn main() {
    probe = 1u;
}
