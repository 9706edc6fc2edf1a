// Calls to the server, and addresses within the page.

/** @import { Counts, Place, Run, Status, Tiles } from "../components/types.js" */
import { addressWith, element } from "../components/dom.js";
import { language, t } from "../components/wording.js";

/** @typedef {{ list: string } | { census: string }} Scope */
/** @typedef {{ tiles: Tiles, upload_megabytes: number }} Setup */

/**
 * How a list stands.
 * @typedef {object} ListState
 * @property {string} name
 * @property {string} title
 * @property {boolean} is_loaded False until a new list's first run has read it.
 * @property {Counts} counts
 * @property {number} doubts
 * @property {string | null} upload The file that the page can run again.
 * @property {boolean} can_continue
 * @property {boolean} is_table
 * @property {boolean} is_retrying Amap does not answer, and the run is trying again.
 * @property {Run | null} last_run
 * @property {"here" | "stopping" | "elsewhere" | null} running
 * @property {{ error: string | null, warnings: string[] } | null} outcome Of the last run that the page started.
 */

/** @typedef {{ name: string, started_at: string, ended_at: string | null, complete: boolean, places: number, running: boolean }} Census */

/** @typedef {{ used: number, cap: number, refusal: string | null }} Quota */

/** @typedef {{ aspect: string, agreement: "agrees" | "similar" | "differs" }} Comparison */
/** @typedef {Place & { place_id: string, full_name: string, metres: number | null, comparisons: Comparison[] }} Option */

/**
 * A row, as it is put before a person.
 * @typedef {object} Case
 * @property {string} row_key
 * @property {{ basis: unknown, places: [id: string, name: string][] }} seen What a choice must carry.
 * @property {boolean} has_decision
 * @property {boolean} is_listed
 * @property {boolean} is_from_amap
 * @property {number} line
 * @property {string} keyword
 * @property {[column: string, cell: string][]} cells
 * @property {[lng: number, lat: number] | null} location
 * @property {Status} status
 * @property {string | null} decided_by
 * @property {string | null} reason
 * @property {string | null} place_id
 * @property {string | null} distance_from
 * @property {Option[]} candidates
 * @property {{ at: string, actor: string | null, channel: string | null, status: Status, place: string | null }[]} history
 */

/** The server was reached, and said no. */
export class Refusal extends Error {}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 * @returns {Promise<Response>} A successful one. An error's message is for the reader.
 */
export async function call(path, request = {}) {
  const headers = { "Accept-Language": language, ...request.headers };
  const response = await fetch(`/api/${path}`, { ...request, headers }).catch((cause) => {
    throw new Error(t("page-unreachable"), { cause });
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/** @type {(path: string, params?: Record<string, string>) => Promise<any>} */
export const get = async (path, params = {}) => (await call(`${path}?${new URLSearchParams(params)}`)).json();

/** @type {(path: string, body: unknown, request?: RequestInit) => Promise<Response>} */
const send = (path, body, request = {}) =>
  call(path, {
    ...request,
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

/** @type {(path: string, body: unknown, request?: RequestInit) => Promise<any>} */
export const post = async (path, body, request) => (await send(path, body, request)).json();

/**
 * Has the browser save a workbook.
 * @param {string} path
 * @param {unknown} body
 * @param {string} name Without its extension.
 * @returns {Promise<string[]>} What its reader should know.
 */
export async function saveWorkbook(path, body, name) {
  const response = await send(path, body);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: `${name}.xlsx` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  return new URLSearchParams(response.headers.get("enrich-notes") ?? "").getAll("note");
}

/** @type {(params: Record<string, string>) => string} */
export const hrefOf = (params) => `#${new URLSearchParams(params)}`;

/** @type {(tab: string, row?: string) => string} Another tab of the same list, which keeps the filters. */
export const tabHref = (tab, row = "") => addressWith({ tab: tab === "results" ? "" : tab, row });

/**
 * Runs `step` now, and again after each pause that it asks for, until `signal` says that its screen has gone.
 * @param {AbortSignal} signal
 * @param {() => Promise<number>} step Returns milliseconds.
 * @returns {() => void} Cuts the present pause short.
 */
export function poll(signal, step) {
  let [timer, turn] = [0, 0];
  const run = async () => {
    clearTimeout(timer);
    const mine = ++turn;
    if (signal.aborted) return;
    const started = performance.now();
    const pause = mine > 1 && document.hidden ? 1000 : await step();
    // Counting a very long list takes a while, and must leave the database to the run.
    if (mine === turn) timer = setTimeout(run, pause + 3 * (performance.now() - started));
  };
  run();
  return run;
}
