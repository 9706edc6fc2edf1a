// The part of the world that a map shows, in Web Mercator, and the gestures that change it.

import { clamp } from "./numbers.js";

/** @typedef {{ x: number, y: number }} Position From the north-west corner of the world, which is 1 wide. */
/** @typedef {[right: number, down: number]} Offset In pixels. */

const EQUATOR_METRES = 40075017;
const [SMALLEST_SCALE, LARGEST_SCALE, LARGEST_FIT] = [2 ** 9, 2 ** 28, 2 ** 24];
/** How far a pointer may be from what it clicks, and how far it may move during a click, in pixels. */
export const REACH = 12;

/**
 * @param {number} lng
 * @param {number} lat
 * @returns {Position}
 */
export function project(lng, lat) {
  const north = Math.asinh(Math.tan((clamp(lat, -85, 85) * Math.PI) / 180));
  return { x: lng / 360 + 0.5, y: 0.5 - north / (2 * Math.PI) };
}

export class Viewport {
  centre = { x: 0.5, y: 0.5 };
  /** The world's width in pixels. */
  scale = SMALLEST_SCALE;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ moved: () => void, clicked: (at: Offset) => void, hovered: (at: Offset) => void }} listener
   */
  constructor(canvas, listener) {
    this.canvas = canvas;
    this.listener = listener;
    this.listenToPointers();
    canvas.ondblclick = (event) => this.zoom(2, this.offsetOfEvent(event));
    // The wheel alone goes on scrolling the page.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.25 : 0.8, this.offsetOfEvent(event));
    };
    canvas.onkeydown = (event) => this.press(event);
  }

  listenToPointers() {
    /** @type {Map<number, Offset>} */
    const pointers = new Map();
    let dragged = 0;
    this.canvas.onpointerdown = (event) => {
      if (pointers.size === 0) dragged = 0;
      pointers.set(event.pointerId, this.offsetOfEvent(event));
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    this.canvas.onpointermove = (event) => {
      const [before, now] = [pointers.get(event.pointerId), this.offsetOfEvent(event)];
      if (!before) return this.listener.hovered(now);
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      pointers.set(event.pointerId, now);
      dragged += Math.hypot(now[0] - before[0], now[1] - before[1]);
      if (!other) return this.pan([now[0] - before[0], now[1] - before[1]]);
      const apart = (/** @type {Offset} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      this.zoom(apart(now) / apart(before), other);
    };
    this.canvas.onclick = (event) => dragged < REACH && this.listener.clicked(this.offsetOfEvent(event));
    // One finger may scroll the page. Two are a pinch, which the browser must not take over.
    this.canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), {
      passive: false,
    });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.pan([60, 0]),
      ArrowRight: () => this.pan([-60, 0]),
      ArrowUp: () => this.pan([0, 60]),
      ArrowDown: () => this.pan([0, -60]),
      "+": () => this.zoom(2),
      "=": () => this.zoom(2),
      "-": () => this.zoom(0.5),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** @param {Position[]} positions */
  fit(positions) {
    if (positions.length === 0) return;
    let [west, east, north, south] = [1, 0, 1, 0];
    for (const { x, y } of positions) {
      [west, east, north, south] = [Math.min(west, x), Math.max(east, x), Math.min(north, y), Math.max(south, y)];
    }
    const room = (/** @type {number} */ pixels) => Math.max(pixels - 130, 90);
    const scale = Math.min(
      room(this.canvas.clientWidth) / (east - west),
      room(this.canvas.clientHeight) / (south - north),
    );
    this.centre = { x: (west + east) / 2, y: (north + south) / 2 };
    this.scale = clamp(scale, SMALLEST_SCALE, LARGEST_FIT);
  }

  /** @param {Offset} by */
  pan([right, down]) {
    this.centre = {
      x: clamp(this.centre.x - right / this.scale, 0, 1),
      y: clamp(this.centre.y - down / this.scale, 0, 1),
    };
    this.listener.moved();
  }

  /**
   * @param {number} factor
   * @param {Offset} [fixed] What is there stays there.
   */
  zoom(factor, [right, down] = [0, 0]) {
    const scale = clamp(this.scale * factor, SMALLEST_SCALE, LARGEST_SCALE);
    const shift = 1 - scale / this.scale;
    this.scale = scale;
    this.pan([right * shift, down * shift]);
  }

  /** @type {(position: Position) => Offset} From the canvas's centre. */
  offsetOf = ({ x, y }) => [(x - this.centre.x) * this.scale, (y - this.centre.y) * this.scale];

  /**
   * @param {MouseEvent} event
   * @returns {Offset}
   */
  offsetOfEvent(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [event.clientX - left - width / 2, event.clientY - top - height / 2];
  }

  /** @type {() => number} */
  metresAPixel = () => EQUATOR_METRES / Math.cosh((0.5 - this.centre.y) * 2 * Math.PI) / this.scale;
}
