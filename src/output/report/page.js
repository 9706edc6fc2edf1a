
// In the order in which data.rs writes them.
const RESTAURANT_FIELDS =
  "name link address city district area cuisine dishes rating price hours phone lng lat marks rows summary points sources";
const DOUBT_FIELDS = "row address status reason candidates";
const MOST_OPTIONS = 400;

function named(records, fields) {
  const names = fields.split(" ");
  return records.map((values, order) => {
    const record = { order, text: null };
    names.forEach((name, index) => (record[name] = values[index]));
    return record;
  });
}

// Full-width brackets and capitals make no difference to a search.
const folded = (text) => text.normalize("NFKC").toLowerCase();

// The records that hold every word typed into `input`.
function matching(records, input, partsOf) {
  const words = folded(input.value).split(/\s+/).filter(Boolean);
  const textOf = (record) => (record.text ??= folded(partsOf(record).join("\n")));
  return records.filter((record) => words.every((word) => textOf(record).includes(word)));
}

// A Chinese input method reports its letters too, before they have become characters.
function onSearch(input, search) {
  input.addEventListener("input", (event) => event.isComposing || search());
  input.addEventListener("compositionend", search);
  search();
}

const shareOf = (some, all) => counted(some.length) + (some.length < all.length ? ` of ${counted(all.length)}` : "");

// Offers the values that `places` have, and returns those of them with the chosen one.
function narrow(places, field) {
  const select = byId(field);
  const [chosen, groups] = [select.value, groupBy(places, (place) => place[field])];
  const members = groups.find(([value]) => value === chosen)?.[1] ?? [];
  const offered = groups.slice(0, MOST_OPTIONS);
  if (chosen && !offered.some(([value]) => value === chosen)) offered.push([chosen, members]);
  select.replaceChildren(select.options[0], ...offered.map(([value, all]) => new Option(`${value} (${counted(all.length)})`, value)));
  select.value = chosen;
  return chosen ? members : places;
}

function showRestaurants(places) {
  const hasReviews = places.some((place) => place.sources.length > 0);
  const table = new PagedTable(byId("restaurant-table"), RESTAURANT_COLUMNS.concat(hasReviews ? REVIEW_COLUMN : []), 15);
  const plot = new Plot(byId("plot"));
  const filters = ["city", "district", "cuisine"];
  const partsOf = (place) => [
    ...["name", "address", "city", "district", "area", "cuisine", "dishes", "phone", "marks", "summary"].map((field) => place[field]),
    place.rows.map(([, keyword]) => keyword),
    place.points.map(([, , quote]) => quote),
  ];
  const update = () => {
    const shown = filters.reduce(narrow, matching(places, byId("search"), partsOf));
    byId("restaurant-count").textContent = shareOf(shown, places);
    table.show(shown);
    drawCharts(shown);
    plot.show(shown);
  };
  for (const field of filters) byId(field).onchange = update;
  onSearch(byId("search"), update);
}

function showDoubts(doubts) {
  // A choice among candidates comes before a name that was not found.
  doubts.sort((one, other) => (one.status === "not_found") - (other.status === "not_found"));
  const table = new PagedTable(byId("doubt-table"), DOUBT_COLUMNS, 10);
  const partsOf = ({ row, address, status, reason, candidates }) => [row, address, status.replace("_", " "), reason, candidates.map(([name]) => name)];
  onSearch(byId("doubt-search"), () => {
    const shown = matching(doubts, byId("doubt-search"), partsOf);
    byId("doubt-count").textContent = shareOf(shown, doubts);
    table.show(shown);
  });
}

for (const tile of document.querySelectorAll(".tile b")) tile.textContent = counted(Number(tile.textContent));
const data = JSON.parse(byId("data").textContent);
showRestaurants(named(data.restaurants, RESTAURANT_FIELDS));
showDoubts(named(data.doubts, DOUBT_FIELDS));
