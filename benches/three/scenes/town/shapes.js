// The houses' and trees' meshes and textures. Coarser levels come from the same formulas.
import * as THREE from "three";
import { TAU, UP } from "../common.js";
import { around, sheets } from "../sheets.js";
import { mipped } from "../texture.js";

/** @typedef {{ start: number, geometry: THREE.BufferGeometry }} Level It is drawn from the distance `start` on. */

export const FACADES = 240, FOLIAGES = 60;
const TEXTURE_SIDE = 128, RIGHT = new THREE.Vector3(1, 0, 0);

/** @type {(k: number) => Level[]} */
export function house(k) {
  const halfSize = new THREE.Vector3(10, 6 + (k * 7 % 11) + (k % 180) / 180, 10);
  const point = (face, u, v) => {
    const [normal, up] = face < 4 ? [around(face / 4).round(), UP] : [UP, RIGHT];
    const isSetBack = Math.round(12 * u) % 2 && Math.round(10 * v) % 2;
    const onBox = normal.clone().cross(up).multiplyScalar(2 * u - 1).add(normal).addScaledVector(up, 1 - 2 * v);
    return [onBox.add(UP).multiply(halfSize).addScaledVector(normal, -0.2 * isSetBack), normal];
  };
  return [{ start: 0, geometry: sheets(5, 12, 10, point) }, { start: 200, geometry: sheets(5, 1, 1, point) }];
}

/** @type {(k: number) => Level[]} */
export function tree(k) {
  const point = (_, u, v) => {
    if (v >= 0.875) return [around(u).multiplyScalar(0.15).setY(22 * (1 - v)), around(u)];
    const polar = Math.PI * v / 0.875, direction = around(u).multiplyScalar(Math.sin(polar)).setY(Math.cos(polar));
    const radius = 1.3 + 0.002 * k + 0.15 * Math.sin(polar) * Math.sin(5 * TAU * u + k) * Math.sin(7 * polar + k);
    return [direction.clone().multiplyScalar(radius).addScaledVector(UP, 4), direction];
  };
  return [[0, 48, 32], [60, 16, 16], [250, 8, 8]].map(([start, columns, rows]) => ({ start, geometry: sheets(1, columns, rows, point) }));
}

/** @type {(m: number) => THREE.Material} */
export function textured(m) {
  const [r, g, b] = [37, 91, 53].map((step) => m * step % 64);
  const isWindow = (along) => along % TEXTURE_SIDE >= 32 && along % TEXTURE_SIDE < 96;
  const facade = (x, y) => isWindow(6 * x) && isWindow(5 * y) ? [50, 65, 85, 255] : [170 + r, 150 + g, 130 + b, 255];
  const foliage = (x, y) => [30 + r, 90 + g + ((x >> 1) * 7 + (y >> 1) * 13) % 5 * 8, 20 + (b >> 1), 255];
  return new THREE.MeshStandardMaterial({ map: mipped(TEXTURE_SIDE, m < FACADES ? facade : foliage), roughness: 0.8 });
}
