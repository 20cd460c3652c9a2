// @ts-check
// judge.mjs JOBS.json VERDICTS.json: for each shader, Dawn's first error on a core and on a compat device, or null.

import { readFile, writeFile } from 'node:fs/promises';
import { create, globals } from 'webgpu';

/** @typedef {{ location: number, kind: 'float' | 'uint' | 'sint' }} Slot */
/** @typedef {{ code: string, isCompute: boolean, attributes: Slot[], outputs: Slot[], hasCubeArray: boolean, uniformBytes: number }} Job */

const { GPUBufferUsage, GPUShaderStage, GPUTextureUsage } = /** @type {typeof globalThis} */ (globals);

/** @param {GPUDevice} device @param {Job} job @returns {void} */
function buildPipeline(device, { code, isCompute, attributes, outputs }) {
  const module = device.createShaderModule({ code });
  if (isCompute) {
    device.createComputePipeline({ layout: 'auto', compute: { module } });
    return;
  }
  /** @type {GPUVertexAttribute[]} */
  const inputs = attributes.map(({ location, kind }) => ({ shaderLocation: location, offset: 0, format: `${kind}32` }));
  /** @type {(GPUColorTargetState | null)[]} */
  const targets = Array(Math.max(-1, ...outputs.map(({ location }) => location)) + 1).fill(null);
  for (const { location, kind } of outputs) targets[location] = { format: `r16${kind}` };
  device.createRenderPipeline({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 4, attributes: inputs }] },
    fragment: code.includes('@fragment') ? { module, targets } : undefined,
    depthStencil: { format: 'depth24plus', depthCompare: 'always', depthWriteEnabled: true },
  });
}

/**
 * Two rules show only when the shader's resources are made.
 * @param {GPUDevice} device @param {Job} job @returns {void}
 */
function buildResources(device, { hasCubeArray, uniformBytes }) {
  if (hasCubeArray) {
    const texture = device.createTexture({ size: [1, 1, 12], format: 'r8unorm', usage: GPUTextureUsage.TEXTURE_BINDING });
    texture.createView({ dimension: 'cube-array' });
  }
  const layout = device.createBindGroupLayout({ entries: [{ binding: 0, visibility: GPUShaderStage.FRAGMENT, buffer: {} }] });
  const buffer = device.createBuffer({ size: uniformBytes, usage: GPUBufferUsage.UNIFORM });
  device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
}

const [jobsPath, verdictsPath] = process.argv.slice(2);
/** @type {Job[]} */
const jobs = JSON.parse(await readFile(jobsPath, 'utf8'));
/** @type {(string | null)[][]} */
const verdicts = jobs.map(() => []);
const dawn = create(['backend=null']);

for (const featureLevel of ['core', 'compatibility']) {
  const device = await (await dawn.requestAdapter({ featureLevel }))?.requestDevice();
  if (device?.features.has('core-features-and-limits') !== (featureLevel === 'core')) {
    throw new Error(`there is no ${featureLevel} device`);
  }
  for (const [index, job] of jobs.entries()) {
    device.pushErrorScope('validation');
    buildPipeline(device, job);
    buildResources(device, job);
    verdicts[index].push((await device.popErrorScope())?.message ?? null);
  }
}
await writeFile(verdictsPath, JSON.stringify(verdicts));
// Dawn's devices keep Node.js running.
process.exit(dawn ? 0 : 1);
