// Places on a canvas, which stays quick where as many elements would not.

/** @import { Place, Tiles } from "./types.js" */
/** @import { Offset, Position } from "./viewport.js" */
import { RATING_BANDS, bandOf } from "./charts.js";
import { box, button, element, fill, joined, link, small, span, styled } from "./dom.js";
import { clamp, groupBy, median } from "./numbers.js";
import { drawTiles } from "./tiles.js";
import { REACH, Viewport, project } from "./viewport.js";
import { distance, priceOf, ratingOf, t } from "./wording.js";

/** @typedef {Position & { place: Place }} Dot */
/** @typedef {Position & { text: string }} Label */
/** @typedef {Label & { colour: string }} Pin */
/** @typedef {{ legend: [text: string, colour: string][], colourOf: (place: Place) => string }} Palette The first is drawn on top. */

const POPUP_PLACES = 12;
const FEW_DOTS = 30;
const STAR_COLOUR = "#c63838";
/** Below this scale the labels name cities, and above it districts. */
const DISTRICT_SCALE = 50000;

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const popup of document.querySelectorAll(".popup")) popup.toggleAttribute("hidden", true);
});

/** @type {(positions: Position[]) => Position} */
const middleOf = (positions) => ({ x: median(positions.map(({ x }) => x)), y: median(positions.map(({ y }) => y)) });

/** @type {(places: Place[]) => Dot[]} */
const dotsOf = (places) =>
  places.flatMap((place) =>
    place.lng === null || place.lat === null ? [] : [{ ...project(place.lng, place.lat), place }],
  );

/** @type {() => Palette} */
const byRating = () => ({
  legend: [...RATING_BANDS].reverse().map(({ label, colour }) => [t(label), colour]),
  colourOf: (place) => bandOf(place.rating).colour,
});

/**
 * A few far places would shrink all the others to one dot.
 * @param {Position[]} positions
 * @returns {Position[]}
 */
function withoutOutliers(positions) {
  if (positions.length < 40) return positions;
  const middle = middleOf(positions);
  const away = (/** @type {Position} */ { x, y }) => Math.hypot(x - middle.x, y - middle.y);
  const limit = 3 * Float64Array.from(positions, away).sort()[Math.floor(positions.length * 0.9)];
  return positions.filter((position) => away(position) <= limit);
}

export class PlaceMap {
  /** @type {Dot[]} */
  dots = [];
  /** @type {Pin[]} Marks that stand in for the dots, such as the numbers of candidates. */
  pins = [];
  /** @type {Dot[]} The user's own shops. */
  stars = [];
  palette = byRating();
  /** @type {{ cities: Label[], districts: Label[] }} */
  labels = { cities: [], districts: [] };
  /** @type {Position[] | null} What the view keeps in sight as its size changes, until the reader moves it. */
  fitted = null;
  isSample = false;
  pendingFrame = 0;

