// From exposed linear light to linear display colour, both with sRGB's primaries.

// Stephen Hill's fit of the ACES rendering and output transforms.
fn aces(color: vec3f) -> vec3f {
    let v = color * mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    return fitted * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid.
fn agx(color: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(inset * color, vec3f(1e-10))) + 12.47393) / 16.5);
    let curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * curve, vec3f(0.0)), vec3f(2.2));
}

// Khronos PBR Neutral, which keeps base colours true under even white light.
fn neutral(color: vec3f) -> vec3f {
    let darkest = min(color.r, min(color.g, color.b));
    let shifted = color - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(shifted.r, max(shifted.g, shifted.b));
    let knee = 0.76;
    if peak < knee {
        return shifted;
    }
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(compressed), shifted * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}
