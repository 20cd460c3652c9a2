// @ts-check
// Browser calls that wgpu's WebGPU and WebGL2 backends cannot make. `browser.rs` declares the bindings.

/**
 * Replaces a method, until the returned function is called.
 * @param {any} target
 * @param {string} method
 * @param {(descriptor: any, self: any, original: Function) => any} call
 * @returns {() => void}
 */
function replace(target, method, call) {
  const original = target[method];
  const wasOwn = Object.hasOwn(target, method);
  target[method] = function (/** @type {any} */ descriptor) {
    return call(descriptor, this, original);
  };
  return () => void (wasOwn ? (target[method] = original) : delete target[method]);
}

/**
 * Replaces some inherited methods of an object, until the returned function is called.
 * @param {any} target
 * @param {Record<string, Function>} methods
 * @returns {() => void}
 */
function replaceAll(target, methods) {
  Object.assign(target, methods);
  return () => Object.keys(methods).forEach((method) => delete target[method]);
}

/**
 * @param {string[]} methods
 * @returns {Record<string, Function>}
 */
function ignoring(...methods) {
  return Object.fromEntries(methods.map((method) => [method, () => {}]));
}

/** `COMPLETION_STATUS_KHR`. */
const COMPLETION_STATUS = 0x91b1;

/** Answers wgpu's questions about a shader at once. A fault shows when the program is linked. */
const COMPILED = { getShaderParameter: () => true, getShaderInfoLog: () => "" };

/**
 * Changes the descriptor that a method is given, until the returned function is called.
 * @param {any} target
 * @param {string} method
 * @param {(descriptor: any, self: any) => object} change
 * @returns {() => void}
 */
function shadow(target, method, change) {
  return replace(target, method, (descriptor, self, original) => original.call(self, change(descriptor, self)));
}

/**
 * Makes wgpu's `createRenderPipeline` call compile asynchronously, and adds the pipeline's promise to
 * `started`.
 * @param {object} device
 * @param {Promise<object>[]} started
 * @returns {() => void}
 */
export function startPipelines(device, started) {
  return replace(device, "createRenderPipeline", (descriptor, self) => {
    started.push(self.createRenderPipelineAsync(descriptor));
    return {};
  });
}

/**
 * Makes wgpu's `createRenderPipeline` call return a pipeline that is compiled already.
 * @param {object} device
 * @param {object} pipeline
 * @returns {() => void}
 */
export function returnPipeline(device, pipeline) {
  return replace(device, "createRenderPipeline", () => pipeline);
}

/** @returns {() => void} */
export function askForCompatibility() {
  const { gpu } = /** @type {any} */ (navigator);
  return gpu ? shadow(gpu, "requestAdapter", (options) => ({ ...options, featureLevel: "compatibility" })) : () => {};
}

/**
 * Adds the per-stage storage limits to `requestDevice`. A browser rejects a limit that it does not know, so
 * unknown limits are left out.
 * @param {number} vertexBuffers
 * @param {number} fragmentBuffers
 * @param {number} vertexTextures
 * @param {number} fragmentTextures
 * @returns {() => void}
 */
export function askForStageLimits(vertexBuffers, fragmentBuffers, vertexTextures, fragmentTextures) {
  const { GPUAdapter } = /** @type {any} */ (globalThis);
  if (!GPUAdapter) return () => {};
  return shadow(GPUAdapter.prototype, "requestDevice", (descriptor, adapter) => {
    const wanted = Object.entries({
      ...descriptor.requiredLimits,
      maxStorageBuffersInVertexStage: vertexBuffers,
      maxStorageBuffersInFragmentStage: fragmentBuffers,
      maxStorageTexturesInVertexStage: vertexTextures,
      maxStorageTexturesInFragmentStage: fragmentTextures,
    });
    return { ...descriptor, requiredLimits: Object.fromEntries(wanted.filter(([name]) => name in adapter.limits)) };
  });
}

/**
 * @param {object} device
 * @param {string} textureBindingViewDimension
 * @returns {() => void}
 */
export function bindTexturesAs(device, textureBindingViewDimension) {
  return shadow(device, "createTexture", (descriptor) => ({ ...descriptor, textureBindingViewDimension }));
}

