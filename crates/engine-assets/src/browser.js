// @ts-check
// Files and pixels from a page. `browser.rs` declares these functions.

/** @typedef {{ downloads: { open(url: URL, options: RequestInit): Promise<Response> } }} Site */

/** The files of each drop, by path. Every drop is kept, since a `File` is only a handle and a load may outlast the next drop. @type {Map<string, File>[]} */
const drops = [];
const DROPPED = "dropped:/";

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((found, failed) => /** @type {FileSystemFileEntry} */ (entry).file(found, failed));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((found, failed) => reader.readEntries(found, failed));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<string[]>}
 */
export async function acceptDrop(transfer) {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : file ? [/** @type {[string, File]} */ ([file.name, file])] : [];
  });
  const files = new Map((await Promise.all(found)).flat());
  const drop = drops.push(files) - 1;
  return [...files.keys()].map((path) => `${DROPPED}${drop}/${path}`);
}

/**
 * @param {string} path
 * @param {string | undefined} named
 * @returns {Response}
 */
function openDropped(path, named) {
  const [drop, ...parts] = path.slice(DROPPED.length).split("/");
  if (named !== undefined) {
    parts.pop();
    for (const part of named.split("/")) part === ".." ? parts.pop() : part === "." || parts.push(part);
  }
  const files = drops[Number(drop)];
  // A file chooser gives names with no folders.
  const file = files?.get(parts.join("/")) ?? files?.get(parts.at(-1) ?? "");
  if (!file) throw new Error("it did not come along; drop or choose all of a model's files together");
  return new Response(file, { headers: { "content-length": String(file.size) } });
}

/**
 * @param {string} path
 * @param {string | undefined} named
 * @param {string | undefined} folder
 * @param {AbortSignal} signal
 * @param {Site | undefined} site
 * @returns {Promise<Response>}
 */
async function openUrl(path, named, folder, signal, site) {
  let url = new URL(path, document.baseURI);
  if (named !== undefined) url = new URL(named.split("/").map(encodeURIComponent).join("/"), url);
  if (folder !== undefined && !url.href.startsWith(new URL(folder.replace(/\/?$/, "/"), document.baseURI).href)) {
    throw new Error(`it lies outside "${folder}", to which loading is confined; to allow it, set \`LoadOptions::folder\` to a folder that holds all of the files`);
  }
  /** @type {RequestInit} */
  const options = { signal, redirect: folder === undefined ? "follow" : "error" };
  const response = await (site?.downloads.open(url, options) ?? fetch(url, options)).catch(() => {
    throw new Error(`${url.origin} cannot be reached, or does not allow this page to read it (CORS)`);
  });
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  return response;
}

/**
 * Downloads `path`, or the file `named` relative to it. Past the limit, the result is the size so far in place of the bytes.
 * @param {string} path
 * @param {string | undefined} named
 * @param {string | undefined} folder
 * @param {number} limit
 * @param {(expected: number, arrived: number) => void} count
 * @param {AbortController} control
 * @param {Site | undefined} site
 * @returns {Promise<Uint8Array | number>}
 */
export async function download(path, named, folder, limit, count, control, site) {
  const response = path.startsWith(DROPPED) ? openDropped(path, named) : await openUrl(path, named, folder, control.signal, site);
  const expected = Number(response.headers.get("content-length"));
  const reader = response.body?.getReader();
  const chunks = [];
  let size = 0;
  count(expected, 0);
  while (reader) {
    if (Math.max(size, expected) > limit) {
      control.abort();
      return Math.max(size, expected);
    }
    const { value } = await reader.read().catch(() => {
      throw new Error(`its download broke off after ${size} bytes`);
    });
    if (!value) break;
    chunks.push(value);
    size += value.length;
    count(0, value.length);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/**
 * The pixels that an element shows now, scaled down to a size limit.
 * @param {HTMLElement} element
 * @param {number} limit
 * @returns {ImageData}
 */
export function readElement(element, limit) {
  const source = /** @type {any} */ (element);
  const size = [source.naturalWidth ?? source.videoWidth ?? source.width, source.naturalHeight ?? source.videoHeight ?? source.height];
  if (!size.every((length) => length > 0)) throw new Error("it has no pixels, or has not loaded yet");
  const [width, height] = size.map((length) => Math.ceil((length * limit) / Math.max(...size, limit)));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d"));
  context.drawImage(source, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}
