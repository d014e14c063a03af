package night_test

import (
	"strings"
	"testing"
	"time"

	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

func TestAFormerNameIsRedirectedOnlyOnce(t *testing.T) {
	const formerName = "acme/gadgets"
	tr := newTrial(t, start.Add(day), greenRuns(3, time.Hour)...)
	tr.hub.World.FormerNames = []string{formerName}
	client, err := gh.New(tr.hub.URL, "the-token", formerName, gh.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	options := harvest.Options{Config: tr.cfg, Window: utc.Always, Now: utc.At(tr.hub.Now)}

	summary, err := harvest.Harvest(t.Context(), client, tr.store, options)

	redirected := collect.Filter(
		tr.hub.Requests,
		func(asked string) bool { return strings.Contains(asked, formerName) },
	)
	if err != nil || summary.Downloads != 3 || len(redirected) != 1 {
		t.Errorf("got %v and %d downloads, after asking for %v", err, summary.Downloads, redirected)
	}
}
