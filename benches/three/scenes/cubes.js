// The scenes whose objects share one mesh.
import * as THREE from "three";
import { ONE, UP, cell, circling, materials, scene } from "./common.js";

/** @import { Update } from "./common.js" */

const { Vector3, Quaternion, Matrix4 } = THREE;

/** @returns {Update} */
export function oneCube() {
  scene.add(new THREE.Mesh(new THREE.BoxGeometry(), materials[0]));
  return circling(3, 2);
}

/**
 * One InstancedMesh a material: the fastest that three.js offers, though it then culls nothing.
 * @param {boolean} moves
 * @returns {Update}
 */
export function cubes(moves) {
  const count = 100000, box = new THREE.BoxGeometry(), matrix = new Matrix4(), at = new Vector3(), turn = new Quaternion();
  const meshes = materials.map((material, m) => new THREE.InstancedMesh(box, material, Math.ceil((count - m) / 64)));
  const place = (t) => {
    for (let i = 0; i < count; i++) {
      const p = moves ? 2 * t + 0.1 * (i % 63) : 0;
      at.set(cell(i % 100, 100, 3), cell(Math.floor(i / 10000), 10, 3) + 0.5 * Math.sin(p), cell(Math.floor(i / 100) % 100, 100, 3));
      meshes[i % 64].setMatrixAt(i >> 6, matrix.compose(at, turn.setFromAxisAngle(UP, p), ONE));
    }
    for (const mesh of meshes) mesh.instanceMatrix.needsUpdate = true;
  };
  place(0);
  scene.add(...meshes);
  return circling(75, 40, moves ? place : undefined);
}
