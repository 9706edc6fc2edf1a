// A list's rows or a census's places: filters over a map, two charts and a table.

/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @import { Filter, Overview, Place, Question, Row, RowPage, Source, Tiles } from "./types.js" */
import { brandPalette, brandsByDistrict } from "./census.js";
import { STATUSES, histograms } from "./charts.js";
import { badge, box, button, element, fill, joined, link, small, span } from "./dom.js";
import { FilterBar, answerText } from "./filters.js";
import { PlaceMap } from "./map.js";
import { PagedTable, errorNote } from "./table.js";
import { distance, priceOf, ratingOf, t, term } from "./wording.js";

const DISHES_SHOWN = 3;

/** @type {(place: Place) => boolean} */
export const hasCeased = ({ trade }) => trade !== null && trade !== "open";

/** @type {(place: Place) => HTMLElement | false} */
export const tradeBadge = (place) =>
  hasCeased(place) && badge(term("business-status", `${place.trade}`), `${place.trade}`);

/** @type {(row: Pick<Row, "status" | "decided_by">) => HTMLElement} */
export const statusBadge = ({ status, decided_by }) =>
  decided_by === "guess" ? badge(term("decided-by", "guess"), "ambiguous") : badge(term("status", status), status);

/** @type {(row: Row) => Content} The user's own words, and where they stand. */
export const askedCell = ({ keyword, list, line, row_id: id }) => [
  span("", keyword),
  small(joined(id, list, t("page-line", { line: `${line}` }))),
];

/**
 * @param {Row} row
 * @returns {Content}
 */
function placeCell(row) {
  const decided = [
    row.decided_by === "person" && badge(t("page-mark-decided"), "matched"),
    row.decided_by === "assistant" && badge(t("page-mark-assistant"), "matched"),
  ];
  if (row.place_id === null) return [statusBadge(row), tradeBadge(row), ...decided, small(row.reason)];
  return [
    link(row.name, row.link),
    tradeBadge(row),
    ...row.marks.map((kind) => badge(term("event", kind), kind)),
    row.decided_by === "guess" && statusBadge(row),
    ...decided,
    small(row.address),
  ];
}

/**
 * @param {Row} row
 * @returns {Content}
 */
function reviewsCell({ summary, points, sources }) {
  if (sources.length === 0) return null;
  const quotes = points.map(([aspect, sentiment, quote, url]) => {
    const verdict = t("page-answer", {
      question: term("label-aspect", aspect),
      value: term("label-sentiment", sentiment),
    });
    return element("li", {}, badge(verdict, sentiment), ` “${quote}” `, url && link(t("page-source"), url));
  });
  const pages = sources.map(([title, url]) =>
    element("li", {}, link(title || url, url), small(url && new URL(url).host)),
  );
  const count = element("summary", {}, t("page-sources", { count: sources.length }));
  return [
    summary && box("", summary, small(t("page-summary-by-model"))),
    element("details", {}, count, element("ul", {}, quotes), element("ol", {}, pages)),
  ];
}

/** @type {(row: Row, questions: Question[]) => Content} Each answer opens to show the quote that it rests on. */
const answersCell = ({ answers }, questions) =>
  answers.map(([name, value, quotes]) => {
    const question = questions.find((each) => each.name === name) ?? { name, ask: name, kind: "" };
    const answer = element("summary", {}, answerText(question, value));
    return element(
      "details",
      {},
      answer,
      quotes.map(([quote, url]) => box("", `“${quote}” `, url && link(t("page-source"), url))),
    );
  });

/**
 * @typedef {object} ResultOptions
 * @property {Overview} overview
 * @property {Tiles} [tiles]
 * @property {(row: Row) => Content} [action] A last column, for what can be done with a row.
 * @property {(filter: Filter, rows: number) => Content} [withFiltered] What can be done with the rows that pass a filter.
 */

/**
 * @param {ResultOptions} options
 * @param {RowPage} page
 * @param {Filter} filter
 * @returns {Column<Row>[]}
 */
