// @ts-check
// Runs before each page, and notes what the page does, in `seen`.

const page = /** @type {any} */ (globalThis);

/** @type {{ devices: any[], errors: string[], events: string[], failures: string[], downloads: string[], names: string[], frames: number }} */
const seen = { devices: [], errors: [], events: [], failures: [], downloads: [], names: [], frames: 0 };
page.seen = seen;

/**
 * @param {any} target
 * @param {string} method
 * @param {(result: any, args: any[], self: any) => void} observe
 */
function after(target, method, observe) {
  const original = target?.[method];
  if (!original) return;
  target[method] = function (/** @type {any[]} */ ...args) {
    const result = original.apply(this, args);
    observe(result, args, this);
    return result;
  };
}

after(page.GPUAdapter?.prototype, "requestDevice", async (opening) => {
  const device = await opening;
  device.addEventListener("uncapturederror", (/** @type {any} */ event) => seen.errors.push(event.error.message));
  seen.devices.push(device);
});
after(page.GPUCanvasContext?.prototype, "getCurrentTexture", () => seen.frames++);
after(page.WebGL2RenderingContext?.prototype, "blitFramebuffer", () => seen.frames++);
after(URL, "createObjectURL", async (_, [blob]) => {
  if (blob.type === "image/png") seen.downloads.push(/** @type {any} */ (new Uint8Array(await blob.arrayBuffer())).toBase64());
});
after(HTMLAnchorElement.prototype, "click", (_, __, link) => seen.names.push(link.download));
for (const name of ["ready", "exit", "error"]) addEventListener(`engine-${name}`, () => seen.events.push(name));
addEventListener("engine-error", (event) => seen.failures.push(/** @type {CustomEvent<string>} */ (event).detail));
addEventListener("error", (event) => seen.failures.push(event.message));
