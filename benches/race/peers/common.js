// What every peer's page shares: the query, the viewer's framing, and the signals that a harness waits for.
const query = new URLSearchParams(location.search);
const vector = (name) => query.get(name)?.split(",").map(Number);

export const flags = {
  model: query.get("model"),
  env: query.get("env"),
  fov: Number(query.get("fov") ?? 45),
  exposure: Number(query.get("exposure") ?? 1),
  shadows: query.get("shadows") !== "off",
  keepsShadows: query.get("shadows") === "kept",
  msaa: query.get("aa") === "msaa",
  webgpu: query.get("backend") === "webgpu",
  // In three.js: no shading and no sky, which shows what drawing the triangles alone costs.
  flat: query.get("shading") === "none",
  // Holds the clip at this moment.
  time: query.has("time") ? Number(query.get("time")) : undefined,
};

export const canvas = document.querySelector("canvas");
export const decoders = new URL("decoders/", location.href).href;
export const SUN_MAP = 2048;
export const LAMP_MAP = 512;

// The camera for a model within these corners.
export function frame(min, max) {
  const center = min.map((low, i) => (low + max[i]) / 2);
  const radius = Math.hypot(...max.map((high, i) => high - center[i]));
  const narrower = Math.atan(Math.tan((flags.fov * Math.PI) / 360) * Math.min(innerWidth / innerHeight, 1));
  const back = radius / Math.sin(narrower) / Math.hypot(0.2, 1);
  const eye = vector("eye") ?? [center[0], center[1] + 0.2 * back, center[2] + back];
  const target = vector("target") ?? center;
  const clearance = Math.hypot(...eye.map((at, i) => Math.max(min[i] - at, at - max[i], 0)));
  const [x, y, z] = eye.map((at, i) => at - target[i]);
  const reach = Math.hypot(x, y, z) + Math.hypot(...target.map((at, i) => at - center[i])) + radius;
  const speed = query.get("motion") === "orbit" ? Math.PI / 5000 : 0;
  return {
    center,
    radius,
    target,
    reach,
    near: Math.max(clearance / 4, radius / 5000),
    far: 4 * reach,
    eye() {
      const angle = window.ready ? speed * (performance.now() - window.readyMs) : 0;
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
      return [target[0] + x * cos + z * sin, target[1] + y, target[2] + z * cos - x * sin];
    },
  };
}

// Call it after submitting each frame that shows everything.
export function drew() {
  window.readyMs ??= performance.now();
  window.drawn = (window.drawn ?? 0) + 1;
  window.ready = true;
}

export function start(main) {
  main().catch((error) => {
    window.failure = String(error?.message ?? error);
    console.error(error);
  });
}
