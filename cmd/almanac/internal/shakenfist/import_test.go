package shakenfist_test

import (
	"fmt"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/shakenfist"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
)

// record is a summary record of a day in November 2026. The day is also the id of its run and of its artifact.
type record struct {
	repo    string
	day     int
	version int
}

func (r record) String() string {
	return fmt.Sprintf(`{"repo": %q, "run_id": %[2]d, "artifact_id": %[2]d, "artifact_name": "bundle-x", `+
		`"run_created_at": "2026-11-%02[2]dT07:00:00Z", "job": "Tier", "topology": "small", `+
		`"summary": {"record_version": %d, "cluster": {"committed_cpu": {"n": 30, "p90_fraction": 0.5}}}}`+"\n",
		r.repo, r.day, r.version)
}

func TestEachRecordGoesToItsRepositoryOnce(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("one.jsonl", record{repo: "acme/a", day: 9, version: 1}.String())
	s.Write("two.jsonl",
		record{repo: "acme/b", day: 3, version: 1}.String()+record{repo: "acme/a", day: 2, version: 1}.String())
	for range 2 {
		cmdtest.Must(t, shakenfist.Import(t.Context(), s.WS, []string{"one.jsonl", "two.jsonl"}))
	}
	cmdtest.Contains(
		t,
		s.Stdout(),
		"Imported 2 records of acme/a. See them with "+
			"`almanac report --repo acme/a --since 2026-11-02 --until 2026-11-09`",
		"Imported 1 record of acme/b.",
	)

	for repo, want := range map[string]int{"acme/a": 2, "acme/b": 1} {
		s.WS.Flags.Repo = repo
		_, err := report.Write(t.Context(), s.WS, report.Question{Now: utc.At(cmdtest.Now)})
		cmdtest.Must(t, err)
		cmdtest.Equal(t, "the job-runs of "+repo, s.SiteFigures().JobRuns, want)
	}
}

func TestOneBadFileImportsNothing(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("good.jsonl", record{repo: "acme/a", day: 1, version: 1}.String())
	s.Write("bad.jsonl", record{repo: "acme/a", day: 2, version: 5}.String())
	for _, bad := range []string{"bad.jsonl", "absent.jsonl"} {
		cmdtest.Fails(t, shakenfist.Import(t.Context(), s.WS, []string{"good.jsonl", bad}), bad, "nothing was imported")
	}
	cmdtest.Equal(t, "whether there is a store", s.Has(workspace.DefaultStore), false)
}
