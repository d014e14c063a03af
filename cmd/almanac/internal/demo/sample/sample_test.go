package sample_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/branch"
	"almanac/analyze/cost"
	"almanac/analyze/flakes"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/suites"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func TestTheSameThingsHappenWhateverTheEnd(t *testing.T) {
	const later = 100 * time.Hour
	movedByLater := cmp.Comparer(func(a, b time.Time) bool { return a.Equal(b) || a.Sub(b).Abs() == later })
	diff := cmp.Diff(sample.World(cmdtest.Now), sample.World(cmdtest.Now.Add(later)),
		movedByLater, cmpopts.IgnoreFields(fakehub.Artifact{}, "Content"), cmpopts.IgnoreUnexported(fakehub.Artifact{}),
		cmpopts.IgnoreFields(fakehub.Job{}, "Log"), cmpopts.IgnoreUnexported(fakehub.World{}))
	if diff != "" {
		t.Errorf("the worlds differ:\n%.2000s", diff)
	}
}

func TestEveryRunEndsBeforeTheEndAndEveryMergeFollowsItsQueue(t *testing.T) {
	w := sample.World(cmdtest.Now)
	queuePassed := map[string]time.Time{}
	for _, r := range w.Runs {
		last := r.Attempts[len(r.Attempts)-1]
		if !last.Ended.Before(cmdtest.Now) {
			t.Errorf("run %d ends at %v", r.ID, last.Ended)
		}
		if r.Event == history.MergeGroup && r.Workflow == "ci.yml" && last.Conclusion == data.Success {
			queuePassed[r.SHA] = last.Ended
		}
	}
	for _, p := range w.Pulls {
		passed, found := queuePassed[p.MergeSHA]
		if !p.Merged.IsZero() && (!found || passed.After(p.Merged)) {
			t.Errorf("pull request %d was merged before the queue had passed it", p.Number)
		}
	}
}

// judgeSample harvests the sample repository, and judges its last 30 days.
func judgeSample(t *testing.T) *analyze.Record {
	t.Helper()
	cfg, err := config.Parse(config.FileName, []byte(sample.Config(cmdtest.Now)))
	cmdtest.Must(t, err)
	store, err := data.OpenWriter(t.Context(), t.TempDir(), "test")
	cmdtest.Must(t, err)
	t.Cleanup(store.Close)
	hub := fakehub.Start(sample.World(cmdtest.Now), cmdtest.Now)
	t.Cleanup(hub.Close)
	client, err := gh.New(hub.URL, "none-needed", sample.Repo, gh.Budget{})
	cmdtest.Must(t, err)

	now := utc.At(cmdtest.Now)
	_, err = harvest.Harvest(t.Context(), client, store, harvest.Options{Config: cfg, Window: utc.Always, Now: now})
	cmdtest.Must(t, err)
	repo := store.Repo(sample.Repo)
	record, err := analyze.Build(
		repo,
		repo.State,
		cfg,
		analyze.Query{Window: history.Ending(now, 30*utc.Day), Now: now, Detail: analyze.OfWindow},
	)
	cmdtest.Must(t, err)
	return record
}

func TestTheReportTellsEachStory(t *testing.T) {
	record := judgeSample(t)
	for name, check := range map[string]func(*testing.T, *analyze.Record){
		"alerts":      checkAlerts,
		"tests":       checkTests,
		"red periods": checkRedPeriods,
		"shifts":      checkShifts,
		"jobs":        checkJobs,
		"cost":        checkCost,
		"clusters":    checkClusters,
		"failures":    checkFailures,
	} {
		t.Run(name, func(t *testing.T) { check(t, record) })
	}
}

func checkAlerts(t *testing.T, record *analyze.Record) {
	subjects := map[alert.Rule][]string{}
	for _, a := range record.Alerts {
		subjects[a.Rule] = append(subjects[a.Rule], a.Subject)
	}
	for rule, want := range map[alert.Rule][]string{
		alert.NightlyBackstop:        {"nightly.yml"},
		alert.TestBroken:             {"shop.SoakTest::holdsNoLocksAfterAnHour"},
		alert.MassFailures:           {"ci.yml"},
		alert.RunnerFailing:          {"rack-5"},
		alert.QueueWait:              {"self-hosted,linux,cluster"},
		alert.RuntimeShift:           {"go test"},
		alert.DefaultBranchRed:       nil,
		alert.HeadroomOversubscribed: nil,
		alert.HeadroomInstrument:     nil,
		alert.ConfigUnmatched:        nil,
	} {
		cmdtest.Equal(t, string(rule), subjects[rule], want)
	}
}

