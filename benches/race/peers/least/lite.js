// The same program as `three.js` in this folder.
import * as lite from "@babylonjs/lite";

async function main() {
  const canvas = document.querySelector("canvas");
  const engine = await lite.createEngine(canvas);
  const scene = lite.createSceneContext(engine);
  const model = await lite.loadGltf(engine, "fox.glb");
  const sun = lite.createDirectionalLight([-1, -2, -1.5], 4);
  for (const thing of [model, sun, lite.createHemisphericLight([0, 1, 0], 0.4)]) lite.addToScene(scene, thing);
  const meshes = lite.getContainerMeshes(model);
  sun.shadowGenerator = lite.createPcfDirectionalShadowGenerator(engine, sun);
  lite.setShadowTaskCasterMeshes(sun.shadowGenerator, meshes);
  for (const mesh of meshes) mesh.receiveShadows = true;
  scene.camera = lite.createArcRotateCamera(0.6, 1.2, 210, { x: 0, y: 0, z: 0 });
  lite.attachControl(scene.camera, canvas, scene);
  await lite.registerSceneWithShadowSupport(scene);
  await lite.startEngine(engine);
  window.ready = true;
}
main();
