// @ts-check
// Draws the run that the address names: why its jobs failed, and a waterfall of each attempt.
"use strict";

/**
 * @typedef {object} PartJobs as render/runs.go writes it
 * @property {string[]} words
 * @property {boolean} thin
 * @property {Record<"run" | "number" | "conclusion" | "start" | "length" | "jobs" | "unfetched", number[]>
 *   & {path: number[][]}} attempts
 * @property {Record<"name" | "state" | "queued" | "waited" | "ran", number[]>} jobs
 * @typedef {object} Attempt
 * @property {number} number
 * @property {string} conclusion
 * @property {number} start
 * @property {number} length
 * @property {string} ifNoJobs
 * @property {Job[]} jobs
 * @typedef {{name: string, state: string, queued: number, waited: number, ran: number, onPath: boolean}} Job
 * @typedef {object} Failure as pages.Explained
 * @property {number} run
 * @property {number} attempt
 * @property {string} job
 * @property {number} jobID
 * @property {string[]} facts
 * @property {Entry} blame
 * @property {number[]} seeRuns
 * @property {Entry[]} suspects
 * @property {string} headline
 * @property {string[]} excerpt
 * @property {string} [logNote]
 * @property {string} [cause]
 * @property {Entry[]} tests
 * @property {boolean} [moreTests]
 */

/** @type {Record<string, string>} by a job's state; any other is muted */
const JOB_TONES = { passed: "good", failed: "bad", "timed out": "bad", "never got a runner": "bad" };
/** @type {Record<string, string>} by GitHub's conclusion */
const CONCLUSIONS = {
  "": "has not finished",
  success: "passed",
  failure: "failed",
  cancelled: "was cancelled",
  skipped: "was skipped",
  timed_out: "timed out",
  startup_failure: "could not start",
  action_required: "was held for approval",
};
/** Failures past this many are folded, so that a run whose whole matrix failed still shows its waterfall. */
const FAILURES_OPEN = 3;

class RunView {
  /**
   * @param {RunsIndex} index
   * @param {FoundRun} found
   */
  constructor(index, { change, run }) {
    this.index = index;
    this.change = change;
    this.run = run;
    const ownJobs = index.jobs.filter(({ detail }) => detail === run.workflow);
    this.jobPages = new Map(ownJobs.map(({ text, link }) => [text, link]));
  }

  /** @param {string} path under the repository's address */
  onGitHub(path) {
    return this.index.github ? this.index.github + path : undefined;
  }

  facts() {
    const { change, run } = this;
    const workflow = this.index.jobs.find(({ text, detail }) => !detail && text === run.workflow);
    const commit = holding("code", "", change.sha.slice(0, 7));
    /** @type {[string, Node | string][]} */
    const facts = [
      ["Workflow", linkTo(workflow?.link, run.workflow)],
      ["Started by", `${run.event} on ${branchOf(change)}`],
      ["Created", moment(run.created)],
      ["Commit", linkTo(this.onGitHub(`/commit/${encodeURIComponent(change.sha)}`), commit)],
    ];
    if (change.pull) {
      const name = `#${change.pull} ${change.pullTitle ?? ""}`;
      facts.push(["Pull request", linkTo(this.onGitHub(`/pull/${change.pull}`), name)]);
    }
    const elsewhere = [linkTo(`search.html?q=${encodeURIComponent(change.sha)}`, "This commit's runs")];
    if (this.index.github) elsewhere.push(linkTo(this.onGitHub(`/actions/runs/${run.id}`), "This run on GitHub"));
    facts.push(["See also", holding("span", "", ...joined(elsewhere, " · "))]);
    const pairs = facts.map(([name, value]) => holding("div", "", holding("dt", "", name), holding("dd", "", value)));
    return Object.assign(holding("section", "", holding("dl", "facts", ...pairs)), { id: "about" });
  }

