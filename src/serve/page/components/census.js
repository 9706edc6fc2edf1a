// What only a census shows: a colour for each brand, its brands by district, and its openings and closings.

/** @import { Content } from "./dom.js" */
/** @import { Palette } from "./map.js" */
/** @import { Column } from "./table.js" */
/** @import { Figures, Overview, Tally } from "./types.js" */
import { box, element, span, styled } from "./dom.js";
import { groupBy, sum } from "./numbers.js";
import { table } from "./table.js";
import { counted, t } from "./wording.js";

const BRAND_COLOURS = "#1f66c1 #e07b00 #17805a #8e44ad #00a3b4 #8a5a2b #d9539b #6b7a00 #c62828 #1a237e".split(" ");
const OTHERS = "#98a2b0";

/**
 * An area has hundreds of brands, whose legend would hide the map. Only the largest get a colour.
 * @param {Tally[]} brands The largest first.
 * @returns {Palette | undefined}
 */
export function brandPalette(brands) {
  if (brands.length === 0) return undefined;
  const areMany = brands.length > BRAND_COLOURS.length;
  const colours = new Map(brands.slice(0, areMany ? 5 : undefined).map(({ name }, at) => [name, BRAND_COLOURS[at]]));
  const legend = [...colours];
  if (areMany) legend.push([t("page-other-brands"), OTHERS]);
  return { legend, colourOf: (place) => colours.get(place.brand ?? "") ?? OTHERS };
}

/**
 * The places that pass the filters.
 * @param {Figures} figures
 * @param {Palette | undefined} palette
 * @returns {Content}
 */
export function brandsByDistrict({ by_district_and_brand: all }, palette) {
  const coloured = new Set(palette?.legend.map(([brand]) => brand));
  /** @type {typeof all} */
  const cells = all.map(([district, brand, n]) => [district, coloured.has(brand) ? brand : t("page-other-brands"), n]);
  const brands = palette?.legend.filter(([brand]) => cells.some((cell) => cell[1] === brand)) ?? [];
  if (brands.length === 0) return null;
  /** @typedef {[district: string, cells: typeof cells]} Line */
  /** @type {(line: Line, brand?: string) => number} */
  const count = ([, own], brand) => sum(own.filter((cell) => !brand || cell[1] === brand).map((cell) => cell[2]));
  const lines = groupBy(cells, ([district]) => district).sort((one, other) => count(other) - count(one));
  /** @type {Column<Line>[]} */
  const columns = [
    { title: t("page-district"), className: "short", cell: ([district]) => district || t("page-unknown-district") },
    ...[...brands.map(([brand]) => brand), undefined].map((brand) => ({
      title: brand ?? t("page-total"),
      className: "number",
      cell: (/** @type {Line} */ line) => counted(count(line, brand)),
    })),
  ];
  const headers = columns.map(({ title, className = "" }, at) => {
    const colour = brands[at - 1]?.[1];
    return element("th", { className }, colour ? styled(span("dotted", title), { "--tone": colour }) : title);
  });
  const caption = element("h3", {}, t("page-brands-by-district"));
  return element(
    "div",
    { id: "by-district", className: "grid" },
    caption,
    table(columns, [...lines, [t("page-total"), cells]], headers),
  );
}

/**
 * @param {Overview} overview
 * @returns {Content} Nothing unless a shop has opened or closed since the pass before.
 */
export function openingsAndClosings({ brands, districts }) {
  /** @type {(title: string, tallies: Tally[]) => Content} */
  const part = (title, tallies) => {
    const changed = tallies.filter(({ opened, closed }) => opened + closed > 0);
    /** @type {Column<Tally>[]} */
    const columns = [
      { title, cell: ({ name }) => name },
      { title: t("page-trading-now"), className: "number", cell: ({ places }) => counted(places) },
      { title: t("page-opened"), className: "number", cell: ({ opened }) => counted(opened) },
      { title: t("page-closed"), className: "number", cell: ({ closed }) => counted(closed) },
      { title: t("page-net"), className: "number", cell: ({ net }) => `${net > 0 ? "+" : ""}${counted(net)}` },
    ];
    return changed.length > 0 && table(columns, changed);
  };
  const tables = [part(t("page-brand"), brands), part(t("page-district"), districts)].flat();
  if (!tables.some(Boolean)) return null;
  return element(
    "section",
    { id: "openings", className: "grid" },
    element("h2", {}, t("page-openings")),
    box("pair", tables),
  );
}
