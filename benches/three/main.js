// The benchmark scenes in three.js, written as a user who cares for speed would: ?show=SCENE|FILE&renderer=webgl|webgpu
import * as THREE from "three";

/** @typedef {{ radius: number, height: number, update?: (seconds: number) => void }} Staging */

const query = new URLSearchParams(location.search);
const { Vector3, Quaternion, Matrix4, Color } = THREE;
const TAU = 2 * Math.PI, UP = new Vector3(0, 1, 0), ONE = new Vector3(1, 1, 1);
/** @type {(k: number, n: number, step: number) => number} */
const cell = (k, n, s) => (k - (n - 1) / 2) * s;
/** @type {(n: number) => number[]} */
const range = (n) => Array.from({ length: n }, (_, i) => i);
/** @type {(m: number) => THREE.Color} */
const colour = (m) => new Color(0.1 + 0.25 * (m % 4), 0.1 + 0.25 * ((m >> 2) % 4), 0.1 + 0.25 * (m >> 4));
/** @type {(m: number) => number} */
const roughness = (m) => 0.3 + 0.1 * (m % 7);
const materials = range(64).map((m) => new THREE.MeshStandardMaterial({ color: colour(m), roughness: roughness(m) }));
const scene = new THREE.Scene();

/** @param {number} side */
function addFloor(side) {
  const material = new THREE.MeshStandardMaterial({ color: new Color(0.5, 0.5, 0.5), roughness: 0.8 });
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(side, side).rotateX(-TAU / 4), material));
}

/**
 * Sheets of quads, from a function of the sheet and the UV to a position and a normal.
 * @param {number} count
 * @param {number} columns
 * @param {number} rows
 * @param {(sheet: number, u: number, v: number) => [THREE.Vector3, THREE.Vector3]} point
 */
function sheets(count, columns, rows, point) {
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
const around = (turns) => new Vector3(Math.cos(TAU * turns), 0, Math.sin(TAU * turns));

/**
 * One InstancedMesh a material: the fastest that three.js offers, though it then culls nothing.
 * @param {boolean} moves
 * @returns {Staging}
 */
function cubes(moves) {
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
  return { radius: 75, height: 40, update: moves ? place : undefined };
}

/** @returns {Staging} */
function manyMeshes() {
  addFloor(220);
  const textured = range(500).map((m) => {
    const side = 4 + (m % 13), tint = [37 * m % 256, 91 * m % 256, 53 * m % 256, 255];
    const texel = (i) => (Math.floor((i % 64) / side) + Math.floor((i >> 6) / side)) % 2 ? [230, 230, 230, 255] : tint;
    const map = Object.assign(new THREE.DataTexture(new Uint8Array(range(4096).flatMap(texel)), 64, 64), {
      colorSpace: THREE.SRGBColorSpace, generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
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
  return { radius: 100, height: 60 };
}

/** @returns {Staging} */
function crowd() {
  addFloor(60);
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
  const mixers = range(300).map((i) => {
    const mesh = new THREE.SkinnedMesh(body, materials[i % 64]), bones = range(50).map((j) => Object.assign(new THREE.Bone(), { name: `j${j}` }));
    for (const [j, bone] of bones.entries()) {
      (j % 10 ? bones[j - 1] : mesh).add(bone);
      bone.position.copy(j % 10 ? new Vector3(0, 0.2, 0) : foot(j / 10));
    }
    mesh.updateMatrixWorld();
    mesh.bind(new THREE.Skeleton(bones));
    mesh.position.set(cell(i % 20, 20, 2), 0, cell(Math.floor(i / 20), 15, 2));
    scene.add(mesh);
    const mixer = new THREE.AnimationMixer(mesh);
    mixer.clipAction(clip).play();
    return mixer;
  });
  return { radius: 30, height: 15, update: (t) => mixers.forEach((mixer, i) => mixer.setTime(t + 0.137 * i)) };
}

/**
 * @param {string} url
 * @returns {Promise<Staging>}
 */
async function file(url) {
  const [{ GLTFLoader }, { DRACOLoader }, { MeshoptDecoder }] = await Promise.all(
    ["loaders/GLTFLoader.js", "loaders/DRACOLoader.js", "libs/meshopt_decoder.module.js"].map((path) => import(`three/addons/${path}`)));
  const draco = new DRACOLoader().setDecoderPath("./node_modules/three/examples/jsm/libs/draco/gltf/");
  const model = (await new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder).loadAsync(url)).scene;
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  model.position.sub(center).divideScalar(radius);
  model.scale.divideScalar(radius);
  scene.add(model);
  return { radius: 2, height: 1 };
}

/** @returns {Staging} */
function oneCube() {
  scene.add(new THREE.Mesh(new THREE.BoxGeometry(), materials[0]));
  return { radius: 3, height: 2 };
}

const show = query.get("show") ?? "one-cube";
const scenes = { "one-cube": oneCube, cubes: () => cubes(false), "cubes-moving": () => cubes(true), "many-meshes": manyMeshes, crowd };
const { radius, height, update } = await (scenes[show] ?? file)(show);

const exposure = 2 ** -9.7 / 1.2, sun = new THREE.DirectionalLight(0xffffff, 4000 * exposure);
sun.position.set(1, 2, 1.5);
scene.add(sun, new THREE.AmbientLight(0xffffff, 0.452 * 80 * Math.PI * exposure));
scene.background = new Color(0.02, 0.03, 0.05);
const canvas = document.querySelector("canvas");
const renderer = THREE.WebGPURenderer ? await new THREE.WebGPURenderer({ canvas }).init() : new THREE.WebGLRenderer({ canvas });
Object.assign(renderer, { toneMapping: THREE.ACESFilmicToneMapping, toneMappingExposure: 0.6 }).setSize(innerWidth, innerHeight, false);
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.1, 1000);
renderer.setAnimationLoop((milliseconds) => {
  const t = milliseconds / 1000;
  update?.(t);
  camera.position.set(radius * Math.cos(TAU * t / 10), height, radius * Math.sin(TAU * t / 10));
  camera.lookAt(0, 0, 0);
  renderer.render(scene, camera);
});
