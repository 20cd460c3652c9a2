// The sun's cascaded shadows, which follow the camera.
import * as THREE from "three";
import { camera, scene, sun } from "../common.js";

/** @import { Update } from "../common.js" */

const ENDS = [40, 80, 160, 320], REACH = ENDS.at(-1), MAP_SIDE = 2048;

/**
 * The scene's own cascades. Each renderer has its own add-on for them. Call it after every mesh is added.
 * @returns {Promise<Update | undefined>}
 */
export async function castFourCascades() {
  const customSplitsCallback = (_count, _near, far, shares) => shares.push(...ENDS.map((end) => end / far));
  const splits = { cascades: ENDS.length, maxFar: REACH, mode: "custom", customSplitsCallback };
  if (THREE.WebGPURenderer) {
    const { CSMShadowNode } = await import("three/addons/csm/CSMShadowNode.js");
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(MAP_SIDE);
    sun.shadow.camera.far = 2000;
    sun.shadow.shadowNode = new CSMShadowNode(sun, splits);
    return;
  }
  const { CSM } = await import("three/addons/csm/CSM.js");
  const lightDirection = sun.position.clone().negate().normalize();
  const cascades = new CSM({ ...splits, camera, parent: scene, shadowMapSize: MAP_SIDE, lightDirection, lightIntensity: sun.intensity });
  scene.remove(sun).traverse(({ material }) => material && cascades.setupMaterial(material));
  return () => cascades.update();
}

/** What three.js offers for a large scene: a SunLight, which always has two cascades. */
export async function castTwoCascades() {
  const { SunLight } = await import("three/addons/lights/SunLight.js");
  if (THREE.WebGPURenderer) SunLight.registerNode((await import("three/addons/lights/SunLightNode.js")).SunLightNode);
  const light = Object.assign(new SunLight(sun.color, sun.intensity), { castShadow: true });
  light.position.copy(sun.position);
  light.shadow.mapSize.setScalar(MAP_SIDE);
  light.shadow.camera.far = REACH;
  scene.remove(sun).add(light);
}
