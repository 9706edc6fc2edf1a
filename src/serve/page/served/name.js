// Who is deciding. The browser asks once, and remembers.

import { box, button, element } from "../components/dom.js";
import { t } from "../components/wording.js";
import { field, form } from "./widgets.js";

const LONGEST_NAME = 60;

/** @type {() => string | null} */
const knownName = () => localStorage.getItem("name");

/** @returns {Promise<string | null>} Null if the reader would not say. */
function askName() {
  const input = element("input", { id: "own-name", required: true, maxLength: LONGEST_NAME, value: knownName() ?? "" });
  const dialog = element("dialog", { ariaLabel: t("page-your-name") });
  const save = () => {
    if (!input.value.trim()) return;
    localStorage.setItem("name", input.value.trim());
    dispatchEvent(new Event("named"));
    dialog.close();
  };
  const cancel = button(t("page-cancel"), () => dialog.close());
  const actions = box("actions", element("button", { className: "primary" }, t("page-save")), cancel);
  dialog.append(form("", save, field(t("page-your-name"), input, t("page-your-name-hint")), actions));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(knownName());
    };
  });
}

/** @type {() => Promise<string | null>} */
export const ownName = async () => knownName() ?? askName();

/** @returns {HTMLElement} Shows the name once there is one, and lets it be changed. */
export function nameButton() {
  const made = Object.assign(button("", askName, "plain who"), { title: t("page-change-name") });
  const show = () => Object.assign(made, { textContent: knownName(), hidden: knownName() === null });
  addEventListener("named", show);
  return show();
}
