// What a reader does to the report, for the steps of its tests.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent);
const names = () => texts("#restaurant-table td:first-child > a");
const sortBy = (title) => all("#restaurant-table th button").find((button) => button.textContent === title).click();

function enter(id, value, event) {
  Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
}
const search = (text) => enter("search", text, "input");
const choose = (id, value) => enter(id, value, "change");

function clickPlot() {
  const [canvas] = all("canvas");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent("click", { clientX: left + width / 2, clientY: top + height / 2 }));
}

// Whether the middle of the plot has the blue of a well rated restaurant.
function isDrawnAtCentre() {
  const [canvas] = all("canvas");
  const [red, , blue] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
  return blue - red > 80;
}

// Waits for the load event, by which an injected image would have failed and run its handler.
function answer(steps) {
  addEventListener("load", () => {
    let result;
    try {
      result = steps();
    } catch (error) {
      result = error.stack;
    }
    document.body.dataset.answer = JSON.stringify(result);
  });
}
