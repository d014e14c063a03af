package forget

import (
	"slices"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render"
)

// usualWindow is how far a night looks back.
const usualWindow = 30 * utc.Day

// tablesWithText is those whose text a report can quote, besides the results.
var tablesWithText = slices.Concat([]data.Table{
	data.RunTable, data.JobTable, data.StepTable, data.AnnotationTable, data.LogTable, data.ArtifactTable,
	data.MissTable, data.MeasurementTable, data.ImportedTable,
}, data.TraceTables)

// traces is what the rows that are to be forgotten may have left elsewhere.
type traces struct {
	runs      map[int64]bool
	artifacts map[int64]bool // those of the runs too
	// pulls has the pull requests that lose their text with the runs.
	pulls []data.Pull
	// days has the midnight of each day with such rows, oldest first.
	days []utc.Time
	// from is the creation time of the oldest of their runs and pull requests.
	from utc.Time
	// tests has those that missed in these rows, and so may have an issue.
	tests []testid.ID
	// phrases has those that only these rows have.
	phrases phrases
}

// owner is the run and the artifact that a row belongs to. Either is 0 if the row does not say.
type owner struct {
	run      int64
	artifact int64
}

func (t *traces) covers(o owner) bool { return t.runs[o.run] || t.artifacts[o.artifact] }

// findTraces finds the rows.
func findTraces(repo *data.Repo, unwanted Unwanted) (*traces, error) {
	t := &traces{runs: map[int64]bool{}, artifacts: map[int64]bool{}, from: utc.Always.Until, phrases: phrases{}}
	for _, day := range repo.Days(utc.Spans{utc.Always}) {
		rows, err := repo.Load(day, data.RunTable, data.ArtifactTable, data.ImportedTable)
		if err != nil {
			return nil, err
		}
		t.locateInDay(day, rows, unwanted)
		rows.Release()
	}
	var err error
	t.pulls, err = repo.PullsLosingText(unwanted.Runs)
	for _, pull := range t.pulls {
		t.from = min(t.from, pull.Created)
	}
	return t, err
}

func (t *traces) locateInDay(day utc.Time, rows *data.Rows, unwanted Unwanted) {
	consider := func(o owner, created utc.Time) {
		isRun := slices.Contains(unwanted.Runs, o.run)
		if !isRun && !slices.Contains(unwanted.Artifacts, o.artifact) {
			return
		}
		if isRun {
			t.runs[o.run] = true
		}
		if o.artifact != 0 {
			t.artifacts[o.artifact] = true
		}
		t.from = min(t.from, max(created, day))
		t.days = slices.Compact(append(t.days, day))
	}
	created := map[int64]utc.Time{}
	for _, run := range rows.Runs {
		created[run.ID] = run.Created
		consider(owner{run: run.ID}, run.Created)
	}
	for _, artifact := range rows.Artifacts {
		consider(owner{run: artifact.RunID, artifact: artifact.ID}, created[artifact.RunID])
	}
	for _, record := range rows.Imported {
		consider(owner{run: record.RunID, artifact: record.ArtifactID}, record.RunCreated)
	}
}

// findPhrases sets the phrases of the rows, less those that the rest of the store has or that a report has anyway.
func (t *traces) findPhrases(ws *workspace.Workspace, repo *data.Repo, now utc.Time) error {
	for _, pull := range t.pulls {
		t.phrases.add(pull.Title)
		t.phrases.add(pull.Branch)
	}
	err := eachText(repo, t.days, t.days, func(o owner, text string) {
		if t.covers(o) {
			t.phrases.add(text)
		}
	})
	if err != nil {
		return err
	}
	window := utc.Span{Since: t.from - usualWindow, Until: max(now, t.from)}
	err = eachText(repo, repo.Days(utc.Spans{window}), t.days, func(o owner, text string) {
		if !t.covers(o) {
			t.phrases.remove(text)
		}
	})
	if err != nil {
		return err
	}
	rest, err := analyze.Build(without{Repo: repo, traces: t}, repo.State, ws.Config,
		analyze.Query{Window: window, Now: window.Until, Detail: analyze.OfWindow})
	if err != nil {
		return err
	}
	files, err := (&render.Site{Record: rest}).Files()
	if err != nil {
		return err
	}
	t.phrases.remove("html") // the address of every page has it
	return eachTextOfSite(files, t.phrases.remove)
}

