// A glTF file, scaled to fill the view.
import * as THREE from "three";
import { circling, scene } from "./common.js";

/** @import { Update } from "./common.js" */

/**
 * @param {string} url
 * @returns {Promise<Update>}
 */
export async function file(url) {
  const [{ GLTFLoader }, { DRACOLoader }, { MeshoptDecoder }] = await Promise.all(
    ["loaders/GLTFLoader.js", "loaders/DRACOLoader.js", "libs/meshopt_decoder.module.js"].map((path) => import(`three/addons/${path}`)));
  const draco = new DRACOLoader().setDecoderPath("./node_modules/three/examples/jsm/libs/draco/gltf/");
  const model = (await new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder).loadAsync(url)).scene;
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  model.position.sub(center).divideScalar(radius);
  model.scale.divideScalar(radius);
  scene.add(model);
  return circling(2, 1);
}
