// A list before its run: how it was read, corrections to that, and what it will cost.

/** @import { Content } from "../components/dom.js" */
import { box, button, element, fill, joined, small, span, styled } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { counted, t, term } from "../components/wording.js";
import { hrefOf, post } from "./api.js";
import { awaited, notice, pageLink, workButton } from "./widgets.js";

/**
 * @typedef {object} Choices
 * @property {string} name
 * @property {string | null} city
 * @property {string | null} encoding
 * @property {string | null} sheet
 * @property {boolean} no_header
 * @property {string | null} datum
 * @property {Record<string, number> | null} roles Each role's column, by number. Null leaves them to be recognised.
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
 */

/**
 * @typedef {object} Preview
 * @property {string} file
 * @property {Choices} choices
 * @property {string[]} roles
 * @property {{ name: string, number: number, role: string | null, samples: string[] }[]} columns
 * @property {string[]} sheets
 * @property {number | null} replaces The rows of another list with this name.
 * @property {{ used: number, cap: number } | null} quota
 * @property {Cost | null} cost
 * @property {string | null} problem
 */

const ENCODINGS = ["UTF-8", "GB18030", "Big5", "UTF-16LE"];
const DATUMS = ["gcj02", "wgs84", "bd09"];

/** @type {(title: string, control: HTMLElement, hint?: string) => HTMLElement} */
const field = (title, control, hint) => element("label", { className: "field" }, span("", title), control, small(hint));

/**
 * @param {string} id
 * @param {[value: string, text: string][]} options
 * @param {string | null} value
 * @param {(value: string | null) => void} chosen
 * @returns {HTMLSelectElement}
 */
function dropdown(id, options, value, chosen) {
  const select = element(
    "select",
    { id },
    options.map(([code, text]) => new Option(text, code, false, code === (value ?? ""))),
  );
  select.onchange = () => chosen(select.value || null);
  return select;
}

/**
 * @param {Preview} preview
 * @param {(changes: Partial<Choices>) => void} change
 * @returns {Content}
 */
function columnRoles({ columns, roles }, change) {
  /** @type {[string, string][]} */
  const options = [...new Set([...roles, ...columns.flatMap(({ role }) => role ?? [])])].map((role) => [
    role,
    term("label-role", role),
  ]);
  return columns.map((column, index) => {
    const select = dropdown(`role-${index + 1}`, [["", t("page-role-none")], ...options], column.role, (role) => {
      // A role belongs to one column at a time.
      for (const other of columns) if (other.role === role) other.role = null;
      column.role = role;
      change({ roles: Object.fromEntries(columns.flatMap((each) => (each.role ? [[each.role, each.number]] : []))) });
    });
    Object.assign(select, { ariaLabel: column.name, className: column.role ? "chosen" : "" });
    return box("column", element("b", {}, column.name), span("muted", column.samples.join(" / ")), select);
  });
}

/**
 * @param {Preview} preview
 * @param {(changes: Partial<Choices>) => void} change
 * @returns {HTMLElement}
 */
function readingOptions({ choices, sheets, columns }, change) {
  /** @type {(values: string[]) => [string, string][]} */
  const orDetected = (values) => ["", ...values].map((value) => [value, value || t("page-detected")]);
  const header = [t("page-header-yes"), t("page-header-no")];
  const hasCoordinates = columns.some(({ role }) => ["lng", "lat", "coordinates"].includes(role ?? ""));
  return box(
    "fields",
    sheets.length > 1 &&
      field(
        t("page-sheet"),
        dropdown("sheet", orDetected(sheets), choices.sheet, (sheet) => change({ sheet, roles: null })),
      ),
    sheets.length === 0 &&
      field(
        t("page-encoding"),
        dropdown("encoding", orDetected(ENCODINGS), choices.encoding, (encoding) => change({ encoding, roles: null })),
      ),
    field(
      t("page-header"),
      dropdown(
        "header",
        [
          ["", header[0]],
          ["no", header[1]],
        ],
        choices.no_header ? "no" : "",
        (no) => change({ no_header: !!no, roles: null }),
      ),
    ),
    hasCoordinates &&
      field(
        t("page-datum"),
        dropdown(
          "datum",
          ["", ...DATUMS].map((code) => [code, code ? term("label-datum", code) : t("page-detected")]),
          choices.datum,
          (datum) => change({ datum }),
        ),
      ),
  );
}

/**
 * @param {Cost} cost
 * @param {Preview["quota"]} quota
 * @returns {Content}
 */
