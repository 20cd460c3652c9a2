// npm install; node build.mjs FOLDER   writes each peer's page, bundled as its users would ship it, and the least program of each.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { build as split } from "rolldown";

const [site] = process.argv.slice(2);
const style = "<style>body{margin:0;overflow:hidden}canvas{display:block;width:100vw;height:100vh}</style>";

mkdirSync(`${site}/decoders`, { recursive: true });
for (const source of ["three", "playcanvas", "babylon", "lite"].flatMap((peer) => [peer, `least/${peer}`])) {
  const [name, input] = [source.replace("/", "-"), { main: `./${source}.js` }];
  writeFileSync(
    `${site}/${name}.html`,
    `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">${style}<canvas></canvas><script type="module" src="${name}/main.js"></script>\n`,
  );
  // Both Babylons import features as they need them, so they are split as Vite would.
  if (/babylon|lite/.test(name))
    await split({
      input,
      resolve: { conditionNames: ["babylon-lite-rh", "import", "browser", "default"] },
      output: { dir: `${site}/${name}`, minify: true, comments: false },
    });
  else
    await build({
      entryPoints: input,
      outdir: `${site}/${name}`,
      bundle: true,
      minify: true,
      format: "esm",
      legalComments: "none",
      external: ["node:*"],
    });
}

// Every peer gets the same decoders, under the names that it asks for.
const libs = "three/examples/jsm/libs";
for (const [from, ...names] of [
  [`${libs}/draco/gltf/draco_wasm_wrapper.js`, "draco_decoder.js", "draco_wasm_wrapper_gltf.js"],
  [`${libs}/draco/gltf/draco_decoder.wasm`, "draco_decoder.wasm", "draco_decoder_gltf.wasm"],
  [`${libs}/basis/basis_transcoder.js`, "basis_transcoder.js"],
  [`${libs}/basis/basis_transcoder.wasm`, "basis_transcoder.wasm"],
  [`${libs}/meshopt_decoder.module.js`, "meshopt_decoder.mjs"],
  ["@babylonjs/core/assets/meshopt/meshopt_decoder.js", "meshopt_decoder.js"],
])
  for (const name of names) cpSync(`node_modules/${from}`, `${site}/decoders/${name}`);
