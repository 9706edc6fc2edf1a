// Calls to the server, and addresses within the page.

/** @import { Counts, Place, Run, Status, Tiles } from "../components/types.js" */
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
 * @property {Run | null} last_run
 * @property {"here" | "stopping" | "elsewhere" | null} running
 * @property {{ error: string | null, warnings: string[] } | null} outcome Of the last run that the page started.
 */

/** @typedef {{ name: string, started_at: string, ended_at: string | null, complete: boolean, places: number, running: boolean }} Census */

/** @typedef {{ aspect: string, agreement: "agrees" | "similar" | "differs" }} Comparison */
/** @typedef {Place & { place_id: string, metres: number | null, comparisons: Comparison[] }} Option */

/**
 * A row, as it is put before a person.
 * @typedef {object} Case
 * @property {string} row_key
 * @property {{ basis: unknown, places: [id: string, name: string][] }} seen What a choice must carry.
 * @property {boolean} has_decision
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
 */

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
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(path: string, params?: Record<string, string>) => Promise<any>} */
export const get = async (path, params = {}) => (await call(`${path}?${new URLSearchParams(params)}`)).json();

/** @type {(path: string, body: object | string) => Promise<any>} */
export const post = async (path, body) =>
  (
    await call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })
  ).json();

/** @type {(params: Record<string, string>) => string} */
export const hrefOf = (params) => `#${new URLSearchParams(params)}`;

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
