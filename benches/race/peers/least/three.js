// The equal of the README's program: an animated glTF, a sun with shadows, ambient light and an orbit camera.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const canvas = document.querySelector("canvas");
const renderer = new THREE.WebGLRenderer({ canvas });
renderer.setSize(innerWidth, innerHeight, false);
renderer.shadowMap.enabled = true;
new GLTFLoader().load("fox.glb", ({ scene: model, animations }) => {
  const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 4), { castShadow: true });
  sun.position.set(1, 2, 1.5);
  model.traverse((node) => (node.castShadow = node.receiveShadow = true));
  const scene = new THREE.Scene().add(model, sun, new THREE.AmbientLight(0xffffff, 1.2));
  const mixer = new THREE.AnimationMixer(model);
  mixer.clipAction(animations[0]).play();
  const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight);
  camera.position.set(160, 70, 120);
  new OrbitControls(camera, canvas).update();
  renderer.setAnimationLoop((now) => {
    mixer.setTime(now / 1000);
    renderer.render(scene, camera);
    window.ready = true;
  });
});
