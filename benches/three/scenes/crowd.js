// `crowd`: skinned characters.
import * as THREE from "three";
import { TAU, addFloor, cell, circling, materials, range, scene } from "./common.js";
import { around, sheets } from "./sheets.js";

/** @import { Update } from "./common.js" */

const { Vector3, Quaternion } = THREE;

/**
 * @param {number} count
 * @returns {{ meshes: THREE.SkinnedMesh[], pose: (seconds: number) => void }}
 */
export function addCharacters(count) {
  const foot = (limb) => around(limb / 5).multiplyScalar(0.25);
  const body = sheets(5, 12, 36, (limb, u, v) => [foot(limb).add(around(u).multiplyScalar(0.1).setY((1 - v) * 1.8)), around(u)]);
  const joints = [], weights = [], { position } = body.attributes;
  for (const vertex of range(position.count)) {
    const bones = Math.round(position.getY(vertex) * 20) / 4, nearest = [-1, 0, 1, 2].map((step) => Math.floor(bones) + step);
    const pulls = nearest.map((joint) => 2.25 - Math.abs(bones - joint)), sum = pulls.reduce((a, b) => a + b);
    joints.push(...nearest.map((joint) => Math.floor(vertex / (position.count / 5)) * 10 + Math.min(Math.max(joint, 0), 9)));
    weights.push(...pulls.map((pull) => pull / sum));
  }
  body.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(joints, 4)).setAttribute("skinWeight", new THREE.Float32BufferAttribute(weights, 4));
  const bend = (b) => [...new Quaternion().setFromAxisAngle(new Vector3(Math.sin(b), 0, Math.cos(b)), 0.15)];
  const clip = new THREE.AnimationClip("wave", 2, range(50).map((j) => new THREE.QuaternionKeyframeTrack(
    `j${j}.quaternion`, range(31).map((key) => key / 15), range(31).flatMap((key) => bend(TAU * key / 30 + 0.4 * j)))));
  const meshes = range(count).map((i) => {
    const mesh = new THREE.SkinnedMesh(body, materials[i % 64]), bones = range(50).map((j) => Object.assign(new THREE.Bone(), { name: `j${j}` }));
    for (const [j, bone] of bones.entries()) {
      (j % 10 ? bones[j - 1] : mesh).add(bone);
      bone.position.copy(j % 10 ? new Vector3(0, 0.2, 0) : foot(j / 10));
    }
    mesh.updateMatrixWorld();
    mesh.bind(new THREE.Skeleton(bones));
    scene.add(mesh);
    return mesh;
  });
  const mixers = meshes.map((mesh) => {
    const mixer = new THREE.AnimationMixer(mesh);
    mixer.clipAction(clip).play();
    return mixer;
  });
  return { meshes, pose: (t) => mixers.forEach((mixer, i) => mixer.setTime(t + 0.137 * i)) };
}

/** @returns {Update} */
export function crowd() {
  addFloor(60);
  const { meshes, pose } = addCharacters(300);
  meshes.forEach((mesh, i) => mesh.position.set(cell(i % 20, 20, 2), 0, cell(Math.floor(i / 20), 15, 2)));
  return circling(30, 15, pose);
}
