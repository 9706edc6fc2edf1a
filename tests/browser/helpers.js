// What the tests' expressions may call, in any page.

Object.assign(globalThis, {
  all: (selector) => [...document.querySelectorAll(selector)],
  texts: (selector) => globalThis.all(selector).map((found) => found.textContent),
  names: () => globalThis.texts("#results td.name > :first-child"),
  fitsTheScreen: () => document.documentElement.scrollWidth <= screen.width,

  isInView(selector) {
    const { left, top, right, bottom, width } = document.querySelector(selector).getBoundingClientRect();
    return width > 0 && left >= 0 && top >= -1 && right <= innerWidth && bottom <= innerHeight;
  },

  // Null while the element is busy, covered or still moving.
  async middleOf(selector, text) {
    const target = globalThis.all(selector).find((found) => found.textContent.includes(text));
    if (target.disabled || target.closest("[aria-busy=true]")) return null;
    target.scrollIntoView({ block: "nearest" });
    const { left, top, width, height } = target.getClientRects()[0];
    const middle = [left + width / 2, top + height / 2];
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return target.contains(document.elementFromPoint(...middle)) ? middle : null;
  },

  selectText(selector) {
    const field = document.querySelector(selector);
    field.focus();
    field.select();
    return document.activeElement === field;
  },

  choose(id, value) {
    const select = document.getElementById(id);
    if (![...select.options].some((option) => option.value === value)) return false;
    return Object.assign(select, { value }).dispatchEvent(new Event("change"));
  },

  dropFiles(files) {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    return true;
  },

  // Whether anything on the screen speaks of a flag or a command.
  namesAFlag: () => /--[a-z]|`enrich|\.env/.test(document.body.innerText),

  // Whether the middle of the map has the blue of a well rated restaurant.
  isDrawnAtCentre() {
    const canvas = document.querySelector("canvas");
    const [red, , blue] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
    return blue - red > 80;
  },
});

// A canvas that holds another site's tiles cannot be read, so this notes which one is drawn over its middle.
CanvasRenderingContext2D.prototype.drawImage = new Proxy(CanvasRenderingContext2D.prototype.drawImage, {
  apply(draw, pen, [image, left, top, width, height]) {
    if (left <= 0 && top <= 0 && left + width > 0 && top + height > 0) globalThis.tileAtCentre = image.src;
    draw.call(pen, image, left, top, width, height);
  },
});
