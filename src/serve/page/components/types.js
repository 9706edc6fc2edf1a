// The data that the server and the report hand to the components. No browser loads this file.

/**
 * @typedef {"matched" | "ambiguous" | "not_found" | "failed" | "pending"} Status
 * @typedef {Record<Status, number>} Counts
 */

/**
 * A place's facts. Its link is an http(s) address, and its coordinates are in the map's datum.
 * @typedef {object} Place
 * @property {string | null} place_id
 * @property {string | null} name
 * @property {string | null} trade Its business status, such as `open` or `missing`.
 * @property {string | null} link
 * @property {string | null} address
 * @property {string | null} city
 * @property {string | null} district
 * @property {string | null} cuisine
 * @property {number | null} rating
 * @property {number | null} price
 * @property {string | null} phone
 * @property {number | null} lng
 * @property {number | null} lat
 * @property {string | null} brand In a census.
 */

/**
 * A list's row, or a place in a census. The facts of a row without a match are null.
 * @typedef {Place & RowParts} Row
 * @typedef {object} RowParts
 * @property {string | null} list Only in a report of several lists.
 * @property {number | null} line
 * @property {string | null} row_key
 * @property {boolean} is_usable Whether it can be looked up, and so decided.
 * @property {string | null} row_id
 * @property {string | null} keyword
 * @property {Status} status
 * @property {string | null} decided_by
 * @property {string | null} reason
 * @property {string | null} lost_place_id The shop that it was matched to, if that is gone.
 * @property {string | null} area
 * @property {string | null} dishes
 * @property {string | null} hours
 * @property {[centre: string, metres: number][]} near In a census around a list, the nearest first.
 * @property {string[]} marks Recent events, such as `renamed`.
 * @property {string | null} summary
 * @property {[aspect: string, sentiment: string, quote: string, url: string | null][]} points
 * @property {[title: string, url: string | null][]} sources
 * @property {[question: string, value: string, quotes: [quote: string, url: string | null][]][]} answers
 * @property {Doubt | null} [doubt] Only in the report, on a row that needs a decision.
 */

/** @typedef {{ turn?: number, address: string | null, candidates: (Pick<Place, "name" | "link" | "district" | "address"> & { metres: number | null })[] }} Doubt */

/**
 * A facet is `status`, `trade`, `city`, `district`, `brand`, `cuisine`, `around`, or `ask-` and a question's name.
 * @typedef {{ words: string[], values: Record<string, string>, ranges: Record<string, (number | null)[]> }} Filter
 * @typedef {"name" | "district" | "cuisine" | "rating" | "price" | "status" | "line" | "metres" | "reviews"} SortKey
 * @typedef {{ filter: Filter, sort?: SortKey, descending: boolean, offset: number, limit: number }} RowQuery
 * @typedef {{ total: number, rows: Row[], has_reviews: boolean }} RowPage
 */

/**
 * The distinct places that pass a filter. Those that no longer trade count only where it asks for them.
 * @typedef {object} Figures
 * @property {number} places
 * @property {number} not_trading Those that pass, and were left out of `places`.
 * @property {number} located
 * @property {Place[]} dots It may be a sample of the located ones.
 * @property {[value: number, places: number][]} ratings
 * @property {[value: number, places: number][]} prices
 * @property {Record<string, [value: string, places: number][]>} facets How many places each choice would give.
 * @property {[district: string, brand: string, places: number][]} by_district_and_brand
 */

/**
 * Where rows come from: the server, or the report's own data.
 * @typedef {object} Source
 * @property {(query: RowQuery) => RowPage | Promise<RowPage>} rows
 * @property {(filter: Filter) => Figures | Promise<Figures>} figures
 */

/**
 * @typedef {{ name: string, ask: string, kind: string }} Question
 * @typedef {{ name: string, places: number, opened: number, closed: number, net: number }} Tally
 * @typedef {object} Overview
 * @property {boolean} is_census
 * @property {boolean} is_from_amap
 * @property {Question[]} questions
 * @property {(Place & { line: number })[]} centres The user's shops that a census was taken around.
 * @property {Tally[]} brands
 * @property {Tally[]} districts
 */

/** @typedef {{ templates: string[], credit: string | null }} Tiles */

/**
 * An event, or a fact that changed.
 * @typedef {{ list: string | null, line: number, row_key: string, keyword: string | null }} RowName
 * @typedef {Pick<Place, "link" | "address"> & ChangeParts} Change
 * @typedef {{ at: string, name: string, what: string, before: string | null, after: string | null, rows: RowName[], row_count: number }} ChangeParts
 * @typedef {{ counts: Record<string, number>, fact_count: number, offset: number, events: Change[], facts: Change[] }} Changes
 */

/**
 * @typedef {{ kind: string, stage: string, count: number, example: string, remedy: string }} FailureKind
 * @typedef {{ list: string | null, line: number | null, about: string | null, kind: string, message: string }} Failure
 * @typedef {{ failure_kinds: FailureKind[], failures: Failure[], runs: Run[], run_count: number }} Activity
 */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {string | null} input
 * @property {string | null} shard
 * @property {string} started_at
 * @property {string | null} ended_at
 * @property {string | null} end_reason
 * @property {string | null} message
 * @property {number} lookups
 * @property {number} refreshed
 * @property {number} amap_calls
 * @property {number} amap_other_calls
 * @property {number} web_calls
 * @property {number} model_calls
 * @property {number} tokens
 * @property {number} cost
 */

export {};
