// @ts-check
// Searching, sorting and copying. The address holds each table's view, so that Back and a shared link restore it.
"use strict";

/**
 * @typedef {{before: string, rows?: string[], after: string}} Markdown
 * @typedef {object} Row
 * @property {string} id
 * @property {Cell[]} cells
 * @property {() => string} markdown
 * @property {() => string} [csv] once the table's file is loaded
 * @property {HTMLTableRowElement} [element] once it has been on screen
 * @typedef {{blank: boolean, rank: number, text: string}} SortKey
 */

const SEARCH_FROM_ROWS = 11;
const MATCHES_SHOWN = 50;
const MORE_ROWS = 200;
/** On a phone, a table with this many columns has a card for each row. */
const CARDS_FROM_COLUMNS = 3;
/** Cards are tall, so a phone shows fewer at first. */
const PHONE_ROWS = 6;
const isPhone = matchMedia("(max-width: 600px)").matches;
const WORST_FIRST = ["bad", "warn", "info", "muted", "", "good"];
const collator = new Intl.Collator("en", { numeric: true });

/** @type {Map<string, TableView>} by the id of its section */
const tableViews = new Map();

/** @param {number} count */
function countRows(count) {
  return count === 1 ? "1 row" : `${count.toLocaleString("en")} rows`;
}

/**
 * @param {Element} section
 * @returns {Markdown}
 */
function markdownOf(section) {
  return JSON.parse(section.querySelector("script.markdown")?.textContent ?? "");
}

/** @type {Record<string, string>} all that Go and a browser write */
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'", "&nbsp;": " " };

/** @param {string} html as the site writes it, in which every bracket of a text is escaped */
function plainText(html) {
  return html.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);
}

/** A cell is searched and sorted by its HTML, since making elements of thousands of rows would take a second. */
class Cell {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
    /** @type {string | undefined} */
    this.searched = undefined;
    /** @type {SortKey | undefined} */
    this.key = undefined;
  }

  html() {
    return this.source;
  }

  /** @returns {string} what a search looks in */
  text() {
    this.searched ??= plainText(this.html().replace(/<small>|<\/div>/g, " ")).toLowerCase();
    return this.searched;
  }

  /**
   * @param {DOMTokenList} kind the classes of its column's header
   * @returns {SortKey}
   */
  sortKey(kind) {
    if (this.key) return this.key;
    const [firstLine] = this.html().split("<small>");
    const text = plainText(firstLine);
    if (kind.contains("n")) {
      const value = parseFloat(firstLine.match(/^<td[^>]* data-v="(.*?)"/)?.[1] ?? text);
      this.key = { blank: isNaN(value), rank: value || 0, text: "" };
    } else {
      const tone = kind.contains("state") ? firstLine.match(/<span class="(\w+)"/)?.[1] : "";
      this.key = { blank: text === "" || text === "–", rank: WORST_FIRST.indexOf(tone ?? ""), text };
    }
    return this.key;
  }
}

/** @type {Promise<void> | undefined} */
let readerOfFiles;

/** @param {string} file of a table */
async function loadRows(file) {
  readerOfFiles ??= loadScript(`${ASSETS}rows.js`);
  readerOfFiles.catch(() => (readerOfFiles = undefined));
  await readerOfFiles;
  await loadScript(file);
}

