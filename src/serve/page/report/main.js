// The offline report. Its modules are joined into one script, so no two may declare the same name.

/** @import { Column } from "../components/table.js" */
/** @import { Activity, Changes, Counts, Overview, Row, RowName } from "../components/types.js" */
/** @import { Language, Wording } from "../components/wording.js" */
import { changesSection, eventCounts, failuresSection, runsSection, titledSection } from "../components/activity.js";
import { openingsAndClosings } from "../components/census.js";
import { outcomes, rowCount } from "../components/charts.js";
import {
  addressParams,
  box,
  button,
  element,
  embedded,
  fill,
  joined,
  link,
  small,
  updateAddress,
} from "../components/dom.js";
import { FilterBar } from "../components/filters.js";
import { Results, askedCell, statusBadge } from "../components/results.js";
import { PagedTable, emptyNote } from "../components/table.js";
import {
  browserLanguage,
  distance,
  language,
  languageSwitch,
  localTime,
  setLanguage,
  t,
} from "../components/wording.js";
import { lineOf, sourceOf } from "./source.js";

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} written_at
 * @property {Language} locale
 * @property {boolean} is_census
 * @property {Counts} counts
 * @property {Overview} overview
 * @property {Changes} changes
 * @property {Record<Language, Activity>} activity
 * @property {Record<Language, string[]>} audits
 * @property {Record<Language, Wording>} wording
 * @property {string[]} fields The names of a row's values.
 */

/**
 * Rows are arrays, since names would double the file, and a reason is in both languages.
 * @param {string[]} fields
 * @returns {Row[]}
 */
function readRows(fields) {
  return embedded("rows").map((/** @type {any[]} */ values) => {
    /** @type {Record<string, any>} */
    const row = {};
    fields.forEach((field, index) => (row[field] = values[index]));
    row.reason = row.reason?.[language] ?? null;
    return row;
  });
}

/**
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
function doubtsSection(rows) {
  const doubts = rows.filter((row) => row.doubt);
  doubts.sort((one, other) => (one.doubt?.turn ?? 0) - (other.doubt?.turn ?? 0));
  if (doubts.length === 0) return titledSection("doubts", t("page-doubts"), null, emptyNote(t("page-no-doubts")));
  const candidatesOf = (/** @type {Row} */ row) =>
    row.doubt?.candidates.map(({ name, link: url, district, address, metres }) =>
      element("li", {}, link(name, url), " ", small(joined(district, address, metres !== null && distance(metres)))),
    );
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: t("page-your-row"),
      className: "name",
      sort: "line",
      cell: (row) => [askedCell(row), small(row.doubt?.address)].flat(),
    },
    { title: t("page-status"), className: "short", sort: "status", cell: statusBadge },
    { title: t("page-reason"), className: "reason", cell: (row) => row.reason },
    { title: t("page-candidates"), className: "candidates", cell: (row) => element("ol", {}, candidatesOf(row)) },
  ];
  const source = sourceOf(doubts, ({ keyword, reason, doubt }) => [
    keyword,
    reason,
    doubt?.address,
    doubt?.candidates.map(({ name }) => name),
  ]);
  const paged = new PagedTable("doubt-table", source.rows, () => columns, 10);
  const options = { prefix: "doubt-", statuses: ["ambiguous", "guess", "not_found"] };
  /** @type {FilterBar} */
  const filters = new FilterBar(options, () => paged.show(filters.filter(), false));
  paged.show(filters.filter(), true);
  paged.printEveryPage();
  const advice = element("p", { className: "muted" }, t("page-how-to-decide"));
  return titledSection("doubts", t("page-doubts"), doubts.length, advice, filters.root, paged.root);
}

/** @param {Report} report */
function showReport({ title, written_at, is_census: isCensus, counts, overview, changes, activity, audits, fields }) {
  const rows = readRows(fields);
  const results = new Results(sourceOf(rows), { overview });
  results.table.printEveryPage();
  // Each jump is a step of the browser's history, so that Back returns from it.
  const jump = (/** @type {HTMLElement} */ section) => {
    history.pushState(null, "", location.href);
    section.scrollIntoView();
  };
  /** @type {(text: string, row: RowName) => HTMLElement} */
  const rowLink = (text, row) => {
    const show = () => {
      jump(results.root);
      results.view(0);
      results.filters.set({ line: lineOf(row) });
    };
    return button(text, show, "plain");
  };
  const sections = new Map([
    [t("page-results"), results.root],
    [t("page-tab-review"), isCensus ? null : doubtsSection(rows)],
    [t("page-changes"), box("", openingsAndClosings(overview), changesSection(changes, rowLink))],
    [t("page-failures"), failuresSection(activity[language])],
    [t("page-runs"), runsSection(activity[language])],
  ]);
  const jumps = [...sections].map(([name, section]) => section && button(name, () => jump(section), "plain"));
  const measured = audits[language].map((sentence) => element("p", {}, sentence));
  const about = joined(
    !isCensus && t("page-rows", { count: rowCount(counts) }),
    t("page-written-at", { time: localTime(written_at) }),
  );
  fill(
    document.body,
    element(
      "header",
      { className: "heading" },
      box("", element("h1", {}, title), element("p", { className: "muted" }, about)),
      element(
        "nav",
        {},
        jumps,
        languageSwitch((other) => updateAddress({ language: other })),
      ),
    ),
    element(
      "main",
      {},
      !isCensus && element("section", { id: "outcomes" }, outcomes(counts), eventCounts(changes.counts), measured),
      [...sections.values()],
    ),
  );
}

/** @type {Report} */
const report = embedded("report");
const requested = addressParams().get("language") ?? (report.locale === "zh" ? "zh" : browserLanguage());
setLanguage(requested === "zh" ? "zh" : "en", report.wording);
showReport(report);
