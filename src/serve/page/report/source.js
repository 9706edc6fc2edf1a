// Filters, sorts and counts the rows that the report holds, as the server does in SQL.

/** @import { Facet, Figures, Filter, Row, SortKey, Source } from "../components/types.js" */
import { FACETS } from "../components/filters.js";
import { groupBy } from "../components/numbers.js";

const MOST_OPTIONS = 400;
// Chinese sorts by pinyin, as in Excel.
const collator = new Intl.Collator("zh", { numeric: true });

/** @type {(text: string) => string} Full-width letters and capitals make no difference to a search. */
const folded = (text) => text.normalize("NFKC").toLowerCase();

/** @type {(row: Row) => boolean} */
const isTrading = (row) => row.place_id !== null && row.marks.length === 0;

/** @type {(row: Row) => unknown[]} */
const searchedParts = (row) => [
  [
    row.row_id,
    row.keyword,
    row.name,
    row.address,
    row.city,
    row.district,
    row.area,
    row.cuisine,
    row.dishes,
    row.phone,
    row.summary,
  ],
  row.points.map(([, , quote]) => quote),
];

/**
 * @param {Row[]} rows
 * @param {Filter} filter
 * @param {(row: Row) => string} textOf
 * @returns {Row[]} Those that pass all but the facets.
 */
function passing(rows, { words, status, min_rating, max_price, answers }, textOf) {
  const [wanted, asked] = [words.map(folded), Object.entries(answers)];
  return rows.filter(
    (row) =>
      (!status || status === row.status || status === row.decided_by) &&
      (!min_rating || (row.rating ?? 0) >= min_rating) &&
      (!max_price || (row.price ?? Infinity) <= max_price) &&
      asked.every(([name, answer]) => row.answers.some(([question, value]) => question === name && value === answer)) &&
      wanted.every((word) => textOf(row).includes(word)),
  );
}

/** @type {(rows: Row[], facet: Facet, filter: Filter) => Row[]} */
const narrowed = (rows, facet, filter) => (filter[facet] ? rows.filter((row) => row[facet] === filter[facet]) : rows);

/**
 * Rows without a value come last in either direction.
 * @param {Row[]} rows
 * @param {SortKey} key
 * @param {boolean} descending
 * @returns {Row[]}
 */
function sortedRows(rows, key, descending) {
  /** @type {(row: Row, index: number) => string | number | null} */
  const valueOf = (row, index) =>
    key === "line" ? index : key === "reviews" ? row.sources.length : (row[key] ?? null);
  const keyed = rows.map((row, index) => ({ row, value: valueOf(row, index) }));
  /** @type {(one: unknown, other: unknown) => number} */
  const compare = (one, other) =>
    typeof one === "number" ? one - Number(other) : collator.compare(`${one}`, `${other}`);
  const known = keyed.filter(({ value }) => value !== null);
  known.sort((one, other) => compare(one.value, other.value) * (descending ? -1 : 1));
  const sorted = known.concat(keyed.filter(({ value }) => value === null)).map(({ row }) => row);
  // A shop that has closed is not the best rated or the cheapest.
  const isRanking = ["rating", "price", "metres", "reviews"].includes(key);
  return isRanking ? sorted.filter(isTrading).concat(sorted.filter((row) => !isTrading(row))) : sorted;
}

/**
 * @template {Facet | "rating" | "price"} Field
 * @param {Row[]} places
 * @param {Field} field
 * @returns {[NonNullable<Row[Field]>, number][]}
 */
function tally(places, field) {
  return groupBy(places, (place) => place[field] ?? null).map(([value, members]) => [value, members.length]);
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
  return {
    rows({ filter, sort, descending, offset, limit }) {
      const found = FACETS.reduce((rows, facet) => narrowed(rows, facet, filter), passing(all, filter, textOf));
      return {
        total: found.length,
        rows: (sort ? sortedRows(found, sort, descending) : found).slice(offset, offset + limit),
      };
    },
    figures(filter) {
      let places = [...new Map(passing(all, filter, textOf).map((row) => [row.place_id, row])).values()].filter(
        (row) => row.place_id,
      );
      const facets = /** @type {Figures["facets"]} */ ({});
      for (const facet of FACETS) {
        facets[facet] = tally(places, facet).slice(0, MOST_OPTIONS);
        places = narrowed(places, facet, filter);
      }
      const listed = places.length;
      places = places.filter(isTrading);
      const dots = places.filter((place) => place.lng !== null);
      return {
        places: places.length,
        not_trading: listed - places.length,
        located: dots.length,
        dots,
        ratings: tally(places, "rating"),
        prices: tally(places, "price"),
        facets,
      };
    },
  };
}
