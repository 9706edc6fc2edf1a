// Tables, which become stacks of cards on a phone.

/** @import { Content } from "./dom.js" */
/** @import { Filter, Row, RowPage, SortKey, Source } from "./types.js" */
import { addressParams, box, button, element, fill, span, updateAddress } from "./dom.js";
import { t } from "./wording.js";

/**
 * A `labelled` cell shows its title on a phone, where there is no header.
 * @template Item
 * @typedef {{ title: string, cell: (item: Item) => Content, className?: string, sort?: SortKey }} Column
 */

const MOST_PRINTED_ROWS = 5000;
/** @type {(SortKey | undefined)[]} */
const HIGHEST_FIRST = ["rating", "reviews"];

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 * @param {HTMLElement[]} [headers]
 * @param {(item: Item) => string} [classOf] Of its line.
 * @returns {HTMLElement}
 */
export function table(columns, items, headers, classOf) {
  headers ??= columns.map(({ title, className = "" }) => element("th", { className }, title));
  const rows = items.map((item) => {
    const cells = columns.map(({ title, cell, className = "" }) => {
      const made = element("td", { className }, cell(item));
      made.dataset.title = title;
      return made;
    });
    return element("tr", { className: classOf?.(item) ?? "" }, cells);
  });
  return box(
    "scroll",
    element("table", {}, element("thead", {}, element("tr", {}, headers)), element("tbody", {}, rows)),
  );
}

/** @type {(text: string) => HTMLElement} */
export const emptyNote = (text) => element("p", { className: "empty" }, text);

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 * @returns {HTMLElement}
 */
export function errorNote(error, retry) {
  const text = span("", error instanceof Error ? error.message : String(error));
  return element("div", { className: "notice failed", role: "alert" }, text, retry && button(t("page-retry"), retry));
}

/** The rows of a source, a page at a time. Its page and order are kept in the address. */
export class PagedTable {
  /** @type {Filter} */
  filter = { words: [], values: {}, ranges: {} };
  /** How many rows pass it. */
  total = 0;
  /** @type {((row: Row) => string) | undefined} */
  classOf;
  /** Replies can overtake each other, and only the latest is shown. */
  latestRequest = 0;

  /**
   * @param {string} id
   * @param {Source["rows"]} rowsOf
   * @param {(page: RowPage, filter: Filter) => Column<Row>[]} columnsOf
   * @param {number} pageSize
   */
  constructor(id, rowsOf, columnsOf, pageSize) {
    this.id = id;
    this.rowsOf = rowsOf;
    this.columnsOf = columnsOf;
    this.pageSize = pageSize;
    const params = addressParams();
    const order = params.get(`${id}-order`) ?? "";
    this.page = Math.max(parseInt(params.get(`${id}-page`) ?? "0") || 0, 0);
    this.sort = /** @type {SortKey | undefined} */ (order.replace("-", "") || undefined);
    this.descending = order.startsWith("-");
    this.body = box("", emptyNote(t("page-loading")));
    this.position = element("span", { className: "muted", ariaLive: "polite" });
    this.previous = button(t("page-previous"), () => this.turn(-1));
    this.next = button(t("page-next"), () => this.turn(1));
    this.pager = element("div", { className: "pager", hidden: true }, this.position, this.previous, this.next);
    this.root = element("div", { id, className: "rows", tabIndex: -1 }, this.body, this.pager);
  }

  /** Paper has no Next button. This needs a source that answers at once, as the report's does. */
  printEveryPage() {
    addEventListener("beforeprint", () => {
      const page = this.fetch(0, MOST_PRINTED_ROWS);
      if ("rows" in page) this.render(page, 0);
    });
    addEventListener("afterprint", () => this.load());
  }

  /**
   * @param {Filter} filter
   * @param {boolean} keepPage
   */
  async show(filter, keepPage) {
    [this.filter, this.page] = [filter, keepPage ? this.page : 0];
    await this.load();
  }

  /** @param {number} by */
  async turn(by) {
    this.page = Math.max(this.page + by, 0);
    await this.load();
    this.root.focus({ preventScroll: true });
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /** @param {SortKey} key */
  async sortBy(key) {
    this.descending = this.sort === key ? !this.descending : HIGHEST_FIRST.includes(key);
    [this.sort, this.page] = [key, 0];
    await this.load();
    /** @type {HTMLElement | null} */ (this.root.querySelector("[aria-sort] button"))?.focus();
  }

  /** @type {(offset: number, limit: number) => RowPage | Promise<RowPage>} */
  fetch = (offset, limit) =>
    this.rowsOf({ filter: this.filter, sort: this.sort, descending: this.descending, offset, limit });

  /** @returns {Promise<void>} */
  async load() {
    const [request, offset] = [++this.latestRequest, this.page * this.pageSize];
    const order = this.sort ? `${this.descending ? "-" : ""}${this.sort}` : "";
    // A table of a screen that has been left must not write into the next one's address.
    if (this.root.isConnected)
      updateAddress({ [`${this.id}-page`]: this.page > 0 ? `${this.page}` : "", [`${this.id}-order`]: order });
    this.root.ariaBusy = "true";
    try {
      const page = await this.fetch(offset, this.pageSize);
      if (request !== this.latestRequest) return;
      if (page.rows.length === 0 && offset > 0) return await this.show(this.filter, false);
      this.render(page, offset);
    } catch (error) {
      if (request !== this.latestRequest) return;
      fill(
        this.body,
        errorNote(error, () => this.load()),
      );
      [this.pager.hidden, this.total] = [true, 0];
    }
    this.root.ariaBusy = "false";
  }

  /**
   * @param {RowPage} page
   * @param {number} offset
   */
  render(page, offset) {
    const { rows, total } = page;
    const columns = this.columnsOf(page, this.filter);
    this.total = total;
    const headers = columns.map(({ title, className = "", sort }) => {
      const ariaSort = sort && sort === this.sort ? (this.descending ? "descending" : "ascending") : null;
      return element("th", { className, ariaSort }, sort ? button(title, () => this.sortBy(sort)) : title);
    });
    fill(this.body, total > 0 ? table(columns, rows, headers, this.classOf) : emptyNote(t("page-no-rows")));
    this.position.textContent = t("page-position", { first: offset + 1, last: offset + rows.length, total });
    this.pager.hidden = total === 0;
    this.previous.disabled = offset === 0;
    this.next.disabled = offset + rows.length >= total;
    this.previous.hidden = this.next.hidden = total <= this.pageSize;
  }
}
