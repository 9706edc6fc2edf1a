// The user's cells that are blank, or that disagree with their places.

/** @import { Column } from "../components/table.js" */
/** @import { Tab } from "./tabs.js" */
import { addressParams, badge, box, element, fill, link, small, span, updateAddress } from "../components/dom.js";
import { emptyNote, table } from "../components/table.js";
import { distance, t, term } from "../components/wording.js";
import { get } from "./api.js";
import { downloadButton, paged } from "./tabs.js";
import { dropdown, tabLink } from "./widgets.js";

/**
 * @typedef {object} Difference
 * @property {string} row_key
 * @property {number} line
 * @property {string} keyword
 * @property {string} field
 * @property {"blank" | "differs"} kind
 * @property {string | null} yours Null also for a hidden column.
 * @property {string | null} found
 * @property {number | null} metres
 * @property {string | null} amap_url
 * @property {string | null} note
 */

const FIELDS = ["name", "address", "phone", "coordinates"];

/** @returns {Column<Difference>[]} */
const differenceColumns = () => [
  {
    title: t("page-your-row"),
    className: "name",
    cell: ({ keyword, row_key: row, line }) => [
      tabLink(keyword, { tab: "review", row }),
      small(t("page-line", { line: `${line}` })),
    ],
  },
  {
    title: t("page-field"),
    className: "short",
    cell: ({ field, kind }) => [
      span("", term("difference-field", field)),
      badge(term("difference-kind", kind), kind === "blank" ? "neutral" : "ambiguous"),
    ],
  },
  {
    title: t("page-yours"),
    className: "labelled reason",
    cell: ({ yours, kind }) => yours ?? (kind === "differs" && span("muted", t("page-hidden-cell"))),
  },
  {
    title: t("page-found"),
    className: "labelled reason",
    cell: ({ found, amap_url: url, metres, note }) => [
      link(found, url),
      small(metres !== null && distance(metres)),
      small(note),
    ],
  },
];

/**
 * @param {string} list
 * @returns {Tab}
 */
export function differencesTab(list) {
  const [problems, body] = [box(""), box("")];
  const show = () => {
    const field = addressParams().get("field");
    const pages = paged(async (page) => {
      /** @type {{ differences: Difference[], offset: number, limit: number, total: number }} */
      const { differences, offset, limit, total } = await get("differences", {
        list,
        page: `${page}`,
        ...(field && { field }),
      });
      const position = small(
        t("page-differing-rows", { first: offset + 1, last: Math.min(offset + limit, total), total }),
      );
      const content =
        differences.length > 0
          ? [table(differenceColumns(), differences), position]
          : emptyNote(t("page-no-differences"));
      return [box("", content), offset + limit < total];
    });
    fill(body, pages);
  };
  const options = [["", t("page-all-fields")], ...FIELDS.map((code) => [code, term("difference-field", code)])];
  const select = dropdown("field", options, addressParams().get("field"), (field) => {
    updateAddress({ field: field ?? "" });
    show();
  });
  select.ariaLabel = t("page-field");
  show();
  const root = element(
    "section",
    { id: "differences" },
    element("h2", {}, t("page-tab-differences")),
    element("p", { className: "muted" }, t("page-differences-about")),
    box("actions", select, downloadButton(t("page-download-differences"), { list }, "differences", problems)),
    problems,
    body,
  );
  return { root, refresh: (runHasEnded) => runHasEnded && show() };
}
