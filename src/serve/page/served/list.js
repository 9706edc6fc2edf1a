// One list: how its run stands, over the tabs for results, doubts, changes and runs.

/** @import { Content } from "../components/dom.js" */
/** @import { Row } from "../components/types.js" */
/** @import { ListState, Setup } from "./api.js" */
/** @import { Tab } from "./tabs.js" */
import { endOf } from "../components/activity.js";
import { outcomes, rowCount } from "../components/charts.js";
import { box, element, fill, joined, span } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { counted, localTime, t } from "../components/wording.js";
import { get, hrefOf, poll, post } from "./api.js";
import { auditTab } from "./audit.js";
import { differencesTab } from "./differences.js";
import { filePicker, onDrop, openFile } from "./files.js";
import { Review } from "./review.js";
import { browsingTab, currentTab, downloadButton, tabBar } from "./tabs.js";
import { notice, pageLink, refill, tabLink, workButton } from "./widgets.js";

const POLLS_PER_REFRESH = 5;

/**
 * @param {ListState} state
 * @returns {string}
 */
function progressText({ running, is_loaded: isLoaded, is_retrying: isRetrying, counts }) {
  if (running === "stopping") return t("page-stopping");
  if (!isLoaded) return t("page-reading-list");
  const total = rowCount(counts);
  const progress =
    counts.pending > 0 ? t("page-progress", { done: total - counts.pending, total }) : t("page-finishing");
  if (isRetrying) return joined(progress, t("page-retrying"));
  return joined(progress, t(running === "here" ? "page-may-close" : "page-started-elsewhere"));
}

/** @type {(state: ListState) => boolean} Whether its last run left something to do. */
const isUnfinished = ({ counts, last_run: run }) =>
  counts.pending > 0 || (run !== null && run.end_reason !== "finished");

/**
 * Why a run has stopped, and what to press.
 * @param {ListState} state
 * @returns {HTMLElement | null}
 */
function stopNotice(state) {
  const { counts, last_run: run, upload, can_continue: canContinue } = state;
  if (!isUnfinished(state)) return null;
  const left = counts.pending > 0 && t("page-rows-left", { count: counts.pending });
  const next = t(canContinue ? "page-continue-here" : upload ? "page-continue-again" : "page-continue-elsewhere");
  const lines = [
    joined(run && run.end_reason !== "finished" && endOf(run), left),
    run?.end_reason !== "interrupted" && run?.message,
    next,
  ];
  return notice("ambiguous stopped", lines.filter(Boolean).join("\n"));
}

/**
 * What the reader should know, or do next.
 * @param {ListState} state
 * @returns {Content}
 */
function advice(state) {
  const { running, outcome, counts, doubts } = state;
  if (running) return notice("running", span("", element("i", { className: "spinner" }), progressText(state)));
  const next = (/** @type {string} */ tab, /** @type {string} */ text) => tabLink(text, { tab, className: "button" });
  return [
    outcome?.error ? errorNote(outcome.error) : stopNotice(state),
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
  const correct = (/** @type {Row} */ { row_key: row, is_usable: isUsable, status }) =>
    row &&
    isUsable &&
    status !== "pending" &&
    tabLink(t(status === "matched" ? "page-correct" : "page-decide"), { tab: "review", row });
  let isTable = false;
  const take = (/** @type {File[]} */ files) => openFile(files, setup, isTable ? null : name);
  onDrop(take, signal);
  /** @type {() => Tab} */
  const openTab = () => {
    if (currentTab() === "review") return new Review({ list: name, queue: "doubts" }, setup, signal, update);
    if (currentTab() === "audit") return auditTab(name, setup, signal);
    return currentTab() === "differences" ? differencesTab(name) : browsingTab(scope, setup, correct);
  };
  /** @type {Tab | undefined} */
  let tab;
  let [settled, polls] = ["", 0];

  /** @type {(text: string, id: string, call: [path: string, body: object], className?: string) => HTMLElement} */
  const control = (text, id, [path, body], className) =>
    workButton(text, () => post(path, body).then(update), { problems, id, className });
  const show = (/** @type {ListState} */ state) => {
    const { running, upload, counts, is_loaded: isLoaded, last_run: run } = state;
    const canRun = !running && state.can_continue;
    isTable = state.is_table;
    document.title = `${state.title} · enrich`;
    const about = joined(
      isLoaded && t("page-rows", { count: rowCount(counts) }),
      run && t("page-last-run", { time: localTime(run.started_at) }),
    );
    refill(title, about, () => [element("h1", {}, state.title), element("p", { className: "muted" }, about)]);
    refill(actions, [running, upload, isLoaded, canRun, isUnfinished(state), counts.failed > 0], () => [
      running === "here" && control(t("page-stop"), "stop", ["stop", scope]),
      canRun && isUnfinished(state) && control(t("page-continue"), "run", ["continue", scope], "primary"),
      canRun &&
        counts.failed > 0 &&
        control(t("page-retry-failed"), "retry", ["continue", { ...scope, retry_failed: true }]),
      !running && isLoaded && !isTable && filePicker("button", take, t("page-update-list")),
      !running &&
        upload &&
        pageLink(t("page-run-again"), hrefOf({ upload, ...(isLoaded && { update: name }) }), "button"),
      isLoaded && downloadButton(t("page-download"), scope, "all", problems),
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
      tab = openTab();
      const titles = {
        results: t("page-results"),
        review: [t("page-tab-review"), doubtCount],
        audit: t("page-tab-audit"),
        differences: t("page-tab-differences"),
        changes: t("page-changes"),
        runs: t("page-tab-runs"),
      };
      fill(content, tab.root);
      fill(tabs, tabBar(titles));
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
      if (!tab) fill(title);
      fill(lost, errorNote(error));
      return 3000;
    }
  });
  fill(title, element("p", { className: "muted" }, t("page-loading")));
  return [box("heading", title, actions), lost, problems, tabs, standing, content];
}
