// Small parts that several screens use.

/** @import { Content } from "../components/dom.js" */
import { box, element, fill, small, span } from "../components/dom.js";
import { emptyNote, errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { tabHref } from "./api.js";

/** @type {(text: Content, href: string, className?: string) => HTMLAnchorElement} */
export const pageLink = (text, href, className = "") => element("a", { href, className }, text);

/**
 * A link to a tab of the list on show. It follows the filters, which change the address without rebuilding the screen.
 * @param {Content} text
 * @param {{ tab: string, row?: string, className?: string }} to
 * @returns {HTMLAnchorElement}
 */
export function tabLink(text, { tab, row, className }) {
  const made = pageLink(text, tabHref(tab, row), className);
  for (const kind of ["pointerdown", "focus", "click"])
    made.addEventListener(kind, () => (made.href = tabHref(tab, row)));
  return made;
}

/** @type {(title: string, control: HTMLElement, hint?: string) => HTMLElement} */
export const field = (title, control, hint) =>
  element("label", { className: "field" }, span("", title), control, small(hint));

/**
 * @param {string} id
 * @param {string[][]} options Each value and its text.
 * @param {string | null} value
 * @param {(value: string | null) => void} chosen
 * @returns {HTMLSelectElement}
 */
export function dropdown(id, options, value, chosen) {
  const all = options.map(([code, text]) => new Option(text, code, false, code === (value ?? "")));
  const select = element("select", { id }, all);
  select.onchange = () => chosen(select.value || null);
  return select;
}

/**
 * @param {string} className
 * @param {() => unknown} submitted
 * @param {...Content} parts
 * @returns {HTMLFormElement}
 */
export function form(className, submitted, ...parts) {
  const made = element("form", { className }, ...parts);
  made.onsubmit = (event) => {
    event.preventDefault();
    submitted();
  };
  return made;
}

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
 * @param {{ problems: HTMLElement, id?: string, className?: string, waiting?: string }} options `problems` is given any error.
 * @returns {HTMLButtonElement}
 */
export function workButton(text, work, { problems, id = "", className = "", waiting = text }) {
  const made = element("button", { type: "button", id, className }, text);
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
  const focused = holder.contains(document.activeElement) && document.activeElement?.id;
  fill(holder, build());
  if (focused) document.getElementById(focused)?.focus();
}

/** @type {WeakMap<HTMLElement, string>} */
const shownData = new WeakMap();