func checkTests(t *testing.T, record *analyze.Record) {
	states := map[testid.ID]flakes.State{}
	for _, test := range record.Flakes.Tests {
		states[test.ID] = test.State
	}
	for id, want := range map[testid.ID]flakes.State{
		"shop.CartTest::addsTheLastItem":         flakes.Flaky,
		"shop.SearchTest::findsByPrefix":         flakes.Flaky,
		"shop.StockTest::keepsItsOrder":          flakes.Fixed,
		"shop.CouponTest::expiresAtMidnight":     flakes.Removed,
		"shop.SessionTest::survivesARestart":     flakes.OnBranch,
		"shop.SoakTest::holdsNoLocksAfterAnHour": flakes.Broken,
		"shop.TaxTest::roundsHalfUp":             flakes.Failed,
	} {
		cmdtest.Equal(t, string(id), states[id], want)
	}
	slowing := collect.Map(record.Detail.Tests.Slowing, func(test suites.TestTime) testid.ID { return test.Test })
	cmdtest.Equal(t, "slowing tests", slowing, []testid.ID{"synthetic.example/shop/queue::TestPop"})
	cmdtest.Equal(t, "expired reports", record.Coverage.ArtifactsExpired, 9)
}

func titles(commits []history.Commit) []string {
	return collect.Map(commits, func(c history.Commit) string { return c.Title })
}

// checkRedPeriods leaves aside the short ones, which flaky tests cause.
func checkRedPeriods(t *testing.T, record *analyze.Record) {
	long := collect.Filter(record.Heads.DefaultBranch.RedPeriods, func(p branch.RedPeriod) bool {
		return p.To-p.From > 5*utc.Hour
	})
	suspects := collect.Map(long, func(p branch.RedPeriod) []string { return titles(p.SuspectCommits) })
	cmdtest.Equal(t, "suspects", suspects, [][]string{
		{"Hot-fix the tax on gift cards", "Raise the limit on gift cards"},
		{"Update the price list"},
	})
}

func checkShifts(t *testing.T, record *analyze.Record) {
	blamed := map[string][]string{}
	for _, job := range record.Runtime.Jobs {
		for _, shift := range job.Shifts {
			for _, commit := range shift.Suspects {
				blamed[job.Job] = append(blamed[job.Job], commit.PullTitle)
			}
		}
	}
	cmdtest.Equal(t, "pull requests", blamed, map[string][]string{
		"go test": {"Generate the queue's mocks at build time", "Run the Go tests with the race detector"},
	})
}

func checkCost(t *testing.T, record *analyze.Record) {
	savings := map[string][]cost.SavingKind{}
	for _, saving := range record.Cost.Savings {
		savings[saving.Workflow] = append(savings[saving.Workflow], saving.Kind)
	}
	cmdtest.Equal(t, "savings", savings, map[string][]cost.SavingKind{
		"guide.yml": {cost.PushAndPull, cost.Concurrency, cost.HungJobs},
		"ci.yml":    {cost.QueueAndPush},
		"go.yml":    {cost.QueueAndPush},
		"web.yml":   {cost.Concurrency},
	})
	cmdtest.Equal(t, "minutes with no price", record.Cost.UnpricedMinutes, 0)
}

func checkJobs(t *testing.T, record *analyze.Record) {
	cmdtest.Equal(t, "timeouts", len(record.Runs.Timeouts), 4)
	for _, queue := range record.Runtime.Queues {
		if queue.NeverStarted == 0 && queue.Labels != "macos-15-xlarge" {
			t.Errorf("no job was cancelled in the queue of %v", queue.Labels)
		}
	}
	if slices.ContainsFunc(record.Flakes.Jobs, func(j *flakes.Job) bool { return j.Job == "all green" }) {
		t.Error("the summary job counts as flaky")
	}
}

func checkClusters(t *testing.T, record *analyze.Record) {
	type standing struct {
		Answer    headroom.Answer
		Retired   bool
		GateReady bool
	}
	got := map[string]standing{}
	for _, job := range record.Headroom.Jobs {
		got[*job.Topology] = standing{Answer: job.Size.Answer, Retired: job.Retired, GateReady: job.Gate.Ready}
	}
	cmdtest.Equal(t, "topologies", got, map[string]standing{
		"primary-36": {Answer: headroom.TooLarge, GateReady: true},
		"tier-12":    {Answer: headroom.TooSmall, Retired: true},
		"tier-24":    {Answer: headroom.RightSize, GateReady: true},
	})
}

func checkFailures(t *testing.T, record *analyze.Record) {
	for _, unexplained := range []joblog.Kind{joblog.Unknown, joblog.Other} {
		cmdtest.Equal(t, "failures of the kind "+string(unexplained), record.Failures.ByKind[unexplained], nil)
	}
	var ofStorefront []joblog.Kind
	for _, group := range record.Failures.Groups {
		if group.Where[0].Job == "storefront" {
			ofStorefront = append(ofStorefront, group.Kind)
		}
	}
	slices.Sort(ofStorefront)
	want := []joblog.Kind{joblog.Build, joblog.Build, joblog.Lint, joblog.Memory, joblog.Network, joblog.Test}
	cmdtest.Equal(t, "the groups of the workflow with no reports", ofStorefront, want)
	fromLogs := collect.Filter(
		record.Flakes.Tests,
		func(test *flakes.Test) bool { return test.Source == flakes.FromLog },
	)
	cmdtest.Equal(t, "tests that only logs name", len(fromLogs), 1)
	cmdtest.Equal(t, "its state", fromLogs[0].State, flakes.Flaky)
}
