// The benchmark scenes in three.js, written as a user who cares for speed would: ?show=SCENE&renderer=webgl|webgpu
// `time=SECONDS` holds a scene still, and `cascades=2` gives `town` cheaper shadows than it defines.
import * as THREE from "three";
import { camera, scene } from "./scenes/common.js";
import { crowd } from "./scenes/crowd.js";
import { cubes, oneCube } from "./scenes/cubes.js";
import { manyMeshes } from "./scenes/rocks.js";
import { town } from "./scenes/town/town.js";

const query = new URLSearchParams(location.search);
const show = query.get("show") ?? "one-cube", heldTime = query.has("time") ? Number(query.get("time")) : undefined;
const scenes = {
  "one-cube": oneCube, cubes: () => cubes(false), "cubes-moving": () => cubes(true), "many-meshes": manyMeshes, crowd,
  town: () => town(query.get("cascades") === "2"),
};
if (!(show in scenes)) throw new Error(`there is no scene "${show}"; choose from ${Object.keys(scenes).join(", ")}`);
const update = await scenes[show]();

const canvas = document.querySelector("canvas");
const renderer = THREE.WebGPURenderer ? await new THREE.WebGPURenderer({ canvas }).init() : new THREE.WebGLRenderer({ canvas });
Object.assign(renderer, { toneMapping: THREE.ACESFilmicToneMapping, toneMappingExposure: 0.6 }).setSize(innerWidth, innerHeight, false);
renderer.shadowMap.enabled = show === "town";
renderer.setAnimationLoop((milliseconds) => {
  update(heldTime ?? milliseconds / 1000);
  renderer.render(scene, camera);
});
