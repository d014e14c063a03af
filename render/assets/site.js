// @ts-check
// What every page has: loading on demand, definitions, and the stale warning. Every page is readable without it.
"use strict";

document.documentElement.classList.add("js");

const STALE_HOURS = 36;
const THIS_SCRIPT = /** @type {HTMLScriptElement} */ (document.currentScript);
const SITE_ROOT = new URL(THIS_SCRIPT.dataset.root ?? "", location.href);
/** The sites of an organisation's repositories share one such folder, outside their own. */
const ASSETS = new URL(".", THIS_SCRIPT.src);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * Runs one of the site's scripts. Unlike a fetch, that works in a page that was opened from a disk.
 * @param {string} path from the site's root, or a whole address
 * @returns {Promise<void>}
 */
function loadScript(path) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: new URL(path, SITE_ROOT).href });
    script.addEventListener("load", () => resolve());
    script.addEventListener("error", () => reject(new Error(`${path} could not be loaded.`)));
    document.head.append(script);
  });
}

/** @param {HTMLElement} banner */
function warnIfStale(banner) {
  const hours = (Date.now() - Date.parse(banner.dataset.harvested ?? "")) / 36e5;
  if (hours > STALE_HOURS) {
    const age = hours < 72 ? `${Math.round(hours)} hours` : `${Math.round(hours / 24)} days`;
    banner.textContent = `This site is stale: its newest data is ${age} old. Check that the nightly still runs.`;
    banner.hidden = false;
  }
}

/** The one box in which definitions show. Escape, or a touch elsewhere, closes it. */
const definitionBox = element("p", { className: "definition", popover: "auto", role: "status" });

/**
 * @param {HTMLButtonElement} button
 * @param {string} meaning
 */
function showOnTouch(button, meaning) {
  const MARGIN = 8;
  button.type = "button";
  button.addEventListener("click", () => {
    definitionBox.textContent = meaning;
    definitionBox.showPopover();
    const place = button.getBoundingClientRect();
    const furthestLeft = document.documentElement.clientWidth - definitionBox.offsetWidth - MARGIN;
    const fitsBelow = place.bottom + definitionBox.offsetHeight + MARGIN < innerHeight;
    const top = fitsBelow ? place.bottom + MARGIN : place.top - definitionBox.offsetHeight - MARGIN;
    definitionBox.style.left = `${scrollX + Math.max(MARGIN, Math.min(place.left, furthestLeft))}px`;
    definitionBox.style.top = `${scrollY + Math.max(top, 0)}px`;
  });
}

/**
 * Only a mouse can show a title, so a button after the heading shows it too.
 * @param {HTMLElement} heading
 */
function addDefinitionButton(heading) {
  const button = element("button", { className: "define", ariaLabel: `What “${heading.textContent}” means` });
  showOnTouch(button, heading.title);
  heading.append(button);
}

/**
 * Makes a button of each term, where a paragraph or a table first uses it. terms.js calls this.
 * @param {Record<string, string[]>} spellings in lower case, by their meaning
 */
function defineTerms(spellings) {
  const meanings = new Map(Object.entries(spellings).flatMap(([meaning, all]) => all.map((word) => [word, meaning])));
  const longestFirst = [...meanings.keys()].sort((a, b) => b.length - a.length);
  // A term takes its punctuation with it, as a line could otherwise break between the two.
  const pattern = new RegExp(`(?<=^|[ (])((?:${longestFirst.join("|")})[.,;:)]*)(?=$| )`, "i");
  for (const block of document.querySelectorAll(".lead, .tiles, section, main > .note")) {
    const defined = new Set();
    const inner = block.querySelectorAll(".note, .none, small, td, td > div");
    for (const prose of block.matches("p") ? [block] : inner) {
      for (const text of [...prose.childNodes].filter((node) => node instanceof Text)) {
        // A split has the terms at its odd places.
        const parts = text.data.split(pattern).map((part, i) => {
          const meaning = meanings.get(part.toLowerCase().replace(/\W+$/, ""));
          if (i % 2 === 0 || !meaning || defined.has(meaning)) return part;
          defined.add(meaning);
          const button = element("button", { className: "term", textContent: part });
          showOnTouch(button, meaning);
          return button;
        });
        if (parts.length > 1) text.replaceWith(...parts);
      }
    }
  }
}

// The slash key leads to the search box, unless the reader is typing.
document.addEventListener("keydown", (event) => {
  const box = document.querySelector("form.search input");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key !== "/" || modified || event.target instanceof HTMLInputElement) return;
  if (box instanceof HTMLInputElement) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

document.addEventListener("DOMContentLoaded", () => {
  const all = (/** @type {string} */ selector) =>
    /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector));
  document.body.append(definitionBox);
  all("[data-harvested]").forEach(warnIfStale);
  all("th[scope=col][title], .label[title]").forEach(addDefinitionButton);
});
