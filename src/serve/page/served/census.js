// One census: its places, changes and runs.

/** @import { Census, Setup } from "./api.js" */
import { box, element, fill } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { get, poll } from "./api.js";
import { onDrop, openFile } from "./files.js";
import { aboutCensus, censusBadge } from "./home.js";
import { browsingTab, downloadButton, tabBar } from "./tabs.js";
import { refill } from "./widgets.js";

/**
 * @param {string} name
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function censusScreen(name, setup, signal) {
  const scope = { census: name };
  const [about, problems, lost] = [element("p", { className: "muted" }), box(""), box("")];
  const tab = browsingTab(scope, setup);
  onDrop((files) => openFile(files, setup), signal);
  let wasRunning = false;
  poll(signal, async () => {
    try {
      /** @type {Census} */
      const census = await get("census", scope);
      fill(lost);
      refill(about, census, () => [`${aboutCensus(census)} `, censusBadge(census)]);
      if (wasRunning && !census.running && !signal.aborted) tab.refresh(true);
      wasRunning = census.running;
    } catch (error) {
      fill(lost, errorNote(error));
    }
    return wasRunning ? 2000 : 10000;
  });
  document.title = `${name} · enrich`;
  return [
    box(
      "heading",
      box("title", element("h1", {}, name), about),
      downloadButton(t("page-download"), scope, "all", problems),
    ),
    lost,
    problems,
    tabBar({ results: t("page-results"), changes: t("page-changes"), runs: t("page-tab-runs") }),
    tab.root,
  ];
}
