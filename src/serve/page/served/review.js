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

export class Review {
  /** @type {string[]} The keys of the next rows, the likeliest first. */
  queue = [];
  /** @type {Set<string>} */
  skipped = new Set();
  /** @type {{ before: Case, step: string | null }[]} What was decided or skipped here, the latest last. */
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
    this.only = addressParams().get("row");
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
      /** @type {{ total: number, rows: string[] }} */
      const { total, rows } = await post("doubts", { list: this.list, except: [...this.skipped] });
      [this.left, this.queue] = [total, rows];
    }
    await this.open(this.queue[0]);
    // A choice for one row can settle others, and a colleague may have been quicker.
    if (this.shown?.decided_by === "person" || this.shown?.decided_by === "assistant") {
      this.queue = [];
      return this.advance();
    }
  }

  /** @param {string | undefined} row */
  async open(row) {
    this.shown = row ? await get("case", { row }) : null;
    this.found = null;
    this.words.value = this.shown?.keyword ?? "";
    this.render();
    this.body.querySelector("h2")?.focus({ preventScroll: true });
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /**
   * @param {Case} shown
   * @param {string} told
   * @param {string | null} step What undoes the choice, if it changed anything.
   */
  leave(shown, told, step = null) {
    this.history.push({ before: shown, step });
    this.queue = this.queue.filter((row) => row !== shown.row_key);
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
      if (this.history.at(-1)?.before !== shown) {
        const step = await this.send(shown, choice);
        const wording = option ? "page-chosen" : choice === "none" ? "page-chosen-none" : "page-withdrawn";
        this.leave(shown, t(wording, { keyword: shown.keyword, ...(option && { name: option.name ?? "" }) }), step);
        this.decided();
      }
      await this.advance();
    });
  }

  /**
   * A choice that is refused leaves the row on the screen as it is now, so that the next one is made on that.
   * @param {Case} shown
   * @param {Choice} choice
   * @returns {Promise<string | null>}
   */
  async send(shown, choice) {
    const found = (this.found ?? []).filter((option) => typeof choice === "object" && option.place_id === choice.place);
    const places = [...shown.seen.places, ...found.map((option) => [option.place_id, option.name])];
    try {
      return await post("decide", { row: shown.row_key, choice, seen: { ...shown.seen, places } });
    } catch (error) {
      /** @type {Case} */
      const now = await get("case", { row: shown.row_key }).catch(() => shown);
      if (JSON.stringify(now.seen) !== JSON.stringify(shown.seen)) await this.open(shown.row_key);
      throw error;
    }
  }

  skip() {
    const shown = this.shown;
    if (!shown || this.only) return;
    this.attempt(async () => {
      if (!this.skipped.has(shown.row_key)) this.leave(shown, t("page-skipped", { keyword: shown.keyword }));
      this.skipped.add(shown.row_key);
      await this.advance();
    });
  }

  undo() {
    const last = this.history.at(-1);
    if (!last) return;
    const { before, step } = last;
    this.attempt(async () => {
      const row = before.row_key;
      if (this.history.at(-1) === last) {
        if (step) await post("undo", step);
        this.skipped.delete(row);
        this.history.pop();
        this.queue.unshift(row);
        this.left += 1;
        const again = this.history.length > 0 && button([t("page-undo-earlier"), keyHint("U")], () => this.undo());
        fill(this.told, notice("", span("", t("page-undone", { keyword: before.keyword })), again));
        this.decided();
      }
      await this.open(row);
    });
  }

  /** @param {Case} shown */
  search(shown) {
    const words = this.words.value.trim();
    if (!words) return;
    this.attempt(async () => {
      /** @type {Option[]} */
      const found = await post("search", { row: shown.row_key, words });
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
        shown.has_decision && button(t("page-withdraw"), () => this.choose(null, "undo")),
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
