// @ts-check
// The runner's JavaScript side. `browser.rs` declares the bindings to these exports.

/**
 * Dispatches an event in a later task, once the game's loop has ended, so that a listener can start another
 * game.
 * @param {EventTarget} target
 * @param {string} name
 * @param {unknown} detail
 */
function announce(target, name, detail) {
  if (name === "engine-error") console.error(detail);
  setTimeout(() => target.dispatchEvent(new CustomEvent(name, { detail, bubbles: true })));
}

/** @param {string} message */
export function announceToDocument(message) {
  announce(document, "engine-error", message);
}

/** A game's use of a canvas, from `enter` until `leave`. */
export class Page {
  #stay = new AbortController();
  #pasted = "";
  #hasDrawn = false;
  /** @type {{ width: number, height: number } | undefined} */
  #givenSize;
  takesText = false;
  /** Whether another program takes the canvas over, so that this one's failure is not the game's. */
  hasSuccessor = false;

  /** @param {string} selector */
  constructor(selector) {
    const canvas = document.querySelector(selector);
    if (!(canvas instanceof HTMLCanvasElement)) throw new Error("it is not a canvas");
    this.canvas = canvas;
  }

  /**
   * @param {() => void} wake
   * @param {(transfer: DataTransfer) => void} acceptDrop
   */
  enter(wake, acceptDrop) {
    const { canvas } = this;
    const { signal } = this.#stay;
    this.#keepShape();
    canvas.addEventListener("webglcontextlost", () => wake(), { signal });
    document.addEventListener("pointerlockchange", () => wake(), { signal });
    canvas.addEventListener("engine-order", () => wake(), { signal });
    canvas.addEventListener("dragover", (event) => event.preventDefault(), { signal });
    const drop = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      if (event.dataTransfer) acceptDrop(event.dataTransfer);
    };
    canvas.addEventListener("drop", drop, { signal });

    const isTyping = () => this.takesText && document.activeElement === canvas;
    // winit would cancel the paste shortcut's key event, and the browser would then not paste.
    const leaveToBrowser = (/** @type {KeyboardEvent} */ event) => {
      const isV = event.code === "KeyV" || event.key === "v";
      const pastes = isV ? event.ctrlKey || event.metaKey : event.key === "Insert" && event.shiftKey;
      if (isTyping() && pastes) event.stopPropagation();
    };
    addEventListener("keydown", leaveToBrowser, { signal, capture: true });
    const paste = (/** @type {ClipboardEvent} */ event) => {
      if (!isTyping()) return;
      this.#pasted += event.clipboardData?.getData("text/plain") ?? "";
      wake();
    };
    document.addEventListener("paste", paste, { signal });
  }

  /**
   * Decouples the canvas's CSS size and aspect ratio from its resolution. The engine sets the resolution from
   * the CSS size, so the two would otherwise drift in a feedback loop.
   */
  #keepShape() {
    const { style, width, height } = this.canvas;
    this.#givenSize = { width, height };
    if (style.contain) return;
    if (getComputedStyle(this.canvas).aspectRatio.startsWith("auto")) style.aspectRatio = `auto ${width} / ${height}`;
    style.contain = "size";
    style.containIntrinsicSize = `${width}px ${height}px`;
  }

  /**
   * Announces the first frame. A canvas in the viewport also takes the keyboard focus, unless something else
   * has the focus.
   */
  greet() {
    this.#hasDrawn = true;
    const { top, bottom, left, right } = this.canvas.getBoundingClientRect();
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const isInSight = x >= 0 && x <= innerWidth && y >= 0 && y <= innerHeight;
    const isFree = document.activeElement === document.body && (self === parent || document.hasFocus());
    // Deferred, because winit gets the focus event synchronously and is still busy with this frame.
    if (isInSight && isFree) queueMicrotask(() => this.canvas.focus({ preventScroll: true }));
    announce(this.canvas, "engine-ready", undefined);
  }

  /** @param {string | undefined} failure */
  leave(failure) {
    this.#stay.abort();
    if (this.#givenSize) {
      this.lockPointer(false);
      if (document.fullscreenElement === this.canvas) document.exitFullscreen();
      // Clears the last frame, which would stay and stretch with the canvas. Resizing clears a WebGL2 canvas.
      if (this.#hasDrawn) /** @type {any} */ (this.canvas.getContext("webgpu"))?.unconfigure();
      Object.assign(this.canvas, { width: 0 }, this.#givenSize);
    }
    if (!this.hasSuccessor) announce(this.canvas, failure === undefined ? "engine-exit" : "engine-error", failure);
  }

  /**
   * Returns false in a browser that has no pointer lock, as on an iPhone.
   * @param {boolean} isOn
   */
  lockPointer(isOn) {
    if (!isOn && this.hasPointer()) document.exitPointerLock();
    // A browser refuses the lock until the player clicks, and the runner then asks again.
    if (isOn && !this.hasPointer()) this.canvas.requestPointerLock?.()?.catch(() => {});
    return !isOn || Boolean(this.canvas.requestPointerLock);
  }

  hasPointer() {
    return document.pointerLockElement === this.canvas;
  }

  hasFullscreen() {
    return Boolean(this.canvas.requestFullscreen ?? /** @type {any} */ (this.canvas).webkitRequestFullscreen);
  }

  /** @param {string} title */
  setTitle(title) {
    if (this.canvas.hasAttribute("data-sets-title")) document.title = title;
  }

  /** @returns {string | undefined} */
  takePasted() {
    const text = this.#pasted;
    this.#pasted = "";
    return text || undefined;
  }

  /**
   * The oldest order that `sendOrder` has left on the canvas.
   * @returns {string | undefined}
   */
  takeOrder() {
    return /** @type {{ engineOrders?: string[] }} */ (this.canvas).engineOrders?.shift();
  }

  /** @param {string} json */
  sendEvent(json) {
    announce(this.canvas, "engine-event", JSON.parse(json));
  }

  /** @param {string} text */
  copy(text) {
    navigator.clipboard?.writeText(text).catch(console.warn);
  }
}