function costOf(cost, quota) {
  /** @type {(title: string, value: string) => HTMLElement} */
  const figure = (title, value) => box("", span("muted", title), element("b", {}, value));
  const share = (/** @type {string} */ className, /** @type {number} */ part) =>
    styled(element("i", { className }), { flex: `${Math.max(part, 0)}` });
  const searches = cost.searches_for_new_rows + cost.searches_for_refreshes;
  const minutes = Math.ceil(cost.seconds / 60);
  return [
    box(
      "cost",
      figure(t("page-cost-rows"), counted(cost.rows)),
      cost.invalid_rows > 0 && figure(t("page-cost-unusable"), counted(cost.invalid_rows)),
      cost.already_done > 0 && figure(t("page-cost-done"), counted(cost.already_done)),
      figure(t("page-cost-lookups"), counted(cost.lookups)),
      searches > 0 && figure(t("page-amap-searches"), t("page-about", { number: searches })),
      cost.web_searches > 0 && figure(t("page-web-searches"), t("page-about", { number: cost.web_searches })),
      cost.tokens > 0 && figure(t("page-tokens"), t("page-about", { number: cost.tokens })),
      figure(t("page-cost-time"), minutes > 1 ? t("page-minutes", { number: minutes }) : t("page-under-a-minute")),
    ),
    quota &&
      box(
        "shares",
        share("not_found", quota.used),
        share(cost.fits_quota ? "matched" : "failed", searches),
        share("", quota.cap - quota.used - searches),
      ),
    small(
      quota
        ? t("page-quota-cost", { left: Math.max(quota.cap - quota.used, 0), cap: quota.cap, searches })
        : t("page-no-quota"),
    ),
    quota && !cost.fits_quota && notice("ambiguous", t("page-over-quota")),
    cost.invalid_rows > 0 &&
      notice(
        "ambiguous",
        cost.unusable_rows.map(({ line, problem }) => joined(t("page-line", { line: `${line}` }), problem)).join("\n"),
      ),
    ...cost.warnings.map((warning) => notice("ambiguous", warning)),
  ];
}

/**
 * @param {string} upload
 * @param {Preview} first
 * @returns {Content}
 */
function form(upload, first) {
  const { choices } = first;
  const [refusal, reading, estimate, problems] = [box(""), box(""), box("estimate"), box("")];
  let latestRequest = 0;
  const run = async () => (location.hash = hrefOf({ list: await post("run", { upload, choices }) }));
  const start = workButton(t("page-start"), run, { problems, className: "primary" });
  start.id = "start";

  const show = (/** @type {Preview} */ preview) => {
    const focused = reading.contains(document.activeElement) && document.activeElement?.id;
    fill(refusal, preview.problem && errorNote(preview.problem));
    const hint = preview.columns.length > 0 && element("p", { className: "muted" }, t("page-columns-hint"));
    fill(reading, hint, columnRoles(preview, change), readingOptions({ ...preview, choices }, change));
    if (focused) document.getElementById(focused)?.focus();
    fill(
      estimate,
      preview.cost && costOf(preview.cost, preview.quota),
      preview.replaces !== null && notice("ambiguous", t("page-replaces", { count: preview.replaces })),
    );
    [start.disabled, estimate.ariaBusy] = [!preview.cost, "false"];
  };
  const change = async (/** @type {Partial<Choices>} */ changes) => {
    Object.assign(choices, changes);
    const request = ++latestRequest;
    estimate.ariaBusy = "true";
    try {
      const preview = await post("preview", { upload, choices });
      if (request === latestRequest) show(preview);
    } catch (error) {
      fill(
        estimate,
        errorNote(error, () => change({})),
      );
      estimate.ariaBusy = "false";
    }
  };
  const city = element("input", { id: "default-city", value: choices.city ?? "", placeholder: t("page-city-example") });
  city.onchange = () => change({ city: city.value.trim() || null });
  const name = element("input", { id: "name", value: choices.name });
  name.onchange = () => change({ name: (name.value = name.value.trim() || first.file) });
  show(first);

  /** @type {(title: string, ...parts: Content[]) => HTMLElement} */
  const step = (title, ...parts) => element("section", {}, element("h2", {}, title), ...parts);
  const other = button(t("page-other-file"), () => (location.hash = "#"));
  return [
    box("heading", element("h1", {}, first.file), pageLink(t("page-cancel"), "#")),
    refusal,
    box(
      "steps",
      step(t("page-step-columns"), reading),
      box(
        "",
        step(
          t("page-step-city"),
          box(
            "fields",
            field(t("page-default-city"), city, t("page-default-city-hint")),
            field(t("page-list-name"), name),
          ),
        ),
        step(t("page-step-cost"), estimate, problems, box("actions", start, other)),
      ),
    ),
  ];
}

/** @type {(upload: string) => HTMLElement} */
export const uploadScreen = (upload) => awaited(async () => form(upload, await post("preview", { upload })));
