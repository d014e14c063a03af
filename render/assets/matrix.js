// @ts-check
// The grid of commits is one stop for the Tab key. The arrow keys move between its marks, and a line under it says
// what the mark in focus, or under the pointer, means.
"use strict";

/** @type {Record<string, {rows: number, columns: number}>} */
const ARROWS = {
  ArrowUp: { rows: -1, columns: 0 },
  ArrowDown: { rows: 1, columns: 0 },
  ArrowLeft: { rows: 0, columns: -1 },
  ArrowRight: { rows: 0, columns: 1 },
};

/** @param {HTMLElement} mark */
function placeOf(mark) {
  const cell = /** @type {HTMLTableCellElement} */ (mark.parentElement);
  return { row: /** @type {HTMLTableRowElement} */ (cell.parentElement).rowIndex, column: cell.cellIndex };
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLElement} mark
 * @param {{rows: number, columns: number}} step
 * @returns {HTMLElement | undefined} the next mark that way, past any blanks
 */
function nextMark(table, mark, step) {
  let { row, column } = placeOf(mark);
  for (;;) {
    row += step.rows;
    column += step.columns;
    const cell = table.rows[row]?.cells[column];
    if (!cell) return undefined;
    const next = cell.querySelector(".mark");
    if (next instanceof HTMLElement) return next;
  }
}

/** @param {HTMLTableElement} table */
function enlivenMatrix(table) {
  const JOBS_ROW = 1;
  const reading = element("p", { className: "reading", role: "status" });
  reading.textContent = "Point at a mark, or reach it with Tab and the arrow keys, to see its line.";
  const box = /** @type {HTMLElement} */ (table.parentElement);
  box.after(reading);
  const fit = () => (box.className = table.offsetWidth > box.clientWidth ? "matrix scrolls" : "matrix fits");
  fit();
  addEventListener("resize", fit);

  const marks = [.../** @type {NodeListOf<HTMLElement>} */ (table.querySelectorAll(".mark"))];
  for (const mark of marks) mark.tabIndex = -1;
  let stop = marks[0];
  if (stop) stop.tabIndex = 0;

  const markOf = (/** @type {Event} */ { target }) =>
    target instanceof HTMLElement && target.matches(".mark") ? target : undefined;
  const read = (/** @type {Event} */ event) => {
    const mark = markOf(event);
    if (!mark) return;
    const { row, column } = placeOf(mark);
    const job = table.rows[JOBS_ROW].cells[column].textContent;
    const commit = table.rows[row].querySelector("code")?.textContent;
    reading.replaceChildren(element("b", { textContent: `${job} on ${commit}` }), ` · ${mark.title}`);
  };
  table.addEventListener("pointerover", read);
  table.addEventListener("focusin", read);
  table.addEventListener("keydown", (event) => {
    const mark = markOf(event);
    if (!mark || !Object.hasOwn(ARROWS, event.key) || event.altKey) return;
    event.preventDefault();
    const next = nextMark(table, mark, ARROWS[event.key]);
    if (!next) return;
    stop.tabIndex = -1;
    stop = next;
    stop.tabIndex = 0;
    stop.focus();
  });
}

/**
 * A phone has room for a few jobs, so the grid starts at the newest red mark.
 * @param {Element} box
 */
function scrollToTrouble(box) {
  const mark = box.querySelector(".mark:is(.first, .streak, .lone)");
  const MARGIN = 24;
  if (mark) box.scrollLeft += Math.max(mark.getBoundingClientRect().right + MARGIN - box.getBoundingClientRect().right, 0);
}

/** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll(".matrix table")).forEach(enlivenMatrix);
document.querySelectorAll(".matrix").forEach(scrollToTrouble);
