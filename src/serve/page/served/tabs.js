// The tabs that a list and a census share.

/** @import { Content } from "../components/dom.js" */
/** @import { Changes, Filter, Overview, Row, Source } from "../components/types.js" */
/** @import { Scope, Setup } from "./api.js" */
import { changesSection, failuresSection, runsSection } from "../components/activity.js";
import { openingsAndClosings } from "../components/census.js";
import { addressParams, box, button, element, fill } from "../components/dom.js";
import { sum } from "../components/numbers.js";
import { Results } from "../components/results.js";
import { t } from "../components/wording.js";
import { get, post, saveWorkbook } from "./api.js";
import { warnings } from "./files.js";
import { awaited, tabLink, workButton } from "./widgets.js";

/** @typedef {{ root: HTMLElement, refresh: (runHasEnded: boolean) => void }} Tab */
/** @typedef {"all" | "doubts" | "differences" | { filtered: Filter }} Wanted */

const WORKBOOK_NAMES = {
  all: "page-workbook-name",
  filtered: "page-filtered-name",
  doubts: "page-doubts-name",
  differences: "page-differences-name",
};

/** @type {() => string} */
export const currentTab = () => addressParams().get("tab") ?? "results";

/**
 * @param {Record<string, Content>} titles By tab.
 * @returns {HTMLElement}
 */
export function tabBar(titles) {
  const tabs = Object.entries(titles).map(([tab, title]) =>
    Object.assign(tabLink(title, { tab }), { ariaCurrent: tab === currentTab() ? "page" : null }),
  );
  return element("nav", { className: "tabs" }, tabs);
}

/**
 * @param {string} text
 * @param {Scope} scope
 * @param {Wanted} wanted
 * @param {HTMLElement} problems It is also given what the workbook's reader should know.
 * @returns {HTMLButtonElement}
 */
export function downloadButton(text, scope, wanted, problems) {
  const kind = typeof wanted === "string" ? wanted : "filtered";
  const download = async () => {
    const title = document.querySelector("h1")?.textContent?.replace(/\.(?:xlsx?|csv|tsv|txt|ods)\b/i, "") ?? "";
    fill(problems, warnings(await saveWorkbook("download", { scope, wanted }, t(WORKBOOK_NAMES[kind], { title }))));
  };
  const id = kind === "all" ? "download" : `download-${kind}`;
  return workButton(text, download, {
    problems,
    id,
    className: kind === "filtered" ? "plain" : "",
    waiting: t("page-preparing"),
  });
}

/**
 * Something that is shown a page at a time.
 * @param {(page: number) => Promise<[content: HTMLElement, hasMore: boolean]>} load
 * @returns {HTMLElement}
 */
export function paged(load, page = 0) {
  const holder = awaited(async () => {
    const [content, hasMore] = await load(page);
    const turn = (/** @type {string} */ text, /** @type {number} */ by) =>
      button(text, () => {
        holder.replaceWith(paged(load, page + by));
        scrollTo(0, 0);
      });
    content.append(box("pager", page > 0 && turn(t("page-previous"), -1), hasMore && turn(t("page-next"), 1)));
    return content;
  });
  return holder;
}

/**
 * @param {Scope} scope
 * @returns {HTMLElement}
 */
function changesTab(scope) {
  const log = paged(async (page) => {
    /** @type {Changes} */
    const changes = await get("changes", { ...scope, page: `${page}` });
    const { counts, fact_count: factCount, offset, events, facts } = changes;
    const hasMore = offset + Math.max(events.length, facts.length) < Math.max(sum(Object.values(counts)), factCount);
    return [changesSection(changes, (text, { row_key: row }) => tabLink(text, { tab: "review", row })), hasMore];
  });
  return box("", "census" in scope && awaited(async () => openingsAndClosings(await get("overview", scope))), log);
}

/**
 * @param {Scope} scope
 * @param {Setup} setup
 * @param {(row: Row) => Content} [action]
 * @returns {Tab} The one on show.
 */
export function browsingTab(scope, setup, action) {
  /** @type {Source} */
  const source = {
    rows: (query) => post("rows", { scope, ...query }),
    figures: (filter) => post("figures", { scope, filter }),
  };
  const problems = box("");
  /** @type {(filter: Filter, count: number) => Content} */
  const withFiltered = (filtered, count) =>
    downloadButton(t("page-download-filtered", { count }), scope, { filtered }, problems);
  /** @type {Results | undefined} */
  let results;
  /** @type {() => HTMLElement} */
  const build = () => {
    if (currentTab() === "changes") return changesTab(scope);
    return awaited(async () => {
      if (currentTab() === "runs") {
        const activity = await get("activity", scope);
        return [failuresSection(activity), runsSection(activity)];
      }
      /** @type {Overview} */
      const overview = await get("overview", scope);
      results = new Results(source, { overview, tiles: setup.tiles, action, withFiltered });
      return [problems, results.root];
    });
  };
  const root = box("", build());
  // A run's end may bring new columns. Nothing is rebuilt under someone who is using it.
  const refresh = (/** @type {boolean} */ runHasEnded) => {
    const isInUse = results?.root.matches(runHasEnded ? ":focus-within" : ":focus-within, :hover");
    if (runHasEnded && !isInUse) root.replaceChildren(build());
    else if (runHasEnded || !isInUse) results?.load(true);
  };
  return { root, refresh };
}
