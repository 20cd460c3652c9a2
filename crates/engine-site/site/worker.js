import { decodeImage } from "./images.js";

/** @typedef {(input: Uint8Array) => Uint8Array<ArrayBuffer>} Run */

/** Each program's task, by the URL of its glue. @type {Map<string, Run>} */
const programs = new Map();

/**
 * Runs a program's task. With no module it only fetches the glue, and with no glue it decodes an image.
 * @param {{ glue?: string, module?: WebAssembly.Module, input: Uint8Array<ArrayBuffer> }} job
 */
async function work({ glue, module, input }) {
  if (!glue) return decodeImage(input);
  const { initSync } = await import(glue);
  if (module && !programs.has(glue)) {
    // The program's `main` calls this.
    Object.assign(self, { engineServe: (/** @type {Run} */ run) => programs.set(glue, run) });
    initSync({ module });
  }
  return module && programs.get(glue)?.(input);
}

self.onmessage = ({ data }) =>
  work(data).then(
    (output) => self.postMessage({ output }, { transfer: output ? [output.buffer] : [] }),
    (error) => self.postMessage({ failure: String(error) }),
  );

// The page learns that this worker has ended when it gets the lock. Only secure pages have locks.
const lock = `engine-worker-${Math.random()}`;
navigator.locks?.request(lock, () => new Promise(() => self.postMessage({ lock }))).catch(() => {});
