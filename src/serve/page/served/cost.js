// What a run would change in its list, and what it would cost.

/** @import { Content } from "../components/dom.js" */
/** @import { Quota } from "./api.js" */
import { box, element, joined, small, span, styled } from "../components/dom.js";
import { counted, t } from "../components/wording.js";
import { notice } from "./widgets.js";

/**
 * Rows, and then decisions.
 * @typedef {Record<"kept" | "edited" | "added" | "removed", number> & LoadedDecisions} Load
 * @typedef {Record<"set_aside" | "ended" | "removed_with_decision" | "resting" | "resumed" | "borrowed", number>} LoadedDecisions
 */

/**
 * @typedef {object} Cost
 * @property {number} rows
 * @property {number} invalid_rows
 * @property {number} already_done
 * @property {number} lookups
 * @property {number} searches_for_new_rows
 * @property {number} searches_for_refreshes
 * @property {{ line: number, problem: string }[]} unusable_rows
 * @property {number} seconds
 * @property {number} tokens
 * @property {number} web_searches
 * @property {boolean} fits_quota
 * @property {string[]} warnings
 * @property {Load | null} load
 * @property {Partial<Record<keyof Load, [line: number, keyword: string][]>>} changed_rows The first few of each kind.
 * @property {{ done_in: string | null } | null} forecast
 */

/** @type {(title: string, value: string) => HTMLElement} */
const figure = (title, value) => box("", span("muted", title), element("b", {}, value));

/**
 * @param {Load} load
 * @param {Cost["changed_rows"]} rows
 * @returns {Content}
 */
export function changesOf(load, rows) {
  /** @type {(kind: keyof Load) => string[]} */
  const named = (kind) => {
    const lines = (rows[kind] ?? []).map(([line, keyword]) => joined(t("page-line", { line: `${line}` }), keyword));
    const more = load[kind] - lines.length;
    return lines.length > 0 && more > 0 ? [...lines, t("page-and-more", { count: more })] : lines;
  };
  /** @type {[id: string, kind: keyof Load][]} */
  const losses = [
    ["page-load-set-aside", "set_aside"],
    ["page-load-ended", "ended"],
    ["page-load-leave", "removed_with_decision"],
    ["page-load-resting", "resting"],
  ];
  const lost = losses.flatMap(([id, kind]) => (load[kind] > 0 ? [t(id, { count: load[kind] }), ...named(kind)] : []));
  /** @type {(title: string, kind: keyof Load) => Content} */
  const listed = (title, kind) =>
    load[kind] > 0 && [
      element("h3", {}, title),
      element("ul", {}, ...named(kind).map((line) => element("li", {}, line))),
    ];
  return [
    box(
      "cost",
      figure(t("page-load-kept"), counted(load.kept)),
      figure(t("page-load-edited"), counted(load.edited)),
      figure(t("page-load-added"), counted(load.added)),
      figure(t("page-load-removed"), counted(load.removed)),
    ),
    load.edited + load.added + load.removed > 0 &&
      element(
        "details",
        { id: "changed-rows" },
        element("summary", {}, t("page-load-which")),
        listed(t("page-load-edited"), "edited"),
        listed(t("page-load-added"), "added"),
        listed(t("page-load-removed"), "removed"),
      ),
    lost.length > 0 ? notice("ambiguous", lost.join("\n")) : notice("matched", t("page-load-decisions-stay")),
    load.removed > load.kept + load.edited && notice("failed", t("page-load-mostly-other")),
  ];
}

/**
 * @param {Cost} cost
 * @param {Quota | null} quota
 * @returns {Content}
 */
export function costOf(cost, quota) {
  const share = (/** @type {string} */ className, /** @type {number} */ part) =>
    styled(element("i", { className }), { flex: `${Math.max(part, 0)}` });
  const searches = cost.searches_for_new_rows + cost.searches_for_refreshes;
  const minutes = Math.ceil(cost.seconds / 60);
  const month = !cost.fits_quota && cost.forecast?.done_in;
  const time = month || (minutes > 1 ? t("page-minutes", { number: minutes }) : t("page-under-a-minute"));
  const unusable = cost.unusable_rows.map(({ line, problem }) => joined(t("page-line", { line: `${line}` }), problem));
  if (unusable.length < cost.invalid_rows)
    unusable.push(t("page-and-more", { count: cost.invalid_rows - unusable.length }));
  const reused = (cost.load?.borrowed ?? 0) + (cost.load?.resumed ?? 0);
  return [
    ...cost.warnings.map((warning) => notice("ambiguous", warning)),
    unusable.length > 0 && notice("ambiguous", unusable.join("\n")),
    reused > 0 && notice("matched", t("page-load-borrowed", { count: reused })),
    box(
      "cost",
      figure(t("page-cost-rows"), counted(cost.rows)),
      cost.invalid_rows > 0 && figure(t("page-cost-unusable"), counted(cost.invalid_rows)),
      cost.already_done > 0 && figure(t("page-cost-done"), counted(cost.already_done)),
      figure(t("page-cost-lookups"), counted(cost.lookups)),
      searches > 0 && figure(t("page-amap-searches"), t("page-about", { number: searches })),
      cost.web_searches > 0 && figure(t("page-web-searches"), t("page-about", { number: cost.web_searches })),
      cost.tokens > 0 && figure(t("page-tokens"), t("page-about", { number: cost.tokens })),
      figure(t(month ? "page-cost-month" : "page-cost-time"), time),
    ),
    quota?.refusal
      ? notice("ambiguous", t("page-quota-refused", { message: quota.refusal }))
      : quota
        ? box(
            "",
            box(
              "shares",
              share("not_found", quota.used),
              share(cost.fits_quota ? "matched" : "failed", searches),
              share("", quota.cap - quota.used - searches),
            ),
            small(t("page-quota-cost", { left: Math.max(quota.cap - quota.used, 0), cap: quota.cap, searches })),
          )
        : small(t("page-no-quota")),
    quota && !cost.fits_quota && notice("ambiguous", t("page-over-quota")),
  ];
}
