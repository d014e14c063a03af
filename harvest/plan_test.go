package harvest_test

import (
	"slices"
	"testing"

	"almanac/data"
	"almanac/internal/utc"
)

func TestTheOrderOfAHarvestThatIsShortOfRequests(t *testing.T) {
	type planted struct {
		daysOld       int
		reportExpires utc.Time // 0: the run has no report
	}
	for name, c := range map[string]struct {
		runs      []planted
		wantOrder []int64 // the runs' places in the list, from 1
	}{
		"the newest first": {
			runs:      []planted{{daysOld: 20}, {daysOld: 1}, {daysOld: 80}, {daysOld: 5}},
			wantOrder: []int64{2, 4, 1, 3},
		},
		"after the runs that are about to be deleted": {
			runs:      []planted{{daysOld: 1}, {daysOld: 87}, {daysOld: 89}, {daysOld: 90}},
			wantOrder: []int64{4, 3, 1, 2},
		},
		"after the reports that are about to expire": {
			runs: []planted{
				{daysOld: 1, reportExpires: now + 6*utc.Day},
				{daysOld: 6, reportExpires: now + utc.Day},
				{daysOld: 2, reportExpires: now + utc.Hour},
			},
			wantOrder: []int64{3, 2, 1},
		},
		"runs that GitHub keeps far beyond the retention are in no hurry": {
			runs:      []planted{{daysOld: 300}, {daysOld: 200}, {daysOld: 1}},
			wantOrder: []int64{3, 2, 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for _, p := range c.runs {
				run := f.addRun(daysAgo(p.daysOld))
				run.addJob(data.Success, utc.Minute)
				if p.reportExpires != 0 {
					run.addArtifact("junit").Expires = p.reportExpires
				}
			}

			// Each harvest is allowed one more request than the last, so at most one more run gets its jobs.
			var order []int64
			for budget := listingRequests + 1; budget <= listingRequests+7; budget++ {
				f.openEmptyStore()
				_, _ = f.try(t.Context(), budget) // it stops at the budget, unless that is enough for all
				for _, job := range f.stored().Jobs {
					if !slices.Contains(order, job.RunID) {
						order = append(order, job.RunID)
					}
				}
			}

			if !slices.Equal(order, c.wantOrder) {
				t.Errorf("the runs came in the order %v, want %v", order, c.wantOrder)
			}
		})
	}
}

func TestOnlyWhatIsSelectedIsFetched(t *testing.T) {
	f := newFixture(t)
	selected := f.addRun(daysAgo(2))
	selected.addArtifact("junit")
	selected.addArtifact("binaries")
	other := f.addRun(daysAgo(1))
	other.latest().Path = ".github/workflows/other.yml"
	other.addArtifact("junit")
	f.options.Config.Harvest.Workflows = []string{"ci.yml"}

	summary := f.harvest()

	if summary.Runs != 1 || summary.Downloads != 1 || summary.Requests != listingRequests+2 {
		t.Errorf("got %+v, want the jobs and the report of one run", summary)
	}
	if want := []string{"ci.yml", "other.yml"}; !slices.Equal(summary.Workflows, want) {
		t.Errorf("saw the workflows %v, want %v", summary.Workflows, want)
	}
	if want := []string{"binaries", "junit"}; !slices.Equal(summary.Artifacts, want) {
		t.Errorf("saw the artifacts %v, want %v", summary.Artifacts, want)
	}
}
