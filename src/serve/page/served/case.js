// One row beside its candidates.

/** @import { Content } from "../components/dom.js" */
/** @import { Pin } from "../components/map.js" */
/** @import { Case, Option } from "./api.js" */
import { badge, box, button, element, joined, link, small, span } from "../components/dom.js";
import { statusBadge, tradeBadge } from "../components/results.js";
import { project } from "../components/viewport.js";
import { distance, localTime, priceOf, ratingOf, t, term } from "../components/wording.js";

const AGREEMENTS = {
  agrees: { wording: "page-agrees", tone: "matched" },
  similar: { wording: "page-similar", tone: "ambiguous" },
  differs: { wording: "page-differs", tone: "failed" },
};

/** Each option's mark and key. The keys of a 10 would choose the first option, and then "none" for the next row. */
export const OPTION_KEYS = [..."123456789ABCDEFGHIJ"];

/** @type {(index: number) => string} An option beyond the keys goes by its number. */
const markOf = (index) => OPTION_KEYS[index] ?? `${index + 1}`;

/** @type {(key: string) => HTMLElement} */
export const keyHint = (key) => element("kbd", { ariaHidden: "true" }, key);

/**
 * @param {Case} shown
 * @returns {HTMLElement}
 */
export function rowCard(shown) {
  const cells = shown.cells.filter(([, cell]) => cell !== shown.keyword);
  return element(
    "section",
    { className: "row-card" },
    box("muted", joined(t("page-your-row"), t("page-line", { line: `${shown.line}` })), " ", statusBadge(shown)),
    element("h2", { tabIndex: -1 }, shown.keyword),
    cells.length > 0 &&
      element(
        "dl",
        {},
        cells.flatMap(([column, cell]) => [element("dt", {}, column), element("dd", {}, cell)]),
      ),
    shown.reason && element("p", { className: "why" }, shown.reason),
    !shown.is_listed && element("p", { className: "why" }, t("page-row-gone", { keyword: shown.keyword })),
  );
}

/**
 * Who changed the row's answer, and when.
 * @param {Case} shown
 * @returns {Content}
 */
export function historyCard({ history }) {
  const steps = history.map(({ at, actor, channel, status, place }) =>
    element(
      "li",
      {},
      place ?? term("status", status),
      small(joined(localTime(at), actor, channel && term("channel", channel))),
    ),
  );
  return (
    steps.length > 0 &&
    element("section", { className: "history" }, element("h3", {}, t("page-history")), element("ol", {}, steps))
  );
}

/**
 * @param {Case} shown
 * @param {Option} option
 * @param {number} index Among all the options.
 * @param {() => void} choose
 * @returns {HTMLElement}
 */
export function optionCard(shown, option, index, choose) {
  const isCurrent = option.place_id === shown.place_id;
  // Nearly every candidate is in the row's city, so only another city is worth a mark.
  const telling = option.comparisons.filter(({ aspect, agreement }) => aspect !== "city" || agreement !== "agrees");
  const marks = telling.map(({ aspect, agreement }) => {
    const { wording, tone } = AGREEMENTS[agreement];
    return badge(t(wording, { aspect: term("label-compared", aspect) }), tone);
  });
  const { metres, rating } = option;
  const away =
    metres !== null &&
    (shown.distance_from
      ? t("page-away-from", { distance: distance(metres), origin: shown.distance_from })
      : distance(metres));
  return element(
    "li",
    { className: isCurrent ? "option current" : "option" },
    span("pin", markOf(index)),
    box(
      "",
      box(
        "events",
        element("b", {}, option.name),
        tradeBadge(option),
        isCurrent && badge(t("page-current-match"), "pending"),
        marks,
      ),
      box(
        "",
        joined(!option.address?.includes(option.district ?? "") && option.district, option.address ?? option.district),
      ),
      box(
        "facts",
        joined(rating !== null && `★${ratingOf(option)}`, priceOf(option), option.cuisine, option.phone, away),
        " ",
        option.link && link(t("page-open-amap"), option.link),
      ),
    ),
    Object.assign(button(t(isCurrent ? "page-confirm" : "page-choose"), choose, "choose"), {
      ariaLabel: `${t("page-choose")} ${option.name}`,
    }),
  );
}

/**
 * @param {Case} shown
 * @param {Option[]} options
 * @returns {Pin[]}
 */
export function pinsOf({ location, place_id: current }, options) {
  const pins = options.flatMap(({ lng, lat, place_id: id }, index) =>
    lng === null || lat === null
      ? []
      : [{ ...project(lng, lat), text: markOf(index), colour: id === current ? "#17805a" : "#1f66c1" }],
  );
  return location ? [...pins, { ...project(...location), text: "★", colour: "#c63838" }] : pins;
}

/** @type {(shown: Case) => Content} */
export const mapNote = (shown) => shown.location && small(t("page-own-position"));
