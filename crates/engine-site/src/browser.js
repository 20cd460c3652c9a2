// @ts-check

/** The site whose folder of code this file is in. A page may have several. */
export function ownSite() {
  /** @type {{ folder: URL }[]} */
  const sites = /** @type {any} */ (globalThis).engineSites ?? [];
  return sites.find(({ folder }) => import.meta.url.startsWith(folder.href));
}
