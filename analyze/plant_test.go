package analyze_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	repo           = "acme/widgets"
	start utc.Time = 20_700 * utc.Day
)

// plant builds a store from runs described in a few words. Each run comes an hour after the last.
type plant struct {
	*testing.T
	batch data.Batch
	now   utc.Time
	ids   int64
}

func newPlant(t *testing.T) *plant { return &plant{T: t, batch: data.Batch{}, now: start} }

type attempt struct {
	conclusion string // "": success; "running": none yet
	jobs       []job
	reports    map[string][]test // by artifact name
}

type job struct {
	name, conclusion string
	seconds          int
	carried          bool
}

type test struct {
	id      string
	outcome data.Outcome
	message string
}

func (p *plant) id() int64 {
	p.ids++
	return p.ids
}

// add fills in what run leaves empty: by default it is a push to the default branch.
func (p *plant) add(run data.Run, attempts ...attempt) data.Run {
	if run.Created == 0 {
		p.now += utc.Hour
		run.Created = p.now
	}
	run.ID, run.ArtifactsListed = cmp.Or(run.ID, 1_000_000+p.id()), run.Created
	run.Workflow, run.Event, run.SHA = cmp.Or(run.Workflow, "ci.yml"), cmp.Or(run.Event, "push"), cmp.Or(run.SHA, fmt.Sprint("sha", run.ID))
	run.Branch, run.HeadRepo = cmp.Or(run.Branch, "main"), cmp.Or(run.HeadRepo, repo)
	rows := p.batch.On(run.Created)
	rows.Runs = append(rows.Runs, run)
	for i, a := range attempts {
		began := run.Created + utc.Time(i)*20*utc.Minute
		row := data.Attempt{RunID: run.ID, Number: int32(i + 1), Status: data.Completed, Conclusion: cmp.Or(a.conclusion, data.Success), Started: began, Updated: began + 10*utc.Minute, JobsListed: true}
		if a.conclusion == "running" {
			row.Status, row.Conclusion, row.JobsListed = "in_progress", "", false
		}
		rows.Attempts = append(rows.Attempts, row)
		for _, j := range a.jobs {
			id, conclusion, from := p.id(), cmp.Or(j.conclusion, data.Success), began+10*utc.Second
			to := from + utc.Time(j.seconds)*utc.Second
			rows.Jobs = append(rows.Jobs, data.Job{RunID: run.ID, Attempt: row.Number, ID: id, Name: j.name, Status: data.Completed, Conclusion: conclusion,
				Created: began, Started: from, Completed: to, Labels: "ubuntu-latest", Runner: "r", CarriedOver: j.carried})
			rows.Steps = append(rows.Steps, data.Step{RunID: run.ID, JobID: id, Name: "work", Conclusion: conclusion, Started: from, Completed: to})
		}
		for name, tests := range a.reports {
			addReport(rows, data.Artifact{RunID: run.ID, ID: p.id(), Name: name, Created: began + 20*utc.Second, State: data.Read}, tests)
		}
	}
	return run
}

func addReport(rows *data.Rows, a data.Artifact, tests []test) {
	results := make([]data.Result, len(tests))
	for i, t := range tests {
		results[i] = data.Result{RunID: a.RunID, ArtifactID: a.ID, Test: testid.ID(t.id), Outcome: t.outcome, DurationMS: int32(1000 * len(t.id))}
		*map[data.Outcome]*int32{data.TestPassed: &a.Passed, data.TestFlaky: &a.Flaky, data.TestFailed: &a.Failed, data.TestSkipped: &a.Skipped}[t.outcome]++
		if t.outcome == data.TestFlaky || t.outcome == data.TestFailed {
			rows.Misses = append(rows.Misses, data.Miss{RunID: a.RunID, ArtifactID: a.ID, Test: testid.ID(t.id), Outcome: t.outcome, Message: t.message})
		}
	}
	rows.Results.Add(results)
	rows.Artifacts = append(rows.Artifacts, a)
}

var outcomes = map[rune]data.Outcome{'p': data.TestPassed, 'y': data.TestFlaky, 'f': data.TestFailed, 's': data.TestSkipped}

// of is an attempt in which the test "t" has the outcome of a letter.
func of(letter rune, lane string) attempt {
	a := attempt{jobs: []job{{name: "test", seconds: 60}}, reports: map[string][]test{lane: {{"t", outcomes[letter], "boom"}}}}
	if letter == 'f' {
		a.conclusion, a.jobs[0].conclusion = data.Failure, data.Failure
	}
	return a
}

// history adds a run for each word, with a letter for each attempt: p, y (flaky), f or s.
// A word may start with pr:, fork: or queue:, and end in *N to repeat it.
func (p *plant) history(words string) *plant {
	for word := range strings.FieldsSeq(words) {
		word, repeat, _ := strings.Cut(word, "*")
		times := 1
		_, _ = fmt.Sscan(repeat, &times)
		kind, letters, found := strings.Cut(word, ":")
		if !found {
			letters = word
		}
		run := map[string]data.Run{
			"pr":    {Event: "pull_request", Branch: "topic", Pull: 1},
			"fork":  {Event: "pull_request", Fork: true, HeadRepo: "visitor/widgets"},
			"queue": {Event: "merge_group", Branch: "gh-readonly-queue/release/1/pr-1-abc"},
		}[kind]
		for range times {
			var attempts []attempt
			for _, letter := range letters {
				attempts = append(attempts, of(letter, "junit"))
			}
			p.add(run, attempts...)
		}
	}
	return p
}

func (p *plant) merge(number int32) *plant {
	p.now += utc.Hour
	rows := p.batch.On(start)
	rows.Pulls = append(rows.Pulls, data.Pull{Number: number, Created: start, Merged: p.now, Closed: p.now})
	return p
}

func (p *plant) window() utc.Span { return utc.Span{Since: start, Until: p.now + utc.Hour} }

func (p *plant) record(configuration string) *analyze.Record {
	p.Helper()
	return p.ask(configuration, analyze.Query{Window: p.window()})
}

func (p *plant) ask(configuration string, q analyze.Query) *analyze.Record {
	p.Helper()
	cfg, err := config.Parse("test", []byte(configuration))
	p.must(err)
	store, err := data.OpenWriter(p.Context(), p.TempDir(), "test")
	p.must(err)
	defer store.Close()
	p.must(store.Commit(repo, p.batch, func(s *data.State) {
		s.DefaultBranch, s.Listed, s.Harvested = "main", utc.Spans{utc.Always}, utc.Always.Until
	}))
	record, err := analyze.Build(store.Repo(repo), cfg, q)
	p.must(err)
	return record
}

func (p *plant) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

// equal compares by how the values print.
func equal(t *testing.T, what string, want string, got ...any) {
	if t.Helper(); strings.TrimSpace(fmt.Sprintln(got...)) != want {
		t.Errorf("%s:\n got %s\nwant %s", what, strings.TrimSpace(fmt.Sprintln(got...)), want)
	}
}

func raised(r *analyze.Record, rule string) bool {
	return slices.ContainsFunc(r.Alerts, func(a alert.Alert) bool { return a.Rule == rule })
}

func testNamed(r *analyze.Record, id string) *flakes.Test {
	if i := slices.IndexFunc(r.Flakes.Tests, func(t *flakes.Test) bool { return string(t.ID) == id }); i >= 0 {
		return r.Flakes.Tests[i]
	}
	return &flakes.Test{}
}
