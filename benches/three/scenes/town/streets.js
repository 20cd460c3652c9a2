// The vehicles, walkers and lamps.
import * as THREE from "three";
import { EXPOSURE, TAU, camera, cell, colour, range, roughness, scene, wrap } from "../common.js";
import { addCharacters } from "../crowd.js";
import { BLOCK, SIDE, WIDTH } from "./plan.js";

/** @import { Update } from "../common.js" */

const { Vector3, Matrix4, Color } = THREE;
const VEHICLES = 500, WALKERS = 100, LAMPS = 200, WHEEL_RANGE = 400;
/** Every pixel pays for every light, so only the nearest lamps shine. */
const LIT_LAMPS = 8;

/**
 * Item `i` of a row on alternate sides of the camera's street.
 * @type {(i: number, spacing: number, aside: number) => THREE.Vector3}
 */
const byStreet = (i, spacing, aside) => new Vector3(spacing * i - WIDTH / 2, 0, cell(i % 2, 2, 2 * aside));

/** @type {(geometry: THREE.BufferGeometry, look: THREE.MeshStandardMaterialParameters, count: number) => THREE.InstancedMesh} */
function addMoving(geometry, look, count) {
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshStandardMaterial(look), count);
  scene.add(Object.assign(mesh, { frustumCulled: false, castShadow: true, receiveShadow: true }));
  return mesh;
}

/**
 * An InstancedMesh for the bodies of each roughness, and one for the wheels that are in range.
 * @returns {Update}
 */
export function addVehicles() {
  const box = new THREE.BoxGeometry(4, 1, 1.6), tyre = new THREE.SphereGeometry(0.4, 32, 17).scale(1, 0.4, 1).rotateX(TAU / 4);
  const wheels = addMoving(tyre, { color: colour(0), roughness: roughness(0) }, 4 * VEHICLES);
  const fleets = [...Map.groupBy(range(VEHICLES), (i) => roughness(i % 64))].map(([roughness, vehicles]) => {
    const bodies = addMoving(box, { roughness }, vehicles.length);
    vehicles.forEach((i, slot) => bodies.setColorAt(slot, colour(i % 64)));
    return { bodies, vehicles };
  });
  const matrix = new Matrix4(), at = new Vector3();
  return (t) => {
    wheels.count = 0;
    for (const { bodies, vehicles } of fleets) {
      vehicles.forEach((i, slot) => {
        const heading = i % 2 ? -1 : 1;
        at.set(wrap(137 * i + 12 * heading * t, WIDTH) - WIDTH / 2, 0.9, cell((i >> 1) % (SIDE + 1), SIDE + 1, BLOCK) + 2 * heading);
        bodies.setMatrixAt(slot, matrix.makeTranslation(at));
        if (at.distanceTo(camera.position) >= WHEEL_RANGE) return;
        matrix.makeRotationZ(-30 * heading * t);
        for (let j = 0; j < 4; j++) wheels.setMatrixAt(wheels.count++, matrix.setPosition(at.x + cell(j % 2, 2, 2.6), at.y - 0.5, at.z + cell(j >> 1, 2, 1.6)));
      });
      bodies.instanceMatrix.needsUpdate = true;
    }
    wheels.instanceMatrix.needsUpdate = true;
  };
}

/** @returns {Update} */
export function addWalkers() {
  const { meshes, pose } = addCharacters(WALKERS), homes = range(WALKERS).map((i) => byStreet(i, 6, 6.2));
  for (const mesh of meshes) mesh.castShadow = mesh.receiveShadow = true;
  return (t) => {
    meshes.forEach(({ position }, i) => position.copy(homes[i]).setX(homes[i].x + 4 * Math.sin(0.3 * t + i)));
    pose(t);
  };
}

/** @returns {Update} */
export function addLamps() {
  const places = range(LAMPS).map((i) => byStreet(i, 10, 4).setY(4));
  const lights = range(LIT_LAMPS).map(() => new THREE.PointLight(new Color(1, 0.7, 0.4), EXPOSURE * 40000 / (2 * TAU), 10));
  scene.add(...lights);
  return () => {
    places.sort((a, b) => a.distanceToSquared(camera.position) - b.distanceToSquared(camera.position));
    lights.forEach((light, i) => light.position.copy(places[i]));
  };
}
