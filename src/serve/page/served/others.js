// Searching for a place that is not among a row's candidates, a page at a time.

/** @import { Case, Option } from "./api.js" */
import { box, button, element, fill, span } from "../components/dom.js";
import { emptyNote, errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { post } from "./api.js";
import { keyHint } from "./case.js";
import { form, notice } from "./widgets.js";

export class Others {
  /** @type {Option[]} */
  found = [];
  /** @type {Case | null} */
  shown = null;
  request = new AbortController();

  /** @param {() => void} changed Called when `found` has. */
  constructor(changed) {
    this.changed = changed;
    // It stays in the document, so that what is typed after a search is still text.
    this.words = element("input", {
      id: "other-place",
      type: "search",
      ariaLabel: t("page-search-other"),
      autocomplete: "off",
    });
    this.list = element("ol", { className: "options" });
    this.state = element("div", { role: "status" });
    const submit = element("button", {}, t("page-search-other"), keyHint("/"));
    this.root = box(
      "",
      form("other", () => this.search(this.words.value.trim(), 0), this.words, submit),
      box("found", this.list, this.state),
    );
  }

  /** @param {Case | null} shown */
  reset(shown) {
    this.request.abort();
    [this.shown, this.found, this.words.value] = [shown, [], shown?.keyword ?? ""];
    fill(this.state, shown && shown.candidates.length > 1 && this.moreButton(t("page-all-branches"), shown.keyword, 0));
  }

  /** @type {(text: string, words: string, page: number) => HTMLElement} */
  moreButton = (text, words, page) =>
    Object.assign(
      button(text, () => this.search(words, page), "plain"),
      { id: "more-places" },
    );

  /**
   * @param {string} words
   * @param {number} page From 0.
   */
  async search(words, page) {
    const shown = this.shown;
    if (!shown || !words) return;
    this.request.abort();
    const request = (this.request = new AbortController());
    const cancel = () => {
      request.abort();
      fill(this.state);
    };
    fill(
      this.state,
      notice(
        "running",
        span("", element("i", { className: "spinner" }), t("page-searching")),
        button(t("page-cancel"), cancel),
      ),
    );
    try {
      /** @type {{ places: Option[], has_more: boolean }} */
      const { places, has_more: hasMore } = await post(
        "search",
        { row: shown.row_key, words, page },
        { signal: request.signal },
      );
      const kept = page === 0 ? [] : this.found;
      const known = new Set([...shown.candidates, ...kept].map((option) => option.place_id));
      this.found = [...kept, ...places.filter((option) => !known.has(option.place_id))];
      const nothing = this.found.length === 0 && emptyNote(t("page-nothing-else-found"));
      fill(this.state, hasMore ? this.moreButton(t("page-more-places"), words, page + 1) : nothing);
      this.changed();
      if (page === 0) this.list.firstElementChild?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!request.signal.aborted)
        fill(
          this.state,
          errorNote(error, () => this.search(words, page)),
        );
    }
  }
}
