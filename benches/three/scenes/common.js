// What the scenes share: the camera, the floor, the light and the materials.
import * as THREE from "three";

/** @typedef {(seconds: number) => void} Update Moves a scene and its camera to a time. */

const { Vector3, Color } = THREE;
export const TAU = 2 * Math.PI, UP = new Vector3(0, 1, 0), ONE = new Vector3(1, 1, 1);
/** @type {(k: number, n: number, step: number) => number} */
export const cell = (k, n, s) => (k - (n - 1) / 2) * s;
/** @type {(value: number, period: number) => number} */
export const wrap = THREE.MathUtils.euclideanModulo;
/** @type {(n: number) => number[]} */
export const range = (n) => Array.from({ length: n }, (_, i) => i);
/** @type {(m: number) => THREE.Color} */
export const colour = (m) => new Color(0.1 + 0.25 * (m % 4), 0.1 + 0.25 * ((m >> 2) % 4), 0.1 + 0.25 * (m >> 4));
/** @type {(m: number) => number} */
export const roughness = (m) => 0.3 + 0.1 * (m % 7);
export const materials = range(64).map((m) => new THREE.MeshStandardMaterial({ color: colour(m), roughness: roughness(m) }));
export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.1, 1000);

export const EXPOSURE = 2 ** -9.7 / 1.2;
export const sun = new THREE.DirectionalLight(0xffffff, 4000 * EXPOSURE);
sun.position.set(1, 2, 1.5);
export const ambient = new THREE.AmbientLight(0xffffff, 0.452 * 80 * Math.PI * EXPOSURE);
scene.add(sun, ambient);
scene.background = new Color(0.02, 0.03, 0.05);

/** @param {number} side */
export function addFloor(side) {
  const material = new THREE.MeshStandardMaterial({ color: new Color(0.5, 0.5, 0.5), roughness: 0.8 });
  scene.add(Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(side, side).rotateX(-TAU / 4), material), { receiveShadow: true }));
}

/**
 * @param {number} radius
 * @param {number} height
 * @param {Update} [animate]
 * @returns {Update}
 */
export function circling(radius, height, animate) {
  return (t) => {
    animate?.(t);
    camera.position.set(radius * Math.cos(TAU * t / 10), height, radius * Math.sin(TAU * t / 10));
    camera.lookAt(0, 0, 0);
  };
}
