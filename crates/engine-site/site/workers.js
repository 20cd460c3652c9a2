import { compiled } from "./downloads.js";

/** Each worker holds a heap that never shrinks, so more of them cost a phone more than they gain. */
const MOST_WORKERS = 4;
const IDLE_MS = 5000;

/** One worker, which does one job at a time. `worker.js` is its other end. */
class Hand {
  #worker;
  /** @type {{ resolve: (output: unknown) => void, reject: (error: Error) => void } | undefined} */
  #job;
  /** @type {Error | undefined} */
  death;
  idleTimer = 0;

  /** @param {URL} script */
  constructor(script) {
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.end(event.message ?? `${script} could not be loaded`);
    };
    this.#worker.onmessage = ({ data: { lock, output, failure } }) => {
      // A browser says nothing when it ends a worker, but frees the worker's lock.
      if (lock) navigator.locks.request(lock, () => this.end("the browser has ended it"));
      else if (failure) this.end(failure);
      else this.#job?.resolve(output);
    };
  }

  /** @param {string} cause */
  end(cause) {
    this.death ??= new Error(cause);
    this.#worker.terminate();
    this.#job?.reject(this.death);
  }

  /** @param {{ input: Uint8Array<ArrayBuffer> }} job */
  do(job) {
    return new Promise((resolve, reject) => {
      this.#job = { resolve, reject };
      this.#worker.postMessage(job, [job.input.buffer]);
    });
  }
}

/** Runs a site's tasks, each kind by a program that is fetched at its first use. */
export class Workers {
  #folder;
  /** @type {Map<string, Promise<WebAssembly.Module>>} */
  #programs = new Map();
  /** @type {Hand[]} */
  #idle = [];
  /** @type {(() => void)[]} */
  #waiting = [];
  #places = Math.max(2, Math.min(MOST_WORKERS, navigator.hardwareConcurrency - 1 || 0));

  /** @param {URL} folder */
  constructor(folder) {
    this.#folder = folder;
  }

  /**
   * A program's glue and module, whose download this starts.
   * @param {string} name
   */
  fetch(name) {
    const glue = new URL(`workers/${name}/program.js`, this.#folder).href;
    const program = this.#programs.get(name) ?? fetch(new URL("program_bg.wasm", glue)).then(compiled);
    if (!this.#programs.has(name)) {
      this.#programs.set(name, program);
      // A worker starts, and fetches the glue, while the wasm is on its way. A task gets any failure again.
      Promise.allSettled([program, this.#do({ glue, input: new Uint8Array() })]);
    }
    return { glue, program };
  }

  /**
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} input
   */
  async run(name, input) {
    const { glue, program } = this.fetch(name);
    const module = await program.catch((/** @type {Error} */ error) => {
      this.#programs.delete(name);
      throw new Error(`the ${name} worker could not be downloaded: ${error.message}`);
    });
    return this.#do({ glue, module, input }).catch((/** @type {Error} */ error) => {
      throw new Error(`the ${name} worker failed: ${error.message}`);
    });
  }

  /** @param {Uint8Array<ArrayBuffer>} input */
  decodeImage(input) {
    return this.#do({ input }).catch((/** @type {Error} */ error) => {
      throw new Error(`the image worker failed: ${error.message}`);
    });
  }

  /** @param {{ glue?: string, module?: WebAssembly.Module, input: Uint8Array<ArrayBuffer> }} job */
  async #do(job) {
    if (this.#places > 0) this.#places--;
    else await new Promise((resolve) => this.#waiting.push(() => resolve(undefined)));
    try {
      this.#idle = this.#idle.filter((hand) => !hand.death);
      const hand = this.#idle.pop() ?? new Hand(new URL("worker.js", this.#folder));
      clearTimeout(hand.idleTimer);
      const output = await hand.do(job);
      hand.idleTimer = setTimeout(() => hand.end("it was idle"), IDLE_MS);
      this.#idle.push(hand);
      return output;
    } finally {
      (this.#waiting.shift() ?? (() => this.#places++))();
    }
  }
}
