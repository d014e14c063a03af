// @ts-check
// Sorting, searching, copying and the stale warning. Every table is readable without it.
"use strict";

document.documentElement.classList.add("js");

const STALE_HOURS = 36;
const SEARCH_FROM_ROWS = 11;
const MORE_ROWS = 500;

/** @param {HTMLElement} banner */
function warnIfStale(banner) {
  const hours = (Date.now() - Date.parse(banner.dataset.harvested ?? "")) / 36e5;
  if (hours > STALE_HOURS) {
    const age = hours < 72 ? `${Math.round(hours)} hours` : `${Math.round(hours / 24)} days`;
    banner.textContent = `This site is stale: its newest data is ${age} old. Check that the nightly still runs.`;
    banner.hidden = false;
  }
}

/** @param {HTMLButtonElement} button */
function enableCopy(button) {
  const label = button.textContent;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    const text = button.closest("section")?.querySelector("template")?.content.textContent ?? "";
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused; use report.md";
    }
    setTimeout(() => (button.textContent = label), 2000);
  });
}

/**
 * @param {HTMLTableCellElement} cell
 * @param {boolean} numeric
 * @returns {number | string}
 */
function sortKey(cell, numeric) {
  const text = cell.firstChild?.textContent ?? "";
  return numeric ? parseFloat(cell.dataset.v ?? text) : text;
}

/** @param {HTMLTableElement} table */
function enableTable(table) {
  const body = table.tBodies[0];
  const box = /** @type {HTMLElement} */ (table.parentElement);
  const headers = [...(table.tHead?.rows[0].cells ?? [])];
  const collator = new Intl.Collator("en", { numeric: true });
  let rows = [...body.rows];
  let shown = Number(table.dataset.shown);
  /** @type {string[]} */
  let words = [];
  /** @type {Map<HTMLTableRowElement, string>} */
  const texts = new Map();

  const footer = Object.assign(document.createElement("p"), { className: "more" });
  const count = document.createElement("span");
  const more = Object.assign(document.createElement("button"), { type: "button" });
  count.setAttribute("role", "status");
  footer.append(count, more);
  box.after(footer);

  /** @param {number} matching */
  const describe = (matching) => {
    count.textContent = `${Math.min(shown, matching)} of ${matching} rows${words.length ? " that match" : ""}`;
    more.textContent = matching - shown > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
    more.hidden = matching <= shown;
    footer.hidden = more.hidden && !words.length;
  };

  /** @param {HTMLTableRowElement} row */
  const matches = (row) => {
    if (words.length && !texts.has(row)) texts.set(row, [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
    return words.every((word) => texts.get(row)?.includes(word));
  };

  // Only the rows that show are moved, which keeps a table of thousands quick.
  const update = () => {
    const matching = rows.filter(matches);
    const visible = matching.slice(0, shown);
    for (const row of rows) if (row.className !== "unmatched") row.className = "unmatched";
    for (const row of visible) row.className = "";
    body.prepend(...visible);
    describe(matching.length);
  };

  more.addEventListener("click", () => {
    shown += MORE_ROWS;
    update();
  });
  describe(rows.length);

  if (rows.length >= SEARCH_FROM_ROWS && !box.parentElement?.querySelector(".bar > a:not([download])")) {
    const search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search" });
    search.setAttribute("aria-label", `Search ${box.getAttribute("aria-label")}`);
    search.addEventListener("input", () => {
      words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
      update();
    });
    box.before(search);
  }

  headers.forEach((header, column) => {
    if (rows.length < 2 || !header.textContent) return;
    const numeric = header.classList.contains("n");
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: header.textContent });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const sign = (before ? before === "ascending" : numeric) ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows = rows
        .map((row) => ({ row, key: sortKey(row.cells[column], numeric) }))
        .sort(({ key: a }, { key: b }) => {
          if (typeof a === "string" || typeof b === "string") return sign * collator.compare(String(a), String(b));
          // What is unknown comes last either way.
          return Number(isNaN(a)) - Number(isNaN(b)) || sign * (a - b) || 0;
        })
        .map(({ row }) => row);
      update();
    });
  });
}

document.addEventListener("DOMContentLoaded", () => {
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-harvested]")).forEach(warnIfStale);
  /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("button.copy")).forEach(enableCopy);
  /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table[data-shown]")).forEach(enableTable);
});
