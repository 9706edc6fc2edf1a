// The first screen: a place to drop a list, and the lists and censuses there are.

/** @import { Census, ListState, Setup } from "./api.js" */
import { rowCount, shareBar } from "../components/charts.js";
import { badge, box, element, fill, joined, small, span } from "../components/dom.js";
import { emptyNote, errorNote } from "../components/table.js";
import { localTime, t } from "../components/wording.js";
import { call, get, hrefOf, poll } from "./api.js";
import { pageLink, refill } from "./widgets.js";

/** @typedef {{ lists: ListState[], censuses: Census[], quota: { used: number, cap: number } | null }} Home */

/**
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
function dropZone({ upload_megabytes: megabytes }, signal) {
  const [problems, prompt] = [box(""), element("b", {}, t("page-drop"))];
  const input = element("input", { type: "file", className: "unseen", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt" });
  const choose = span("button primary", t("page-choose-file"));
  const zone = element(
    "label",
    { className: "drop" },
    prompt,
    small(t("page-drop-hint", { megabytes })),
    choose,
    input,
  );
  /** @param {File | undefined} file */
  const send = async (file) => {
    if (!file || input.disabled) return;
    fill(problems);
    [input.disabled, prompt.textContent] = [true, t("page-uploading", { name: file.name })];
    try {
      if (file.size > megabytes * 2 ** 20) throw new Error(t("page-too-large", { megabytes }));
      const response = await call(`uploads?${new URLSearchParams({ name: file.name })}`, {
        method: "POST",
        body: file,
      });
      const upload = await response.json();
      if (!signal.aborted) location.hash = hrefOf({ upload });
    } catch (error) {
      fill(problems, errorNote(error));
    }
    [input.disabled, input.value, prompt.textContent] = [false, "", t("page-drop")];
  };
  input.onchange = () => send(input.files?.[0]);
  addEventListener("dragover", () => zone.classList.add("over"), { signal });
  for (const kind of ["dragleave", "drop"]) addEventListener(kind, () => zone.classList.remove("over"), { signal });
  addEventListener("drop", (event) => send(event.dataTransfer?.files[0]), { signal });
  return box("", zone, problems);
}

/**
 * @param {ListState} list
 * @returns {HTMLElement}
 */
function listCard({ name, title, counts, doubts, running, last_run: run, outcome }) {
  const marks = [
    running && badge(t("page-running"), "pending"),
    !running && outcome?.error && badge(t("page-run-failed"), "failed"),
    !running && counts.pending > 0 && badge(t("page-rows-left", { count: counts.pending }), "pending"),
    doubts > 0 && badge(t("page-doubts-left", { count: doubts }), "ambiguous"),
  ];
  const about = joined(
    t("page-matched-of", { matched: counts.matched, count: rowCount(counts) }),
    run && localTime(run.started_at),
  );
  return pageLink(
    [element("b", {}, title), span("muted", about), shareBar(counts), box("events", marks)],
    hrefOf({ list: name }),
    "card",
  );
}

/** @type {(census: Census) => HTMLElement} */
export const censusBadge = ({ running, complete }) =>
  running
    ? badge(t("page-running"), "pending")
    : complete
      ? badge(t("page-complete"), "matched")
      : badge(t("page-incomplete"), "ambiguous");

/** @type {(census: Census) => string} */
export const aboutCensus = (census) =>
  joined(t("page-restaurants", { count: census.places }), localTime(census.ended_at ?? census.started_at));

/** @type {(census: Census) => HTMLElement} */
const censusCard = (census) =>
  pageLink(
    [element("b", {}, census.name), span("muted", aboutCensus(census)), box("events", censusBadge(census))],
    hrefOf({ census: census.name }),
    "card",
  );

/**
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function homeScreen(setup, signal) {
  const [problems, holder] = [box(""), box("", emptyNote(t("page-loading")))];
  poll(signal, async () => {
    try {
      /** @type {Home} */
      const home = await get("home");
      const { lists, censuses, quota } = home;
      fill(problems);
      refill(holder, home, () => [
        box("heading", element("h2", {}, t("page-lists")), quota && span("muted", t("page-quota-used", quota))),
        lists.length > 0 ? box("cards", lists.map(listCard)) : element("section", {}, emptyNote(t("page-no-lists"))),
        censuses.length > 0 && box("heading", element("h2", {}, t("page-censuses"))),
        box("cards", censuses.map(censusCard)),
      ]);
      return [...lists, ...censuses].some((each) => each.running) ? 3000 : 10000;
    } catch (error) {
      fill(problems, errorNote(error));
      return 3000;
    }
  });
  const intro = box(
    "heading",
    box("", element("h1", {}, t("page-home-title")), element("p", { className: "muted" }, t("page-home-about"))),
  );
  return [intro, dropZone(setup, signal), problems, holder];
}
