// Building elements. Strings become text nodes, so outside text is never parsed as HTML.

/** @typedef {Node | string | null | undefined | false} Part */
/** @typedef {Part | Part[]} Content */

/**
 * @param {Element} parent
 * @param {...Content} children Those that are null, false or empty are left out.
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Content} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** @type {(className: string, ...children: Content[]) => HTMLDivElement} */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @type {(className: string, ...children: Content[]) => HTMLSpanElement} */
export const span = (className, ...children) => element("span", { className }, ...children);

/** @type {(text: Content, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (text, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, text);

/** @type {(text: string | null | undefined | false) => Part} */
export const small = (text) => text && element("small", {}, text);

/** @type {(text: string, tone: string) => HTMLElement} */
export const badge = (text, tone) => span(`badge ${tone}`, text);

/** @type {(text: string | null, href: string | null) => HTMLElement} */
export const link = (text, href) =>
  href ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text) : element("span", {}, text);

/** @type {(...parts: (string | null | undefined | false)[]) => string} */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Sets CSS properties, which the security policy forbids in a `style` attribute.
 * @template {HTMLElement} Styled
 * @param {Styled} target
 * @param {Record<string, string>} properties
 * @returns {Styled}
 */
export function styled(target, properties) {
  for (const [name, value] of Object.entries(properties)) target.style.setProperty(name, value);
  return target;
}

/**
 * @param {string} id Of a script element.
 * @returns {any} The JSON in it.
 */
export function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

// What is on show is kept after the `#` of the address, so that Back and Reload restore it.

/** @type {() => URLSearchParams} */
export const addressParams = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Record<string, string>} changes An empty value removes its name.
 * @returns {string} The present address with these changes.
 */
export function addressWith(changes) {
  const params = addressParams();
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  params.sort();
  return `#${params}`;
}

/** @type {(changes: Record<string, string>) => void} */
export const updateAddress = (changes) => history.replaceState(null, "", addressWith(changes));
