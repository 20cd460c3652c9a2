// The same program as `three.js` in this folder. Naming the WebGL2 device leaves the WebGPU one out of the bundle.
import * as pc from "playcanvas";
import { CameraControls } from "playcanvas/scripts/esm/camera-controls.mjs";

const canvas = document.querySelector("canvas");
const app = new pc.AppBase(canvas);
app.init(
  Object.assign(new pc.AppOptions(), {
    graphicsDevice: new pc.WebglGraphicsDevice(canvas),
    componentSystems: [
      pc.RenderComponentSystem,
      pc.CameraComponentSystem,
      pc.LightComponentSystem,
      pc.AnimComponentSystem,
      pc.ScriptComponentSystem,
    ],
    resourceHandlers: [pc.TextureHandler, pc.ContainerHandler],
  }),
);
app.setCanvasFillMode(pc.FILLMODE_FILL_WINDOW);
app.setCanvasResolution(pc.RESOLUTION_AUTO);
app.assets.loadFromUrl("fox.glb", "container", (_, { resource }) => {
  const [model, sun, camera] = [resource.instantiateRenderEntity(), new pc.Entity(), new pc.Entity()];
  for (const entity of [model, sun, camera]) app.root.addChild(entity);
  model.addComponent("anim").assignAnimation("clip", resource.animations[0].resource);
  app.scene.ambientLight.set(0.6, 0.6, 0.6);
  sun.addComponent("light", { castShadows: true });
  sun.setEulerAngles(40, 30, 0);
  camera.addComponent("camera");
  camera.setPosition(160, 70, 120);
  camera.addComponent("script").create(CameraControls, { properties: { focusPoint: pc.Vec3.ZERO } });
  app.on("frameend", () => (window.ready = true));
  app.start();
});
