// The search box and the filters, which are kept in the address.

/** @import { Facet, Figures, Filter, Question } from "./types.js" */
import { addressParams, box, button, element, fill, joined, span, updateAddress } from "./dom.js";
import { counted, t, term } from "./wording.js";

/** @type {Facet[]} Each narrows the choices of those after it. */
export const FACETS = ["city", "district", "brand", "cuisine"];
const ALL_OF_FACET = {
  city: "page-all-cities",
  district: "page-all-districts",
  brand: "page-all-brands",
  cuisine: "page-all-cuisines",
};
const LOWEST_RATINGS = [4.8, 4.5, 4, 3.5];
const HIGHEST_PRICES = [25, 50, 100, 150, 200, 300, 500];
const TYPING_PAUSE_MS = 150;

export class FilterBar {
  /** @type {Map<string, HTMLSelectElement>} */
  selects = new Map();

  /**
   * @param {{ prefix?: string, statuses: string[], questions?: Question[], ofPlaces: boolean }} options
   * @param {() => void} changed
   */
  constructor({ prefix = "", statuses, questions = [], ofPlaces }, changed) {
    this.prefix = prefix;
    this.changed = changed;
    this.questions = questions.filter((question) => question.is_yes_no).map((question) => question.name);
    this.search = this.searchBox(t(ofPlaces ? "page-search" : "page-search-rows"));
    const statusName = (/** @type {string} */ code) =>
      code === "guess" ? term("decided-by", code) : term("status", code);
    this.addSelect(
      "status",
      t("page-all-statuses"),
      statuses.map((code) => [code, statusName(code)]),
    );
    if (ofPlaces) {
      for (const facet of FACETS) this.addSelect(facet, t(ALL_OF_FACET[facet]), []);
      this.addSelect(
        "rating",
        t("page-any-rating"),
        LOWEST_RATINGS.map((number) => [`${number}`, t("page-rating-from", { number })]),
      );
      this.addSelect(
        "price",
        t("page-any-price"),
        HIGHEST_PRICES.map((number) => [`${number}`, t("page-price-to", { number })]),
      );
    }
    for (const question of this.questions) {
      const wording = (/** @type {string} */ value) => t("page-answer", { question, value });
      this.addSelect(
        `ask-${question}`,
        wording(t("page-any-answer")),
        ["yes", "no"].map((value) => [value, wording(term("answer", value))]),
      );
    }
    this.summary = box("filtered");
    this.root = element(
      "div",
      { className: "filters", role: "search" },
      this.search,
      [...this.selects.values()],
      this.summary,
    );
    this.summarise();
  }

  /**
   * @param {string} placeholder
   * @returns {HTMLInputElement}
   */
  searchBox(placeholder) {
    const id = `${this.prefix}search`;
    const value = addressParams().get(id) ?? "";
    const input = element("input", {
      id,
      type: "search",
      placeholder,
      ariaLabel: placeholder,
      autocomplete: "off",
      value,
    });
    let timer = 0;
    const typed = () => {
      clearTimeout(timer);
      timer = setTimeout(() => input.isConnected && this.update(), TYPING_PAUSE_MS);
    };
    // A Chinese input method reports its letters too, before they have become characters.
    input.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || typed());
    input.addEventListener("compositionend", typed);
    return input;
  }

  /**
   * @param {string} name
   * @param {string} unfiltered
   * @param {[value: string, text: string][]} options
   */
  addSelect(name, unfiltered, options) {
    const id = this.prefix + name;
    const select = element(
      "select",
      { id, ariaLabel: unfiltered, autocomplete: "off", onchange: () => this.update() },
      new Option(unfiltered, ""),
    );
    this.selects.set(name, select);
    offer(select, options, addressParams().get(id) ?? "");
  }

  /** @param {Figures["facets"]} facets */
  showFacets(facets) {
    for (const facet of FACETS) {
      const select = this.selects.get(facet);
      if (select)
        offer(
          select,
          facets[facet].map(([value, places]) => [value, `${value} (${counted(places)})`]),
          select.value,
        );
    }
  }

  /** @returns {Filter} */
  filter() {
    const chosen = (/** @type {string} */ name) => this.selects.get(name)?.value || undefined;
    return {
      // Brackets of either width only part words, so 小馆（云杉 finds 小馆(云杉路店).
      words: this.search.value.split(/[\s()（）]+/).filter(Boolean),
      ...Object.fromEntries(["status", ...FACETS].map((name) => [name, chosen(name)])),
      min_rating: Number(chosen("rating")) || undefined,
      max_price: Number(chosen("price")) || undefined,
      answers: Object.fromEntries(
        this.questions.map((name) => [name, chosen(`ask-${name}`)]).filter(([, value]) => value),
      ),
    };
  }

  update() {
    updateAddress(Object.fromEntries([this.search, ...this.selects.values()].map(({ id, value }) => [id, value])));
    this.summarise();
    this.changed();
  }

  /** Says in words what is filtered, since the controls are not printed. */
  summarise() {
    const selects = [...this.selects.values()];
    const clear = () => {
      for (const control of [this.search, ...selects]) control.value = "";
      this.update();
    };
    for (const select of selects) select.classList.toggle("chosen", select.value !== "");
    const chosen = selects.map((select) => select.value && select.selectedOptions[0].text.replace(/ \([\d,]+\)$/, ""));
    const filters = joined(this.search.value.trim(), ...chosen);
    fill(
      this.summary,
      filters && [span("", t("page-filtered-by", { filters })), button(t("page-clear-filters"), clear, "plain")],
    );
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {[value: string, text: string][]} options
 * @param {string} chosen It stays on offer even if no place has it now.
 */
function offer(select, options, chosen) {
  const all = chosen && !options.some(([value]) => value === chosen) ? [...options, [chosen, chosen]] : options;
  fill(
    select,
    select.options[0],
    all.map(([value, text]) => new Option(text, value)),
  );
  select.value = chosen;
  select.hidden = all.length === 0;
}
