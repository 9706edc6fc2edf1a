// Messages, numbers and times in the reader's language.

import { button } from "./dom.js";

/** @typedef {"en" | "zh"} Language */
/** @typedef {Record<string, [many: string, one: string]>} Wording */

/** @type {Wording} */
let wording = {};
/** @type {Language} */
export let language = "en";

/** @type {() => Language} */
export const browserLanguage = () => (navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en");

/**
 * @param {Language} chosen
 * @param {Record<Language, Wording>} wordings
 */
export function setLanguage(chosen, wordings) {
  [language, wording] = [chosen, wordings[chosen]];
  document.documentElement.lang = chosen === "zh" ? "zh-CN" : "en";
}

/**
 * Offers the other language, in that language.
 * @param {(other: Language) => void} remember
 * @returns {HTMLElement}
 */
export function languageSwitch(remember) {
  const change = () => {
    remember(language === "zh" ? "en" : "zh");
    location.reload();
  };
  return button(t("page-other-language"), change, "plain language");
}

/** @type {(number: number) => string} */
export const counted = (number) => number.toLocaleString(language);

/**
 * @param {string} id
 * @param {Record<string, string | number>} [values] `count` chooses between singular and plural.
 * @returns {string}
 */
export function t(id, values = {}) {
  return wording[id][values.count === 1 ? 1 : 0].replace(/\{\$(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? counted(value) : value;
  });
}

/**
 * The wording of one code of a fixed vocabulary. A code that has no message stays as it is.
 * @param {string} family
 * @param {string} code
 * @returns {string}
 */
export function term(family, code) {
  return wording[`${family}-${code.replaceAll("_", "-")}`]?.[0] ?? code;
}

/** @type {(time: string) => string} In the reader's time zone. Swedish writes `2026-05-01 12:00`. */
export const localTime = (time) => new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

/** @type {(metres: number) => string} */
export const distance = (metres) =>
  metres < 1000
    ? t("page-metres", { number: Math.round(metres) })
    : t("page-kilometres", { number: Math.round(metres / 100) / 10 });

/** @type {(place: { rating: number | null }) => string | undefined} */
export const ratingOf = (place) => place.rating?.toFixed(1);

/** @type {(place: { price: number | null }) => string | undefined} */
export const priceOf = (place) => (place.price === null ? undefined : `¥${place.price}`);