  /**
   * @param {Tiles | undefined} tiles
   * @param {boolean} isFromAmap
   */
  constructor(tiles, isFromAmap) {
    this.templates = tiles?.templates ?? [];
    this.canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: t("page-map") });
    this.popup = element("div", { className: "popup", hidden: true });
    this.legend = box("legend");
    this.note = span("");
    this.view = new Viewport(this.canvas, {
      moved: () => this.fit(null),
      clicked: (at) => this.open(at),
      hovered: (at) => {
        const [nearest] = this.near(at);
        this.canvas.title = nearest?.name ?? t("page-map-hint");
        this.canvas.style.cursor = nearest ? "pointer" : "";
      },
    });
    const zoom = box(
      "zoom",
      element("button", { ariaLabel: t("page-zoom-in"), onclick: () => this.view.zoom(2) }, "+"),
      element("button", { ariaLabel: t("page-zoom-out"), onclick: () => this.view.zoom(0.5) }, "−"),
      button(t("page-zoom-all"), () => this.fit([...this.dots, ...this.pins, ...this.stars])),
    );
    this.source = element("span", { className: "source", hidden: !isFromAmap }, t("page-from-amap"));
    const notes = box("notes", this.note, this.source, tiles?.credit && span("credit", tiles.credit));
    this.root = box("map", this.canvas, zoom, this.legend, notes, this.popup);
    new ResizeObserver(() => this.draw()).observe(this.root);
  }

  /**
   * @param {Place[]} places
   * @param {{ pins?: Pin[], stars?: Place[], isSample?: boolean, palette?: Palette }} [options]
   */
  show(places, { pins = [], stars = [], isSample = false, palette = byRating() } = {}) {
    Object.assign(this, { dots: dotsOf(places), stars: dotsOf(stars), pins, isSample, palette });
    /** @type {(keyOf: (place: Place) => string | null, field: "city" | "district") => Label[]} */
    const areas = (keyOf, field) =>
      groupBy(this.dots, (dot) => keyOf(dot.place)).map(([, dots]) => ({
        ...middleOf(dots),
        text: dots[0].place[field] ?? "",
      }));
    this.labels = {
      cities: areas((place) => place.city, "city"),
      districts: areas((place) => place.district && `${place.city}${place.district}`, "district"),
    };
    const legend = pins.length > 0 || this.dots.length === 0 ? [] : palette.legend;
    fill(
      this.legend,
      legend.map(([text, colour]) => styled(span("dotted", text), { "--tone": colour })),
      stars.length > 0 && styled(span("", t("page-own-shops")), { color: STAR_COLOUR }),
    );
    this.fit([...withoutOutliers(this.dots), ...pins, ...(stars.length === 1 ? this.stars : [])]);
  }

  /** @param {Position[] | null} positions */
  fit(positions) {
    this.fitted = positions;
    this.popup.hidden = true;
    this.drawSoon();
  }

  /**
   * @param {Offset} at
   * @returns {Place[]} Nearest first.
   */
  near([right, down]) {
    const away = (/** @type {Dot} */ dot) => {
      const [x, y] = this.view.offsetOf(dot);
      return Math.hypot(x - right, y - down);
    };
    return [...this.stars, ...this.dots]
      .filter((dot) => away(dot) <= REACH)
      .sort((one, other) => away(one) - away(other))
      .map((dot) => dot.place);
  }

  /**
   * A mall's restaurants share one dot, so a click lists all that are under it.
   * @param {Offset} at
   */
  open([x, y]) {
    const found = this.near([x, y]);
    const describe = (/** @type {Place} */ place) =>
      element("p", {}, link(place.name, place.link), small(joined(ratingOf(place), priceOf(place), place.address)));
    const list = (/** @type {number} */ most) => {
      const more = t("page-show-more", { count: found.length - most });
      fill(
        this.popup,
        found.slice(0, most).map(describe),
        found.length > most && button(more, () => list(most * 10), "plain"),
      );
    };
    list(POPUP_PLACES);
    this.popup.hidden = found.length === 0;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    // Beside the pointer and never under it, where the second click of a double click would follow a link.
    const left = clamp(
      width / 2 + (x > 0 ? x - this.popup.offsetWidth - 12 : x + 12),
      8,
      width - this.popup.offsetWidth - 8,
    );
    const top = clamp(height / 2 + y + 12, 8, height - this.popup.offsetHeight - 8);
    styled(this.popup, { left: `${left}px`, top: `${top}px`, "max-height": `${height - top - 8}px` });
  }

  drawSoon() {
    this.pendingFrame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.pendingFrame = 0;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = this.canvas.getContext("2d");
    if (!pen || width === 0) return;
    if (this.fitted) this.view.fit(this.fitted);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(width / 2, height / 2);
    Object.assign(pen, {
      font: `12px ${getComputedStyle(this.canvas).fontFamily}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    this.note.textContent = "";
    if (this.dots.length + this.pins.length === 0) {
      pen.fillStyle = "#626d7c";
      return pen.fillText(t("page-map-empty"), 0, 0);
    }
    const inView = (/** @type {Position} */ position) => {
      const [x, y] = this.view.offsetOf(position);
      return Math.abs(x) < width / 2 + 5 && Math.abs(y) < height / 2 + 5;
    };
    const tilesFailed = drawTiles(pen, this.view, this.templates, () => this.drawSoon());
    const hasStreets = this.templates.length > 0 && !tilesFailed;
    const visible = this.dots.filter(inView);
    this.drawScale(pen, width, height, !hasStreets);
    const labels = hasStreets
      ? []
      : this.labels[this.view.scale < DISTRICT_SCALE ? "cities" : "districts"].filter(inView);
    // A label may cover some of many dots, but not one of few.
    const isCrowded = visible.length > FEW_DOTS;
    if (!isCrowded) this.drawLabels(pen, labels);
    if (this.pins.length > 0) this.drawPins(pen);
    else this.drawDots(pen, visible);
    if (isCrowded) this.drawLabels(pen, labels);
    this.drawStars(pen);
    this.note.textContent = joined(
      tilesFailed && t("page-map-tiles-failed"),
      this.isSample && t("page-map-sample", { count: this.dots.length }),
      !this.isSample &&
        visible.length < this.dots.length &&
        t("page-map-outside", { count: this.dots.length - visible.length }),
    );
  }

  /**
   * A bar of a round length, and maybe a grid of squares of that length.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   * @param {boolean} withGrid
   */
  drawScale(pen, width, height, withGrid) {
    const longest = this.view.metresAPixel() * 120;
    const power = 10 ** Math.floor(Math.log10(longest));
    const metres = [5, 2].map((step) => step * power).find((length) => length <= longest) ?? power;
    const side = metres / this.view.metresAPixel();
    if (withGrid) {
      const [left, top] = this.view.offsetOf(this.dots[0] ?? this.pins[0]);
      pen.fillStyle = "#e6eaef";
      for (let x = ((left + width) % side) - width; x < width; x += side) pen.fillRect(x, -height, 1, 2 * height);
      for (let y = ((top + height) % side) - height; y < height; y += side) pen.fillRect(-width, y, 2 * width, 1);
    }
    pen.fillStyle = "#4a5565";
    pen.fillRect(14 - width / 2, height / 2 - 14, side, 2);
    pen.fillText(distance(metres), 14 - width / 2 + side / 2, height / 2 - 24);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Dot[]} dots
   */
  drawDots(pen, dots) {
    const radius = dots.length > 5000 ? 1 : dots.length > 300 ? 2.8 : 4.5;
    pen.globalAlpha = 0.85;
    const rank = (/** @type {string} */ colour) => this.palette.legend.findIndex((entry) => entry[1] === colour);
    const layers = groupBy(dots, ({ place }) => this.palette.colourOf(place));
    for (const [colour, own] of layers.sort(([one], [other]) => rank(other) - rank(one))) {
      pen.fillStyle = colour;
      for (const dot of own) {
        const [x, y] = this.view.offsetOf(dot);
        if (radius === 1) pen.fillRect(Math.round(x) - 1, Math.round(y) - 1, 2, 2);
        else drawCircle(pen, x, y, radius);
      }
    }
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawStars(pen) {
    Object.assign(pen, { font: "20px sans-serif", fillStyle: STAR_COLOUR, strokeStyle: "#fff", lineWidth: 3 });
    for (const at of this.stars.map(this.view.offsetOf)) {
      pen.strokeText("★", ...at);
      pen.fillText("★", ...at);
    }
  }

  /**
   * Pins on one spot stand side by side, so that each can be read.
   * @param {CanvasRenderingContext2D} pen
   */
  drawPins(pen) {
    /** @type {Offset[]} */
    const taken = [];
    for (const pin of this.pins) {
      const at = this.view.offsetOf(pin);
      while (taken.some(([x, y]) => Math.hypot(x - at[0], y - at[1]) < 14)) at[0] += 8;
      taken.push(at);
      pen.fillStyle = "#fff";
      drawCircle(pen, ...at, 13);
      pen.fillStyle = pin.colour;
      drawCircle(pen, ...at, 11);
      pen.fillStyle = "#fff";
      pen.fillText(pin.text, at[0], at[1] + 1);
    }
  }

  /**
   * Larger areas come first, and a label that would cover another is left out.
   * @param {CanvasRenderingContext2D} pen
   * @param {Label[]} labels
   */
  drawLabels(pen, labels) {
    Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    /** @type {Offset[]} */
    const taken = [];
    for (const label of labels) {
      const [x, below] = this.view.offsetOf(label);
      const y = below - (this.pins.length > 0 ? 22 : 13);
      if (taken.some(([otherX, otherY]) => Math.abs(x - otherX) < 60 && Math.abs(y - otherY) < 18)) continue;
      taken.push([x, y]);
      pen.strokeText(label.text, x, y, 120);
      pen.fillText(label.text, x, y, 120);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function drawCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
