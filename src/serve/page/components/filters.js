// The search box and the filters, which are kept in the address.

/** @import { Content } from "./dom.js" */
/** @import { Figures, Filter, Overview, Question } from "./types.js" */
import { addressParams, box, button, element, fill, joined, span, updateAddress } from "./dom.js";
import { counted, t, term } from "./wording.js";

/** @type {Record<string, string>} */
const UNFILTERED = {
  city: "page-all-cities",
  district: "page-all-districts",
  brand: "page-all-brands",
  cuisine: "page-all-cuisines",
};
const LOWEST_RATINGS = [4.8, 4.5, 4, 3.5];
const HIGHEST_PRICES = [25, 50, 100, 150, 200, 300, 500];
const TYPING_PAUSE_MS = 150;

/** @type {(question: Question, value: string) => string} */
export const answerText = ({ ask }, value) =>
  t("page-answer", { question: ask, value: value === "unanswered" ? t("page-unanswered") : term("answer", value) });

/** @type {(code: string) => string} */
const statusName = (code) =>
  code === "person"
    ? t("page-mark-decided")
    : code === "guess" || code === "assistant"
      ? term("decided-by", code)
      : term("status", code);

export class FilterBar {
  /** @type {Map<string, HTMLSelectElement | HTMLInputElement>} By the name that the address gives it. */
  controls = new Map();
  /** @type {Map<string, (value: string) => string>} The facets whose choices come with the figures, and their wording. */
  facets = new Map();
  /** @type {Question[]} Those that are answered with a number. */
  numbers = [];

  /**
   * @param {{ prefix?: string, statuses: string[], overview?: Overview }} options Without an overview, no fact is filtered.
   * @param {() => void} changed
   */
  constructor({ prefix = "", statuses, overview }, changed) {
    this.prefix = prefix;
    this.changed = changed;
    this.more = box("more");
    this.search = this.addInput("search", t(overview ? "page-search" : "page-search-rows"), "search");
    this.addSelect("status", t("page-all-statuses"), statuses, statusName);
    if (overview) this.addFacts(overview);
    this.toggle = button(t("page-filters"), () => this.unfold(!this.root.classList.contains("unfolded")), "narrow");
    this.said = span("");
    /** For what can be done with the rows that pass. */
    this.extra = span("");
    this.summary = box("filtered");
    this.root = element(
      "div",
      { className: "filters", role: "search" },
      this.search,
      this.toggle,
      this.more,
      this.summary,
    );
    this.unfold(false);
    this.summarise();
  }

  /** @param {boolean} isOpen On a narrow screen the filters are folded away. */
  unfold(isOpen) {
    this.root.classList.toggle("unfolded", isOpen);
    this.toggle.ariaExpanded = `${isOpen}`;
  }

  /** @param {Overview} overview */
  addFacts({ centres, questions }) {
    /** @type {(facet: string, unfiltered: string, wording: (value: string) => string) => void} */
    const addFacet = (facet, unfiltered, wording) => {
      this.facets.set(facet, wording);
      this.addSelect(facet, unfiltered, [], wording);
    };
    const names = new Map(centres.map(({ place_id: id, name }) => [id, name]));
    addFacet("around", t("page-around-all"), (id) => t("page-around", { name: names.get(id) ?? id }));
    addFacet("trade", t("page-any-trade"), (code) =>
      code === "not_trading" ? t("page-ceased-trading") : term("business-status", code),
    );
    for (const [facet, unfiltered] of Object.entries(UNFILTERED)) addFacet(facet, t(unfiltered), (value) => value);
    this.addSelect("rating", t("page-any-rating"), LOWEST_RATINGS.map(String), (number) =>
      t("page-rating-from", { number }),
    );
    this.addSelect("price", t("page-any-price"), HIGHEST_PRICES.map(String), (number) =>
      t("page-price-to", { number }),
    );
    // Only a link from a change sets it.
    this.addSelect("line", t("page-all-rows"), [], (value) => t("page-line", { line: value.split(" ")[0] }));
    for (const question of questions) {
      const facet = `ask-${question.name}`;
      addFacet(facet, answerText(question, t("page-any-answer")), (value) => answerText(question, value));
      if (question.kind !== "number") continue;
      this.numbers.push(question);
      const ends = [t("page-at-least"), t("page-at-most")].map((end, at) =>
        Object.assign(this.addInput(`${facet}-${at}`, end, "number"), { ariaLabel: `${question.ask} ${end}` }),
      );
      this.more.append(box("range", span("muted", question.ask), ends));
    }
  }

