// Settling doubts one at a time, or correcting one match.

/** @import { Content } from "../components/dom.js" */
/** @import { Case, Option, Setup } from "./api.js" */
import { addressParams, box, button, element, fill, span } from "../components/dom.js";
import { PlaceMap } from "../components/map.js";
import { emptyNote, errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { get, hrefOf, post } from "./api.js";
import { OPTION_KEYS, keyHint, mapNote, optionCard, pinsOf, rowCard } from "./case.js";
import { notice, pageLink } from "./widgets.js";

/** @typedef {{ place: string } | "none" | "undo"} Choice */

/** @type {(shown: Case) => Choice} What puts a case back as it is. */
const choiceInForce = ({ decided_by: by, place_id: place }) => (by !== "person" ? "undo" : place ? { place } : "none");

export class Review {
  /** @type {string[]} The next lookups, the likeliest first. */
  queue = [];
  /** @type {Set<string>} */
  skipped = new Set();
  /** @type {Case[]} Each as it was before it was decided or skipped, the latest last. */
  history = [];
  /** @type {Case | null} */
  shown = null;
  /** @type {Option[] | null} What a search for another place found. */
  found = null;
  left = 0;
  isBusy = false;

  /**
   * @param {string} list
   * @param {Setup} setup
   * @param {AbortSignal} signal
   * @param {() => void} decided
   */
  constructor(list, setup, signal, decided) {
    this.list = list;
    this.decided = decided;
    /** Set when one row is being corrected. */
    this.only = addressParams().get("lookup");
    this.map = new PlaceMap(setup.tiles);
    this.told = element("div", { className: "told", role: "status" }, notice("neutral", t("page-review-hint")));
    this.problems = box("");
    this.body = box("", emptyNote(t("page-loading")));
    this.words = element("input", {
      id: "other-place",
      type: "search",
      ariaLabel: t("page-search-other"),
      autocomplete: "off",
    });
    this.root = box("", this.told, this.problems, this.body);
    // The second click of a double click would land on the next row's candidate.
    this.root.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
    addEventListener("keydown", (event) => this.press(event), { signal });
    this.attempt(() => this.advance());
  }

  /** A run may have brought new doubts. */
  refresh() {
    if (!this.shown) this.attempt(() => this.advance());
  }

  /**
   * One step at a time, so that a second key press cannot decide a row that the reader has not seen.
   * @param {() => Promise<void>} step
   */
  async attempt(step) {
    if (this.isBusy) return;
    [this.isBusy, this.body.ariaBusy] = [true, "true"];
    fill(this.problems);
    await step().catch((error) => {
      fill(
        this.problems,
        errorNote(error, () => this.attempt(step)),
      );
      this.problems.scrollIntoView({ block: "nearest" });
    });
    [this.isBusy, this.body.ariaBusy] = [false, "false"];
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.target === this.words && event.key === "Escape") this.words.blur();
    const isTyping = event.target instanceof HTMLInputElement;
    if (isTyping || event.repeat || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const option = this.options()[OPTION_KEYS.indexOf(event.key.toUpperCase())];
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      0: () => this.choose(null),
      s: () => this.skip(),
      u: () => this.undo(),
      "/": () => this.words.select(),
    };
    const action = option ? () => this.choose(option) : actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @type {() => Option[]} */
  options = () => [...(this.shown?.candidates ?? []), ...(this.found ?? [])];

  /** @returns {Promise<void>} */
  async advance() {
    if (this.only) return this.open(this.only);
    if (this.queue.length === 0) {
      /** @type {{ total: number, lookups: string[] }} */
      const { total, lookups } = await post("doubts", { list: this.list, except: [...this.skipped] });
      [this.left, this.queue] = [total, lookups];
    }
    return this.open(this.queue[0]);
  }

  /** @param {string | undefined} lookup */
  async open(lookup) {
    this.shown = lookup ? await get("case", { list: this.list, lookup }) : null;
    this.found = null;
    this.words.value = this.shown?.keyword ?? "";
    this.render();
    this.body.querySelector("h2")?.focus({ preventScroll: true });
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /**
   * @param {Case} shown
   * @param {string} told
   */
  leave(shown, told) {
    this.history.push(shown);
    this.queue = this.queue.filter((lookup) => lookup !== shown.lookup_id);
    this.left -= 1;
    fill(
      this.told,
      notice(
        "matched",
        span("", told),
        Object.assign(
          button([t("page-undo"), keyHint("U")], () => this.undo()),
          { id: "undo" },
        ),
      ),
    );
  }

  /**
   * @param {Option | null} option Null is none of them.
   * @param {Choice} [choice]
   */
  choose(option, choice = option ? { place: option.place_id } : "none") {
    const shown = this.shown;
    if (!shown) return;
    this.attempt(async () => {
      // A retry after the next case failed to load must not count this one twice.
      if (this.history.at(-1) !== shown) {
        await post("decide", { lookup: shown.lookup_id, choice });
        const wording = option ? "page-chosen" : choice === "none" ? "page-chosen-none" : "page-withdrawn";
        this.leave(shown, t(wording, { keyword: shown.keyword, ...(option && { name: option.name ?? "" }) }));
        this.decided();
      }
      await this.advance();
    });
  }

  skip() {
    const shown = this.shown;
    if (!shown || this.only) return;
    this.attempt(async () => {
      if (!this.skipped.has(shown.lookup_id)) this.leave(shown, t("page-skipped", { keyword: shown.keyword }));
      this.skipped.add(shown.lookup_id);
      await this.advance();
    });
  }

  undo() {
    const before = this.history.at(-1);
    if (!before) return;
    this.attempt(async () => {
      const lookup = before.lookup_id;
      if (this.history.at(-1) === before) {
        if (!this.skipped.delete(lookup)) await post("decide", { lookup, choice: choiceInForce(before) });
        this.history.pop();
        this.queue.unshift(lookup);
        this.left += 1;
        const again = this.history.length > 0 && button([t("page-undo-earlier"), keyHint("U")], () => this.undo());
        fill(this.told, notice("", span("", t("page-undone", { keyword: before.keyword })), again));
        this.decided();
      }
      await this.open(lookup);
    });
  }

  /** @param {Case} shown */
  search(shown) {
    const words = this.words.value.trim();
    if (!words) return;
    this.attempt(async () => {
      /** @type {Option[]} */
      const found = await post("search", { lookup: shown.lookup_id, words });
      this.found = found.filter(
        (option) => !shown.candidates.some((candidate) => candidate.place_id === option.place_id),
      );
      this.render();
      this.body.querySelector(".found")?.scrollIntoView({ block: "nearest" });
    });
  }

  /** @returns {Content} */
  finished() {
    const revisit = () =>
      this.attempt(async () => {
        this.skipped.clear();
        this.history = [];
        fill(this.told, notice("neutral", t("page-review-hint")));
        await this.advance();
      });
    return element(
      "section",
      { className: "finished" },
      element(
        "h2",
        { tabIndex: -1 },
        this.skipped.size > 0 ? t("page-only-skipped", { count: this.skipped.size }) : t("page-no-doubts"),
      ),
      element("p", { className: "muted" }, t("page-finished-hint")),
      box(
        "actions",
        this.skipped.size > 0 && button(t("page-revisit"), revisit),
        pageLink(t("page-see-results"), hrefOf({ list: this.list }), "button primary"),
      ),
    );
  }

  render() {
    const shown = this.shown;
    if (!shown) return fill(this.body, this.finished());
    const cards = this.options().map((option, index) =>
      optionCard(shown, option, OPTION_KEYS[index], () => this.choose(option)),
    );
    const found = cards.splice(shown.candidates.length);
    const search = element(
      "form",
      { className: "other" },
      this.words,
      element("button", {}, t("page-search-other"), keyHint("/")),
    );
    search.onsubmit = (event) => {
      event.preventDefault();
      this.search(shown);
    };
    const choices = element(
      "section",
      { className: "choices" },
      box(
        "between",
        element("h3", {}, t("page-which")),
        !this.only && span("muted", t("page-doubts-left", { count: this.left })),
      ),
      cards.length > 0 ? element("ol", { className: "options" }, cards) : emptyNote(t("page-no-candidates")),
      box(
        "actions sticky",
        Object.assign(
          button([t("page-none"), keyHint("0")], () => this.choose(null)),
          { id: "none" },
        ),
        this.only
          ? button(t("page-back"), () => history.back())
          : Object.assign(
              button([t("page-skip"), keyHint("S")], () => this.skip()),
              { id: "skip" },
            ),
        shown.decided_by === "person" && button(t("page-withdraw"), () => this.choose(null, "undo")),
        cards.length > 0 && span("muted keys", t("page-keys")),
      ),
      search,
      this.found &&
        box(
          "found",
          found.length > 0 ? element("ol", { className: "options" }, found) : emptyNote(t("page-nothing-else-found")),
        ),
    );
    const row = box("subject", rowCard(shown), box("where", this.map.root, mapNote(shown)));
    fill(this.body, box("case", row, choices));
    this.map.show(this.options(), { pins: pinsOf(shown, this.options()) });
  }
}
