"use strict";

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const joined = (...parts) => parts.filter(Boolean).join(" · ");

// Strings become text nodes, so outside text is never parsed as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// The page's data holds only http(s) addresses, or null.
const link = (text, href) =>
  href ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text) : element("span", {}, text);
const badge = (word, tone = word) => element("span", { className: `badge ${tone}` }, word.replace("_", " "));
const small = (text) => text && element("small", {}, text);
const ratingOf = (place) => place.rating?.toFixed(1);
const priceOf = (place) => place.price && `¥${place.price}`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return [...groups].sort((one, other) => other[1].length - one[1].length);
}

function median(numbers) {
  const sorted = Float64Array.from(numbers).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