  /**
   * @param {Failure} failure
   * @param {boolean} open
   */
  failure(failure, open) {
    const { blame } = failure;
    const summary = holding("summary", "", holding("code", "", failure.job), " ");
    summary.append(holding("span", blame.tone ?? "", blame.text));
    const box = Object.assign(holding("details", "failure", summary), { open });
    if (blame.detail) box.append(holding("p", "", blame.detail));
    if (failure.excerpt.length > 0) box.append(excerptOf(failure));
    if (failure.logNote) box.append(holding("p", "none", failure.logNote));
    if (this.change.fork && failure.excerpt.length > 0) {
      box.append(holding("p", "note", "These lines are from a fork's run, which can print anything."));
    }
    const tests = failure.tests.map(({ text, link }) => linkTo(link, holding("code", "", text)));
    if (failure.moreTests) tests.push("and more");
    const further = [];
    if (failure.cause) further.push(linkTo(failure.cause, "Every failure with this cause"));
    if (this.jobPages.has(failure.job)) further.push(linkTo(this.jobPages.get(failure.job), "This job's page"));
    if (this.index.github) {
      further.push(linkTo(this.onGitHub(`/actions/runs/${this.run.id}/job/${failure.jobID}`), "Its log on GitHub"));
    }
    box.append(
      ...listLine("Tests that failed: ", tests),
      ...listLine("It began with: ", failure.suspects.map(({ text, link }) => linkTo(link, text))),
      ...listLine("Runs that show it: ", failure.seeRuns.map((id) => linkTo(`run.html?id=${id}`, String(id)))),
      ...listLine("", failure.facts),
      ...listLine("", further),
    );
    return box;
  }

  /**
   * @param {Attempt} attempt
   * @param {Failure[]} failures of the attempt
   */
  attempt(attempt, failures) {
    const ending = CONCLUSIONS[attempt.conclusion] ?? `ended as ${attempt.conclusion}`;
    const after = attempt.length > 0 ? ` after ${duration(attempt.length)}` : "";
    const section = titledSection(`attempt-${attempt.number}`, `Attempt ${attempt.number} ${ending}${after}`);
    section.append(holding("p", "note", `It began at ${moment(this.run.created + attempt.start)}.`));
    section.append(...failures.map((failure, i) => this.failure(failure, i < FAILURES_OPEN)));

    const { jobs } = attempt;
    const timed = jobs.filter(({ waited, ran }) => waited + ran > 0);
    if (timed.length > 0) section.append(...this.waterfall(timed));
    const idle = Map.groupBy(jobs.filter((job) => !timed.includes(job)), ({ state }) => state);
    for (const [state, own] of idle) {
      const summary = holding("summary", "", `${own.length === 1 ? "1 job" : `${own.length} jobs`}: ${state}`);
      section.append(holding("details", "idle", summary, own.map(({ name }) => name).join(" · ")));
    }
    if (jobs.length === 0) section.append(holding("p", "none", attempt.ifNoJobs));
    return section;
  }

  /** @param {Job[]} jobs that took time */
  waterfall(jobs) {
    const end = Math.max(...jobs.map(({ queued, waited, ran }) => queued + waited + ran));
    const ticks = [0, end / 2, end].map((at) => holding("span", "", duration(Math.round(at))));
    const axis = holding("li", "axis", holding("div", "track", ...ticks));
    axis.ariaHidden = "true";
    return [
      holding("p", "path", describePath(jobs.filter(({ onPath }) => onPath))),
      holding("ol", "waterfall", axis, ...jobs.map((job) => this.bar(job, end))),
      holding("p", "note", "A thin bar is a wait for a runner, and a thick one the job at work. " +
        "GitHub does not say what a job needs, so the path marked ► is inferred from the times."),
    ];
  }

  /**
   * @param {Job} job
   * @param {number} end of the axis, in seconds
   */
  bar({ name, state, queued, waited, ran, onPath }, end) {
    const tone = JOB_TONES[state] ?? "muted";
    const track = holding("div", "track");
    const addSpan = (/** @type {string} */ className, /** @type {number} */ from, /** @type {number} */ length) => {
      const span = holding("i", className);
      span.style.left = `${(100 * from) / end}%`;
      span.style.width = `${(100 * length) / end}%`;
      if (length > 0) track.append(span);
    };
    addSpan("wait", queued, waited);
    addSpan(`work work-${tone}`, queued + waited, ran);
    const times = holding("div", "times", holding("span", tone, ran > 0 ? `${state}, ${duration(ran)}` : state));
    if (waited > 0) times.append(` · waited ${duration(waited)}`);
    const label = holding("code", "", onPath ? "► " : "", linkTo(this.jobPages.get(name), name));
    return holding("li", onPath ? "on-path" : "", label, track, times);
  }
}