/** The rows of one table that are on screen, and their order. */
class TableView {
  /** @param {HTMLTableElement} table */
  constructor(table) {
    this.table = table;
    this.section = /** @type {HTMLElement} */ (table.closest("section"));
    this.headers = [...(table.tHead?.rows[0].cells ?? [])];
    this.headings = this.headers.map((header) => header.textContent ?? "");
    const markdown = markdownOf(this.section).rows ?? [];
    /** @type {Row[]} those that are loaded, in the table's own order */
    this.rows = [...table.tBodies[0].rows].map((element, index) => ({
      id: element.id,
      cells: [...element.cells].map((cell) => new Cell(cell.outerHTML)),
      markdown: () => markdown[index],
      element,
    }));
    this.total = Number(table.dataset.rows ?? this.rows.length);
    this.sorted = this.rows;
    this.matching = this.rows;
    /** @type {Row[]} */
    this.onScreen = [];
    this.csvHeadings = "";
    /** @type {Promise<void> | undefined} */
    this.loading = undefined;

    this.search = element("input", { type: "search", placeholder: "Search this table", autocomplete: "off" });
    this.count = element("span", { role: "status" });
    this.more = element("button", { type: "button" });
    this.footer = element("p", { className: "more" });

    const saved = new URLSearchParams(location.search);
    const sort = saved.get(this.parameter("sort")) ?? "";
    this.search.value = saved.get(this.parameter("q")) ?? "";
    this.descending = sort.startsWith("-");
    this.column = sort ? this.headings.indexOf(sort.replace(/^-/, "")) : -1;
    /** How many rows the reader has asked for, or 0. */
    this.asked = Number(saved.get(this.parameter("rows"))) || 0;
    this.addControls();
  }

  /** @param {string} name */
  parameter(name) {
    return `${this.section.id}.${name}`;
  }

  get words() {
    const prefix = this.table.dataset.omittedPrefix?.toLowerCase() ?? "";
    const typed = this.search.value.toLowerCase().split(/\s+/);
    return typed.map((word) => (word.startsWith(prefix) ? word.slice(prefix.length) : word)).filter(Boolean);
  }

  get shown() {
    const usual = Number(this.table.dataset.shown);
    const isWhole = usual === this.total;
    const atFirst = isPhone && !isWhole ? Math.min(usual, PHONE_ROWS) : usual;
    return Math.max(atFirst, this.asked, this.words.length ? MATCHES_SHOWN : 0);
  }

  get isRearranged() {
    return this.words.length > 0 || this.column >= 0;
  }

  get matchCount() {
    return this.words.length ? this.matching.length : this.total;
  }

  addControls() {
    const box = /** @type {HTMLElement} */ (this.table.parentElement);
    this.table.classList.toggle("cards", this.headers.length >= CARDS_FROM_COLUMNS);
    this.footer.append(this.count, this.more);
    box.after(this.footer);
    this.more.addEventListener("click", () => {
      this.asked = this.shown + MORE_ROWS;
      this.change();
    });

    const isExcerpt = this.section.querySelector(".bar > a:not([download])") !== null;
    const isSearchable = this.total >= SEARCH_FROM_ROWS || "noMatch" in this.table.dataset;
    if ((isSearchable && !isExcerpt) || this.search.value) {
      this.search.ariaLabel = `Search ${box.ariaLabel}`;
      this.search.addEventListener("input", () => this.change());
      // The far rows load while the reader types the first letter. A failure shows once they are needed.
      this.search.addEventListener("focus", () => {
        if (this.rows.length < this.total) this.load().catch(() => (this.loading = undefined));
      });
      box.before(this.search);
    }
    this.headers.forEach((header, column) => {
      if (this.total < 2 || !header.textContent) return;
      const button = element("button", { type: "button", className: "sort", textContent: header.textContent });
      button.addEventListener("click", () => this.sortBy(column));
      header.replaceChildren(button);
    });
    this.section.querySelector("a[download]")?.addEventListener("click", (event) => this.downloadView(event));
  }

  /**
   * Numbers sort from the highest at first, states from the worst, and text from A.
   * @param {number} column
   */
  sortBy(column) {
    this.descending = column === this.column ? !this.descending : this.headers[column].classList.contains("n");
    this.column = column;
    this.sorted = this.rows;
    this.change();
  }

  /** Saves the view in the address, and shows it. */
  async change() {
    const address = new URL(location.href);
    const heading = this.headings[this.column] ?? "";
    const view = { q: this.search.value, sort: this.descending ? `-${heading}` : heading, rows: this.asked };
    for (const [name, value] of Object.entries(view)) {
      if (value) address.searchParams.set(this.parameter(name), String(value));
      else address.searchParams.delete(this.parameter(name));
    }
    // The view takes the place of the row that the reader came for, which would undo it on the way back.
    address.searchParams.delete("row");
    address.hash = this.section.id;
    history.replaceState(null, "", address);
    await this.update();
  }

