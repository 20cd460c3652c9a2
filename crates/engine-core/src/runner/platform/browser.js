// @ts-check
// The runner's side of a page. `browser.rs` declares these.

/**
 * @param {string} selector
 * @returns {HTMLCanvasElement | undefined}
 */
export function findCanvas(selector) {
  const canvas = document.querySelector(selector);
  if (!(canvas instanceof HTMLCanvasElement)) return undefined;
  // The engine sets the canvas's pixels from its size. If its size also followed its pixels, it would grow for ever.
  if (!canvas.style.contain) {
    canvas.style.contain = "size";
    canvas.style.containIntrinsicSize = `${canvas.width}px ${canvas.height}px`;
  }
  return canvas;
}

/**
 * It waits for the loop to end, so that a listener can start another.
 * @param {EventTarget | undefined} canvas
 * @param {string} name
 * @param {string | undefined} detail
 */
export function announce(canvas, name, detail) {
  if (detail !== undefined) console.error(detail);
  setTimeout(() => (canvas ?? document).dispatchEvent(new CustomEvent(name, { detail, bubbles: true })));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(transfer: DataTransfer) => void} accept
 */
export function listenForDrops(canvas, accept) {
  canvas.ondragover = (event) => event.preventDefault();
  canvas.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer) accept(event.dataTransfer);
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} wake
 */
export function listenForLoss(canvas, wake) {
  canvas.addEventListener("webglcontextlost", () => wake());
}
