package cost_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

// private begins the history of a repository that pays for its minutes.
func private(t *testing.T) *planted.History {
	h := planted.New(t)
	h.State.Visibility = data.VisibilityPrivate
	return h
}

func attemptOf(jobs ...planted.Job) planted.Attempt { return planted.Attempt{Jobs: jobs} }

// lasting is a successful attempt with one Linux job.
func lasting(minutes int) planted.Attempt {
	return attemptOf(planted.Job{Name: "test", Seconds: 60 * minutes})
}

func failing(minutes int) planted.Attempt {
	job := planted.Job{Name: "test", Seconds: 60 * minutes, Conclusion: data.Failure}
	return planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{job}}
}

func cancelled(minutes int) planted.Attempt {
	job := planted.Job{Name: "test", Seconds: 60 * minutes, Conclusion: data.Cancelled, Notes: []string{"Cancelled."}}
	return planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{job}}
}

func timingOut(minutes int) planted.Attempt {
	notes := []string{planted.TimeoutNote}
	job := planted.Job{Name: "test", Seconds: 60 * minutes, Conclusion: data.Cancelled, Notes: notes}
	return planted.Attempt{Conclusion: data.Cancelled, Jobs: []planted.Job{job}}
}

// paid is some minutes at the list price of Linux.
func paid(minutes int) cost.Amount {
	return cost.Amount{BilledMinutes: minutes, Dollars: new(float64(6*minutes) / 1000)}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestEachRunnerHasItsPrice(t *testing.T) {
	const prices = `[cost.prices]
		GPU-Large = 0.05
		"blacksmith-*" = 0.004
		blacksmith-32vcpu = 0.002
		"self-hosted, arm" = 0.001
		arm = 0.5
		fast = 0.3
		"windows-2022" = 0.007`
	tests := []struct {
		labels   string
		runner   string
		workflow string // of GitHub's own
		public   bool
		basis    cost.Basis
		price    float64
	}{
		{labels: "ubuntu-latest", basis: cost.ListPrice, price: 0.006},
		{labels: "Ubuntu-22.04", basis: cost.ListPrice, price: 0.006},
		{labels: "ubuntu-slim", basis: cost.ListPrice, price: 0.002},
		{labels: "ubuntu-24.04-arm", basis: cost.ListPrice, price: 0.005},
		{labels: "windows-latest", runner: "Hosted Agent", basis: cost.ListPrice, price: 0.01},
		{labels: "windows-11-arm", basis: cost.ListPrice, price: 0.01},
		{labels: "macOS-latest", basis: cost.ListPrice, price: 0.062},
		{labels: "macos-15-intel", basis: cost.ListPrice, price: 0.062},
		{labels: "macos-15-large", basis: cost.ListPrice, price: 0.077},
		{labels: "macos-latest-xlarge", basis: cost.ListPrice, price: 0.102},

		{labels: "macos-15-intel", public: true, basis: cost.Public},
		{labels: "macos-15-large", public: true, runner: "mac_1a2b", basis: cost.ListPrice, price: 0.077},
		{labels: "windows-2022", public: true, basis: cost.Configured, price: 0.007},
		{labels: "ubuntu-latest", workflow: "dependabot-updates", basis: cost.Waived},
		{labels: "ubuntu-latest", workflow: "pages-build-deployment", basis: cost.Waived},
		{labels: "ubuntu-latest", workflow: "codeql", basis: cost.ListPrice, price: 0.006},

		{labels: "Self-Hosted,ubuntu-latest", basis: cost.SelfHosted},
		{labels: "gpu-large,self-hosted", basis: cost.Configured, price: 0.05},
		{labels: "blacksmith-4vcpu-ubuntu-2404", basis: cost.Configured, price: 0.004},
		{labels: "blacksmith-32vcpu", basis: cost.Configured, price: 0.002},
		{labels: "arm,linux,self-hosted", basis: cost.Configured, price: 0.001},
		{labels: "arm,fast", basis: cost.Configured, price: 0.5},

		{labels: "ubuntu-latest-8-cores", public: true, basis: cost.UnknownLabel},
		{labels: "depot-ubuntu-24.04", basis: cost.UnknownLabel},
		{labels: "ubuntu-latest,big", basis: cost.UnknownLabel},
		{labels: "ubuntu-latest", runner: "enterprise-rack-7", basis: cost.UnknownRunner},
	}
	for _, test := range tests {
		t.Run(test.labels+" "+test.workflow, func(t *testing.T) {
			h := private(t)
			if test.public {
				h.State.Visibility = data.VisibilityPublic
			}
			run := data.Run{Workflow: test.workflow}
			if test.workflow != "" {
				run.Event = "dynamic"
			}
			h.Add(run, attemptOf(planted.Job{Name: "test", Labels: test.labels, Runner: test.runner, Seconds: 60}))
			want := cost.Rate{Basis: test.basis, BilledMinutes: 1}
			if test.basis.Priced() {
				want.PerMinute = &test.price
			}
			got := cost.Judge(h.View(prices))
			equal(t, "rates", got.ByLabels[0].Rates, []cost.Rate{want})
			equal(t, "dollars", got.Dollars, want.PerMinute)
		})
	}
}

func TestOnlyJobsThatRanAreBilledEachRoundedUp(t *testing.T) {
	h := private(t)
	h.Add(data.Run{}, attemptOf(
		planted.Job{Name: "a second", Seconds: 1},
		planted.Job{Name: "a minute", Seconds: 60},
		planted.Job{Name: "a second more", Seconds: 61},
		planted.Job{Name: "skipped", Seconds: 300, Conclusion: data.Skipped},
		planted.Job{Name: "only waited", Seconds: 900, Conclusion: data.Cancelled, NeverStarted: true},
		planted.Job{Name: "a copy", Seconds: 300, CarriedOver: true},
	))
	got := cost.Judge(h.View(""))
	equal(t, "total", got.Amount, paid(4))
	equal(t, "workflows", got.ByWorkflow, []cost.Share{{Workflow: "ci.yml", Amount: paid(4), Jobs: 3, Seconds: 122}})
	want := cost.Share{Workflow: "ci.yml", Job: "a second more", Amount: paid(2), Jobs: 1, Seconds: 61}
	equal(t, "the dearest job", got.ByJob[0], want)
}

func TestALabelWithNoPriceIsNamedAndLeftOutOfTheDollars(t *testing.T) {
	h := private(t)
	for _, id := range []int64{18_000_000_001, 18_000_000_002} {
		labels := fmt.Sprintf("runs-on=%d/runner=2cpu", id)
		h.Add(data.Run{ID: id}, attemptOf(planted.Job{Name: "big", Labels: labels, Seconds: 180}))
	}
	h.Add(data.Run{}, lasting(10))
	got := cost.Judge(h.View(""))
	equal(t, "total", got.Amount, cost.Amount{BilledMinutes: 16, Dollars: new(0.06), UnpricedMinutes: 6})
	equal(t, "unpriced", got.Unpriced, []string{"runs-on=*/runner=2cpu"})
	equal(t, "its row", got.ByLabels[1].Amount, cost.Amount{BilledMinutes: 6, UnpricedMinutes: 6})
}

func TestVisibilityDecidesWhatAStandardRunnerCosts(t *testing.T) {
	tests := map[data.Visibility]struct {
		amount    cost.Amount
		ifPrivate *float64
	}{
		data.VisibilityPrivate: {amount: paid(10)},
		data.VisibilityPublic:  {amount: cost.Amount{BilledMinutes: 10, Dollars: new(0.0)}, ifPrivate: new(0.06)},
		data.VisibilityUnknown: {amount: cost.Amount{BilledMinutes: 10, UnpricedMinutes: 10}, ifPrivate: new(0.06)},
	}
	for visibility, want := range tests {
		h := planted.New(t)
		h.State.Visibility = visibility
		h.Add(data.Run{}, lasting(10))
		got := cost.Judge(h.View(""))
		equal(t, string(visibility)+": total", got.Amount, want.amount)
		equal(t, string(visibility)+": if private", got.IfPrivate, want.ifPrivate)
	}
}

func TestRunsWhoseJobsAreNotKnownAreNotFree(t *testing.T) {
	h := private(t)
	h.Add(data.Run{}, planted.Attempt{Unfetched: true})
	got := cost.Judge(h.View(""))
	equal(t, "complete", got.Complete, false)
	equal(t, "dollars", got.Dollars, nil)
	equal(t, "dollars of a sum", cost.Sum(map[string]*cost.Cost{"acme/a": &got}).Dollars, nil)
}

func TestEachWastedJobIsPricedUnderOneKind(t *testing.T) {
	h := private(t)
	h.Add(data.Run{}, failing(3), timingOut(10))
	h.Add(data.Run{}, timingOut(11))
	h.Add(data.Run{Branch: "topic"}, cancelled(5))
	h.Add(data.Run{Branch: "topic", SHA: "same", Created: h.Now + 4*utc.Minute}, lasting(7))
	h.Add(data.Run{SHA: "same"}, lasting(8))
	got := cost.Judge(h.View(""))
	want := cost.Waste{Total: paid(34), Reruns: paid(10), Timeouts: paid(11), Superseded: paid(5), Repeated: paid(8)}
	equal(t, "waste", got.Waste, want)
	equal(t, "days", got.Daily, []cost.Day{{Day: planted.Start, Amount: paid(44), Wasted: paid(34)}})
}

func TestTheTrendNeedsAPreviousPeriodThatIsWhollyKnown(t *testing.T) {
	week := utc.Span{Since: planted.Start + history.Week, Until: planted.Start + 2*history.Week - utc.Second}
	tests := []struct {
		name       string
		firstDay   utc.Time
		unfetched  bool
		wantChange *float64
	}{
		{name: "known", wantChange: new(0.5)},
		{name: "the history begins within it", firstDay: 3},
		{name: "some jobs are not fetched", unfetched: true},
	}
	for _, test := range tests {
		h := private(t)
		h.Add(data.Run{Created: planted.Start + test.firstDay*utc.Day + utc.Hour}, lasting(20))
		h.Add(data.Run{Created: planted.Start + 5*utc.Day}, planted.Attempt{Unfetched: test.unfetched})
		h.Add(data.Run{Created: week.Since}, lasting(30))
		var want *cost.Trend
		if test.wantChange != nil {
			want = &cost.Trend{
				Before:        utc.Span{Since: planted.Start, Until: week.Since - utc.Second},
				Previous:      paid(20),
				Current:       paid(30),
				MinutesChange: test.wantChange,
				DollarsChange: test.wantChange,
			}
		}
		equal(t, test.name, cost.Judge(h.Load("", history.Filter{}).At(week)).Trend, want)
	}
}

func TestAMergedPullRequestCostsAllItsRuns(t *testing.T) {
	h := private(t)
	merged := planted.Start + 3*utc.Day
	opened := planted.Start + 90*utc.Minute
	h.AddPull(data.Pull{Number: 1, Branch: "one", Base: "main", Created: opened, Merged: merged, Closed: merged})
	h.Add(data.Run{Branch: "one", SHA: "first"}, lasting(1)) // before it was opened
	h.Add(data.Run{Event: history.PullRequest, Branch: "one", SHA: "first"}, failing(2), lasting(4))
	h.Wait(2 * utc.Day)
	h.Add(data.Run{Event: history.MergeGroup, Branch: "gh-readonly-queue/main/pr-1-abc"}, lasting(8))
	h.Add(data.Run{}, lasting(100)) // the default branch's
	for number, attempt := range map[int32]planted.Attempt{2: lasting(3), 3: lasting(50), 4: {Unfetched: true}} {
		branch := fmt.Sprint("branch", number)
		h.AddPull(data.Pull{Number: number, Branch: branch, Base: "main", Merged: merged, Closed: merged})
		h.Add(data.Run{Event: history.PullRequest, Branch: branch}, attempt)
	}
	h.AddPull(data.Pull{Number: 5, Branch: "open", Base: "main"})
	h.Add(data.Run{Event: history.PullRequest, Branch: "open"}, lasting(200))

	lastDays := utc.Span{Since: planted.Start + utc.Day, Until: merged}
	equal(t, "pull requests", cost.Judge(h.Load("", history.Filter{}).At(lastDays)).Pulls, cost.Pulls{
		Merged:  3,
		Total:   paid(68),
		Typical: new(paid(15)),
		List: []cost.Pull{
			{Number: 3, Merged: merged, Amount: paid(50), Runs: 1, Complete: true},
			{Number: 1, Merged: merged, Amount: paid(15), Runs: 3, Complete: true},
			{Number: 2, Merged: merged, Amount: paid(3), Runs: 1, Complete: true},
		},
	})
}

func TestASumComparesLikeWithLike(t *testing.T) {
	days := utc.Span{Since: planted.Start + 3*utc.Day, Until: planted.Start + 6*utc.Day - utc.Second}
	old := private(t)
	old.Add(data.Run{}, lasting(10))
	old.Add(data.Run{Created: days.Since}, failing(5), lasting(15))
	young := planted.New(t)
	young.State.Visibility = data.VisibilityPublic
	young.Add(data.Run{Created: days.Since + 2*utc.Day}, lasting(100))
	ofOld := cost.Judge(old.Load("", history.Filter{}).At(days))
	ofYoung := cost.Judge(young.Load("", history.Filter{}).At(days))

	sum := cost.Sum(map[string]*cost.Cost{"acme/old": &ofOld, "acme/young": &ofYoung})
	total := cost.Amount{BilledMinutes: 120, Dollars: new(0.12)}
	equal(t, "total", sum.Amount, total)
	equal(t, "if private", sum.IfPrivate, new(0.72))
	equal(t, "trend", sum.Trend, ofOld.Trend)
	equal(t, "re-runs", sum.Waste.Reruns, paid(15))
	equal(t, "days", len(sum.Daily), 3)
	equal(t, "the dearest workflow's repository", sum.ByWorkflow[0].Repo, "acme/old")
	equal(t, "the repository's own row", ofOld.ByWorkflow[0].Repo, "")
	equal(t, "labels", sum.ByLabels, []cost.Labels{{
		Labels: "ubuntu-latest",
		Amount: total,
		Jobs:   3,
		Rates: []cost.Rate{
			{Basis: cost.Public, PerMinute: new(0.0), BilledMinutes: 100},
			{Basis: cost.ListPrice, PerMinute: new(0.006), BilledMinutes: 20},
		},
	}})

	twice := cost.Sum(map[string]*cost.Cost{"acme/a": &ofOld, "acme/b": &ofOld})
	equal(t, "both previous periods", twice.Trend.Previous, paid(20))
	equal(t, "nothing", cost.Sum(nil).Amount, paid(0))
}

// untidyHistory has runs of every event and outcome, on runners of every kind of price.
func untidyHistory(t *testing.T, rng *rand.Rand) *planted.History {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	h := private(t)
	h.AddPull(data.Pull{Number: 1, Branch: "topic", Base: "main"})
	for range 150 {
		h.Pace = utc.Time(1+rng.IntN(40)) * utc.Minute
		attempts := make([]planted.Attempt, 1+rng.IntN(2))
		for i := range attempts {
			attempts[i].Conclusion = pick(data.Success, data.Success, data.Failure, data.Cancelled)
			for _, name := range []string{"a", "b", "c"} {
				attempts[i].Jobs = append(attempts[i].Jobs, planted.Job{
					Name:       name,
					Conclusion: pick(data.Success, attempts[i].Conclusion),
					Seconds:    rng.IntN(1 << rng.IntN(13)),
					Labels:     pick("ubuntu-latest", "macos-15", "self-hosted", "big"),
				})
			}
		}
		run := data.Run{
			Workflow: pick("ci.yml", "lint.yml"),
			Event:    pick(history.Push, history.PullRequest, history.MergeGroup, history.Schedule),
			Branch:   pick("main", "topic"),
			SHA:      fmt.Sprint(rng.IntN(60)),
		}
		h.Add(run, attempts...)
	}
	return h
}

func TestEverySplitAddsUpToTheBill(t *testing.T) {
	for seed := range uint64(8) {
		c := cost.Judge(untidyHistory(t, rand.New(rand.NewPCG(seed, 1))).View(""))
		sums := map[string]cost.Amount{}
		for _, row := range c.ByLabels {
			sums["labels"] = sums["labels"].Plus(row.Amount)
		}
		for _, row := range c.ByWorkflow {
			sums["workflows"] = sums["workflows"].Plus(row.Amount)
		}
		for _, row := range c.ByJob {
			sums["jobs"] = sums["jobs"].Plus(row.Amount)
		}
		for _, row := range c.Daily {
			sums["days"] = sums["days"].Plus(row.Amount)
		}
		for split, sum := range sums {
			equal(t, fmt.Sprint("seed ", seed, ": ", split), sum, c.Amount)
		}
		kinds := c.Waste.Reruns.Plus(c.Waste.Timeouts).Plus(c.Waste.Superseded).Plus(c.Waste.Repeated)
		equal(t, fmt.Sprint("seed ", seed, ": waste"), kinds, c.Waste.Total)

		var apart cost.Amount
		for _, saving := range c.Savings {
			apart = apart.Plus(saving.Amount)
		}
		if c.Saveable.BilledMinutes > min(apart.BilledMinutes, c.BilledMinutes) {
			t.Errorf("seed %d: %d minutes can be saved, of %d", seed, c.Saveable.BilledMinutes, c.BilledMinutes)
		}
	}
}
