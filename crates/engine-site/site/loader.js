import { compiled, Downloads } from "./downloads.js";
import { Workers } from "./workers.js";

/** How long the program may load without letting the page draw. Browsers call 50 ms a long task. */
const SLICE_MS = 25;

/** How the start of a file shows that it will need a worker. */
const SIGNS = {
  draco: /^(glTF|\W*\{).*"KHR_draco_mesh_compression"/s,
  meshopt: /^(glTF|\W*\{).*"(EXT|KHR)_meshopt_compression"/s,
  ktx2: /^.KTX 20|^(glTF|\W*\{).*"KHR_texture_basisu"/s,
  hdr: /^#\?/,
  exr: /^v\/1/,
};

/**
 * What `engine-ship` writes of a site.
 * @typedef {object} Manifest
 * @property {string} folder Where the code is. It is named for its contents, so no cache can mix two builds.
 * @property {{ name: string, bytes: number }[]} programs The first is for WebGPU. The last has WebGL2, if any has.
 * @property {string[]} workers The names of those that the site has.
 * @property {Record<string, number>} preload The files to ask for at once, and their sizes.
 */

/**
 * Leaves an order for the game on a canvas, which reads it through `Tick::orders`.
 * @param {unknown} order Anything that JSON can hold.
 * @param {Element | null} canvas
 */
export function sendOrder(order, canvas = document.querySelector("canvas")) {
  if (!canvas) throw new Error("the page has no canvas for a game to take orders from");
  const holder = /** @type {{ engineOrders?: string[] }} */ (canvas);
  holder.engineOrders = [...(holder.engineOrders ?? []), JSON.stringify(order ?? null)];
  canvas.dispatchEvent(new Event("engine-order"));
}

/** Starts a site's program, and serves it. `browser.rs` declares the methods that the program calls. */
export class Site {
  #manifest;
  #adopt;
  #workers;
  #current = 0;
  /** @type {Promise<void> | undefined} */
  #started;
  /** @type {{ start: number, end: Promise<void> } | undefined} */
  #slice;
  downloads = new Downloads((head) => {
    for (const [name, sign] of Object.entries(SIGNS)) {
      if (this.#manifest.workers.includes(name) && sign.test(head)) this.#workers.fetch(name);
    }
  });

  /**
   * @param {Manifest} manifest
   * @param {(exports: any) => void} adopt Gives the page what the program exports.
   */
  constructor(manifest, adopt) {
    this.#manifest = manifest;
    this.#adopt = adopt;
    this.folder = new URL(manifest.folder, import.meta.url);
    this.#workers = new Workers(this.folder);
    const page = /** @type {{ engineSites?: Site[] }} */ (globalThis);
    page.engineSites = [...(page.engineSites ?? []), this];
  }

  /** @param {{ preload?: string[] }} options More files to ask for at once. */
  start({ preload = [] } = {}) {
    this.#started ??= this.#startFittingProgram();
    for (const path of [...Object.keys(this.#manifest.preload), ...preload]) {
      this.downloads.preload(new URL(path, document.baseURI), this.#manifest.preload[path]);
    }
    return this.#started;
  }

  async #startFittingProgram() {
    const last = this.#manifest.programs.length - 1;
    const { gpu } = /** @type {any} */ (navigator);
    const backends = new URLSearchParams(location.search).get("WGPU_BACKEND") || "webgpu";
    if (last === 0 || !gpu || !backends.toLowerCase().includes("webgpu")) return this.#run(this.#fetch(last));
    // An adapter takes a while, so the likelier program is on its way meanwhile.
    const control = new AbortController();
    const likely = this.#fetch(0, control.signal);
    likely.catch(() => {});
    const wanted = { featureLevel: "compatibility", powerPreference: "high-performance" };
    if (await gpu.requestAdapter(wanted).catch(() => null)) return this.#run(likely);
    control.abort();
    return this.#run(this.#fetch(last));
  }

  /**
   * @param {number} index
   * @param {AbortSignal} [signal]
   */
  #fetch(index, signal) {
    const { name, bytes } = this.#manifest.programs[index];
    const glue = new URL(`${name}/program.js`, this.folder);
    this.#current = index;
    const module = this.downloads.fetch(new URL("program_bg.wasm", glue), bytes, { signal }).then(compiled);
    return Promise.all([import(glue.href), module]);
  }

  /** @param {Promise<[any, WebAssembly.Module]>} fetched */
  async #run(fetched) {
    const [glue, module] = await fetched;
    this.#adopt(glue);
    await glue.default({ module_or_path: module });
  }

  fallBack() {
    const last = this.#manifest.programs.length - 1;
    if (this.#current === last) return false;
    this.#run(this.#fetch(last)).catch((/** @type {Error} */ error) => {
      const detail = `The game could not be loaded: ${error.message}`;
      document.dispatchEvent(new CustomEvent("engine-error", { detail, bubbles: true }));
    });
    return true;
  }

  /**
   * @param {string} name
   * @param {Uint8Array} input A view of the program's memory, which holds only during this call.
   */
  runTask(name, input) {
    return this.#workers.run(name, input.slice());
  }

  /** @param {Uint8Array} file As `input` above. */
  decodeImage(file) {
    return this.#workers.decodeImage(file.slice());
  }

  /** A promise of the page's next task, if the program has loaded for long in this one. */
  pause() {
    this.#slice ??= {
      start: performance.now(),
      end: new Promise((resolve) => {
        // A timer would be slowed to one a second in a hidden tab.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          this.#slice = undefined;
          port1.close();
          resolve();
        };
        port2.postMessage(undefined);
      }),
    };
    return performance.now() - this.#slice.start > SLICE_MS ? this.#slice.end : undefined;
  }
}
