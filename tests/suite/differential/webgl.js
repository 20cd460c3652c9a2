// @ts-check
// For each vertex and fragment shader, what WebGL2 says against their program, or null.

const context = /** @type {WebGL2RenderingContext} */ (document.createElement("canvas").getContext("webgl2"));

/** @param {[string, string]} sources */
function judge(sources) {
  const program = context.createProgram();
  const shaders = [context.VERTEX_SHADER, context.FRAGMENT_SHADER].map((stage, index) => {
    const shader = /** @type {WebGLShader} */ (context.createShader(stage));
    context.shaderSource(shader, sources[index]);
    context.compileShader(shader);
    context.attachShader(program, shader);
    return shader;
  });
  context.linkProgram(program);
  const logs = () => [context.getProgramInfoLog(program), ...shaders.map((shader) => context.getShaderInfoLog(shader))];
  const verdict = context.getProgramParameter(program, context.LINK_STATUS) ? null : `refused: ${logs().join(" ")}`;
  shaders.forEach((shader) => context.deleteShader(shader));
  context.deleteProgram(program);
  return verdict;
}

void Object.assign(globalThis, { judge });
