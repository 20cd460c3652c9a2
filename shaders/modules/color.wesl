// The largest half float, rounded down. Anything above would be infinite in an HDR target.
const HDR_MAX = 65000.0;

fn clamp_hdr(color: vec3f) -> vec3f {
    return clamp(color, vec3f(0.0), vec3f(HDR_MAX));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    let c = saturate(color);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c <= vec3f(0.0031308));
}

fn srgb_to_linear(color: vec3f) -> vec3f {
    let c = saturate(color);
    return select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
}

// What to write so that a display shows a linear colour. The flag `encode_srgb` says that the target is a plain
// unorm one, which does not encode by itself.
fn for_display(color: vec3f) -> vec3f {
    @if(encode_srgb) return linear_to_srgb(color);
    @else return color;
}