  /** @returns {Promise<void>} */
  load() {
    const file = this.table.dataset.file;
    this.loading ??= file ? loadRows(file) : Promise.resolve();
    return this.loading;
  }

  /**
   * @param {Row[]} rows all that the table has
   * @param {string} csvHeadings
   */
  receive(rows, csvHeadings) {
    this.rows.forEach((row, i) => (rows[i].element = row.element));
    this.rows = rows;
    this.sorted = rows;
    this.csvHeadings = csvHeadings;
    this.arrange();
  }

  /** @param {unknown} error */
  fail(error) {
    this.loading = undefined;
    this.count.textContent = `${/** @type {Error} */ (error).message} The table is as it was.`;
    this.footer.hidden = false;
  }

  /** Loads the far rows if the view needs them, and shows it. */
  async update() {
    if (this.rows.length < this.total && (this.isRearranged || this.shown > this.rows.length)) {
      this.table.ariaBusy = "true";
      try {
        await this.load();
      } catch (error) {
        return this.fail(error);
      } finally {
        this.table.ariaBusy = null;
      }
    }
    this.arrange();
    this.draw();
  }

  arrange() {
    if (this.column >= 0 && this.sorted === this.rows) this.sort();
    const tests = this.words.map((word) => this.testFor(word));
    this.matching = this.sorted.filter((row) => tests.every((test) => test(row)));
  }

  /**
   * A word such as kind:test asks for the start of one column. Any other may be anywhere in the row.
   * @param {string} word in lower case
   * @returns {(row: Row) => boolean}
   */
  testFor(word) {
    const column = this.headings.findIndex((heading) => word.startsWith(`${heading.toLowerCase()}:`));
    if (column < 0 || word.includes("::")) return (row) => row.cells.some((cell) => cell.text().includes(word));
    const start = word.slice(this.headings[column].length + 1);
    return (row) => row.cells[column].text().startsWith(start);
  }

  /** What is blank comes last either way. */
  sort() {
    const header = this.headers[this.column];
    const kind = header.classList;
    const sign = this.descending ? -1 : 1;
    const compare = (/** @type {SortKey} */ a, /** @type {SortKey} */ b) => {
      if (a === b) return 0;
      return Number(a.blank) - Number(b.blank) || sign * (a.rank - b.rank || collator.compare(a.text, b.text));
    };
    this.sorted = this.rows
      .map((row) => ({ row, key: row.cells[this.column].sortKey(kind) }))
      .sort((a, b) => compare(a.key, b.key))
      .map(({ row }) => row);
    for (const other of this.headers) other.ariaSort = null;
    header.ariaSort = this.descending ? "descending" : "ascending";
  }

  /**
   * Gives a row what its card needs, and lets its long names break after their punctuation.
   * @param {HTMLTableRowElement} row
   */
  prepare(row) {
    if ("label" in row.cells[0].dataset) return;
    row.classList.remove("later");
    [...row.cells].forEach((cell, column) => {
      cell.dataset.label = this.headings[column];
      cell.classList.toggle("state", this.headers[column].classList.contains("state"));
    });
    for (const name of row.querySelectorAll(".long code")) {
      const parts = (name.textContent ?? "").split(/(?<=[,./]|::)(?=\w)/);
      if (parts.length > 1) name.replaceChildren(...parts.flatMap((part) => [part, element("wbr")]));
    }
  }

  /** @param {Row} row */
  elementOf(row) {
    if (!row.element) {
      row.element = element("tr", { innerHTML: row.cells.map((cell) => cell.html()).join("") });
      if (row.id) row.element.id = row.id;
    }
    return row.element;
  }

