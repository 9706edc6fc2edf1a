
// Chinese sorts by pinyin, as in Excel.
const collator = new Intl.Collator("zh", { numeric: true });

// A table that builds only the page on show. A column has a title, a cell, and maybe a key to sort by.
class PagedTable {
  items = [];
  sorted = [];
  page = 0;

  constructor(holder, columns, pageSize) {
    Object.assign(this, { columns, pageSize, body: element("tbody"), position: element("span", { className: "muted" }) });
    this.headers = columns.map((column) => {
      const title = column.key ? element("button", { onclick: () => this.sortBy(column) }, column.title) : column.title;
      return element("th", { className: column.className ?? "" }, title);
    });
    const turn = (text, by) => element("button", { onclick: () => this.turnTo(this.page + by, holder) }, text);
    [this.previous, this.next] = [turn("Previous", -1), turn("Next", 1)];
    this.table = element("table", {}, element("thead", {}, element("tr", {}, this.headers)), this.body);
    holder.append(
      element("div", { className: "scroll" }, this.table),
      element("div", { className: "pager" }, this.position, this.previous, this.next),
    );
  }

  show(items) {
    this.items = items;
    this.sort();
  }

  sortBy(column) {
    this.descending = this.order === column ? !this.descending : Boolean(column.highestFirst);
    this.order = column;
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.sort();
  }

  // Rows without a value come last in either direction.
  sort() {
    this.sorted = this.items;
    if (this.order) {
      const keyed = this.items.map((item) => [this.order.key(item), item]);
      const compare = (one, other) => (typeof one === "number" ? one - other : collator.compare(one, other));
      const known = keyed.filter(([key]) => key !== null);
      known.sort((one, other) => compare(one[0], other[0]) * (this.descending ? -1 : 1));
      this.sorted = known.concat(keyed.filter(([key]) => key === null)).map(([, item]) => item);
    }
    this.turnTo(0);
  }

  turnTo(page, scrollTo) {
    this.page = page;
    const [first, total] = [page * this.pageSize, this.sorted.length];
    const shown = this.sorted.slice(first, first + this.pageSize);
    const cell = (column, item) => element("td", { className: column.className ?? "" }, column.cell(item));
    this.body.replaceChildren(...shown.map((item) => element("tr", {}, this.columns.map((column) => cell(column, item)))));
    this.position.textContent = total ? `${counted(first + 1)}–${counted(first + shown.length)} of ${counted(total)}` : "No rows";
    this.table.hidden = total === 0;
    this.previous.disabled = page === 0;
    this.next.disabled = first + shown.length >= total;
    this.previous.hidden = this.next.hidden = total <= this.pageSize;
    scrollTo?.scrollIntoView({ block: "nearest" });
  }
}

function reviewsOf({ summary, points, sources }) {
  if (sources.length === 0) return "";
  const point = ([aspect, sentiment, quote, url]) =>
    element("li", {}, badge(`${aspect}: ${sentiment}`, sentiment), `“${quote}” `, url && link("source", url));
  const source = ([title, url]) => element("li", {}, link(title || url, url), small(url && new URL(url).host));
  return [
    summary && element("div", {}, summary, small("A model's summary")),
    element(
      "details",
      {},
      element("summary", {}, sources.length === 1 ? "1 source" : `${sources.length} sources`),
      element("ul", {}, points.map(point)),
      element("ol", {}, sources.map(source)),
    ),
  ];
}

function askedIn(rows) {
  const more = rows.length > 3 ? ` and ${counted(rows.length - 3)} more` : "";
  return [rows[0][1], small(`line ${rows.slice(0, 3).map(([line]) => line).join(", ")}${more}`)];
}

const RESTAURANT_COLUMNS = [
  {
    title: "Restaurant",
    key: (place) => place.name,
    cell: (place) => [link(place.name, place.link), ...place.marks.map((mark) => badge(mark)), small(place.address)],
  },
  { title: "District", className: "short", key: (place) => place.district, cell: (place) => [place.district, small(place.area)] },
  { title: "Cuisine", key: (place) => place.cuisine, cell: (place) => [place.cuisine, small(place.dishes?.split(",").slice(0, 3).join(", "))] },
  { title: "Rating", className: "number", highestFirst: true, key: (place) => place.rating, cell: ratingOf },
  { title: "Price", className: "number", key: (place) => place.price, cell: priceOf },
  { title: "Hours and phone", cell: (place) => [small(place.hours), small(place.phone)] },
  { title: "Your row", key: (place) => place.order, cell: (place) => askedIn(place.rows) },
];
const REVIEW_COLUMN = { title: "Reviews", className: "reviews", highestFirst: true, key: (place) => place.sources.length, cell: reviewsOf };

const candidateOf = ([name, whereabouts, url]) => element("li", {}, link(name, url), " ", small(whereabouts));
const DOUBT_COLUMNS = [
  { title: "Your row", key: (doubt) => doubt.order, cell: (doubt) => [...askedIn([doubt.row]), small(doubt.address)] },
  { title: "Status", key: (doubt) => doubt.status, cell: (doubt) => badge(doubt.status) },
  { title: "Reason", className: "reason", cell: (doubt) => doubt.reason },
  { title: "Candidates", className: "candidates", cell: (doubt) => element("ol", {}, doubt.candidates.map(candidateOf)) },
];
