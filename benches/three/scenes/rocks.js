// `many-meshes`: no two objects share a mesh.
import * as THREE from "three";
import { addFloor, cell, circling, range, roughness, scene } from "./common.js";
import { around, sheets } from "./sheets.js";
import { mipped } from "./texture.js";

/** @import { Update } from "./common.js" */

/** @returns {Update} */
export function manyMeshes() {
  addFloor(220);
  const textured = range(500).map((m) => {
    const side = 4 + (m % 13), tint = [37 * m % 256, 91 * m % 256, 53 * m % 256, 255];
    const map = mipped(64, (x, y) => (Math.floor(x / side) + Math.floor(y / side)) % 2 ? [230, 230, 230, 255] : tint);
    return new THREE.MeshStandardMaterial({ map, roughness: roughness(m) });
  });
  for (const i of range(5000)) {
    const rock = new THREE.Mesh(sheets(1, 6 + (i % 7), 4 + (Math.floor(i / 7) % 5), (_, u, v) => {
      const direction = around(u).multiplyScalar(Math.sin(Math.PI * v)).setY(Math.cos(Math.PI * v));
      return [direction.clone().multiplyScalar(0.7 + 0.2 * Math.sin(9 * v + i)), direction];
    }), textured[i % 500]);
    rock.position.set(cell(i % 100, 100, 2), 1, cell(Math.floor(i / 100), 50, 2));
    rock.updateMatrixWorld();
    scene.add(Object.assign(rock, { matrixAutoUpdate: false, matrixWorldAutoUpdate: false }));
  }
  return circling(100, 60);
}
