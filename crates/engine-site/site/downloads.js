/** A `.glb` starts with its JSON, and most name their extensions within this many bytes. */
const HEAD_BYTES = 1 << 17;

/** A site's downloads, which share one progress. The page hears of it as `engine-progress`. */
export class Downloads {
  /** @type {Map<string, Promise<Response>>} */
  #early = new Map();
  /** @type {Set<{ loaded: number, total: number }>} */
  #counted = new Set();
  #inspect;

  /** @param {(head: string) => void} inspect Gets the start of each file, as Latin-1, while the rest is on its way. */
  constructor(inspect) {
    this.#inspect = inspect;
  }

  /**
   * Starts a download that counts towards the progress.
   * @param {URL} url
   * @param {number | undefined} size Its bytes, where the site's build knows them. A host tells only the compressed size.
   * @param {RequestInit} options
   */
  async fetch(url, size, options) {
    const count = { loaded: 0, total: size ?? 0 };
    this.#counted.add(count);
    const forget = () => this.#counted.delete(count) && this.#announce();
    const response = await fetch(url, options).catch((error) => {
      forget();
      throw error;
    });
    if (response.ok) this.#follow(response.clone(), count).catch(forget);
    else forget();
    return response;
  }

  /**
   * Asks for a file before the program does.
   * @param {URL} url
   * @param {number | undefined} size
   */
  preload(url, size) {
    if (this.#early.has(url.href)) return;
    const response = this.fetch(url, size, { priority: "low" });
    // The program gets the failure, if it asks for the file.
    response.catch(() => {});
    this.#early.set(url.href, response);
  }

  /**
   * The response for a file that the program asks for.
   * @param {URL} url
   * @param {RequestInit} options
   */
  async open(url, options) {
    const early = this.#early.get(url.href);
    this.#early.delete(url.href);
    const response = await early;
    const isAllowed = options.redirect !== "error" || !response?.redirected;
    return response && isAllowed ? response : this.fetch(url, undefined, options);
  }

  /**
   * @param {Response} response
   * @param {{ loaded: number, total: number }} count
   */
  async #follow(response, count) {
    count.total ||= Number(response.headers.get("content-length"));
    const reader = response.body?.getReader();
    let head = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      if (head.length < HEAD_BYTES) {
        head += new TextDecoder("latin1").decode(chunk.value.subarray(0, HEAD_BYTES));
        this.#inspect(head);
      }
      count.loaded += chunk.value.length;
      // A file that is longer than was said is not done before its end.
      count.total = Math.max(count.total, count.loaded + 1);
      this.#announce();
    }
    count.total = count.loaded;
    this.#announce();
  }

  #announce() {
    const detail = { loaded: 0, total: 0 };
    for (const { loaded, total } of this.#counted) {
      detail.loaded += loaded;
      detail.total += total;
    }
    document.dispatchEvent(new CustomEvent("engine-progress", { detail, bubbles: true }));
  }
}

/**
 * Compiles a wasm file while it arrives. A host that does not know wasm's type makes that wait for its end.
 * @param {Response} response
 */
export async function compiled(response) {
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${response.url}`);
  const isTyped = response.headers.get("content-type") === "application/wasm";
  return isTyped ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}
