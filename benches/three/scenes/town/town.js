// `town`: a large world, most of which is far away or behind a wall.
import { addFloor, ambient, camera, wrap } from "../common.js";
import { addBlocks } from "./blocks.js";
import { BLOCK, WIDTH } from "./plan.js";
import { castFourCascades, castTwoCascades } from "./shadows.js";
import { addLamps, addVehicles, addWalkers } from "./streets.js";

/** @import { Update } from "../common.js" */

/** Past the farthest corner. */
const FAR = 3000;

/**
 * Along a street, up over the roofs, and back.
 * @type {Update}
 */
function moveCamera(t) {
  const s = Math.abs(wrap(t + 10, 20) - 10);
  camera.position.set(10 + 15 * s - WIDTH / 2, Math.min(2 + 16 * Math.max(s - 2.5, 0) ** 2, 150), 0);
  camera.lookAt(600 - WIDTH / 2, 0, 0);
  camera.updateMatrixWorld();
}

/**
 * @param {boolean} hasTwoCascades
 * @returns {Promise<Update>}
 */
export async function town(hasTwoCascades) {
  Object.assign(camera, { far: FAR }).updateProjectionMatrix();
  ambient.intensity *= 8;
  addFloor(WIDTH + BLOCK);
  const updates = [moveCamera, addBlocks(), addVehicles(), addWalkers(), addLamps()];
  updates.push(await (hasTwoCascades ? castTwoCascades() : castFourCascades()));
  return (t) => updates.forEach((update) => update?.(t));
}
