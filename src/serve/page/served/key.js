// The first start: the sample data, or an Amap key.

import { box, element, small } from "../components/dom.js";
import { t } from "../components/wording.js";
import { hrefOf, post } from "./api.js";
import { form, notice, workButton } from "./widgets.js";

/**
 * @param {boolean} isLocal Whether this browser is on the server's machine.
 * @param {() => void} saved
 * @returns {HTMLElement}
 */
export function keyForm(isLocal, saved) {
  if (!isLocal) return notice("neutral", t("page-key-elsewhere"));
  const problems = box("");
  const input = element("input", {
    id: "key",
    type: "password",
    autocomplete: "off",
    placeholder: t("page-key"),
    ariaLabel: t("page-key"),
  });
  const check = async () => {
    await post("key", input.value);
    input.value = "";
    saved();
  };
  const save = workButton(t("page-key-save"), check, { problems, id: "save-key", waiting: t("page-key-checking") });
  return box(
    "",
    form("other", () => save.click(), input, save),
    small(t("page-key-hint")),
    problems,
  );
}

/**
 * @param {boolean} isLocal
 * @param {() => void} saved
 * @returns {HTMLElement}
 */
export function firstStart(isLocal, saved) {
  const problems = box("");
  const trySample = async () => (location.hash = hrefOf({ upload: await post("sample", null) }));
  const sample = workButton(t("page-try-sample"), trySample, { problems, id: "sample", className: "primary" });
  return element(
    "section",
    { id: "first-start" },
    element("h2", {}, t("page-no-key")),
    box(
      "pair",
      box(
        "",
        element("h3", {}, t("page-sample-title")),
        element("p", { className: "muted" }, t("page-sample-about")),
        sample,
        problems,
      ),
      box("", element("h3", {}, t("page-key-title")), keyForm(isLocal, saved)),
    ),
  );
}
