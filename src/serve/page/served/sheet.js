// A filled decision sheet that was dropped in.

/** @import { Setup } from "./api.js" */
import { addressParams, box, element, fill } from "../components/dom.js";
import { t } from "../components/wording.js";
import { hrefOf, post } from "./api.js";
import { onDrop, openFile, warnings } from "./files.js";
import { ownName } from "./name.js";
import { awaited, notice, pageLink, workButton } from "./widgets.js";

/**
 * @param {string} upload
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function sheetScreen(upload, setup, signal) {
  const [list, outcome, problems] = [addressParams().get("update"), element("section", { id: "imported" }), box("")];
  onDrop((files) => openFile(files, setup, list), signal);
  const read = async (/** @type {boolean} */ overwrite) => {
    const by = await ownName();
    if (by === null) throw new Error(t("page-name-needed"));
    /** @type {[summary: string, refused: string[]]} */
    const [summary, refused] = await post("import", { upload, overwrite, by });
    const again =
      !overwrite &&
      refused.length > 0 &&
      workButton(t("page-overwrite"), () => read(true), { problems, id: "overwrite" });
    const back = pageLink(
      t(list ? "page-see-results" : "page-all-lists"),
      hrefOf(list ? { list } : {}),
      "button primary",
    );
    fill(outcome, notice("matched", summary), warnings(refused), problems, box("actions", back, again));
    return outcome;
  };
  return [box("heading", element("h1", {}, t("page-sheet-title"))), awaited(() => read(false))];
}
