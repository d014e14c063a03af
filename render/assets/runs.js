// @ts-check
// What run.js and search.js share: the data that they load on demand, and how they show a run.
// Text from CI reaches the page only as text nodes.
"use strict";

/**
 * @typedef {{text: string, detail?: string, link?: string, tone?: string}} Entry
 * @typedef {{name: string, runs: number, lowest: number, highest: number}} RunsPart
 * @typedef {{github: string, parts: RunsPart[], jobs: Entry[]}} RunsIndex
 * @typedef {{id: number, workflow: string, event: string, created: number, colour: string}} RunHead
 * @typedef {object} Change
 * @property {string} sha
 * @property {string} [title]
 * @property {string} branch
 * @property {boolean} [fork]
 * @property {number} [pull]
 * @property {string} [pullTitle]
 * @property {RunHead[]} runs
 * @typedef {object} PartRuns as render/runs.go writes it
 * @property {string[]} words
 * @property {number} began
 * @property {Record<"sha" | "title" | "branch" | "pull" | "pullTitle" | "ofForks", number[]>} changes
 * @property {Record<"id" | "change" | "workflow" | "event" | "created" | "colour", number[]>} runs
 * @typedef {{part: RunsPart, change: Change, run: RunHead}} FoundRun
 */

/** @type {Record<string, {words: string, tone: string}>} */
const COLOURS = {
  green: { words: "passed", tone: "good" },
  yellow: { words: "passed on a retry", tone: "warn" },
  red: { words: "failed", tone: "bad" },
  cancelled: { words: "cancelled", tone: "muted" },
  running: { words: "not finished", tone: "info" },
  other: { words: "no verdict", tone: "muted" },
};

/** @type {Map<string, unknown>} */
const receivedData = new Map();
/** @type {Map<string, Promise<unknown>>} */
const requestedData = new Map();

/**
 * Each file of data calls this.
 * @param {{name: string, value: unknown}} file
 */
function receiveData({ name, value }) {
  receivedData.set(name, value);
}

/**
 * @param {string} name of a file, from the site's root and without its extension
 * @returns {Promise<any>}
 */
function loadData(name) {
  const request = requestedData.get(name) ?? loadScript(`${name}.js`).then(() => receivedData.get(name));
  requestedData.set(name, request);
  request.catch(() => requestedData.delete(name));
  return request;
}

/**
 * @param {RunsPart} part
 * @returns {Promise<Change[]>} the commits that its runs tested, oldest first
 */
async function loadChanges(part) {
  /** @type {PartRuns} */
  const { words, began, changes, runs } = await loadData(`runs/${part.name}`);
  const ofForks = new Set(changes.ofForks);
  /** @type {Change[]} */
  const all = changes.sha.map((sha, i) => ({
    sha: words[sha],
    title: words[changes.title[i]],
    branch: words[changes.branch[i]],
    fork: ofForks.has(i),
    pull: changes.pull[i],
    pullTitle: words[changes.pullTitle[i]],
    runs: [],
  }));
  runs.id.forEach((id, i) => all[runs.change[i]].runs.push({
    id: part.lowest + id,
    workflow: words[runs.workflow[i]],
    event: words[runs.event[i]],
    created: began + runs.created[i],
    colour: words[runs.colour[i]],
  }));
  return all;
}

/**
 * Ids rise with time, but not strictly, so more than one part may have to be asked.
 * @param {RunsIndex} index
 * @param {number} id
 * @returns {Promise<FoundRun | undefined>}
 */
async function findRun(index, id) {
  for (const part of index.parts.filter(({ lowest, highest }) => lowest <= id && id <= highest)) {
    for (const change of await loadChanges(part)) {
      const run = change.runs.find((candidate) => candidate.id === id);
      if (run) return { part, change, run };
    }
  }
  return undefined;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function holding(tag, className, ...children) {
  const parent = element(tag);
  if (className) parent.className = className;
  parent.append(...children);
  return parent;
}

/**
 * @param {string | undefined} address
 * @param {Node | string} content
 * @returns {Node | string} a link, or the content alone if there is no address
 */
function linkTo(address, content) {
  if (!address) return content;
  return Object.assign(holding("a", "", content), { href: address });
}

/**
 * @param {string} id
 * @param {string} title
 * @param {...(Node | string)} content
 */
function titledSection(id, title, ...content) {
  return Object.assign(holding("section", "", holding("h2", "", title), ...content), { id });
}

/**
 * @param {(Node | string)[]} items
 * @param {string} separator
 */
function joined(items, separator) {
  return items.flatMap((item, i) => (i === 0 ? [item] : [separator, item]));
}

/**
 * @param {number} seconds
 * @returns {string} as "4.2s", "14m 30s", "3h 05m" or "2d 4h"
 */
function duration(seconds) {
  const twoDigits = (/** @type {number} */ value) => String(Math.floor(value)).padStart(2, "0");
  const whole = Math.round(seconds);
  if (seconds < 10) return `${+seconds.toFixed(1)}s`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoDigits(whole % 60)}s`;
  if (whole < 2 * 86400) return `${Math.floor(whole / 3600)}h ${twoDigits((whole % 3600) / 60)}m`;
  return `${Math.floor(whole / 86400)}d ${Math.floor((whole % 86400) / 3600)}h`;
}

/** @param {number} unixSeconds */
function moment(unixSeconds) {
  return `${new Date(unixSeconds * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** @param {RunsPart} part */
function dayOf({ name }) {
  return name.split(".")[0];
}

/** @param {Change} change */
function branchOf({ branch, fork }) {
  if (branch.startsWith("gh-readonly-queue/")) return "the merge queue";
  return fork ? `${branch} of a fork` : branch;
}

/** @param {RunHead} run */
function runChip({ id, workflow, colour }) {
  const { words, tone } = COLOURS[colour];
  return linkTo(`run.html?id=${id}`, holding("span", tone, `${workflow} ${words}`));
}

/**
 * Replaces the page's first sentence.
 * @param {string} tone
 * @param {...(Node | string)} content
 */
function setLead(tone, ...content) {
  const lead = /** @type {HTMLElement} */ (document.querySelector(".lead"));
  lead.className = `lead ${tone}`;
  lead.role = "status";
  lead.replaceChildren(...content);
}

/**
 * Marks the page as busy while it is drawn, and says so if something cannot be loaded.
 * @param {(sections: Element) => Promise<void>} draw
 */
async function drawPage(draw) {
  const sections = /** @type {Element} */ (document.querySelector(".sections"));
  sections.ariaBusy = "true";
  try {
    await draw(sections);
  } catch (error) {
    setLead("bad", `${error instanceof Error ? error.message : error} Load the page again.`);
  }
  sections.ariaBusy = "false";
}
