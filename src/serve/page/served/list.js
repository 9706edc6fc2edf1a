// One list: how its run stands, over the tabs for results, doubts, changes and runs.

/** @import { Content } from "../components/dom.js" */
/** @import { Row } from "../components/types.js" */
/** @import { ListState, Setup } from "./api.js" */
/** @import { Tab } from "./tabs.js" */
import { outcomes, rowCount } from "../components/charts.js";
import { box, element, fill, joined, span } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { counted, localTime, t } from "../components/wording.js";
import { get, hrefOf, poll, post } from "./api.js";
import { Review } from "./review.js";
import { browsingTab, currentTab, downloadButton, tabBar } from "./tabs.js";
import { notice, pageLink, refill, workButton } from "./widgets.js";

const POLLS_PER_REFRESH = 5;

/**
 * @param {ListState} state
 * @returns {string}
 */
function progressText({ running, is_loaded: isLoaded, counts }) {
  if (running === "stopping") return t("page-stopping");
  if (!isLoaded) return t("page-reading-list");
  const total = rowCount(counts);
  const progress =
    counts.pending > 0 ? t("page-progress", { done: total - counts.pending, total }) : t("page-finishing");
  return joined(progress, t(running === "here" ? "page-may-close" : "page-started-elsewhere"));
}

/**
 * What the reader should know, or do next.
 * @param {ListState} state
 * @returns {Content}
 */
function advice(state) {
  const { name, running, outcome, last_run: run, counts, doubts, upload } = state;
  if (running) return notice("running", span("", element("i", { className: "spinner" }), progressText(state)));
  const left =
    counts.pending > 0 &&
    joined(
      t("page-rows-left", { count: counts.pending }),
      t(upload ? "page-continue-here" : "page-continue-elsewhere"),
    );
  const stoppedByTrouble = run?.end_reason !== "interrupted" && run?.message;
  const next = (/** @type {string} */ tab, /** @type {string} */ text) =>
    pageLink(text, hrefOf({ list: name, tab }), "button");
  return [
    outcome?.error
      ? errorNote(outcome.error)
      : (left || stoppedByTrouble) && notice("ambiguous", [stoppedByTrouble, left].filter(Boolean).join("\n")),
    ...(outcome?.warnings ?? []).map((warning) => notice("ambiguous", warning)),
    box(
      "next",
      doubts > 0 && notice("", t("page-doubts-advice", { count: doubts }), next("review", t("page-start-deciding"))),
      counts.failed > 0 &&
        notice("failed", t("page-rows-failed", { count: counts.failed }), next("runs", t("page-see-why"))),
    ),
  ];
}

/**
 * @param {string} name
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function listScreen(name, setup, signal) {
  const scope = { list: name };
  const [title, actions] = [box("title"), box("actions")];
  const [lost, problems, tabs, standing, content] = Array.from({ length: 5 }, () => box(""));
  const doubtCount = span("count");
  const download = downloadButton(scope, problems);
  const correct = (/** @type {Row} */ { row_key: row, status }) =>
    row &&
    status !== "pending" &&
    pageLink(t(status === "matched" ? "page-correct" : "page-decide"), hrefOf({ list: name, tab: "review", row }));
  /** @type {Tab | undefined} */
  let tab;
  let [settled, polls] = ["", 0];

  /** @type {(text: string, path: string, body: object, className?: string) => HTMLElement} */
  const control = (text, path, body, className) => {
    const made = workButton(text, () => post(path, body).then(update), { problems, className });
    return Object.assign(made, { id: path });
  };
  const show = (/** @type {ListState} */ state) => {
    const { running, upload, counts, is_loaded: isLoaded, last_run: run } = state;
    document.title = `${state.title} · enrich`;
    const about = joined(
      isLoaded && t("page-rows", { count: rowCount(counts) }),
      run && t("page-last-run", { time: localTime(run.started_at) }),
    );
    refill(title, about, () => [element("h1", {}, state.title), element("p", { className: "muted" }, about)]);
    refill(actions, [running, upload, isLoaded, counts.pending > 0], () => [
      running === "here" && control(t("page-stop"), "stop", scope),
      !running && upload && counts.pending > 0 && control(t("page-continue"), "run", { upload }, "primary"),
      !running && upload && pageLink(t("page-run-again"), hrefOf({ upload }), "button"),
      isLoaded && download,
    ]);
    const isOverview = currentTab() === "results" || !isLoaded;
    refill(standing, state, () =>
      isOverview
        ? [isLoaded && element("section", {}, outcomes(counts)), advice(state)].flat()
        : running && advice(state),
    );
    doubtCount.textContent = state.doubts > 0 ? counted(state.doubts) : "";
    if (!isLoaded) return;
    const ended = running ? settled : `${run?.id} ${run?.ended_at}`;
    if (!tab) {
      tab = currentTab() === "review" ? new Review(name, setup, signal, update) : browsingTab(scope, setup, correct);
      const titles = {
        results: t("page-results"),
        review: [t("page-tab-review"), doubtCount],
        changes: t("page-changes"),
        runs: t("page-tab-runs"),
      };
      fill(content, tab.root);
      fill(tabs, tabBar(scope, titles));
    } else if (ended !== settled) tab.refresh(true);
    else if (running && ++polls % POLLS_PER_REFRESH === 0) tab.refresh(false);
    settled = ended;
  };
  /** @type {() => void} */
  const update = poll(signal, async () => {
    try {
      /** @type {ListState} */
      const state = await get("list", scope);
      if (!signal.aborted) show(state);
      fill(lost);
      return state.running ? 1000 : 10000;
    } catch (error) {
      fill(lost, errorNote(error));
      return 3000;
    }
  });
  fill(title, element("p", { className: "muted" }, t("page-loading")));
  return [box("heading", title, actions), lost, problems, tabs, standing, content];
}
