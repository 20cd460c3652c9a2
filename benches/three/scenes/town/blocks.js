// The houses and trees: a BatchedMesh for each material, which culls each object and draws it at its level.
import * as THREE from "three";
import { camera, cell, range, scene } from "../common.js";
import { BLOCK, SIDE } from "./plan.js";
import { FACADES, FOLIAGES, house, textured, tree } from "./shapes.js";

/** @import { Update } from "../common.js" */
/** @import { Level } from "./shapes.js" */
/** @typedef {{ m: number, shape: Level[], place: THREE.Vector3 }} Plot */
/** @typedef {{ batch: THREE.BatchedMesh, id: number, place: THREE.Vector3, levels: { start: number, geometryId: number }[] }} Instance */

/** Each object's level is chosen once in so many frames. */
const SLICES = 8;

/** @returns {Plot[]} */
function plots() {
  const houses = range(1800).map(house), trees = range(200).map(tree);
  return range(SIDE * SIDE).flatMap((block) => {
    const at = (x, z) => new THREE.Vector3(cell(block % SIDE, SIDE, BLOCK) + x, 0, cell(Math.floor(block / SIDE), SIDE, BLOCK) + z);
    const housePlot = (j) => {
      const k = (4 * block + j) % houses.length;
      return { m: k % FACADES, shape: houses[k], place: at(cell(j % 2, 2, 20), cell(j >> 1, 2, 20)) };
    };
    const treePlot = (j) => {
      const k = (9 * block + j) % trees.length, along = cell(j % 3, 3, 14);
      return { m: FACADES + k % FOLIAGES, shape: trees[k], place: at(...[[along, 22], [along, -22], [22, along]][Math.floor(j / 3)]) };
    };
    return [...range(4).map(housePlot), ...range(9).map(treePlot)];
  });
}

/**
 * @param {THREE.Material} material
 * @param {Plot[]} plots
 * @returns {Instance[]}
 */
function addBatch(material, plots) {
  const byShape = Map.groupBy(plots, ({ shape }) => shape), matrix = new THREE.Matrix4();
  const total = (size) => [...byShape.keys()].flat().reduce((sum, { geometry }) => sum + size(geometry), 0);
  const batch = new THREE.BatchedMesh(plots.length, total(({ attributes }) => attributes.position.count), total(({ index }) => index.count), material);
  // Unsorted, a shape's copies stay in a row, and WebGPU then draws those of one level at once.
  scene.add(Object.assign(batch, { sortObjects: false, frustumCulled: false, matrixAutoUpdate: false, castShadow: true, receiveShadow: true }));
  return [...byShape].flatMap(([shape, copies]) => {
    const levels = shape.map(({ start, geometry }) => ({ start, geometryId: batch.addGeometry(geometry) }));
    return copies.map(({ place }) => {
      const id = batch.addInstance(levels[0].geometryId);
      batch.setMatrixAt(id, matrix.setPosition(place));
      return { batch, id, place, levels };
    });
  });
}

/** @param {Instance} instance */
function chooseLevel({ batch, id, place, levels }) {
  const distance = place.distanceTo(camera.position);
  let level = levels.length - 1;
  while (distance < levels[level].start) level--;
  batch.setGeometryIdAt(id, levels[level].geometryId);
}

/** @returns {Update} */
export function addBlocks() {
  const instances = [...Map.groupBy(plots(), ({ m }) => m)].flatMap(([m, plots]) => addBatch(textured(m), plots));
  let frame = 0;
  return () => {
    // The first frame chooses them all.
    const stride = frame ? SLICES : 1;
    for (let i = frame++ % SLICES; i < instances.length; i += stride) chooseLevel(instances[i]);
  };
}
