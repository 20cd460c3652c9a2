// The textures of `many-meshes` and `town`.
import * as THREE from "three";

/**
 * A square sRGB texture with mips.
 * @param {number} side
 * @param {(x: number, y: number) => number[]} texel
 */
export function mipped(side, texel) {
  const bytes = new Uint8Array(4 * side * side);
  for (let i = 0; i < side * side; i++) bytes.set(texel(i % side, Math.floor(i / side)), 4 * i);
  return Object.assign(new THREE.DataTexture(bytes, side, side), {
    colorSpace: THREE.SRGBColorSpace, generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
}