/** @param {Event} loss */
function allowRestoring(loss) {
  loss.preventDefault();
}

/**
 * The given canvas or a new one, once its WebGL2 context can be used or is known not to exist.
 * @param {HTMLCanvasElement | undefined} given
 * @returns {Promise<HTMLCanvasElement>}
 */
export async function webGlCanvas(given) {
  const canvas = given ?? document.createElement("canvas");
  canvas.addEventListener("webglcontextlost", allowRestoring);
  if (canvas.getContext("webgl2", { antialias: false, depth: false, powerPreference: "high-performance" })?.isContextLost()) {
    await new Promise((restored) => canvas.addEventListener("webglcontextrestored", restored, { once: true }));
  }
  return canvas;
}

export class WebGl {
  #gl;
  #wasLost = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = (this.#gl = canvas.getContext("webgl2"));
    canvas.addEventListener("webglcontextlost", () => (this.#wasLost = true), { once: true });
    // Unless flat varyings come from a triangle's first vertex, ANGLE emulates them in every draw on Metal and Direct3D.
    const provoking = /** @type {any} */ (gl)?.getExtension("WEBGL_provoking_vertex");
    provoking?.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL);
    // wgpu looks for this extension only by its native name.
    if (gl?.getExtension("EXT_color_buffer_half_float")) {
      const names = [...(gl.getSupportedExtensions() ?? []), "GL_EXT_color_buffer_half_float"];
      gl.getSupportedExtensions = () => names;
    }
  }

  /**
   * Whether the context was ever lost. A restored context has none of its objects, so a loss is permanent.
   */
  isLost() {
    return this.#wasLost || !this.#gl || this.#gl.isContextLost();
  }

  /** Whether the browser can say that a program is linked, without waiting for it. */
  linksInBackground() {
    return Boolean(this.#gl?.getExtension("KHR_parallel_shader_compile"));
  }

  /**
   * Makes wgpu's next pipeline only start to link its program, whose promise is added to `started`. That pipeline
   * cannot draw. Nothing is added if wgpu has the program already.
   * @param {Promise<WebGLProgram>[]} started
   * @returns {() => void}
   */
  startProgram(started) {
    const gl = /** @type {WebGL2RenderingContext} */ (this.#gl);
    const link = gl.linkProgram.bind(gl);
    /** @param {WebGLProgram} program */
    const linked = async (program) => {
      while (!gl.getProgramParameter(program, COMPLETION_STATUS) && !this.isLost()) await nextTask();
      if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
      gl.deleteProgram(program);
      throw new Error("the program did not link");
    };
    return replaceAll(gl, {
      ...COMPILED,
      linkProgram: (/** @type {WebGLProgram} */ program) => {
        link(program);
        started.push(Promise.resolve(program).then(linked));
      },
      getProgramParameter: () => true,
      getProgramInfoLog: () => "",
      getUniformBlockIndex: () => 0,
      getUniformLocation: () => null,
      ...ignoring("useProgram", "uniformBlockBinding", "uniform1i", "deleteProgram"),
    });
  }

  /**
   * Makes wgpu's next pipeline take a program that is linked already. It is deleted if wgpu has one by now.
   * @param {WebGLProgram} program
   * @returns {() => void}
   */
  returnProgram(program) {
    const [gl, unused] = [/** @type {WebGL2RenderingContext} */ (this.#gl), [program]];
    const restore = replaceAll(gl, {
      ...COMPILED,
      createProgram: () => unused.pop(),
      ...ignoring("compileShader", "attachShader", "linkProgram"),
    });
    return () => {
      restore();
      gl.deleteProgram(unused.pop() ?? null);
    };
  }

  /**
   * Resets the scissor test and the colour mask: wgpu copies a frame to the canvas in whatever state the last
   * pass left.
   */
  prepareToPresent() {
    this.#gl?.disable(this.#gl.SCISSOR_TEST);
    this.#gl?.colorMask(true, true, true, true);
  }
}

/**
 * @param {string} name
 * @returns {string | undefined}
 */
export function queryItem(name) {
  return new URLSearchParams(location.search).get(name) || undefined;
}

/** @returns {Promise<void>} */
export function nextTask() {
  return new Promise((resolve) => setTimeout(resolve));
}
