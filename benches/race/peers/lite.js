// Babylon Lite has WebGPU only. It is built right-handed, with the condition `babylon-lite-rh`.
import * as lite from "@babylonjs/lite";
import { LAMP_MAP, SUN_MAP, canvas, decoders, drew, flags, frame, start } from "./common.js";

const xyz = ([x, y, z]) => ({ x, y, z });

function boundsOf(meshes) {
  const [min, max] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
  for (const { boundMin, boundMax, worldMatrix: m } of meshes)
    for (let corner = 0; corner < 8; corner++) {
      const [x, y, z] = [0, 1, 2].map((i) => ((corner >> i) & 1 ? boundMax : boundMin)[i]);
      for (const i of [0, 1, 2]) {
        const at = m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i];
        [min[i], max[i]] = [Math.min(min[i], at), Math.max(max[i], at)];
      }
    }
  return [min, max];
}

function castShadows(engine, light, meshes, { radius, reach }) {
  const settings = { normalBias: (3 * radius) / SUN_MAP, forceRefreshEveryFrame: !flags.keepsShadows };
  light.shadowGenerator =
    light.lightType === "directional"
      ? lite.createPcfDirectionalShadowGenerator(engine, light, {
          ...settings,
          mapSize: SUN_MAP,
          bias: 0.001,
          orthoMinZ: -reach,
          orthoMaxZ: reach,
        })
      : lite.createPcfSpotlightShadowGenerator(engine, light, { ...settings, mapSize: LAMP_MAP, near: radius / 100, far: reach });
  lite.setShadowTaskCasterMeshes(
    light.shadowGenerator,
    meshes.filter((mesh) => !mesh.material.alphaBlend),
  );
  for (const mesh of meshes) mesh.receiveShadows = true;
}

start(async () => {
  lite.setDracoBaseUrl(decoders);
  lite.setMeshoptBaseUrl(decoders);
  lite.setKtx2DecoderUrl(`${decoders}babylon.ktx2Decoder.js`);
  const engine = await lite.createEngine(canvas, { msaaSamples: flags.msaa ? 4 : 1, maxDevicePixelRatio: 1 });
  const scene = lite.createSceneContext(engine);
  window.backend = "webgpu";

  const sky = { useCubemapSkybox: true, skipGround: true, skyboxPosition: [0, 0, 0] };
  const [model] = await Promise.all([
    lite.loadGltf(engine, flags.model),
    flags.env && lite.loadHdrEnvironment(scene, flags.env, sky),
  ]);
  Object.assign(scene.imageProcessing, {
    toneMappingEnabled: true,
    toneMapping: lite.NeutralToneMapping,
    exposure: flags.exposure,
    contrast: 1,
  });
  lite.addToScene(scene, model);
  if (flags.env) lite.setEnvironmentRotation(scene, Math.PI / 2);
  else lite.addToScene(scene, Object.assign(lite.createHemisphericLight(), { groundColor: [1, 1, 1] }));

  const meshes = lite.getContainerMeshes(model);
  const view = frame(...boundsOf(meshes));
  // The sky is built when the scene is registered.
  Object.assign(sky, { skyboxPosition: view.target, skyboxSize: 3 * view.reach });
  scene.camera = Object.assign(lite.createFreeCamera(xyz(view.eye()), xyz(view.target)), {
    fov: (flags.fov * Math.PI) / 180,
    nearPlane: view.near,
    farPlane: view.far,
  });

  // Lite's point lights have no shadows.
  const casting = flags.shadows
    ? scene.lights.filter(({ lightType }) => lightType === "directional" || lightType === "spot")
    : [];
  for (const light of casting) castShadows(engine, light, meshes, view);

  // The loader has started the first clip.
  const [clip] = model.animationGroups ?? [];
  if (clip && flags.time !== undefined) Object.assign(clip, { currentTime: flags.time, speedRatio: 0 });

  lite.onBeforeRender(scene, () => {
    scene.camera.position.set(...view.eye());
    if (window.ready) drew();
  });
  await (casting.length ? lite.registerSceneWithShadowSupport(scene) : lite.registerScene(scene));
  await lite.startEngine(engine);
  drew();
});
