// Has the browser decode PNG, JPEG and WebP files to the texels that they hold. A canvas would multiply colour by alpha
// and may add noise against fingerprinting, so the texels are read through a `VideoFrame`.

/** A PNG of four texels, with colour under little alpha and a gamma of 1. A browser must return them unchanged. */
const PROBE_FILE =
  "iVBORw0KGgoAAAANSUhEUgAAAAQAAAABCAYAAAD5PA/NAAAABGdBTUEAAYagMeiWXwAAABlJREFUeNpjOJFixHAymZ2Zt+lXQ5SN3H8AMuAGUULcfRUAAAAASUVORK5CYII=";
const PROBE_TEXELS = [200, 100, 50, 0, 201, 99, 7, 3, 13, 130, 250, 128, 90, 60, 30, 255];

const PNG_BIT_DEPTH = 24;

/** @type {Promise<boolean> | undefined} */
let isExact;

/**
 * Garbles the name of a file's EXIF block. glTF ignores its orientation, and no option makes a browser do so.
 * @param {Uint8Array} file
 */
function hideExif(file) {
  const view = new DataView(file.buffer, file.byteOffset);
  const hide = (/** @type {number} */ at, /** @type {string} */ name) => {
    if (String.fromCharCode(...file.subarray(at, at + 4)) === name) file[at + 1]++;
  };
  if (file[0] === 0xff) {
    const startOfScan = 0xda;
    for (let at = 2; at + 8 < file.length && file[at] === 0xff && file[at + 1] !== startOfScan; ) {
      if (file[at + 1] === 0xe1) hide(at + 4, "Exif");
      at += file[at + 1] === 0xff ? 1 : 2 + view.getUint16(at + 2);
    }
  } else if (file[0] === 0x89) {
    for (let at = 8; at + 8 < file.length; at += 12 + view.getUint32(at)) hide(at + 4, "eXIf");
  } else {
    for (let at = 12; at + 8 < file.length; at += 8 + Math.ceil(view.getUint32(at + 4, true) / 2) * 2) hide(at, "EXIF");
  }
}

/** @param {Uint8Array<ArrayBuffer>} file */
async function texelsOf(file) {
  hideExif(file);
  const bitmap = await createImageBitmap(new Blob([file]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  const frame = new VideoFrame(bitmap, { timestamp: 0 });
  try {
    const [format, texels] = [frame.format ?? "", new Uint8Array(4 * bitmap.width * bitmap.height)];
    if (!/^(RGB|BGR)[AX]$/.test(format)) throw new Error(`the frame is ${format}`);
    await frame.copyTo(texels);
    const [words, opaque] = [new Uint32Array(texels.buffer), format.endsWith("X") ? 0xff000000 : 0];
    const isSwapped = format.startsWith("B");
    for (let index = 0; index < words.length; index++) {
      const word = words[index] | opaque;
      words[index] = isSwapped ? (word & 0xff00ff00) | ((word & 0xff) << 16) | ((word >> 16) & 0xff) : word;
    }
    return texels;
  } finally {
    frame.close();
    bitmap.close();
  }
}

/**
 * A file's RGBA texels, or nothing if the engine's own decoder must give them, or must say what is wrong.
 * @param {Uint8Array<ArrayBuffer>} file
 */
export async function decodeImage(file) {
  isExact ??= texelsOf(Uint8Array.from(atob(PROBE_FILE), (letter) => letter.charCodeAt(0))).then(
    (texels) => texels.join() === PROBE_TEXELS.join(),
    () => false,
  );
  // Browsers cut 16 bits to 8, where the engine rounds them.
  const isDeep = file[0] === 0x89 && file[PNG_BIT_DEPTH] === 16;
  return !isDeep && (await isExact) ? texelsOf(file).catch(() => undefined) : undefined;
}
