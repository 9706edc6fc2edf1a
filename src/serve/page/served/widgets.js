// Small parts that several screens use.

/** @import { Content } from "../components/dom.js" */
import { box, element, fill } from "../components/dom.js";
import { emptyNote, errorNote } from "../components/table.js";
import { t } from "../components/wording.js";

/** @type {(text: Content, href: string, className?: string) => HTMLAnchorElement} */
export const pageLink = (text, href, className = "") => element("a", { href, className }, text);

/** @type {(tone: string, ...parts: Content[]) => HTMLElement} */
export const notice = (tone, ...parts) => box(`notice ${tone}`, ...parts);

/**
 * Says that it is loading, then shows what `load` builds, or its error.
 * @param {() => Promise<Content>} load
 * @returns {HTMLElement}
 */
export function awaited(load) {
  const holder = box("");
  const attempt = async () => {
    fill(holder, element("section", { className: "waiting" }, emptyNote(t("page-loading"))));
    fill(holder, await load().catch((error) => errorNote(error, attempt)));
  };
  attempt();
  return holder;
}

/**
 * A button that cannot be pressed again while its work goes on.
 * @param {string} text
 * @param {() => Promise<unknown>} work
 * @param {{ problems: HTMLElement, className?: string, waiting?: string }} options `problems` is given any error.
 * @returns {HTMLButtonElement}
 */
export function workButton(text, work, { problems, className = "", waiting = text }) {
  const made = element("button", { type: "button", className }, text);
  made.onclick = async () => {
    Object.assign(made, { disabled: true, textContent: waiting });
    fill(problems);
    await work().catch((error) => fill(problems, errorNote(error)));
    Object.assign(made, { disabled: false, textContent: text });
  };
  return made;
}

/**
 * Rebuilds `holder` only when `data` has changed, so that polling takes nobody's focus or selection away.
 * @param {HTMLElement} holder
 * @param {unknown} data
 * @param {() => Content} build
 */
export function refill(holder, data, build) {
  const shown = JSON.stringify(data);
  if (shownData.get(holder) === shown) return;
  shownData.set(holder, shown);
  fill(holder, build());
}

/** @type {WeakMap<HTMLElement, string>} */
const shownData = new WeakMap();
