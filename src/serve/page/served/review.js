// Settling doubts or checking a sample, one row at a time, or correcting one match. It shows only what the server has stored.

/** @import { Content } from "../components/dom.js" */
/** @import { Case, Option, Setup } from "./api.js" */
import { addressParams, addressWith, box, button, element, fill, span } from "../components/dom.js";
import { PlaceMap } from "../components/map.js";
import { emptyNote, errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { Refusal, get, poll, post } from "./api.js";
import { OPTION_KEYS, historyCard, keyHint, mapNote, optionCard, pinsOf, rowCard } from "./case.js";
import { ownName } from "./name.js";
import { Others } from "./others.js";
import { downloadButton } from "./tabs.js";
import { notice, pageLink, tabLink } from "./widgets.js";

/** @typedef {Option | "none" | "undo"} Choice */

/** The server gives no two tabs the same row. */
const TAB = `${Math.random()}`;
const HOLD_EVERY_MS = 20000;

/** @type {(id: string, text: string, key: string | null, press: () => unknown) => HTMLElement} */
const keyButton = (id, text, key, press) => Object.assign(button([text, key && keyHint(key)], press), { id });

export class Review {
  /** @type {Set<string>} */
  skipped = new Set();
  /** @type {{ before: Case, step: string | null }[]} What was decided or skipped here, the latest last. */
  steps = [];
  /** @type {Case | null} */
  shown = null;
  /** How many rows wait, and how many of those colleagues have open. */
  counts = { left: 0, held: 0 };
  isBusy = false;
  /** Skips that were asked for while a step was under way. */
  skipsAhead = 0;

  /**
   * @param {{ list: string, queue: "doubts" | "audit" }} rows
   * @param {Setup} setup
   * @param {AbortSignal} signal
   * @param {() => void} decided
   */
  constructor(rows, setup, signal, decided) {
    this.rows = rows;
    this.decided = decided;
    /** Set when one row is being corrected. */
    this.only = addressParams().get("row");
    this.map = new PlaceMap(setup.tiles, false);
    this.others = new Others(() => this.showOptions());
    this.told = element("div", { className: "told", role: "status" });
    this.problems = box("");
    this.card = box("");
    this.past = box("");
    this.mapNote = box("");
    this.ending = box("");
    this.left = span("muted");
    this.candidates = box("");
    this.withdraw = keyButton("withdraw", t("page-withdraw"), null, () => this.choose("undo"));
    const actions = box(
      "actions sticky",
      keyButton("none", t("page-none"), "0", () => this.choose("none")),
      this.only
        ? tabLink(t("page-back"), { tab: "results", className: "button" })
        : keyButton("skip", t("page-skip"), "S", () => this.skip()),
      this.withdraw,
      span("muted keys", t("page-keys")),
    );
    const question = element("h3", {}, t(rows.queue === "audit" ? "page-is-it-right" : "page-which"));
    const choices = element(
      "section",
      { className: "choices" },
      box("between", question, this.left),
      actions,
      this.candidates,
      this.others.root,
    );
    const subject = box("subject", this.card, box("where", this.map.root, this.mapNote), this.past);
    this.body = element("div", { className: "case", hidden: true }, subject, choices);
    this.root = box(
      "",
      this.told,
      this.problems,
      this.body,
      this.ending,
      rows.queue === "doubts" && !this.only && this.footer(),
    );
    // The second click of a double click would land on the next row's candidate.
    const guard = (/** @type {MouseEvent} */ event) =>
      event.detail > 1 && event.target instanceof Element && !event.target.closest("#skip") && event.stopPropagation();
    this.root.addEventListener("click", guard, { capture: true });
    addEventListener("keydown", (event) => this.press(event), { signal });
    const letGo = () => this.hold(null);
    addEventListener("pagehide", letGo, { signal });
    signal.addEventListener("abort", letGo);
    poll(signal, async () => {
      if (this.shown && !this.isBusy) await this.hold(this.shown.row_key);
      return HOLD_EVERY_MS;
    });
    this.startAgain();
  }

  /** @returns {HTMLElement} */
  footer() {
    const problems = box("");
    const decided = pageLink(
      t("page-see-decided"),
      `#${new URLSearchParams({ list: this.rows.list, status: "person" })}`,
      "button",
    );
    const sheet = downloadButton(t("page-download-doubts"), { list: this.rows.list }, "doubts", problems);
    return box("footer", box("actions", decided, sheet, span("muted", t("page-sheet-hint"))), problems);
  }

  /** @type {(row: string | null) => Promise<unknown>} A hold that is lost only risks a clash, which the server refuses. */
  hold = (row) => post("hold", { tab: TAB, row }, { keepalive: true }).catch(() => {});

  startAgain() {
    this.skipped.clear();
    this.steps = [];
    fill(this.told, notice("neutral", t(this.rows.queue === "audit" ? "page-audit-hint" : "page-review-hint")));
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
    [this.isBusy, this.root.ariaBusy] = [true, "true"];
    fill(this.problems);
    await step().catch((error) => {
      this.skipsAhead = 0;
      this.complain(errorNote(error, () => this.attempt(() => this.advance())));
    });
    [this.isBusy, this.root.ariaBusy] = [false, "false"];
    if (this.skipsAhead > 0) {
      this.skipsAhead -= 1;
      this.skip();
    }
  }

  /** @param {HTMLElement} note */
  complain(note) {
    fill(this.problems, note);
    this.problems.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { words } = this.others;
    if (event.target === words && event.key === "Escape" && !event.isComposing) {
      event.preventDefault();
      return this.card.querySelector("h2")?.focus({ preventScroll: true });
    }
    const isTyping =
      event.isComposing || (event.target instanceof Element && event.target.closest("input, select, dialog"));
    if (isTyping || event.repeat || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const option = this.options()[OPTION_KEYS.indexOf(event.key.toUpperCase())];
    const current = this.options().find(({ place_id: id }) => id === this.shown?.place_id);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      0: () => this.choose("none"),
      y: () => current && this.choose(current),
      s: () => this.skip(),
      u: () => this.undo(),
      "/": () => words.select(),
    };
    const action = option ? () => this.choose(option) : actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @type {() => Option[]} */
  options = () => [...(this.shown?.candidates ?? []), ...this.others.found];

  /** @returns {Promise<void>} */
  async advance() {
    if (this.only) return this.open(this.only);
    const { case: next, ...counts } = await this.unlessStale(
      post("next", { ...this.rows, tab: TAB, except: [...this.skipped] }),
    );
    this.counts = counts;
    this.show(next);
    if (!next) fill(this.ending, this.finished());
  }

  /** @param {string} row */
  async open(row) {
    this.show(await this.unlessStale(get("case", { row })));
    await this.hold(row);
  }

  /**
   * If the next row cannot be read, the last one leaves the screen, since it may no longer be as it is shown.
   * @template Reply
   * @param {Promise<Reply>} reading
   * @returns {Promise<Reply>}
   */
  unlessStale(reading) {
    return reading.catch((error) => {
      this.show(null);
      throw error;
    });
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  tell(text, tone) {
    const undo = this.steps.length > 0 && keyButton("undo", t("page-undo"), "U", () => this.undo());
    fill(this.told, notice(tone, span("", text), undo));
  }

  /** @param {Choice} choice */
  choose(choice) {
    const shown = this.shown;
    if (!shown) return;
    this.attempt(async () => {
      const by = await ownName();
      if (by === null) return;
      const { row_key: row, keyword, seen } = shown;
      const isPlace = typeof choice === "object";
      const isNew = isPlace && !seen.places.some(([id]) => id === choice.place_id);
      const places = isNew ? [...seen.places, [choice.place_id, choice.full_name]] : seen.places;
      let step;
      try {
        step = await post("decide", {
          row,
          by,
          choice: isPlace ? { place: choice.place_id } : choice,
          seen: { ...seen, places },
        });
      } catch (error) {
        return this.keepUnsaved(shown, choice, error);
      }
      this.steps.push({ before: shown, step });
      const told = choice === "none" ? "page-chosen-none" : isPlace ? "page-chosen" : "page-withdrawn";
      this.tell(t(told, { keyword, ...(isPlace && { name: choice.name ?? "" }) }), "matched");
      this.decided();
      await this.advance();
    });
  }

  /**
   * Shows the row as it is now, with a colleague's choice if that was quicker, and keeps the reader's own beside it.
   * @param {Case} shown
   * @param {Choice} choice
   * @param {unknown} error
   */
  async keepUnsaved(shown, choice, error) {
    /** @type {Case} */
    const now = await get("case", { row: shown.row_key }).catch(() => shown);
    const { keyword } = shown;
    if (!now.is_listed) {
      this.tell(t("page-row-gone", { keyword }), "ambiguous");
      return this.advance();
    }
    const hasChanged = JSON.stringify(now.seen) !== JSON.stringify(shown.seen);
    if (hasChanged) this.show(now);
    const name = choice === "none" ? t("page-none") : choice === "undo" ? t("page-withdraw") : (choice.name ?? "");
    // Without a reply, the row's new state may be this very choice.
    const heading = t(hasChanged && !(error instanceof Refusal) ? "page-maybe-saved" : "page-not-saved", {
      keyword,
      name,
    });
    this.tell(heading, "failed");
    const again = keyButton("save-again", hasChanged ? t("page-use-mine", { name }) : t("page-retry"), null, () =>
      this.choose(choice),
    );
    const leave =
      hasChanged &&
      keyButton("keep-stored", t("page-keep-stored"), null, () => this.attempt(() => this.moveOn(keyword)));
    const why = span("", error instanceof Error ? error.message : "");
    this.complain(
      element("div", { className: "notice failed unsaved", role: "alert" }, why, box("actions", again, leave)),
    );
  }

  /** @param {string} keyword */
  async moveOn(keyword) {
    this.tell(t("page-left-as-stored", { keyword }), "neutral");
    this.decided();
    await this.advance();
  }

  skip() {
    const shown = this.shown;
    if (this.isBusy) this.skipsAhead += 1;
    if (!shown || this.only) this.skipsAhead = 0;
    if (!shown || this.only) return;
    this.attempt(async () => {
      this.skipped.add(shown.row_key);
      this.steps.push({ before: shown, step: null });
      this.tell(t("page-skipped", { keyword: shown.keyword }), "neutral");
      await this.advance();
    });
  }

  undo() {
    const last = this.steps.at(-1);
    if (!last) return;
    const { row_key: row, keyword } = last.before;
    this.attempt(async () => {
      try {
        if (last.step) await post("undo", { step: last.step, by: (await ownName()) ?? "" });
      } catch (error) {
        if (!(error instanceof Refusal)) return this.complain(errorNote(error, () => this.undo()));
        // Someone else has acted since, so this step can never be taken back.
        this.steps.pop();
        this.tell(t("page-not-undone", { keyword }), "failed");
        await this.open(row);
        return this.complain(errorNote(error));
      }
      this.steps.pop();
      this.counts.left += Number(last.step !== null || this.skipped.has(row));
      this.skipped.delete(row);
      this.tell(t(last.step ? "page-undone" : "page-back-at", { keyword }), "");
      this.decided();
      await this.open(row);
    });
  }

  /** @returns {Content} */
  finished() {
    const [skipped, { held }] = [this.skipped.size, this.counts];
    const done = t(this.rows.queue === "audit" ? "page-audit-done" : "page-no-doubts");
    const title =
      held > 0 ? t("page-only-held", { count: held }) : skipped > 0 ? t("page-only-skipped", { count: skipped }) : done;
    return element(
      "section",
      { className: "finished" },
      element("h2", { tabIndex: -1 }, title),
      element("p", { className: "muted" }, t("page-finished-hint")),
      box(
        "actions",
        skipped + held > 0 && button(t("page-revisit"), () => this.startAgain()),
        pageLink(t("page-see-results"), addressWith({ tab: "" }), "button primary"),
      ),
    );
  }

  /** @param {Case | null} shown */
  show(shown) {
    [this.shown, this.body.hidden] = [shown, !shown];
    this.others.reset(shown);
    fill(this.ending);
    fill(this.card, shown && rowCard(shown));
    this.showOptions();
    if (!shown) return;
    fill(this.past, historyCard(shown));
    fill(this.mapNote, mapNote(shown));
    [this.withdraw.hidden, this.map.source.hidden] = [!shown.has_decision, !shown.is_from_amap];
    this.left.textContent = this.only ? "" : t("page-doubts-left", { count: this.counts.left });
    this.card.querySelector("h2")?.focus({ preventScroll: true });
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  showOptions() {
    const [shown, options] = [this.shown, this.options()];
    const cards = shown
      ? options.map((option, index) => optionCard(shown, option, index, () => this.choose(option)))
      : [];
    fill(this.others.list, cards.splice(shown?.candidates.length ?? 0));
    fill(
      this.candidates,
      cards.length > 0 ? element("ol", { className: "options" }, cards) : emptyNote(t("page-no-candidates")),
    );
    if (shown) this.map.show(options, { pins: pinsOf(shown, options) });
  }
}
