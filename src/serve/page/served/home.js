// The first screen: a place to drop a list, and the lists and censuses there are.

/** @import { Census, ListState, Quota, Setup } from "./api.js" */
import { endOf } from "../components/activity.js";
import { rowCount, shareBar } from "../components/charts.js";
import { badge, box, element, fill, joined, small, span } from "../components/dom.js";
import { emptyNote, errorNote } from "../components/table.js";
import { localTime, t } from "../components/wording.js";
import { get, hrefOf, poll } from "./api.js";
import { filePicker, onDrop, openFile } from "./files.js";
import { firstStart, keyForm } from "./key.js";
import { notice, pageLink, refill } from "./widgets.js";

/** @typedef {{ lists: ListState[], censuses: Census[], quota: Quota | null, source: "amap" | "file" | "none", is_local: boolean }} Home */

/**
 * @param {ListState} list
 * @returns {HTMLElement}
 */
function listCard({ name, title, counts, doubts, running, last_run: run, outcome, upload, is_table: isTable }) {
  const hasStopped = !running && run && run.end_reason !== "finished";
  const marks = [
    running && badge(t("page-running"), "pending"),
    !running && outcome?.error && badge(t("page-run-failed"), "failed"),
    !running && counts.pending > 0 && badge(t("page-rows-left", { count: counts.pending }), "pending"),
    hasStopped && badge(endOf(run), "ambiguous"),
    counts.failed > 0 && badge(t("page-failed-count", { count: counts.failed }), "failed"),
    doubts > 0 && badge(t("page-doubts-left", { count: doubts }), "ambiguous"),
  ];
  const about = joined(
    t("page-matched-of", { matched: counts.matched, count: rowCount(counts) }),
    run && localTime(run.started_at),
    !upload && t(isTable ? "page-from-table" : "page-from-server-file"),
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
  const [told, start, footer] = [element("div", { role: "status" }), box(""), box("footer")];
  let keysSaved = 0;
  const saved = () => {
    keysSaved += 1;
    fill(told, notice("matched", t("page-key-saved")));
    scrollTo(0, 0);
    update();
  };
  /** @type {() => void} */
  const update = poll(signal, async () => {
    try {
      /** @type {Home} */
      const home = await get("home");
      const { lists, censuses, quota, source, is_local: isLocal } = home;
      fill(problems);
      refill(start, source, () => source === "none" && firstStart(isLocal, saved));
      refill(holder, home, () => [
        box(
          "heading",
          element("h2", {}, t("page-lists")),
          quota && source === "amap" && span("muted", t("page-quota-used", { used: quota.used, cap: quota.cap })),
        ),
        quota?.refusal && notice("ambiguous", t("page-quota-refused", { message: quota.refusal })),
        lists.length > 0 ? box("cards", lists.map(listCard)) : element("section", {}, emptyNote(t("page-no-lists"))),
        censuses.length > 0 && box("heading", element("h2", {}, t("page-censuses"))),
        box("cards", censuses.map(censusCard)),
      ]);
      refill(footer, [source, keysSaved], () => [
        source === "amap" &&
          element(
            "details",
            { id: "change-key" },
            element("summary", {}, t("page-change-key")),
            keyForm(isLocal, saved),
          ),
        source !== "file" && element("p", { className: "muted" }, t("page-terms")),
      ]);
      return [...lists, ...censuses].some((each) => each.running) ? 3000 : 10000;
    } catch (error) {
      fill(problems, errorNote(error));
      return 3000;
    }
  });
  const take = (/** @type {File[]} */ files) => openFile(files, setup);
  onDrop(take, signal);
  const hint = small(t("page-drop-hint", { megabytes: setup.upload_megabytes }));
  const zone = filePicker(
    "drop",
    take,
    element("b", {}, t("page-drop")),
    hint,
    span("button primary", t("page-choose-file")),
  );
  const intro = box(
    "heading",
    box("", element("h1", {}, t("page-home-title")), element("p", { className: "muted" }, t("page-home-about"))),
    box(
      "actions",
      pageLink(t("page-compare"), hrefOf({ compare: "2" }), "button"),
      pageLink(t("page-duplicates"), hrefOf({ compare: "1" }), "button"),
    ),
  );
  return [intro, told, start, zone, problems, holder, footer];
}
