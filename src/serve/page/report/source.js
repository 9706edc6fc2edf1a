// Filters, sorts and counts the rows that the report holds, as `app/browse/index.rs` does for the served page.

/** @import { Figures, Filter, Row, RowQuery, Source } from "../components/types.js" */
import { groupBy } from "../components/numbers.js";

const GROUPS = /** @type {const} */ (["city", "district", "brand", "cuisine"]);
// Chinese sorts by pinyin, as in Excel.
const collator = new Intl.Collator("zh", { numeric: true });

/** @type {(text: string) => string} Full-width letters and capitals make no difference to a search. */
const folded = (text) =>
  text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .toLowerCase();

/** @type {(row: Row) => boolean} */
const isTrading = (row) => row.trade === "open";

/** @type {(row: Row) => unknown[]} */
const searchedParts = (row) => [
  [row.row_id, row.keyword, row.area, row.dishes, row.summary],
  [row.name, row.address, row.city, row.district, row.cuisine, row.phone],
  row.points.map(([, , quote]) => quote),
];

/** @type {(row: Pick<Row, "line" | "list">) => string} Its value of the facet `line`. */
export const lineOf = ({ line, list }) => `${line} ${list ?? ""}`;

/**
 * @param {Row} row
 * @param {string} facet
 * @returns {string[]}
 */
function valuesOf(row, facet) {
  if (row.trade === null) return [];
  if (facet === "around") return row.near.map(([centre]) => centre);
  if (facet === "trade") return isTrading(row) ? ["open"] : [`${row.trade}`, "not_trading"];
  const group = GROUPS.find((name) => name === facet);
  if (group) return row[group] === null ? [] : [row[group]];
  return [row.answers.find(([question]) => `ask-${question}` === facet)?.[1] ?? "unanswered"];
}

/**
 * @param {Row} row
 * @param {Filter} filter
 * @returns {string[]} The facets whose conditions its place does not meet.
 */
function unmet(row, { values, ranges }) {
  const ofPlace = Object.keys(values).filter((facet) => facet !== "status" && facet !== "line");
  const isOutside = (/** @type {string} */ facet) => {
    const [least, most] = ranges[facet];
    const number = facet === "rating" || facet === "price" ? (row[facet] ?? NaN) : Number(valuesOf(row, facet)[0]);
    return (least !== null && !(number >= least)) || (most !== null && !(number <= most));
  };
  return [
    ...ofPlace.filter((facet) => !valuesOf(row, facet).includes(values[facet])),
    ...Object.keys(ranges).filter(isOutside),
  ];
}

/**
 * A shop that no longer trades comes after those that do, and a row with no value last.
 * @param {Row[]} rows
 * @param {RowQuery} query
 * @returns {Row[]}
 */
function sortedRows(rows, { sort, descending, filter }) {
  if (!sort || sort === "line") return sort && descending ? [...rows].reverse() : rows;
  /** @type {(row: Row) => string | number | null | undefined} */
  const valueOf = (row) => {
    if (sort === "metres") return row.near.find(([centre]) => (filter.values.around ?? centre) === centre)?.[1];
    return sort === "reviews" ? (row.trade === null ? null : row.sources.length) : row[sort];
  };
  /** @type {(one: unknown, other: unknown) => number} */
  const compare = (one, other) => {
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    return (
      (typeof one === "number" ? one - Number(other) : collator.compare(`${one}`, `${other}`)) * (descending ? -1 : 1)
    );
  };
  const keyed = rows.map((row) => ({
    row,
    isLast: Number(sort !== "status" && !isTrading(row)),
    value: valueOf(row) ?? null,
  }));
  return keyed.sort((one, other) => one.isLast - other.isLast || compare(one.value, other.value)).map(({ row }) => row);
}

/**
 * @param {Row[]} rows Those that have the words and the status.
 * @param {Filter} filter
 * @returns {Figures}
 */
function figuresOf(rows, filter) {
  const distinct = new Map(
    rows.flatMap((row) => (row.trade === null ? [] : [[row.place_id ?? `lost ${row.lost_place_id}`, row]])),
  );
  const judged = [...distinct.values()].map((place) => ({ place, failed: unmet(place, filter) }));
  const counts = (/** @type {Row} */ place) => "trade" in filter.values || isTrading(place);
  const questions = new Set(judged.flatMap(({ place }) => place.answers.map(([name]) => `ask-${name}`)));
  const facets = [...GROUPS, "trade", "around", ...questions].map((facet) => {
    /** @type {Map<string, number>} */
    const options = new Map();
    for (const { place } of judged.filter(({ failed }) => failed.every((name) => name === facet)))
      for (const value of valuesOf(place, facet))
        options.set(value, (options.get(value) ?? 0) + Number(facet === "trade" || counts(place)));
    return [facet, [...options].sort((one, other) => other[1] - one[1] || (one[0] < other[0] ? -1 : 1))];
  });
  const passing = judged.filter(({ failed }) => failed.length === 0).map(({ place }) => place);
  const places = passing.filter(counts);
  /** @type {(field: "rating" | "price") => [number, number][]} */
  const tally = (field) => groupBy(places, (place) => place[field]).map(([value, members]) => [value, members.length]);
  const pairs = groupBy(places, ({ brand, district }) => brand && JSON.stringify([district, brand]));
  const dots = places.filter((place) => place.lng !== null);
  return {
    places: places.length,
    not_trading: passing.length - places.length,
    located: dots.length,
    dots,
    ratings: tally("rating"),
    prices: tally("price"),
    facets: Object.fromEntries(facets),
    by_district_and_brand: pairs.map(([, own]) => [own[0].district ?? "", `${own[0].brand}`, own.length]),
  };
}

/**
 * @param {Row[]} all
 * @param {(row: Row) => unknown[]} [partsOf] What a search looks at.
 * @returns {Source}
 */
export function sourceOf(all, partsOf = searchedParts) {
  /** @type {Map<Row, string>} */
  const texts = new Map();
  const textOf = (/** @type {Row} */ row) => {
    const text = texts.get(row) ?? folded(partsOf(row).flat().join("\n"));
    texts.set(row, text);
    return text;
  };
  const byRow = (/** @type {Filter} */ { words, values: { status, line } }) => {
    const wanted = words.map(folded);
    return all.filter(
      (row) =>
        (!status || status === row.status || status === row.decided_by) &&
        (!line || line === lineOf(row)) &&
        wanted.every((word) => textOf(row).includes(word)),
    );
  };
  const hasReviews = all.some((row) => row.sources.length > 0);
  return {
    rows(query) {
      const found = byRow(query.filter).filter((row) => unmet(row, query.filter).length === 0);
      const rows = sortedRows(found, query).slice(query.offset, query.offset + query.limit);
      return { total: found.length, rows, has_reviews: hasReviews };
    },
    figures: (filter) => figuresOf(byRow(filter), filter),
  };
}