// findTests sets the tests that missed in the rows.
func (t *traces) findTests(repo *data.Repo) error {
	return repo.ScanResults(t.resultsQuery(), func(results []data.Result) {
		missed := func(r data.Result) bool { return r.Outcome == data.TestFlaky || r.Outcome == data.TestFailed }
		if slices.ContainsFunc(results, missed) {
			t.tests = append(t.tests, results[0].Test)
		}
	})
}

func (t *traces) resultsQuery() data.ResultQuery {
	return data.ResultQuery{Days: wholeDays(t.days), Artifacts: func(id int64) bool { return t.artifacts[id] }}
}

func wholeDays(days []utc.Time) utc.Spans {
	return utc.Spans{}.With(collect.Map(days, utc.WholeDay)...)
}

// eachText visits the text of the rows of some days. The results are many, and so have days of their own.
func eachText(repo *data.Repo, days, daysOfResults []utc.Time, visit func(o owner, text string)) error {
	for _, day := range days {
		rows, err := repo.Load(day, tablesWithText...)
		if err != nil {
			return err
		}
		eachTextOfRows(rows, func(o owner, texts ...string) {
			for _, text := range texts {
				visit(o, text)
			}
		})
		rows.Release()
	}
	query := data.ResultQuery{Days: wholeDays(daysOfResults), Detail: true}
	return repo.ScanResults(query, func(results []data.Result) {
		for _, r := range results {
			o := owner{run: r.RunID, artifact: r.ArtifactID}
			visit(o, string(r.Test))
			visit(o, r.File)
		}
	})
}

func eachTextOfRows(rows *data.Rows, visit func(o owner, texts ...string)) {
	for _, r := range rows.Runs {
		visit(owner{run: r.ID}, r.Workflow, r.Branch, r.Title, r.HeadRepo)
	}
	for _, j := range rows.Jobs {
		visit(owner{run: j.RunID}, j.Name, j.Labels, j.Runner)
	}
	for _, s := range rows.Steps {
		visit(owner{run: s.RunID}, s.Name)
	}
	for _, a := range rows.Annotations {
		visit(owner{run: a.RunID}, a.Message)
	}
	for _, l := range rows.Logs {
		visit(owner{run: l.RunID}, l.Excerpt)
	}
	for _, a := range rows.Artifacts {
		visit(owner{run: a.RunID, artifact: a.ID}, a.Name, a.Reason)
	}
	for _, m := range rows.Misses {
		visit(owner{run: m.RunID, artifact: m.ArtifactID}, string(m.Test), m.File, m.Message)
	}
	for _, m := range rows.Measurements {
		visit(owner{run: m.RunID, artifact: m.ArtifactID}, m.Job, m.Runner)
	}
	eachTextOfClusters(rows, visit)
}

// without is a repository's history as it will be once the traces' rows are gone.
type without struct {
	*data.Repo
	traces *traces
}

// Load leaves out the runs, artifacts and pull requests. No rule reads a row whose run or artifact is missing.
func (w without) Load(day utc.Time, tables ...data.Table) (*data.Rows, error) {
	rows, err := w.Repo.Load(day, tables...)
	if err != nil {
		return nil, err
	}
	t := w.traces
	rows.Runs = slices.DeleteFunc(rows.Runs, func(r data.Run) bool { return t.runs[r.ID] })
	rows.Artifacts = slices.DeleteFunc(rows.Artifacts, func(a data.Artifact) bool { return t.artifacts[a.ID] })
	rows.Misses = slices.DeleteFunc(rows.Misses, func(m data.Miss) bool { return t.artifacts[m.ArtifactID] })
	rows.Pulls = slices.DeleteFunc(rows.Pulls, func(p data.Pull) bool {
		return slices.ContainsFunc(t.pulls, func(gone data.Pull) bool { return gone.Number == p.Number })
	})
	rows.Imported = slices.DeleteFunc(rows.Imported, func(i data.Imported) bool {
		return t.covers(owner{run: i.RunID, artifact: i.ArtifactID})
	})
	return rows, nil
}

// ScanResults leaves out those of the artifacts.
func (w without) ScanResults(query data.ResultQuery, visit func([]data.Result)) error {
	asked := query.Artifacts
	query.Artifacts = func(id int64) bool { return !w.traces.artifacts[id] && (asked == nil || asked(id)) }
	return w.Repo.ScanResults(query, visit)
}
