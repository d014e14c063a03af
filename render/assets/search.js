// @ts-check
// Answers the search box. The address holds the words, so that Back and a shared link restore the answer.
"use strict";

/**
 * @typedef {object} SearchIndex as render/search.go writes it
 * @property {Entry[]} causes
 * @property {{words: string[], place: number[], detail: number[], link: string[]}} troubled
 * @property {number} testParts
 * @property {number} testsLeftOut
 * @property {(number | null)[]} tenths
 * @typedef {{shared: number[], rest: string[]}} TestNames
 * @typedef {{id: string, tenths?: number | null, trouble?: Entry}} Test
 */

const RESULTS_SHOWN = 20;
const TYPING_PAUSE_MS = 120;
/** Runs are searched from the newest back. After this many, the reader is asked before more are loaded. */
const RUNS_AT_A_TIME = 20000;
const PARTS_AT_A_TIME = 8;
/** These are in a runner's own spelling of a test, and often not in its report's. */
const SOURCE_EXTENSIONS = new Set(["py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "rb", "php"]);
const SEPARATORS = /[^\p{L}\p{Nd}]+/u;
const Closeness = { UNRELATED: 0, PART_OF_A_WORD: 1, SOME_WORDS: 2, LAST_WORDS: 3, SAME_WORDS: 4, IDENTICAL: 5 };

/** @param {string} text */
function wordsOf(text) {
  const words = text.toLowerCase().split(SEPARATORS).filter(Boolean);
  return words.length === 1 ? words : words.filter((word) => !SOURCE_EXTENSIONS.has(word));
}

/**
 * @param {string[]} words
 * @param {string[]} end
 */
function endsWithWords(words, end) {
  const offset = words.length - end.length;
  return end.length > 0 && offset >= 0 && end.every((word, i) => word === words[offset + i]);
}

/**
 * @param {string[]} words
 * @param {string[]} wanted
 */
function holdsInOrder(words, wanted) {
  let found = 0;
  for (const word of words) {
    if (word === wanted[found]) found++;
  }
  return found === wanted.length;
}

/**
 * How well a test fits what was typed, by the rules of `almanac test`. Tests hold both to one table of cases,
 * internal/testid/testdata/search.json.
 * @param {string} id
 * @param {string} typed
 * @param {string[]} wanted the typed words
 */
function closeness(id, typed, wanted) {
  if (id === typed) return Closeness.IDENTICAL;
  if (wanted.length === 0) return Closeness.UNRELATED;
  const words = wordsOf(id);
  if (endsWithWords(words, wanted)) return words.length === wanted.length ? Closeness.SAME_WORDS : Closeness.LAST_WORDS;
  // A runner may name the folders above the module, which its report leaves out.
  if (id.includes("::") && endsWithWords(wanted, words)) return Closeness.LAST_WORDS;
  if (holdsInOrder(words, wanted)) return Closeness.SOME_WORDS;
  return words.join("").includes(wanted.join("")) ? Closeness.PART_OF_A_WORD : Closeness.UNRELATED;
}

/** @param {TestNames} names */
function spellOut({ shared, rest }) {
  let name = "";
  return rest.map((end, i) => (name = name.slice(0, shared[i]) + end));
}

/**
 * @param {SearchIndex} index
 * @returns {Promise<Test[]>} those that had trouble first
 */
async function loadTests({ troubled, testParts, tenths }) {
  const parts = Array.from({ length: testParts }, (_, i) => loadData(`search/tests-${i + 1}`));
  const ids = (await Promise.all(parts)).flatMap(spellOut);
  const withTrouble = troubled.place.map((place, i) => ({
    id: ids[place],
    trouble: { text: ids[place], detail: troubled.words[troubled.detail[i]], link: troubled.link[i] },
  }));
  const taken = new Set(troubled.place);
  return [...withTrouble, ...ids.map((id, i) => ({ id, tenths: tenths[i] })).filter((_, i) => !taken.has(i))];
}

/**
 * @param {Test} test
 * @returns {Entry}
 */
function testEntry({ id, tenths, trouble }) {
  if (trouble) return trouble;
  const detail = "No failure or retry is counted against it in this window.";
  if (typeof tenths !== "number") return { text: id, detail };
  return { text: id, detail: `${detail} It takes ${tenths === 0 ? "under 0.1s" : `about ${duration(tenths / 10)}`}.` };
}

/**
 * @param {Test[]} tests
 * @param {string} typed
 */
function findTests(tests, typed) {
  const wanted = wordsOf(typed);
  const fits = tests.map((test) => ({ test, fit: closeness(test.id, typed, wanted) })).filter(({ fit }) => fit > 0);
  return fits.sort((a, b) => b.fit - a.fit).map(({ test }) => test);
}

/**
 * @param {string} typed
 * @returns {(text: string) => boolean} whether a text holds all that was typed, in any order
 */
function holdsAll(typed) {
  const pieces = typed.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return pieces.every((piece) => lower.includes(piece));
  };
}

/**
 * @param {string} typed which may be the address of a commit or a pull request
 * @returns {(change: Change) => boolean}
 */
function changeMatcher(typed) {
  const pull = Number(typed.match(/^(?:#|pr\s*#?|.*\/pull\/)?(\d+)(?:\/.*)?$/i)?.[1]);
  const sha = typed.match(/^(?:.*\/commit\/)?([0-9a-f]{6,64})$/i)?.[1].toLowerCase();
  const holds = holdsAll(typed);
  return (change) => {
    if (change.pull === pull || (sha && change.sha.startsWith(sha))) return true;
    return !pull && holds(`${change.title ?? ""} ${change.pullTitle ?? ""} ${change.branch}`);
  };
}

/** @param {Entry} entry */
function entryItem({ text, detail, link }) {
  return holding("li", "", linkTo(link, holding("code", "", text)), holding("small", "", detail ?? ""));
}

/** @param {Change} change */
function changeItem(change) {
  const name = [change.pull ? `#${change.pull}` : "", change.pullTitle || change.title || ""].join(" ");
  const about = holding("small", "", `${moment(change.runs[0].created)}, on ${branchOf(change)}`);
  const runs = holding("div", "chips", ...change.runs.map(runChip));
  return holding("li", "", holding("code", "", change.sha.slice(0, 7)), " ", name, about, runs);
}

/**
 * @template Item
 * @param {string} id
 * @param {string} title
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @returns {HTMLElement[]} a section, or none if there are no items
 */
function resultSection(id, title, items, draw) {
  if (items.length === 0) return [];
  const list = holding("ul", "results");
  const more = element("button", { type: "button", textContent: "Show more" });
  const showMore = () => {
    const shown = list.children.length;
    list.append(...items.slice(shown, Math.max(RESULTS_SHOWN, 3 * shown)).map(draw));
    more.hidden = list.children.length === items.length;
  };
  showMore();
  more.addEventListener("click", showMore);
  return [titledSection(id, `${title} (${items.length.toLocaleString("en")})`, list, more)];
}

/** One search. A newer one takes the page from it. */
class Search {
  /** @type {Search | undefined} */
  static newest;

  /**
   * @param {Element} sections
   * @param {string} typed
   */
  constructor(sections, typed) {
    this.sections = sections;
    this.typed = typed;
    /** @type {RunsPart[]} those that are still to be searched, newest first */
    this.partsLeft = [];
    /** @type {Change[]} */
    this.changes = [];
    this.testsLeftOut = 0;
    this.changesBox = holding("div", "contents-only");
    Search.newest = this;
  }

  async start() {
    if (this.typed === "") {
      this.sections.replaceChildren();
      return setLead("", "Type a test, a job, a line of a log, a run's id, a commit or a pull request above.");
    }
    /** @type {[RunsIndex, SearchIndex]} */
    const [runs, index] = await Promise.all([loadData("runs/index"), loadData("search/index")]);
    const runID = Number(this.typed.match(/^(?:.*\/actions\/runs\/)?(\d+)(?:[/?#].*)?$/)?.[1]);
    const [tests, found] = await Promise.all([loadTests(index), findRun(runs, runID)]);
    if (Search.newest !== this) return;

    this.testsLeftOut = index.testsLeftOut;
    const holds = holdsAll(this.typed);
    const jobs = runs.jobs.filter(({ text, detail }) => holds(`${text} ${detail ?? ""}`));
    const asChange = found ? [{ ...found.change, runs: [found.run] }] : [];
    this.sections.replaceChildren(
      ...resultSection("found-run", "Run", asChange, changeItem),
      ...resultSection("found-jobs", "Workflows and jobs", jobs, entryItem),
      ...resultSection("found-tests", "Tests", findTests(tests, this.typed), (test) => entryItem(testEntry(test))),
      ...resultSection("found-causes", "Causes", index.causes.filter(({ text }) => holds(text)), entryItem),
      this.changesBox,
    );
    setLead("", "Searching commits and pull requests…");
    this.partsLeft = found ? [] : [...runs.parts].reverse();
    await this.searchChanges();
  }

  async searchChanges() {
    const matches = changeMatcher(this.typed);
    const enough = this.changes.length + RESULTS_SHOWN;
    let searched = 0;
    while (this.partsLeft.length > 0 && searched < RUNS_AT_A_TIME && this.changes.length < enough) {
      const parts = this.partsLeft.splice(0, PARTS_AT_A_TIME);
      const loaded = await Promise.all(parts.map(loadChanges));
      if (Search.newest !== this) return;
      searched += parts.reduce((sum, { runs }) => sum + runs, 0);
      this.changes.push(...loaded.flatMap((changes) => changes.filter(matches).reverse()));
      const section = resultSection("found-changes", "Commits and pull requests", this.changes, changeItem);
      this.changesBox.replaceChildren(...section);
    }
    this.sayHowFar();
  }

  sayHowFar() {
    const anyFound = this.sections.querySelector("section") !== null;
    let answer = anyFound ? `What matches “${this.typed}”.` : `Nothing matches “${this.typed}”.`;
    if (this.testsLeftOut > 0) answer += " There are too many tests to search them all: `almanac test` finds any.";
    if (this.partsLeft.length === 0) return setLead("", answer);
    const older = element("button", { type: "button", textContent: "Search older commits" });
    older.addEventListener("click", () => {
      older.disabled = true;
      drawPage(() => this.searchChanges());
    });
    setLead("", `${answer} Commits up to ${dayOf(this.partsLeft[0])} are still to be searched. `, older);
  }
}

const searchBox = /** @type {HTMLInputElement} */ (document.querySelector("form.search input"));

function answerSearchBox() {
  const typed = searchBox.value.trim();
  history.replaceState(null, "", `?${new URLSearchParams({ q: typed })}`);
  drawPage((sections) => new Search(sections, typed).start());
}

let typingPause = 0;
searchBox.addEventListener("input", () => {
  clearTimeout(typingPause);
  typingPause = setTimeout(answerSearchBox, TYPING_PAUSE_MS);
});
searchBox.value = new URLSearchParams(location.search).get("q") ?? "";
searchBox.focus();
answerSearchBox();
