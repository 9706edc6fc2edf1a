// Taking files, by a button or by a drop anywhere on the page.

/** @import { Content } from "../components/dom.js" */
/** @import { Setup } from "./api.js" */
import { box, element, fill, span } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { call, hrefOf } from "./api.js";
import { notice } from "./widgets.js";

/** @typedef {{ id: string, is_sheet: boolean, name: string }} Uploaded */

/** Says how an upload stands, on whatever screen. */
export const uploadNote = element("div", { role: "status" });
let isUploading = false;

/**
 * @param {File[]} files
 * @param {Setup} setup
 * @returns {Promise<Uploaded | null>} Null if it was not taken, which the reader has then been told.
 */
export async function upload(files, { upload_megabytes: megabytes }) {
  const [file] = files;
  if (!file) return null;
  if (files.length > 1 || isUploading) {
    uploadNote.append(errorNote(t("page-one-file")));
    return null;
  }
  isUploading = true;
  const progress = notice(
    "running",
    span("", element("i", { className: "spinner" }), t("page-uploading", { name: file.name })),
  );
  fill(uploadNote, progress);
  try {
    if (file.size > megabytes * 2 ** 20) throw new Error(t("page-too-large", { megabytes }));
    const query = new URLSearchParams({ name: file.name, modified: `${Math.max(file.lastModified, 0)}` });
    return { ...(await (await call(`uploads?${query}`, { method: "POST", body: file })).json()), name: file.name };
  } catch (error) {
    uploadNote.append(errorNote(error));
    return null;
  } finally {
    progress.remove();
    isUploading = false;
  }
}

/**
 * Goes on to what a file is for: a decision sheet is read, and anything else previewed as a list.
 * @param {File[]} files
 * @param {Setup} setup
 * @param {string | null} [list] The one that it is to update.
 */
export async function openFile(files, setup, list) {
  const sent = await upload(files, setup);
  if (!sent) return;
  location.hash = hrefOf({ [sent.is_sheet ? "sheet" : "upload"]: sent.id, ...(list && { update: list }) });
}

/**
 * @param {string} className
 * @param {(files: File[]) => unknown} take
 * @param {...Content} parts
 * @returns {HTMLElement}
 */
export function filePicker(className, take, ...parts) {
  const input = element("input", { type: "file", className: "unseen", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt" });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    take(files);
  };
  return element("label", { className: `picker ${className}` }, ...parts, input);
}

/**
 * @param {(files: File[]) => unknown} take
 * @param {AbortSignal} signal
 */
export function onDrop(take, signal) {
  addEventListener("dragover", () => document.body.classList.add("dragging"), { signal });
  for (const kind of ["dragleave", "drop"])
    addEventListener(kind, () => document.body.classList.remove("dragging"), { signal });
  addEventListener("drop", (event) => take([...(event.dataTransfer?.files ?? [])]), { signal });
}

/** @type {(notes: string[]) => HTMLElement} */
export const warnings = (notes) =>
  box(
    "",
    notes.map((note) => notice("ambiguous", note)),
  );
