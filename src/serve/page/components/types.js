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
 */

/**
 * A list's row, or a place in a census. The facts of a row without a match are null.
 * @typedef {Place & RowParts} Row
 * @typedef {object} RowParts
 * @property {string | null} list Only in a report of several lists.
 * @property {number | null} line
 * @property {string | null} row_key
 * @property {string | null} row_id
 * @property {string | null} keyword In a census around a list, the row that `metres` is measured from.
 * @property {Status} status
 * @property {string | null} decided_by
 * @property {string | null} reason
 * @property {string | null} area
 * @property {string | null} dishes
 * @property {string | null} hours
 * @property {string | null} brand
 * @property {number | null} metres
 * @property {string[]} marks Such as `closed` or `missing`.
 * @property {string | null} summary
 * @property {[aspect: string, sentiment: string, quote: string, url: string | null][]} points
 * @property {[title: string, url: string | null][]} sources
 * @property {[question: string, value: string, quotes: [quote: string, url: string | null][]][]} answers
 * @property {Doubt | null} [doubt] Only in the report, on a row that needs a decision.
 */

/** @typedef {{ turn?: number, address: string | null, candidates: (Pick<Place, "name" | "link" | "district" | "address"> & { metres: number | null })[] }} Doubt */

/** @typedef {"city" | "district" | "brand" | "cuisine"} Facet */

/**
 * @typedef {Partial<Record<Facet | "status", string>> & FilterParts} Filter
 * @typedef {{ words: string[], min_rating?: number, max_price?: number, answers: Record<string, string> }} FilterParts
 * @typedef {"name" | "district" | "cuisine" | "rating" | "price" | "status" | "line" | "metres" | "reviews"} SortKey
 * @typedef {{ filter: Filter, sort?: SortKey, descending: boolean, offset: number, limit: number }} RowQuery
 * @typedef {{ total: number, rows: Row[] }} RowPage
 */

/**
 * The distinct places that pass a filter. `dots` may be a sample of the `located` ones.
 * @typedef {object} Figures
 * @property {number} places
 * @property {number} not_trading Those that are closed, suspended or missing, which all but the facets leave aside.
 * @property {number} located
 * @property {Place[]} dots
 * @property {[value: number, places: number][]} ratings
 * @property {[value: number, places: number][]} prices
 * @property {Record<Facet, [value: string, places: number][]>} facets Each is narrowed by those before it.
 */

/**
 * Where rows come from: the server, or the report's own data.
 * @typedef {object} Source
 * @property {(query: RowQuery) => RowPage | Promise<RowPage>} rows
 * @property {(filter: Filter) => Figures | Promise<Figures>} figures
 */

/** @typedef {{ name: string, is_yes_no: boolean }} Question */

/** @typedef {{ templates: string[], credit: string | null }} Tiles */

/**
 * An event, or a fact that changed.
 * @typedef {{ at: string, name: string, link: string | null, what: string, before: string | null, after: string | null }} Change
 * @typedef {{ counts: Record<string, number>, events: Change[], facts: Change[], has_more: boolean }} Changes
 */

/**
 * @typedef {{ kind: string, stage: string, count: number, example: string, remedy: string }} FailureKind
 * @typedef {{ list: string | null, line: number | null, about: string | null, kind: string, message: string }} Failure
 * @typedef {{ failure_kinds: FailureKind[], failures: Failure[], runs: Run[] }} Activity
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
