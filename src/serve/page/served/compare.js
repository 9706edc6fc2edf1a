// Comparing two lists, or finding the duplicates in one. Neither needs a key.

/** @import { ListState, Setup } from "./api.js" */
/** @import { Choices } from "./columns.js" */
import { box, element, fill } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { get, post, saveWorkbook } from "./api.js";
import { defaultsForm, readingForm } from "./columns.js";
import { filePicker, onDrop, upload, warnings } from "./files.js";
import { awaited, dropdown, field, notice, refill, workButton } from "./widgets.js";

/** A file with how it is read, or a stored list. */
class Side {
  /** @type {{ list: string } | { upload: [id: string, choices: Choices] } | null} */
  chosen = null;

  /**
   * @param {string} letter
   * @param {ListState[]} lists
   * @param {Setup} setup
   */
  constructor(letter, lists, setup) {
    this.prefix = `${letter.toLowerCase() || "a"}-`;
    this.setup = setup;
    this.details = box("");
    const options = [["", "—"], ...lists.map(({ name, title }) => [name, title])];
    this.stored = dropdown(`${this.prefix}list`, options, null, (list) => {
      this.chosen = list ? { list } : null;
      fill(this.details);
    });
    const picker = filePicker("button", (files) => this.take(files), t("page-choose-file"));
    this.root = element(
      "section",
      { id: `${this.prefix}side` },
      element("h2", {}, letter ? t("page-side", { letter }) : t("page-list")),
      box("fields ends", picker, lists.length > 0 && field(t("page-or-stored-list"), this.stored)),
      this.details,
    );
  }

  /** @param {File[]} files */
  async take(files) {
    const sent = await upload(files, this.setup);
    if (!sent) return;
    /** @type {Choices} */
    const choices = {};
    const reading = box("");
    [this.chosen, this.stored.value] = [{ upload: [sent.id, choices] }, ""];
    let latestRequest = 0;
    const change = async (/** @type {Choices} */ changes) => {
      const request = ++latestRequest;
      try {
        const contents = await post("contents", [sent.id, Object.assign(choices, changes)]);
        if (request === latestRequest)
          refill(reading, request, () => readingForm(contents, choices, change, this.prefix));
      } catch (error) {
        fill(
          reading,
          errorNote(error, () => change({})),
        );
      }
    };
    const defaults = defaultsForm(choices, (changes) => Object.assign(choices, changes), this.prefix);
    fill(this.details, element("h3", {}, sent.name), reading, defaults);
    await change({});
  }
}

/**
 * @param {1 | 2} count Of sides.
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function compareScreen(count, setup, signal) {
  const [title, about] =
    count === 2 ? [t("page-compare"), t("page-compare-about")] : [t("page-duplicates"), t("page-duplicates-about")];
  const body = awaited(async () => {
    /** @type {ListState[]} */
    const lists = (await get("home")).lists.filter((/** @type {ListState} */ list) => list.is_loaded);
    const sides = (count === 2 ? ["A", "B"] : [""]).map((letter) => new Side(letter, lists, setup));
    onDrop(async (files) => {
      if (files.length > count) return sides[0].take(files);
      for (const file of files) await (sides.find((side) => !side.chosen) ?? sides[count - 1]).take([file]);
    }, signal);
    const outcome = element("div", { id: "compared", role: "status" });
    const work = async () => {
      const chosen = sides.map((side) => side.chosen);
      if (chosen.includes(null)) throw new Error(t("page-side-missing"));
      const [summary, ...notes] = await saveWorkbook("compare", chosen, title);
      fill(outcome, notice("matched", summary), warnings(notes));
    };
    const options = { problems: outcome, id: "compare", className: "primary", waiting: t("page-comparing") };
    return [
      box(
        "pair",
        sides.map((side) => side.root),
      ),
      box("actions", workButton(t("page-compare-now"), work, options)),
      outcome,
    ];
  });
  return [box("heading", box("", element("h1", {}, title), element("p", { className: "muted" }, about))), body];
}
