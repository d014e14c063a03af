package history_test

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

func TestTheDefaultBranchIsTheOneOfTheTime(t *testing.T) {
	h := planted.New(t)
	addBoth := func() {
		h.Add(data.Run{Branch: "master"}, planted.Attempt{})
		h.Add(data.Run{Branch: "develop"}, planted.Attempt{})
		h.Wait(history.Week)
	}
	addBoth()
	lastSeen := h.Now - utc.Day
	addBoth()
	h.State.FormerBranches = []data.FormerBranch{{Name: "master", LastSeen: lastSeen, Until: h.Now - utc.Day}}
	h.State.DefaultBranch = "develop"
	addBoth()

	var onDefault []string
	for _, r := range h.Load("", history.Filter{}).Runs {
		if r.OnDefault {
			onDefault = append(onDefault, r.Branch)
		}
	}

	same(t, "before, around and after the change", []string{"master", "master", "develop", "develop"}, onDefault)
}

func TestAlmanacsOwnWorkflowsCountOnlyIfTheyAreNamed(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{Workflow: "almanac-verdict.yml"}, planted.Attempt{})

	same(t, "by default", 0, len(h.Load("", history.Filter{}).Runs))
	same(t, "named", 1, len(h.Load(`harvest.workflows = ["almanac-verdict.yml"]`, history.Filter{}).Runs))
}
