// For `--shaders`, after race.js: records each WebGL2 program's sources, and how many vertices of meshes it draws.
// Nothing is then drawn.
(() => {
  // For each draw call, the index of the argument that counts vertices.
  const COUNT_ARGUMENTS = { drawElements: 1, drawElementsInstanced: 1, drawArrays: 2, drawArraysInstanced: 2 };
  const SKY_BOX_VERTICES = 36;
  const { prototype } = WebGL2RenderingContext;
  const { linkProgram } = prototype;
  window.race.programs = new Set();
  prototype.linkProgram = function (program) {
    const typeOf = (shader) => this.getShaderParameter(shader, this.SHADER_TYPE);
    const [vert, frag] = this.getAttachedShaders(program)
      .sort((a, b) => typeOf(b) - typeOf(a))
      .map((shader) => this.getShaderSource(shader));
    program.seen = { vert, frag, vertices: 0 };
    window.race.programs.add(program.seen);
    linkProgram.call(this, program);
  };
  for (const [name, at] of Object.entries(COUNT_ARGUMENTS))
    prototype[name] = function (...args) {
      if (args[at] > SKY_BOX_VERTICES) this.getParameter(this.CURRENT_PROGRAM).seen.vertices += args[at];
    };
})();