/**
 * @param {PartJobs} part
 * @param {number} run its id, counted from the part's lowest
 * @returns {Attempt[]} the newest first
 */
function attemptsOf({ words, thin, attempts, jobs }, run) {
  /** @type {Attempt[]} */
  const own = [];
  const ifFetched = thin ? "This site has no room for the jobs of this day's green runs." : "It had no job.";
  let next = 0;
  attempts.jobs.forEach((count, i) => {
    const first = next;
    next += count;
    if (attempts.run[i] !== run) return;
    own.unshift({
      number: attempts.number[i],
      conclusion: words[attempts.conclusion[i]],
      start: attempts.start[i],
      length: attempts.length[i],
      ifNoJobs: attempts.unfetched.includes(i) ? "Its jobs are not in the store." : ifFetched,
      jobs: jobs.name.slice(first, next).map((name, place) => ({
        name: words[name],
        state: words[jobs.state[first + place]],
        queued: jobs.queued[first + place],
        waited: jobs.waited[first + place],
        ran: jobs.ran[first + place],
        onPath: attempts.path[i].includes(place),
      })),
    });
  });
  return own;
}

/** @param {Job[]} path */
function describePath(path) {
  if (path.length === 0) return "";
  const waited = path.reduce((sum, job) => sum + job.waited, 0);
  const ran = path.reduce((sum, job) => sum + job.ran, 0);
  const waiting = waited > 0 ? `, and ${duration(waited)} waiting for a runner` : "";
  return `Its length was set by ${path.map(({ name }) => name).join(", then ")}: ${duration(ran)} at work${waiting}.`;
}

/** @param {Failure} failure */
function excerptOf({ excerpt, headline }) {
  const lines = excerpt.map((line) => holding(headline && line.includes(headline) ? "mark" : "span", "", line));
  return holding("pre", "log", ...lines);
}

/**
 * @param {string} label
 * @param {(Node | string)[]} items
 * @returns {HTMLElement[]} one line, or none if there are no items
 */
function listLine(label, items) {
  return items.length > 0 ? [holding("p", "note", label, ...joined(items, " · "))] : [];
}

/**
 * @param {RunsIndex} index
 * @param {string} id
 */
function sayItIsMissing(index, id) {
  const from = index.parts.length > 0 ? `, whose runs begin on ${dayOf(index.parts[0])}` : "";
  const elsewhere = index.github ? [linkTo(`${index.github}/actions/runs/${id}`, "Look for it on GitHub"), "."] : [];
  const command = holding("code", "", `almanac why ${id}`);
  setLead("", `This run is not in this report${from}. `, command, " explains any run that the store has. ", ...elsewhere);
}

drawPage(async (sections) => {
  const id = new URLSearchParams(location.search).get("id") ?? "";
  if (!/^\d+$/.test(id)) return setLead("", "This address names no run. Search for one by its id, commit or pull request.");
  const heading = /** @type {HTMLElement} */ (document.querySelector("h1"));
  heading.textContent = `Run ${id}`;
  document.title = document.title.replace("Run", `Run ${id}`);
  setLead("", "Loading…");

  /** @type {RunsIndex} */
  const index = await loadData("runs/index");
  const found = await findRun(index, Number(id));
  if (!found) return sayItIsMissing(index, id);
  const { part, change, run } = found;
  /** @type {[PartJobs, Failure[]]} */
  const [jobs, failures] = await Promise.all([loadData(`runs/${part.name}-jobs`), loadData(`runs/${part.name}-why`)]);

  const { words, tone } = COLOURS[run.colour];
  const title = change.title || change.pullTitle;
  setLead(tone, `${run.workflow}: ${words}`, title ? ` · ${title}` : "");
  const view = new RunView(index, found);
  sections.append(view.facts());
  for (const attempt of attemptsOf(jobs, run.id - part.lowest)) {
    const own = failures.filter((failure) => failure.run === run.id && failure.attempt === attempt.number);
    sections.append(view.attempt(attempt, own));
  }
  document.getElementById(location.hash.slice(1) || "none")?.scrollIntoView();
});
