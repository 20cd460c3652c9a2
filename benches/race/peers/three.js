import * as THREE from "three";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { LAMP_MAP, SUN_MAP, canvas, decoders, drew, flags, frame, start } from "./common.js";

// Fetches the decoder at its first use.
const meshopt = {
  supported: true,
  async decodeGltfBufferAsync(...buffer) {
    const { MeshoptDecoder } = await import(`${decoders}meshopt_decoder.mjs`);
    return MeshoptDecoder.decodeGltfBufferAsync(...buffer);
  },
};

function castShadows(light, scene, { center, radius, near, reach }) {
  light.castShadow = true;
  light.shadow.mapSize.setScalar(light.isDirectionalLight ? SUN_MAP : LAMP_MAP);
  light.shadow.normalBias = (3 * radius) / SUN_MAP;
  if (!light.isDirectionalLight) return Object.assign(light.shadow.camera, { near: Math.max(near, radius / 100), far: reach });
  // A sun's map is centred on its node, so that moves to the model's middle.
  scene.attach(light);
  light.position.fromArray(center);
  Object.assign(light.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near: -radius, far: radius });
}

start(async () => {
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: flags.msaa, powerPreference: "high-performance" });
  renderer.toneMapping = THREE.NeutralToneMapping;
  renderer.toneMappingExposure = flags.exposure;
  renderer.debug.checkShaderErrors = false;
  Object.assign(renderer.shadowMap, { enabled: flags.shadows, autoUpdate: !flags.keepsShadows, needsUpdate: true });

  const loader = new GLTFLoader()
    .setDRACOLoader(
      new DRACOLoader().setDecoderPath({ js: `${decoders}draco_decoder.js`, wasm: `${decoders}draco_decoder.wasm` }),
    )
    .setKTX2Loader(new KTX2Loader().setTranscoderPath(decoders).detectSupport(renderer))
    .setMeshoptDecoder(meshopt);
  const [model, sky] = await Promise.all([loader.loadAsync(flags.model), flags.env && new HDRLoader().loadAsync(flags.env)]);

  const scene = new THREE.Scene().add(model.scene);
  if (sky) {
    sky.mapping = THREE.EquirectangularReflectionMapping;
    scene.environment = scene.background = sky;
  } else scene.add(new THREE.AmbientLight(0xffffff, Math.PI));

  const { min, max } = new THREE.Box3().setFromObject(model.scene);
  const view = frame(min.toArray(), max.toArray());
  const camera = new THREE.PerspectiveCamera(flags.fov, 1, view.near, view.far);
  const resize = () => {
    renderer.setSize(innerWidth, innerHeight, false);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", resize);
  resize();

  const lights = scene.getObjectsByProperty("isLight", true).filter((light) => light.shadow);
  if (flags.shadows && lights.length) {
    for (const light of lights) castShadows(light, scene, view);
    for (const mesh of scene.getObjectsByProperty("isMesh", true)) {
      mesh.receiveShadow = true;
      mesh.castShadow = !mesh.material.transparent && !mesh.material.transmission;
    }
  }

  if (flags.flat) {
    for (const mesh of scene.getObjectsByProperty("isMesh", true))
      mesh.material = new THREE.MeshBasicMaterial({ side: mesh.material.side, toneMapped: false });
    scene.background = new THREE.Color(0x445566);
  }

  const mixer = new THREE.AnimationMixer(model.scene);
  if (model.animations.length) mixer.clipAction(model.animations[0]).play();
  mixer.update(flags.time ?? 0);

  await renderer.compileAsync(scene, camera);
  window.backend = "webgl2";
  let before;
  renderer.setAnimationLoop((now) => {
    if (flags.time === undefined) mixer.update((now - (before ?? now)) / 1000);
    before = now;
    camera.position.fromArray(view.eye());
    camera.lookAt(...view.target);
    renderer.render(scene, camera);
    drew();
  });
});