  /** Only the rows that show are in the page, which keeps a table of thousands quick. */
  draw() {
    this.onScreen = this.matching.slice(0, this.shown);
    const visible = this.onScreen.map((row) => this.elementOf(row));
    for (const row of visible) this.prepare(row);
    this.table.tBodies[0].replaceChildren(...visible);

    const searched = this.words.length > 0;
    const left = this.matchCount - visible.length;
    if (this.matchCount === 0) {
      this.count.textContent = this.table.dataset.noMatch ?? "No row of this table matches.";
    } else if (searched && left === 0) {
      this.count.textContent = `Found ${visible.length.toLocaleString("en")} of ${countRows(this.total)}`;
    } else {
      const which = searched ? " that match" : "";
      this.count.textContent = `${visible.length.toLocaleString("en")} of ${countRows(this.matchCount)}${which}`;
    }
    this.more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
    this.more.hidden = left === 0;
    this.footer.hidden = left === 0 && !searched;
  }

  /**
   * Brings a row on screen. One that is far down comes first instead, so that thousands need not be drawn.
   * @param {string} id
   * @returns {boolean} whether the row is among those that are loaded
   */
  reveal(id) {
    const row = this.rows.find((candidate) => candidate.id === id);
    if (!row) return false;
    const place = this.matching.indexOf(row);
    if (place < 0 || place >= this.shown) this.matching = [row, ...this.matching.filter((other) => other !== row)];
    this.draw();
    const wanted = this.elementOf(row);
    wanted.classList.add("wanted");
    wanted.tabIndex = -1;
    wanted.focus({ preventScroll: true });
    wanted.scrollIntoView({ block: "center" });
    return true;
  }

  /** @returns {string} the rows on screen as markdown, and what a reader of those should know */
  markdown() {
    const left = this.matchCount - this.onScreen.length;
    let text = `${this.onScreen.map((row) => row.markdown()).join("")}\n`;
    if (this.words.length) text += `A search found ${this.matchCount} of ${countRows(this.total)}.\n\n`;
    if (left > 0) text += `The site has ${countRows(left)} more.\n\n`;
    return text;
  }

  /**
   * The link itself leads to the whole table. After a search or a sort, this saves the rows that match, in order.
   * @param {Event} event
   */
  async downloadView(event) {
    if (!this.isRearranged) return;
    event.preventDefault();
    try {
      await this.load();
    } catch (error) {
      return this.fail(error);
    }
    const records = this.matching.map((row) => row.csv?.()).join("");
    const content = new Blob([`${this.csvHeadings}\n`, records], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(content), download: `${this.section.id}.csv` }).click();
  }
}

/** Goes to the row that the address names, which may be folded away or not yet loaded. */
async function revealWantedRow() {
  const id = new URLSearchParams(location.search).get("row") ?? location.hash.slice(1);
  const views = [...tableViews.values()];
  document.querySelector("tr.wanted")?.classList.remove("wanted");
  if (!id || views.some((view) => view.reveal(id)) || document.getElementById(id)) return;
  await Promise.allSettled(views.filter((view) => view.rows.length < view.total).map((view) => view.load()));
  views.some((view) => view.reveal(id));
}

/** @param {HTMLButtonElement} button */
function enableCopy(button) {
  const label = button.textContent;
  const section = /** @type {HTMLElement} */ (button.closest("section"));
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    const { before, after } = markdownOf(section);
    try {
      await navigator.clipboard.writeText(before + (tableViews.get(section.id)?.markdown() ?? "") + after);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused; use report.md";
    }
    setTimeout(() => (button.textContent = label), 2000);
  });
}

/** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("button.copy")).forEach(enableCopy);
for (const table of document.querySelectorAll("table[data-shown]")) {
  const view = new TableView(/** @type {HTMLTableElement} */ (table));
  tableViews.set(view.section.id, view);
}
Promise.all([...tableViews.values()].map((view) => view.update())).then(revealWantedRow);
addEventListener("hashchange", () => {
  const address = new URL(location.href);
  address.searchParams.delete("row");
  history.replaceState(null, "", address);
  revealWantedRow();
});
