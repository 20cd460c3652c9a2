// Runs before a page's own scripts. It notes the start, and then drives the page's frames as fast as the GPU takes them.
(() => {
  const race = { readyMs: 0, longestTaskMs: 0, blockedMs: 0 };
  window.race = race;
  let gl, device;
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    const context = getContext.call(this, kind, ...rest);
    if (kind === "webgl2" && context) race.contexts = [...(race.contexts ?? []), context];
    return context;
  };
  if (window.GPUCanvasContext) {
    const configure = GPUCanvasContext.prototype.configure;
    GPUCanvasContext.prototype.configure = function (options) {
      device = options.device;
      return configure.call(this, options);
    };
  }
  new PerformanceObserver((list) =>
    list.getEntries().forEach(({ duration }) => {
      race.longestTaskMs = Math.max(race.longestTaskMs, duration);
      race.blockedMs += duration - 50;
    }),
  ).observe({ type: "longtask", buffered: true });

  const channel = new MessageChannel();
  const nextTask = () =>
    new Promise((resume) => {
      channel.port1.onmessage = resume;
      channel.port2.postMessage(0);
    });
  const finished = async () => {
    if (device) return device.queue.onSubmittedWorkDone();
    const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  };

  // A picture is there once the GPU has finished it, which includes its shaders' compilation.
  let announce;
  race.started = new Promise((resolve) => {
    announce = resolve;
  }).then(async () => {
    await nextTask();
    gl = race.contexts?.findLast(({ canvas }) => canvas.isConnected);
    await finished();
    race.readyMs = performance.now();
  });
  addEventListener("engine-ready", () => announce(), true);
  addEventListener("engine-error", (event) => console.error(event.detail), true);
  // A peer's page sets this, and reads it to start its camera.
  let isReady = false;
  Object.defineProperty(window, "ready", {
    get: () => isReady,
    set: (value) => {
      isReady = value;
      if (isReady) announce();
    },
  });

  // winit cancels a request to renew it. If both ran, two of its frames would count as one.
  const [request, cancel] = [requestAnimationFrame, cancelAnimationFrame];
  let [held, lastId] = [null, 0];
  window.requestAnimationFrame = (callback) => {
    if (!held) return request(callback);
    held.set(--lastId, callback);
    return lastId;
  };
  window.cancelAnimationFrame = (id) => (id < 0 ? held?.delete(id) : cancel(id));
  const frame = async () => {
    while (!held.size) await nextTask();
    const [start, callbacks] = [performance.now(), [...held.values()]];
    held.clear();
    for (const callback of callbacks) callback(start);
    await null;
    const spent = performance.now() - start;
    await nextTask();
    return spent;
  };
  // A check that each page draws its scene once a frame. It sees only indexed draws, and none in a render bundle.
  const trianglesEach = async (frames) => {
    let indices = 0;
    const count = (type, name, at, instances) => {
      const original = type?.prototype[name];
      if (original)
        type.prototype[name] = function (...args) {
          indices += args[at] * (args[instances] ?? 1);
          return original.apply(this, args);
        };
    };
    count(WebGL2RenderingContext, "drawElements", 1);
    count(WebGL2RenderingContext, "drawElementsInstanced", 1, 4);
    count(window.GPURenderPassEncoder, "drawIndexed", 0, 1);
    for (let i = 0; i < frames; i++) await frame();
    return Math.round(indices / 3 / frames);
  };

  // The canvas is hidden meanwhile, since a headless compositor would read every frame back.
  race.measure = async (seconds, warmUpSeconds) => {
    held = new Map();
    document.body.style.visibility = "hidden";
    const run = async (ms) => {
      const start = performance.now();
      let [frames, cpu] = [0, 0];
      while (performance.now() - start < ms) {
        for (let i = 0; i < 30; i++, frames++) cpu += await frame();
        await finished();
      }
      return { frame_ms: (performance.now() - start) / frames, script_ms: cpu / frames };
    };
    await run(warmUpSeconds * 1000);
    const result = { ...(await run(seconds * 1000)), triangles: await trianglesEach(4) };
    document.body.style.visibility = "";
    const waiting = held;
    held = null;
    for (const callback of waiting.values()) request(callback);
    const info = device?.adapterInfo;
    const gpu = info
      ? `${info.vendor} ${info.architecture}`
      : gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
    return { ...result, api: device ? "webgpu" : "webgl2", gpu };
  };
})();
