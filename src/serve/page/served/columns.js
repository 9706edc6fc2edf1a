// How a file is read: each column's role, the sheet, the encoding, the header and the datum.

/** @import { Content } from "../components/dom.js" */
import { box, element, span } from "../components/dom.js";
import { t, term } from "../components/wording.js";
import { dropdown, field } from "./widgets.js";

/**
 * @typedef {object} Choices
 * @property {string | null} [city]
 * @property {string | null} [brand]
 * @property {string | null} [encoding]
 * @property {string | null} [sheet]
 * @property {boolean} [no_header]
 * @property {string | null} [datum]
 * @property {Record<string, string> | null} [roles] Each role's column. Null leaves them to be recognised.
 */

/**
 * @typedef {object} Contents
 * @property {string[]} roles
 * @property {{ name: string, choice: string, role: string | null, samples: string[] }[]} columns
 * @property {string[]} sheets
 * @property {string | null} sheet
 */

/** @typedef {(changes: Choices) => void} Change */

const ENCODINGS = ["UTF-8", "GB18030", "Big5", "UTF-16LE"];
const DATUMS = ["gcj02", "wgs84", "bd09"];

/**
 * @param {Contents} contents
 * @param {Change} change
 * @param {string} prefix Of the controls' ids.
 * @returns {Content}
 */
function columnRoles({ columns, roles }, change, prefix) {
  const offered = new Set([...roles, ...columns.flatMap(({ role }) => role ?? [])]);
  const options = [["", t("page-role-none")], ...[...offered].map((role) => [role, term("label-role", role)])];
  return columns.map((column, index) => {
    const select = dropdown(`${prefix}role-${index + 1}`, options, column.role, (role) => {
      // A role belongs to one column at a time.
      for (const other of columns) if (other.role === role) other.role = null;
      column.role = role;
      change({ roles: Object.fromEntries(columns.flatMap((each) => (each.role ? [[each.role, each.choice]] : []))) });
    });
    Object.assign(select, { ariaLabel: column.name, className: column.role ? "chosen" : "" });
    return box("column", element("b", {}, column.name), span("muted", column.samples.join(" / ")), select);
  });
}

/**
 * @param {Contents} contents
 * @param {Choices} choices
 * @param {Change} change
 * @returns {Content}
 */
export function readingForm(contents, choices, change, prefix = "") {
  const { sheets, columns } = contents;
  /** @type {(name: "sheet" | "encoding" | "datum", title: string, options: string[][], value?: string | null) => HTMLElement} */
  const choice = (name, title, options, value = choices[name]) =>
    field(
      title,
      dropdown(prefix + name, options, value ?? null, (chosen) =>
        change({ [name]: chosen, ...(name !== "datum" && { roles: null }) }),
      ),
    );
  const asTheyAre = (/** @type {string[]} */ values) => values.map((value) => [value, value]);
  const [detected, sheet] = [["", t("page-detected")], choices.sheet ?? contents.sheet];
  const headers = [detected, ["no", t("page-header-no")]];
  const hasCoordinates = columns.some(({ role }) => ["lng", "lat", "coordinates"].includes(role ?? ""));
  return [
    sheets.length > 1 &&
      box(
        "fields",
        choice(
          "sheet",
          t("page-sheet"),
          [...(sheet ? [] : [["", t("page-choose-sheet")]]), ...asTheyAre(sheets)],
          sheet,
        ),
      ),
    columns.length > 0 && element("p", { className: "muted" }, t("page-columns-hint")),
    box("", columnRoles(contents, change, prefix)),
    box(
      "fields",
      sheets.length === 0 && choice("encoding", t("page-encoding"), [detected, ...asTheyAre(ENCODINGS)]),
      field(
        t("page-header"),
        dropdown(`${prefix}header`, headers, choices.no_header ? "no" : "", (no) =>
          change({ no_header: !!no, roles: null }),
        ),
      ),
      hasCoordinates &&
        choice("datum", t("page-datum"), [detected, ...DATUMS.map((code) => [code, term("label-datum", code)])]),
    ),
  ];
}

/**
 * The city and the chain, for rows that leave them out.
 * @param {Choices} choices
 * @param {Change} change Called with each letter.
 * @returns {HTMLElement}
 */
export function defaultsForm(choices, change, prefix = "") {
  /** @type {(name: "city" | "brand", placeholder: string) => HTMLElement} */
  const input = (name, placeholder) => {
    const made = element("input", {
      id: `${prefix}default-${name}`,
      value: choices[name] ?? "",
      placeholder,
      autocomplete: "off",
    });
    made.oninput = () => change({ [name]: made.value.trim() || null });
    return made;
  };
  return box(
    "fields",
    field(t("page-default-city"), input("city", t("page-city-example")), t("page-default-city-hint")),
    field(t("page-default-brand"), input("brand", t("page-usually-blank")), t("page-default-brand-hint")),
  );
}
