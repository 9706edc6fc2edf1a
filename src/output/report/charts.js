
const RATING_STEPS = [0, 3, 3.5, 4, 4.25, 4.5, 4.75];
const RATING_LABELS = ["under 3", "3–3.4", "3.5–3.9", "4–4.2", "4.3–4.4", "4.5–4.7", "4.8–5"];
const PRICE_STEPS = [0, 25, 50, 75, 100, 150, 200, 300];
const PRICE_LABELS = ["<25", "25–49", "50–74", "75–99", "100–149", "150–199", "200–299", "300+"];
const TALLEST_BAR = 104;

// Each bar counts the values from its step up to the next.
function drawHistogram(figure, values, steps, labels, colourOf) {
  const known = values.filter((value) => value !== null);
  const counts = steps.map(() => 0);
  for (const value of known) counts[steps.findLastIndex((step) => value >= step)] += 1;
  const most = Math.max(...counts, 1);
  const bar = (count, index) => {
    const style = `height: ${Math.ceil((TALLEST_BAR * count) / most)}px; --tone: ${colourOf(steps[index])}`;
    return element("div", {}, element("span", {}, count && counted(count)), element("i", { style }), element("span", {}, labels[index]));
  };
  figure.querySelector(".bars").replaceChildren(...counts.map(bar));
  const unknown = values.length - known.length;
  figure.querySelector("figcaption span").textContent = joined(
    known.length && `median ${counted(median(known))}`,
    unknown && `unknown for ${counted(unknown)}`,
  );
}

function drawCharts(places) {
  const [ratings, prices] = [places.map((place) => place.rating), places.map((place) => place.price)];
  drawHistogram(byId("ratings"), ratings, RATING_STEPS, RATING_LABELS, (step) => bandOf(step).colour);
  drawHistogram(byId("prices"), prices, PRICE_STEPS, PRICE_LABELS, () => "#3f9c8a");
}