  /**
   * @param {string} name
   * @param {string} placeholder
   * @param {string} type
   * @returns {HTMLInputElement}
   */
  addInput(name, placeholder, type) {
    const id = this.prefix + name;
    const value = addressParams().get(id) ?? "";
    const input = element("input", { id, type, placeholder, ariaLabel: placeholder, autocomplete: "off", value });
    let timer = 0;
    const typed = () => {
      clearTimeout(timer);
      timer = setTimeout(() => input.isConnected && this.update(), TYPING_PAUSE_MS);
    };
    // A Chinese input method reports its letters too, before they have become characters.
    input.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || typed());
    input.addEventListener("compositionend", typed);
    this.controls.set(name, input);
    return input;
  }

  /**
   * @param {string} name
   * @param {string} unfiltered
   * @param {string[]} values
   * @param {(value: string) => string} wording
   */
  addSelect(name, unfiltered, values, wording) {
    const id = this.prefix + name;
    const select = element(
      "select",
      { id, ariaLabel: unfiltered, autocomplete: "off", onchange: () => this.update() },
      new Option(unfiltered, ""),
    );
    this.controls.set(name, select);
    this.more.append(select);
    const options = values.map((value) => new Option(wording(value), value));
    offer(select, options, addressParams().get(id) ?? "", wording);
  }

  /** @param {Figures["facets"]} facets */
  showFacets(facets) {
    for (const [facet, wording] of this.facets) {
      const select = /** @type {HTMLSelectElement} */ (this.controls.get(facet));
      const options = (facets[facet] ?? []).map(
        ([value, places]) => new Option(`${wording(value)} (${counted(places)})`, value),
      );
      offer(select, options, select.value, wording);
    }
  }

  /** @returns {Filter} */
  filter() {
    const chosen = (/** @type {string} */ name) => this.controls.get(name)?.value ?? "";
    const bound = (/** @type {string} */ name) => (chosen(name) ? Number(chosen(name)) : null);
    const values = ["status", "line", ...this.facets.keys()].map((facet) => [facet, chosen(facet)]);
    const ranges = this.numbers.map(({ name }) => [`ask-${name}`, [bound(`ask-${name}-0`), bound(`ask-${name}-1`)]]);
    return {
      // Brackets of either width only part words, so 小馆（云杉 finds 小馆(云杉路店).
      words: this.search.value.split(/[\s()（）]+/).filter(Boolean),
      values: Object.fromEntries(values.filter(([, value]) => value)),
      ranges: { rating: [bound("rating"), null], price: [null, bound("price")], ...Object.fromEntries(ranges) },
    };
  }

  /** @param {Record<string, string>} values Every other control is cleared. */
  set(values) {
    for (const [name, control] of this.controls) {
      const value = values[name] ?? "";
      if (name === "line" && control instanceof HTMLSelectElement)
        offer(control, [], value, () => t("page-line", { line: value.split(" ")[0] }));
      control.value = value;
    }
    this.update();
  }

  /**
   * @param {string} facet
   * @param {string} value One that is on offer.
   */
  choose(facet, value) {
    Object.assign(this.controls.get(facet) ?? {}, { value });
    this.update();
  }

  update() {
    updateAddress(Object.fromEntries([...this.controls.values()].map(({ id, value }) => [id, value])));
    this.summarise();
    this.changed();
  }

  /** Says in words what is filtered, since the controls are not printed. */
  summarise() {
    const inWords = [...this.controls.values()].map((control) => {
      control.classList.toggle("chosen", control.value !== "");
      if (control instanceof HTMLSelectElement)
        return control.value && control.selectedOptions[0].text.replace(/ \([\d,]+\)$/, "");
      return (
        control.value.trim() && (control === this.search ? control.value : `${control.ariaLabel} ${control.value}`)
      );
    });
    const filters = joined(...inWords);
    this.said.textContent = t("page-filtered-by", { filters });
    /** @type {Content} */
    const parts = [this.said, button(t("page-clear-filters"), () => this.set({}), "plain"), this.extra];
    fill(this.summary, filters && parts);
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 * @param {string} chosen It stays on offer even if no place has it now.
 * @param {(value: string) => string} wording
 */
function offer(select, options, chosen, wording) {
  const isMissing = chosen && !options.some(({ value }) => value === chosen);
  fill(select, select.options[0], options, isMissing && new Option(wording(chosen), chosen));
  select.value = chosen;
  select.hidden = select.options.length === 1;
}
