import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { AppendSceneAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { SceneLoaderFlags } from "@babylonjs/core/Loading/sceneLoaderFlags.js";
import { BackgroundMaterial } from "@babylonjs/core/Materials/Background/backgroundMaterial.js";
import { HDRCubeTexture } from "@babylonjs/core/Materials/Textures/hdrCubeTexture.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { ImageProcessingConfiguration } from "@babylonjs/core/Materials/imageProcessingConfiguration.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { Tools } from "@babylonjs/core/Misc/tools.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { registerBuiltInGLTFExtensions } from "@babylonjs/loaders/glTF/2.0/Extensions/dynamic.js";
import { LAMP_MAP, SUN_MAP, canvas, decoders, drew, flags, frame, start } from "./common.js";

// Puts the panorama's middle at +X.
const TURN = { rotationY: Math.PI / 2 };

function addSky(scene, size) {
  const material = new BackgroundMaterial("sky", scene);
  material.reflectionTexture = Object.assign(scene.environmentTexture.clone(), TURN, { coordinatesMode: Texture.SKYBOX_MODE });
  material.backFaceCulling = false;
  material.maxSimultaneousLights = 0;
  Object.assign(CreateBox("sky", { size }, scene), { material, infiniteDistance: true, isPickable: false });
}

function castShadows(light, meshes, { radius, reach }) {
  const isSun = light.getClassName() === "DirectionalLight";
  Object.assign(light, isSun ? { autoCalcShadowZBounds: true } : { shadowMinZ: radius / 100, shadowMaxZ: reach });
  const shadows = new ShadowGenerator(isSun ? SUN_MAP : LAMP_MAP, light);
  Object.assign(shadows, {
    usePercentageCloserFiltering: true,
    filteringQuality: ShadowGenerator.QUALITY_MEDIUM,
    bias: 0.001,
    normalBias: (3 * radius) / SUN_MAP,
  });
  for (const mesh of meshes) {
    shadows.addShadowCaster(mesh, false);
    (mesh.sourceMesh ?? mesh).receiveShadows = true;
  }
  return shadows.getShadowMap();
}

start(async () => {
  Tools.ScriptBaseUrl = decoders;
  SceneLoaderFlags.ShowLoadingScreen = false;
  registerBuiltInGLTFExtensions();
  const engine = new Engine(canvas, flags.msaa, { stencil: false, alpha: false, powerPreference: "high-performance" }, false);
  addEventListener("resize", () => engine.resize());
  window.backend = "webgl2";

  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true, skipPointerMovePicking: true });
  Object.assign(scene.imageProcessingConfiguration, {
    toneMappingEnabled: true,
    toneMappingType: ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL,
    exposure: flags.exposure,
  });
  if (flags.env)
    scene.environmentTexture = Object.assign(new HDRCubeTexture(flags.env, scene, 256, false, true, false, true), TURN);
  await AppendSceneAsync(flags.model, scene);

  const meshes = scene.meshes.filter((mesh) => mesh.getTotalVertices());
  const { min, max } = scene.getWorldExtends((mesh) => mesh.getTotalVertices());
  const view = frame(min.asArray(), max.asArray());
  const maps = flags.shadows ? scene.lights.map((light) => castShadows(light, meshes, view)) : [];
  if (flags.env) addSky(scene, view.far);
  else new HemisphericLight("ambient", Vector3.Up(), scene).groundColor.setAll(1);

  const camera = Object.assign(new FreeCamera("eye", Vector3.Zero(), scene), {
    fov: Tools.ToRadians(flags.fov),
    minZ: view.near,
    maxZ: view.far,
  });
  const target = Vector3.FromArray(view.target);
  scene.activeCamera = camera;
  // The loader has started the first clip.
  const [clip] = scene.animationGroups;
  if (flags.time !== undefined) clip?.pause().goToFrame(60 * flags.time);

  await scene.whenReadyAsync(true);
  if (flags.keepsShadows) for (const map of maps) map.refreshRate = 0;
  engine.runRenderLoop(() => {
    camera.position.fromArray(view.eye());
    camera.setTarget(target);
    scene.render();
    if (window.ready || scene.isReady(true)) drew();
  });
});
