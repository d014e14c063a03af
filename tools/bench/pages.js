// @ts-check
// This runs before a page's own scripts. Its functions give the milliseconds until a reader has what they asked for.

/**
 * @param {() => unknown} condition
 * @returns {Promise<number>} the page's clock, once a frame in which the condition holds has been drawn
 */
async function whenDrawn(condition) {
  do {
    await new Promise(requestAnimationFrame);
  } while (!condition());
  await new Promise((done) => setTimeout(done));
  return performance.now();
}

const isBusy = () => document.querySelector("[aria-busy=true]") !== null;

/** From the start of the navigation until the page shows, its scripts have run, and it waits for no data. */
const usable = whenDrawn(() => document.readyState !== "loading" && document.querySelector(".definition") && !isBusy());
const charted = usable.then(() => whenDrawn(() => !document.querySelector(".chart:not(:has(canvas))")));

/**
 * @param {string} section the id of one with a table
 * @param {string} typed
 */
async function searchTable(section, typed) {
  const box = /** @type {HTMLInputElement} */ (document.querySelector(`#${section} input`));
  const began = performance.now();
  box.value = typed;
  box.dispatchEvent(new Event("input"));
  return (await whenDrawn(() => !isBusy())) - began;
}

/** @param {string} section the id of one with a table */
async function sortTable(section) {
  const began = performance.now();
  /** @type {HTMLElement} */ (document.querySelector(`#${section} .sort`)).click();
  return (await whenDrawn(() => !isBusy())) - began;
}

Object.assign(window, { usable, charted, searchTable, sortTable });
