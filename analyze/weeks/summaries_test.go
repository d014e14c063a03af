package weeks

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

// watched is a source that notes whether a day before some time was read.
type watched struct {
	history.Source
	before  utc.Time
	readOld bool
}

func (w *watched) Load(day utc.Time, tables ...data.Table) (*data.Rows, error) {
	if day < w.before && len(tables) > 1 {
		w.readOld = true
	}
	return w.Source.Load(day, tables...)
}

// report is what a report hands to Follow.
type report struct {
	view   history.View
	memory Memory
}

func TestASummaryIsUsedOnlyWhileAllThatItWasMadeFromIsTheSame(t *testing.T) {
	cases := []struct {
		name     string
		change   func(*report)
		readsOld bool
	}{
		{name: "nothing", change: func(*report) {}},
		{name: "the last harvest", change: func(r *report) { r.view.State.Harvested-- }},
		{name: "a constant", change: func(r *report) { r.view.Config.Flakes.Rolling++ }, readsOld: true},
		{
			name:     "the selection",
			change:   func(r *report) { r.view.Config.Harvest.Events = []string{"push"} },
			readsOld: true,
		},
		{name: "the filter", change: func(r *report) { r.view.Filter.Events = []string{"push"} }, readsOld: true},
		{name: "the default branch", change: func(r *report) { r.view.State.DefaultBranch = "trunk" }, readsOld: true},
		{name: "the build", change: func(r *report) { r.memory.Build = "another" }, readsOld: true},
		{
			name:     "the files",
			change:   func(r *report) { r.memory.Fingerprint = func(utc.Span) string { return "others" } },
			readsOld: true,
		},
	}
	h := planted.New(t).Tell("fp")
	h.Wait(20 * history.Week)
	h.Tell("p")
	store := h.Store()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			window := history.Ending(h.Window().Until, history.Week)
			source := &watched{Source: store, before: planted.Start + history.Week}
			recent, err := history.Load(source, store.State, h.Config(""), history.Scope{Runs: window})
			must(t, err)
			r := report{view: recent.At(window), memory: Memory{Fingerprint: store.Fingerprint}}
			_, summaries, err := Follow(r.view, r.memory)
			must(t, err)
			text, err := EncodeSummaries(summaries)
			must(t, err)

			c.change(&r)
			want, _, err := Follow(r.view, Memory{})
			must(t, err)
			source.readOld = false
			r.memory.Summaries = DecodeSummaries(text)
			got, _, err := Follow(r.view, r.memory)
			must(t, err)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
			if source.readOld != c.readsOld {
				t.Errorf("the old days were read: got %v, want %v", source.readOld, c.readsOld)
			}
		})
	}
}

func TestATextThatIsNoSummaryIsPassedOver(t *testing.T) {
	if got := DecodeSummaries([]byte(`[{"basis": "a", "weeks": 7}]`)); got != nil {
		t.Errorf("got %v, want none", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