function resultColumns({ overview, action }, { has_reviews: hasReviews }, filter) {
  const { is_census: isCensus, questions, centres } = overview;
  const dishesOf = (/** @type {Row} */ row) => {
    const dishes = row.dishes?.split(",") ?? [];
    const more = dishes.length > DISHES_SHOWN ? ` +${dishes.length - DISHES_SHOWN}` : "";
    return dishes.slice(0, DISHES_SHOWN).join(", ") + more;
  };
  const distanceOf = (/** @type {Row} */ { near }) => {
    const [id, metres] = near.find(([centre]) => centre === filter.values.around) ?? near[0] ?? [];
    const others = near.length > 1 && t("page-also-near", { count: near.length - 1 });
    return (
      metres !== undefined && [
        span("", distance(metres)),
        small(joined(centres.find((it) => it.place_id === id)?.name, others)),
      ]
    );
  };
  /** @type {(Column<Row> | false | undefined)[]} */
  const columns = [
    !isCensus && { title: t("page-your-row"), className: "asked own labelled", sort: "line", cell: askedCell },
    { title: t("page-restaurant"), className: "name", sort: "name", cell: placeCell },
    {
      title: t("page-district"),
      className: "short minor",
      sort: "district",
      cell: (row) => [row.district, small(row.area)],
    },
    {
      title: t("page-cuisine"),
      className: "minor",
      sort: "cuisine",
      cell: (row) => [row.cuisine, small(dishesOf(row))],
    },
    { title: t("page-rating"), className: "number rating", sort: "rating", cell: ratingOf },
    { title: t("page-price"), className: "number price", sort: "price", cell: priceOf },
    { title: t("page-hours-and-phone"), className: "hours", cell: (row) => [small(row.hours), small(row.phone)] },
    centres.length > 0 && { title: t("page-distance"), className: "asked labelled", sort: "metres", cell: distanceOf },
    questions.length > 0 && {
      title: t("page-answers"),
      className: "answers",
      cell: (row) => answersCell(row, questions),
    },
    hasReviews && { title: t("page-reviews"), className: "reviews", sort: "reviews", cell: reviewsCell },
    action && { title: "", className: "action", cell: action },
  ];
  return columns.filter((column) => !!column);
}

export class Results {
  latestRequest = 0;

  /**
   * @param {Source} source
   * @param {ResultOptions} options
   */
  constructor(source, options) {
    this.source = source;
    this.options = options;
    const { overview } = options;
    const statuses = overview.is_census ? [] : [...STATUSES, "guess", "person", "assistant"];
    this.filters = new FilterBar({ statuses, overview }, () => this.load(false));
    this.table = new PagedTable("results", source.rows, (page, filter) => resultColumns(options, page, filter), 15);
    this.table.classOf = (row) => (hasCeased(row) ? "ceased" : "");
    this.palette = brandPalette(overview.brands);
    this.map = new PlaceMap(options.tiles, overview.is_from_amap);
    this.charts = box("charts");
    this.brands = box("");
    this.count = element("span", { id: "place-count", className: "muted", ariaLive: "polite" });
    const heading = element("h2", {}, `${t("page-results")} `, this.count);
    // A narrow screen shows one of the two at a time.
    this.views = [t("page-view-table"), t("page-view-map")].map((text, at) => button(text, () => this.view(at)));
    const figures = box("overview", box("figures", this.map.root, this.charts), this.brands);
    const credit = overview.is_from_amap && small(t("page-from-amap"));
    const parts = [heading, this.filters.root, box("views narrow", this.views), figures, this.table.root, credit];
    this.root = element("section", { className: "results" }, parts);
    this.view(0);
    this.load(true);
  }

  /** @param {number} chosen 0 is the table, and 1 the map. */
  view(chosen) {
    this.views.forEach((each, at) => (each.ariaPressed = `${at === chosen}`));
    this.root.classList.toggle("as-map", chosen === 1);
  }

  /** @param {boolean} keepPage */
  async load(keepPage) {
    const [request, filter] = [++this.latestRequest, this.filters.filter()];
    this.root.ariaBusy = "true";
    fill(this.filters.extra);
    await this.table.show(filter, keepPage);
    if (request !== this.latestRequest) return;
    fill(this.filters.extra, this.table.total > 0 && this.options.withFiltered?.(filter, this.table.total));
    try {
      const figures = await this.source.figures(filter);
      if (request !== this.latestRequest) return;
      const ceased = figures.not_trading > 0 && t("page-not-trading", { count: figures.not_trading });
      const showCeased = () => this.filters.choose("trade", "not_trading");
      fill(
        this.count,
        t("page-restaurants", { count: figures.places }),
        ceased && [" · ", button(ceased, showCeased, "plain")],
      );
      this.filters.showFacets(figures.facets);
      fill(this.charts, histograms(figures));
      fill(this.brands, brandsByDistrict(figures, this.palette));
      const { around } = filter.values;
      const stars = this.options.overview.centres.filter((centre) => !around || centre.place_id === around);
      this.map.show(figures.dots, { isSample: figures.dots.length < figures.located, palette: this.palette, stars });
    } catch (error) {
      fill(
        this.charts,
        errorNote(error, () => this.load(true)),
      );
    }
    this.root.ariaBusy = "false";
  }
}
