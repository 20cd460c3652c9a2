// @ts-check

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} png
 */
export function download(name, png) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
