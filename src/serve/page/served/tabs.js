// The tabs that a list and a census share.

/** @import { Content } from "../components/dom.js" */
/** @import { Row, Source } from "../components/types.js" */
/** @import { Scope, Setup } from "./api.js" */
import { changesSection, failuresSection, runsSection } from "../components/activity.js";
import { addressParams, box, button, element } from "../components/dom.js";
import { Results } from "../components/results.js";
import { t } from "../components/wording.js";
import { call, get, hrefOf, post } from "./api.js";
import { awaited, pageLink, workButton } from "./widgets.js";

/** @typedef {{ root: HTMLElement, refresh: (runHasEnded: boolean) => void }} Tab */

/** @type {() => string} */
export const currentTab = () => addressParams().get("tab") ?? "results";

/**
 * @param {Scope} scope
 * @param {Record<string, Content>} titles By tab.
 * @returns {HTMLElement}
 */
export function tabBar(scope, titles) {
  const tabs = Object.entries(titles).map(([tab, title]) =>
    Object.assign(pageLink(title, hrefOf({ ...scope, tab })), { ariaCurrent: tab === currentTab() ? "page" : null }),
  );
  return element("nav", { className: "tabs" }, tabs);
}

/**
 * @param {Scope} scope
 * @param {HTMLElement} problems
 * @returns {HTMLButtonElement}
 */
export function downloadButton(scope, problems) {
  const download = async () => {
    const response = await call(`workbook?${new URLSearchParams(scope)}`);
    const href = URL.createObjectURL(await response.blob());
    const title = document.querySelector("h1")?.textContent?.replace(/\.\w{3,4}$/, "") ?? "";
    element("a", { href, download: `${t("page-workbook-name", { title })}.xlsx` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  return Object.assign(workButton(t("page-download"), download, { problems, waiting: t("page-preparing") }), {
    id: "download",
  });
}

/**
 * @param {Scope} scope
 * @returns {HTMLElement}
 */
function changesTab(scope, page = 0) {
  const holder = awaited(async () => {
    const changes = await get("changes", { ...scope, page: `${page}` });
    const turn = (/** @type {string} */ text, /** @type {number} */ by) =>
      button(text, () => {
        holder.replaceWith(changesTab(scope, page + by));
        scrollTo(0, 0);
      });
    const section = changesSection(changes, true);
    section.append(box("pager", page > 0 && turn(t("page-newer"), -1), changes.has_more && turn(t("page-older"), 1)));
    return section;
  });
  return holder;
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
  /** @type {Results | undefined} */
  let results;
  /** @type {() => HTMLElement} */
  const build = () => {
    if (currentTab() === "changes") return changesTab(scope);
    return awaited(async () => {
      if (currentTab() === "runs") {
        const activity = await get("activity", scope);
        return [runsSection(activity), failuresSection(activity)];
      }
      const { questions, has_reviews: hasReviews } = await get("columns", scope);
      results = new Results(source, { isCensus: "census" in scope, questions, hasReviews, tiles: setup.tiles, action });
      return results.root;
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
