// What has happened: events, changed facts, failures and runs.

/** @import { Content, Part } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @import { Activity, Change, Changes, RowName, Run } from "./types.js" */
import { badge, box, element, joined, link, small, span } from "./dom.js";
import { sum } from "./numbers.js";
import { emptyNote, table } from "./table.js";
import { counted, localTime, t, term } from "./wording.js";

const STATUS_EVENTS = ["closed", "suspended", "reopened"];

/** @type {(id: string, title: string, count: number | null, ...parts: Content[]) => HTMLElement} */
export const titledSection = (id, title, count, ...parts) =>
  element("section", { id }, element("h2", {}, `${title} `, count !== null && span("muted", counted(count))), ...parts);

/** @type {(counts: Changes["counts"]) => HTMLElement} */
export const eventCounts = (counts) =>
  box(
    "events",
    Object.entries(counts).map(([kind, count]) => badge(`${term("event", kind)} ${counted(count)}`, kind)),
  );

/** @typedef {(text: string, row: RowName) => HTMLElement} RowLink */

/**
 * @param {Change[]} changes
 * @param {(what: string) => Content} describe
 * @param {RowLink} rowLink
 * @returns {HTMLElement}
 */
function changeTable(changes, describe, rowLink) {
  /** @type {(what: string, value: string | null) => string | null} The kind of such an event says it all. */
  const valueOf = (what, value) =>
    STATUS_EVENTS.includes(what) ? null : value && what === "business_status" ? term("business-status", value) : value;
  const rowsOf = (/** @type {Change} */ { rows, row_count: count }) => [
    ...rows.map((row) => box("", rowLink(joined(row.list, t("page-line", { line: `${row.line}` }), row.keyword), row))),
    count > rows.length && small(t("page-and-more", { count: count - rows.length })),
  ];
  /** @type {(Column<Change> | false)[]} */
  const columns = [
    { title: t("page-restaurant"), className: "name", cell: (it) => [link(it.name, it.link), small(it.address)] },
    { title: t("page-change"), className: "short", cell: (change) => describe(change.what) },
    { title: t("page-before"), className: "muted labelled", cell: ({ what, before }) => valueOf(what, before) },
    { title: t("page-after"), className: "labelled", cell: ({ what, after }) => valueOf(what, after) },
    changes.some((change) => change.row_count > 0) && { title: t("page-your-row"), className: "asked", cell: rowsOf },
    { title: t("page-seen"), className: "short muted", cell: (change) => localTime(change.at) },
  ];
  return table(
    columns.filter((column) => !!column),
    changes,
  );
}

/**
 * @param {Changes} changes
 * @param {RowLink} rowLink
 * @returns {HTMLElement}
 */
export function changesSection({ counts, fact_count: factCount, offset, events, facts }, rowLink) {
  /** @type {(shown: Change[], total: number) => Part} */
  const position = (shown, total) =>
    shown.length < total && small(t("page-position", { first: offset + 1, last: offset + shown.length, total }));
  return titledSection(
    "changes",
    t("page-changes"),
    null,
    events.length + facts.length === 0 && emptyNote(t("page-no-changes")),
    events.length > 0 && [
      eventCounts(counts),
      changeTable(events, (kind) => badge(term("event", kind), kind), rowLink),
      position(events, sum(Object.values(counts))),
    ],
    facts.length > 0 && [
      element("h3", {}, `${t("page-changed-facts")} `, span("muted", counted(factCount))),
      changeTable(facts, (field) => term("fact", field), rowLink),
      position(facts, factCount),
    ],
  );
}

/**
 * @param {Activity} activity
 * @returns {HTMLElement}
 */
export function failuresSection({ failure_kinds: kinds, failures }) {
  const total = sum(kinds.map((kind) => kind.count));
  if (total === 0) return titledSection("failures", t("page-failures"), null, emptyNote(t("page-no-failures")));
  const byKind = table(
    [
      {
        title: t("page-kind"),
        cell: ({ kind, stage }) => [badge(term("label-failure", kind), "failed"), small(term("label-stage", stage))],
      },
      { title: t("page-count"), className: "number labelled", cell: ({ count }) => counted(count) },
      { title: t("page-example"), className: "labelled", cell: ({ example }) => example },
      { title: t("page-remedy"), className: "labelled", cell: ({ remedy }) => remedy },
    ],
    kinds,
  );
  const each = table(
    [
      { title: t("page-keyword-or-restaurant"), className: "name", cell: ({ about }) => about },
      {
        title: t("page-list"),
        className: "muted",
        cell: ({ list, line }) => joined(list, line !== null && t("page-line", { line: `${line}` })),
      },
      { title: t("page-kind"), cell: ({ kind }) => term("label-failure", kind) },
      { title: t("page-message"), cell: ({ message }) => message },
    ],
    failures,
  );
  const summary = element(
    "summary",
    {},
    failures.length < total ? t("page-first-failures", { count: failures.length }) : t("page-each-failure"),
  );
  return titledSection("failures", t("page-failures"), total, byKind, element("details", {}, summary, each));
}

/** @type {(run: Run) => string} */
export const endOf = (run) => (run.end_reason ? term("label-end", run.end_reason) : t("page-not-ended"));

/**
 * @param {Activity} activity
 * @returns {HTMLElement}
 */
export function runsSection({ runs, run_count: total }) {
  /** @type {(title: string, of: (run: Run) => number) => Column<Run>[]} A column of zeros is left out. */
  const figure = (title, of) =>
    runs.some(of) ? [{ title, className: "number labelled", cell: (run) => counted(of(run)) }] : [];
  const listOf = (/** @type {Run} */ run) =>
    joined(run.input ?? t("page-one-lookup"), run.shard && t("page-shard", { shard: run.shard }));
  /** @type {Column<Run>[]} */
  const columns = [
    {
      title: t("page-started"),
      className: "short name",
      cell: (run) => [localTime(run.started_at), small(t("page-run-number", { number: `${run.id}` }))],
    },
    { title: t("page-list"), cell: listOf },
    { title: t("page-end"), cell: (run) => [endOf(run), small(run.message)] },
    ...figure(t("page-lookups"), (run) => run.lookups),
    ...figure(t("page-refreshed"), (run) => run.refreshed),
    ...figure(t("page-amap-searches"), (run) => run.amap_calls),
    ...figure(t("page-amap-other"), (run) => run.amap_other_calls),
    ...figure(t("page-web-searches"), (run) => run.web_calls),
    ...figure(t("page-model-calls"), (run) => run.model_calls),
    ...figure(t("page-tokens"), (run) => run.tokens),
    ...(runs.some((run) => run.cost)
      ? [
          {
            title: t("page-model-cost"),
            className: "number labelled",
            cell: (/** @type {Run} */ run) => run.cost.toFixed(4),
          },
        ]
      : []),
  ];
  return titledSection(
    "runs",
    t("page-runs"),
    null,
    runs.length > 0 ? table(columns, runs) : emptyNote(t("page-no-runs")),
    runs.length < total && small(t("page-latest-of", { count: runs.length, total })),
  );
}
