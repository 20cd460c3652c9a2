// The meshes of `many-meshes`, `crowd` and `town`.
import * as THREE from "three";
import { TAU, range } from "./common.js";

/**
 * Sheets of quads, from a function of the sheet and the UV to a position and a normal.
 * @param {number} count
 * @param {number} columns
 * @param {number} rows
 * @param {(sheet: number, u: number, v: number) => [THREE.Vector3, THREE.Vector3]} point
 */
export function sheets(count, columns, rows, point) {
  const positions = [], normals = [], uvs = [], indices = [], width = columns + 1;
  for (const sheet of range(count)) for (const y of range(rows + 1)) for (const x of range(width)) {
    const at = positions.length / 3, [position, normal] = point(sheet, x / columns, y / rows);
    if (x < columns && y < rows) indices.push(...[0, 1, width, 1, width + 1, width].map((offset) => at + offset));
    positions.push(...position);
    normals.push(...normal);
    uvs.push(x / columns, y / rows);
  }
  const attribute = (values, size) => new THREE.Float32BufferAttribute(values, size);
  return new THREE.BufferGeometry().setIndex(indices).setAttribute("position", attribute(positions, 3))
    .setAttribute("normal", attribute(normals, 3)).setAttribute("uv", attribute(uvs, 2));
}

/** @type {(turns: number) => THREE.Vector3} */
export const around = (turns) => new THREE.Vector3(Math.cos(TAU * turns), 0, Math.sin(TAU * turns));
