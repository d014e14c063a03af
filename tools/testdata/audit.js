// This runs before a page's own scripts. It notes what goes wrong, and audit() lists it.

/** @type {string[]} */
const problems = [];

addEventListener(
  "error",
  (event) => problems.push(event.message ?? "cannot load " + (event.target.src ?? event.target.href)),
  true,
);
addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
// The page's own policy refuses every request to another site.
addEventListener("securitypolicyviolation", (event) => problems.push("refused " + event.blockedURI));

/** @param {...unknown} words */
function noteProblem(...words) {
  problems.push(words.join(" "));
}
console.error = noteProblem;
console.warn = noteProblem;
window.alert = noteProblem;

/**
 * A chart that is drawn has many shades, if only along the edges of its lines.
 * @param {Element} chart
 * @returns {boolean}
 */
function isDrawn(chart) {
  const canvas = chart.querySelector("canvas");
  if (!canvas) {
    return false;
  }
  const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Set(new Uint32Array(image.data.buffer)).size >= 20;
}

/** @returns {string} what is wrong with a page that has loaded, or "" */
function audit() {
  const found = [...problems];
  for (const resource of performance.getEntriesByType("resource")) {
    if (!resource.name.startsWith(location.origin)) {
      found.push("asked for " + resource.name);
    }
  }
  for (const chart of document.querySelectorAll(".chart")) {
    if (!isDrawn(chart)) {
      found.push("nothing is drawn in " + chart.closest("section").id);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) {
    found.push("the page scrolls sideways");
  }
  for (const box of document.querySelectorAll(".scroll")) {
    if (box.scrollWidth > Math.max(box.clientWidth, box.firstElementChild.offsetWidth) + 1) {
      found.push("a table that fits can be scrolled in " + box.closest("section").id);
    }
  }
  if (!document.querySelector("h1")) {
    found.push("it has no heading");
  }
  return found.join("; ");
}
window.audit = audit;
