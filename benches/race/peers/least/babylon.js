// The same program as `three.js` in this folder, with no glTF extensions.
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { SceneLoaderFlags } from "@babylonjs/core/Loading/sceneLoaderFlags.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";

SceneLoaderFlags.ShowLoadingScreen = false;
const engine = new Engine(document.querySelector("canvas"));
const scene = new Scene(engine);
new ArcRotateCamera("eye", 2.5, 1.2, 210, Vector3.Zero(), scene).attachControl();
new HemisphericLight("ambient", Vector3.Up(), scene).intensity = 0.4;
const sun = Object.assign(new DirectionalLight("sun", new Vector3(1, -2, -1.5), scene), { intensity: 4 });
ImportMeshAsync("fox.glb", scene).then(({ meshes }) => {
  new ShadowGenerator(2048, sun).addShadowCaster(meshes[0]);
  for (const mesh of meshes) mesh.receiveShadows = true;
  engine.runRenderLoop(() => {
    scene.render();
    window.ready ||= scene.isReady(true);
  });
});
