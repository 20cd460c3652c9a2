import * as pc from "playcanvas";
import { LAMP_MAP, SUN_MAP, canvas, decoders, drew, flags, frame, start } from "./common.js";

// PlayCanvas's loader clamps intensities to 2. Its lights have no 1/pi, take sRGB colours, and lamps fall off by 16 / (d^2 + 1).
function useGltfUnits({ type, intensity = 1 }, { light }) {
  const linear = intensity / Math.PI / (type === "directional" ? 1 : 16);
  light.intensity = linear >= 1 ? linear : linear ** (1 / 2.2);
  light.color = light.color.clone().gamma();
  light.enabled = true;
}

function useSky(scene, panorama) {
  const source = pc.EnvLighting.generateLightingSource(panorama);
  scene.envAtlas = pc.EnvLighting.generateAtlas(source);
  source.destroy();
  scene.skybox = pc.EnvLighting.generateSkyboxCubemap(panorama);
  scene.skyboxRotation = new pc.Quat().setFromEulerAngles(0, -90, 0);
}

start(async () => {
  const type = flags.webgpu ? "webgpu" : "webgl2";
  const graphicsDevice = await pc.createGraphicsDevice(canvas, {
    deviceTypes: [type],
    antialias: flags.msaa,
    stencil: false,
    alpha: false,
  });
  if (graphicsDevice.deviceType !== type) throw new Error(`there is no ${type}`);
  graphicsDevice.maxPixelRatio = 1;
  window.backend = type;

  const app = new pc.AppBase(canvas);
  app.init(
    Object.assign(new pc.AppOptions(), {
      graphicsDevice,
      componentSystems: [pc.RenderComponentSystem, pc.CameraComponentSystem, pc.LightComponentSystem, pc.AnimComponentSystem],
      resourceHandlers: [pc.TextureHandler, pc.ContainerHandler],
    }),
  );
  app.setCanvasFillMode(pc.FILLMODE_FILL_WINDOW);
  app.setCanvasResolution(pc.RESOLUTION_AUTO);
  addEventListener("resize", () => app.resizeCanvas());

  pc.dracoInitialize({
    jsUrl: `${decoders}draco_decoder.js`,
    wasmUrl: `${decoders}draco_decoder.wasm`,
    numWorkers: 4,
    lazyInit: true,
  });
  pc.basisInitialize({ glueUrl: `${decoders}basis_transcoder.js`, wasmUrl: `${decoders}basis_transcoder.wasm`, lazyInit: true });
  pc.meshoptInitialize({ url: `${decoders}meshopt_decoder.mjs` });
  const load = (url, kind, data, options) =>
    new Promise((resolve, reject) => {
      const asset = new pc.Asset(url, kind, { url }, data, options);
      asset.once("load", () => resolve(asset.resource)).once("error", reject);
      app.assets.add(asset);
      app.assets.load(asset);
    });
  const [model] = await Promise.all([
    load(flags.model, "container", {}, { light: { postprocess: useGltfUnits } }),
    flags.env && load(flags.env, "texture", { mipmaps: false }).then((panorama) => useSky(app.scene, panorama)),
  ]);
  if (!flags.env) app.scene.ambientLight = pc.Color.WHITE;
  app.scene.exposure = flags.exposure;

  const root = model.instantiateRenderEntity();
  app.root.addChild(root);
  const meshes = root.findComponents("render").flatMap((render) => render.meshInstances);
  const bounds = meshes[0].aabb.clone();
  for (const mesh of meshes) {
    bounds.add(mesh.aabb);
    if (mesh.material.transparent) mesh.castShadow = false;
  }
  const view = frame(bounds.getMin().toArray(), bounds.getMax().toArray());

  const lights = root.findComponents("light");
  app.scene.clusteredLightingEnabled = lights.some((light) => light.type !== "directional");
  app.scene.lighting.shadowsEnabled = flags.shadows;
  for (const light of lights)
    Object.assign(light, {
      castShadows: flags.shadows,
      range: Math.min(light.range, 4 * view.radius),
      shadowResolution: light.type === "directional" ? SUN_MAP : LAMP_MAP,
      shadowDistance: view.reach,
      shadowBias: 0.2,
      normalOffsetBias: (6 * view.radius) / SUN_MAP,
    });

  if (model.animations.length) {
    root.addComponent("anim", { activate: true });
    root.anim.assignAnimation("clip", model.animations[0].resource);
    if (flags.time !== undefined) {
      root.anim.update(0);
      root.anim.update(flags.time);
      root.anim.speed = 0;
    }
  }

  const camera = new pc.Entity();
  camera.addComponent("camera", {
    fov: flags.fov,
    nearClip: view.near,
    farClip: view.far,
    toneMapping: pc.TONEMAP_NEUTRAL,
    clearColor: pc.Color.BLACK,
  });
  if (meshes.some((mesh) => mesh.material.useDynamicRefraction)) camera.camera.requestSceneColorMap(true);
  app.root.addChild(camera);
  app.on("update", () => {
    camera.setPosition(...view.eye());
    camera.lookAt(...view.target);
  });
  app.on("frameend", drew);
  app.start();
});
