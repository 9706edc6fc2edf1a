// Checking a random sample of automatic matches, in the same view as deciding.

/** @import { Setup } from "./api.js" */
/** @import { Tab } from "./tabs.js" */
import { box, element, fill, joined, small } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { localTime, t } from "../components/wording.js";
import { get, post } from "./api.js";
import { Review } from "./review.js";
import { field, workButton } from "./widgets.js";

const USUAL_SIZE = 100;

/**
 * @param {string} list
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {Tab}
 */
export function auditTab(list, setup, signal) {
  const [result, problems, checking] = [element("div", { id: "audit-result" }), box(""), box("")];
  const size = element("input", { id: "sample-size", type: "number", min: "1", max: "9999", value: `${USUAL_SIZE}` });
  const summary = element("summary", {}, t("page-draw-again"));
  const drawing = element("details", {}, summary);
  /** @type {Review | undefined} */
  let review;
  const show = async () => {
    try {
      /** @type {{ drawn_at: string | null, message: string }} */
      const { drawn_at: drawnAt, message } = await get("audit", { list });
      const drawn = drawnAt && t("page-drawn-at", { time: localTime(drawnAt) });
      fill(result, element("p", {}, drawn ? message : t("page-audit-about")), small(joined(drawn)));
      summary.hidden = !drawn;
      drawing.open ||= !drawn;
      if (drawn && !review) fill(checking, (review = new Review({ list, queue: "audit" }, setup, signal, show)).root);
    } catch (error) {
      fill(problems, errorNote(error, show));
    }
  };
  const draw = async () => {
    if (!size.reportValidity() || !size.value) return;
    await post("audit", { list, size: Number(size.value) });
    drawing.open = false;
    review?.startAgain();
    await show();
  };
  const start = workButton(t("page-draw"), draw, { problems, id: "draw", className: "primary" });
  drawing.append(box("fields ends", field(t("page-sample-size"), size), start));
  show();
  return {
    root: box("", element("section", {}, result, drawing, problems), checking),
    refresh: () => review?.refresh(),
  };
}
