// A list's rows or a census's places: filters over a map, two charts and a table.

/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @import { Question, Row, Source, Tiles } from "./types.js" */
import { STATUSES, histograms } from "./charts.js";
import { badge, box, element, fill, joined, link, small, span } from "./dom.js";
import { FilterBar } from "./filters.js";
import { PlaceMap } from "./map.js";
import { PagedTable, errorNote } from "./table.js";
import { distance, priceOf, ratingOf, t, term } from "./wording.js";

/** @type {Record<string, () => string>} */
const MARKS = {
  closed: () => term("business-status", "closed"),
  suspended: () => term("business-status", "suspended"),
  missing: () => t("page-mark-missing"),
};

/** @type {(row: Pick<Row, "status" | "decided_by">) => HTMLElement} */
export const statusBadge = ({ status, decided_by }) =>
  decided_by === "guess" ? badge(term("decided-by", "guess"), "ambiguous") : badge(term("status", status), status);

/** @type {(row: Row) => Content} The user's own words, and where they stand. */
export const askedCell = ({ keyword, list, line }) => [
  span("", keyword),
  small(joined(list, t("page-line", { line: `${line}` }))),
];

/**
 * @param {Row} row
 * @returns {Content}
 */
function placeCell(row) {
  if (row.place_id === null) return [statusBadge(row), small(row.reason)];
  return [
    link(row.name, row.link),
    ...row.marks.map((mark) => badge(MARKS[mark]?.() ?? mark, mark)),
    row.decided_by === "guess" && statusBadge(row),
    row.decided_by === "person" && badge(t("page-mark-decided"), "matched"),
    row.decided_by === "assistant" && badge(t("page-mark-assistant"), "matched"),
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

/** @type {(row: Row) => Content} Each answer opens to show the quote that it rests on. */
const answersCell = ({ answers }) =>
  answers.map(([question, value, quotes]) => {
    const answer = element("summary", {}, t("page-answer", { question, value: term("answer", value) }));
    return element(
      "details",
      {},
      answer,
      quotes.map(([quote, url]) => box("", `“${quote}” `, url && link(t("page-source"), url))),
    );
  });

/**
 * @typedef {object} ResultOptions
 * @property {boolean} isCensus
 * @property {Question[]} questions
 * @property {boolean} hasReviews
 * @property {Tiles} [tiles]
 * @property {(row: Row) => Content} [action] A last column, for what can be done with a row.
 */

/**
 * @param {ResultOptions} options
 * @param {Row[]} rows
 * @returns {Column<Row>[]}
 */
function resultColumns({ isCensus, questions, hasReviews, action }, rows) {
  const dishesOf = (/** @type {Row} */ row) => row.dishes?.split(",").slice(0, 3).join(", ");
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
    rows.some((row) => row.metres !== null) && {
      title: t("page-distance"),
      className: "asked labelled",
      sort: "metres",
      cell: (row) => row.metres !== null && [span("", distance(row.metres)), small(row.keyword)],
    },
    questions.length > 0 && { title: t("page-answers"), className: "answers", cell: answersCell },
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
    const statuses = options.isCensus ? [] : [...STATUSES, "guess"];
    this.filters = new FilterBar({ statuses, questions: options.questions, ofPlaces: true }, () => this.load(false));
    this.table = new PagedTable("results", source.rows, (rows) => resultColumns(options, rows), 15);
    this.map = new PlaceMap(options.tiles);
    this.charts = box("charts");
    this.count = element("span", { id: "place-count", className: "muted", ariaLive: "polite" });
    const heading = element("h2", {}, `${t("page-results")} `, this.count);
    const parts = [heading, this.filters.root, box("figures", this.map.root, this.charts), this.table.root];
    this.root = element("section", { className: "results" }, parts);
    this.load(true);
  }

  /** @param {boolean} keepPage */
  async load(keepPage) {
    const [request, filter] = [++this.latestRequest, this.filters.filter()];
    this.root.ariaBusy = "true";
    await this.table.show(filter, keepPage);
    if (request !== this.latestRequest) return;
    try {
      const figures = await this.source.figures(filter);
      if (request !== this.latestRequest) return;
      this.count.textContent = joined(
        t("page-restaurants", { count: figures.places }),
        figures.not_trading > 0 ? t("page-not-trading", { count: figures.not_trading }) : null,
      );
      this.filters.showFacets(figures.facets);
      fill(this.charts, histograms(figures));
      this.map.show(figures.dots, { isSample: figures.dots.length < figures.located });
    } catch (error) {
      fill(
        this.charts,
        errorNote(error, () => this.load(true)),
      );
    }
    this.root.ariaBusy = "false";
  }
}
