// Raster tiles under a map's dots.

/** @import { Viewport } from "./viewport.js" */
import { clamp } from "./numbers.js";

const TILE_PIXELS = 256;
const DEEPEST_ZOOM = 18;
const MOST_KEPT_TILES = 400;

/** @type {Map<string, HTMLImageElement>} Shared by all maps, the oldest first. */
const tileImages = new Map();

/**
 * @param {string} url
 * @returns {HTMLImageElement}
 */
function tileImage(url) {
  const image = tileImages.get(url) ?? Object.assign(new Image(), { src: url });
  tileImages.delete(url);
  tileImages.set(url, image);
  if (tileImages.size > MOST_KEPT_TILES) tileImages.delete(tileImages.keys().next().value ?? "");
  return image;
}

/**
 * Draws the tiles that have arrived, layer by layer, and asks for the rest.
 * @param {CanvasRenderingContext2D} pen With its origin at the canvas's centre.
 * @param {Viewport} view
 * @param {string[]} templates
 * @param {() => void} redraw
 * @returns {boolean} Whether any tile failed to load.
 */
export function drawTiles(pen, view, templates, redraw) {
  const zoom = clamp(Math.round(Math.log2(view.scale / TILE_PIXELS)), 1, DEEPEST_ZOOM);
  const across = 2 ** zoom;
  const side = view.scale / across;
  /** @type {(centre: number, pixels: number) => number[]} */
  const numbers = (centre, pixels) => {
    const [first, last] = [-1, 1].map((way) =>
      clamp(Math.floor(centre * across + (way * pixels) / 2 / side), 0, across - 1),
    );
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  };
  let failed = false;
  for (const template of templates) {
    for (const x of numbers(view.centre.x, view.canvas.clientWidth)) {
      for (const y of numbers(view.centre.y, view.canvas.clientHeight)) {
        const image = tileImage(
          template.replaceAll("{z}", `${zoom}`).replaceAll("{x}", `${x}`).replaceAll("{y}", `${y}`),
        );
        const [left, top] = view.offsetOf({ x: x / across, y: y / across });
        if (!image.complete) image.onload = image.onerror = redraw;
        // Half a pixel of overlap hides the seams.
        else if (image.naturalWidth > 0) pen.drawImage(image, left, top, side + 0.5, side + 0.5);
        else failed = true;
      }
    }
  }
  return failed;
}
