// The counts by status, and the histograms of ratings and prices.

/** @import { Counts, Figures, Status } from "./types.js" */
import { box, element, joined, span, styled } from "./dom.js";
import { median, sum } from "./numbers.js";
import { counted, t, term } from "./wording.js";

/** @type {Status[]} */
export const STATUSES = ["matched", "ambiguous", "not_found", "failed", "pending"];

// Drawn in this order, so that the best are on top.
export const RATING_BANDS = [
  { from: -1, label: "page-unrated", colour: "#98a2b0" },
  { from: 0, label: "page-rated-low", colour: "#e39a2d" },
  { from: 4, label: "page-rated-middle", colour: "#5aa9e0" },
  { from: 4.5, label: "page-rated-high", colour: "#17509e" },
];
const RATING_STEPS = [0, 3, 3.5, 4, 4.25, 4.5, 4.75];
const RATING_LABELS = ["<3", "3–3.4", "3.5–3.9", "4–4.2", "4.3–4.4", "4.5–4.7", "4.8–5"];
// A bar includes its upper end, as the filter does.
const PRICE_ENDS = [25, 50, 75, 100, 150, 200, 300];
const PRICE_STEPS = [0, ...PRICE_ENDS.map((end) => end + 0.001)];
const PRICE_LABELS = [...PRICE_ENDS.map((end) => `≤${end}`), ">300"];
const TALLEST_BAR = 88;

/** @type {(rating: number | null) => typeof RATING_BANDS[0]} */
export const bandOf = (rating) => RATING_BANDS.findLast((band) => (rating ?? -1) >= band.from) ?? RATING_BANDS[0];

/** @type {(counts: Counts) => number} */
export const rowCount = (counts) => sum(STATUSES.map((status) => counts[status]));

/** @type {(counts: Counts) => HTMLElement} */
export const shareBar = (counts) =>
  box(
    "shares",
    STATUSES.map((status) => styled(element("i", { className: status }), { flex: `${counts[status]}` })),
  );

/**
 * @param {Counts} counts
 * @returns {HTMLElement}
 */
export function outcomes(counts) {
  const total = Math.max(rowCount(counts), 1);
  const tiles = STATUSES.map((status) =>
    box(
      `tile ${status}`,
      span("dotted", term("status", status)),
      element("b", {}, counted(counts[status])),
      element("small", {}, `${((100 * counts[status]) / total).toFixed(1)}%`),
    ),
  );
  return box("outcomes", box("tiles", tiles), shareBar(counts));
}

/**
 * Each bar counts the values from its step up to the next.
 * @param {{ id: string, title: string, steps: number[], labels: string[], colourOf: (step: number) => string }} chart
 * @param {[value: number, places: number][]} values
 * @param {number} places With and without a value.
 * @returns {HTMLElement}
 */
function histogram({ id, title, steps, labels, colourOf }, values, places) {
  const counts = steps.map(() => 0);
  for (const [value, count] of values) counts[steps.findLastIndex((step) => value >= step)] += count;
  const [known, most] = [sum(counts), Math.max(...counts, 1)];
  const bars = counts.map((count, index) => {
    const size = { height: `${Math.ceil((TALLEST_BAR * count) / most)}px`, "--tone": colourOf(steps[index]) };
    return box("", span("", count > 0 && counted(count)), styled(element("i"), size), span("", labels[index]));
  });
  const note = joined(
    known > 0 && t("page-median", { number: median(values.flatMap(([value, count]) => Array(count).fill(value))) }),
    known < places && t("page-unknown-for", { count: places - known }),
  );
  return element("figure", { id }, element("figcaption", {}, `${title} `, span("muted", note)), box("bars", bars));
}

/** @type {(figures: Figures) => HTMLElement[]} */
export const histograms = ({ ratings, prices, places }) => [
  histogram(
    {
      id: "ratings",
      title: t("page-rating"),
      steps: RATING_STEPS,
      labels: RATING_LABELS,
      colourOf: (step) => bandOf(step).colour,
    },
    ratings,
    places,
  ),
  histogram(
    { id: "prices", title: t("page-price-chart"), steps: PRICE_STEPS, labels: PRICE_LABELS, colourOf: () => "#3f9c8a" },
    prices,
    places,
  ),
];
