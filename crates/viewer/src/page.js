// @ts-check
// What the viewer asks of its page. `page.rs` and `app/chooser.rs` declare these functions.

/** The files reach the viewer as a drop. */
export function chooseFiles() {
  // A filter would hide glTF files on phones that know no type for them. Safari reports only to an input in the page.
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  input.oncancel = () => input.remove();
  input.onchange = () => {
    const dataTransfer = new DataTransfer();
    for (const file of input.files ?? []) dataTransfer.items.add(file);
    document.querySelector("canvas")?.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
    input.remove();
  };
  document.body.append(input);
  input.click();
}

/**
 * Until the first frame, only the page can say what is downloading, and offer a way out.
 * @param {string} name
 */
export function showFirstDownload(name) {
  const address = new URL(location.href);
  for (const item of ["show", "env", "animation", "camera", "variant", "scene"]) address.searchParams.delete(item);
  const cancel = Object.assign(document.createElement("a"), { href: address.href, textContent: "Cancel" });
  document.querySelector("[role=status]")?.replaceChildren(`Loading ${name}… `, cancel);
}

/**
 * Shows the doctor's report in place of the viewer.
 * @param {string} text
 * @param {boolean} isFinished
 */
export function showReport(text, isFinished) {
  const report = Object.assign(document.createElement("pre"), { textContent: isFinished ? text : `Testing…\n\n${text}` });
  report.style.cssText = "margin: 1rem; font-size: min(1rem, 2.6vw); overflow-x: auto";
  document.body.replaceChildren(report);
  if (!isFinished) return;
  report.append(`\n${navigator.userAgent}`);
  const copy = Object.assign(document.createElement("button"), { textContent: "Copy the report" });
  copy.style.cssText = "margin: 1rem 1rem 0; padding: 0.75rem; font-size: 1rem";
  copy.onclick = () => {
    // A page that is not secure has no clipboard, and there the selection can be copied.
    getSelection()?.selectAllChildren(report);
    navigator.clipboard?.writeText(report.textContent ?? "");
  };
  report.before(copy);
}
