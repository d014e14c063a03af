package pages

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/headroom"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/render/doc"
	"almanac/render/internal/filled"
	"almanac/render/internal/golden"
)

const (
	today   = 20_700 * utc.Day // 2026-09-04
	repoURL = "https://github.example/acme/widgets"
)

// quietRecord is of a week in which nothing ran.
func quietRecord() *analyze.Record {
	record := &analyze.Record{
		RepoURL:   repoURL,
		Window:    utc.Span{Since: today - 7*utc.Day, Until: today},
		Present:   today,
		Constants: config.Default().Constants,
	}
	record.Coverage.Complete = true
	record.Changes.Since = today - utc.Day
	return record
}

// shown is what a reader sees of a cell: its tone in brackets, its text, and its second line in parentheses.
func shown(cell *doc.Cell) string {
	text := cell.Text + doc.ListRuns(cell.RunIDs) + doc.JoinLines(cell.Lines, shown)
	if cell.Tone != doc.NoTone {
		text = "[" + string(cell.Tone) + "] " + text
	}
	if cell.Detail != "" {
		text += " (" + cell.Detail + ")"
	}
	return text
}

// row is what some cells show, by the headings of their columns.
type row map[string]string

// wantRows checks the number of a section's rows, and in each the cells that want names.
func wantRows(t *testing.T, section doc.Section, want ...row) {
	t.Helper()
	var got []row
	for i, r := range orZero(section.Table).Rows {
		cells := row{}
		for column, header := range section.Table.Headers {
			if _, named := want[min(i, len(want)-1)][header.Heading]; named {
				cells[header.Heading] = shown(&r.Cells[column])
			}
		}
		got = append(got, cells)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("section %s:\n%s", section.ID, diff)
	}
}

// allPages lays out all of a record's site, with the record as its one night.
func allPages(record *analyze.Record) []doc.Page {
	nights := []analyze.Night{record.Night(nil)}
	all := slices.Concat(Main(record), Views(record), Nights(nights))
	all = append(all, Archive(nights, []Pin{{Name: "cited", Path: "reports/cited/index.html"}}))
	for _, detail := range Details(record) {
		all = append(all, detail.Page())
	}
	return all
}

func TestEveryTileAndSectionSaysWhatItShows(t *testing.T) {
	for _, page := range allPages(filled.Record("x", true)) {
		for _, tile := range page.Tiles {
			if tile.Definition == "" {
				t.Errorf("%s does not define the tile %q", page.Path, tile.Label)
			}
		}
		for _, section := range page.Sections {
			if section.Note == "" && !section.Empty() {
				t.Errorf("%s#%s has no note", page.Path, section.ID)
			}
		}
	}
}

func TestEveryColumnHasADefinition(t *testing.T) {
	for _, flag := range []bool{false, true} {
		for _, page := range allPages(filled.Record("x", flag)) {
			for _, section := range page.Sections {
				for _, header := range orZero(section.Table).Headers {
					if !strings.HasSuffix(header.Definition, ".") {
						t.Errorf("%s#%s defines %q as %q", page.Path, section.ID, header.Heading, header.Definition)
					}
				}
			}
		}
	}
}

// Links to these addresses are published. The golden file may gain a line, and must never lose one.
func TestAddressesStay(t *testing.T) {
	var addresses []string
	for _, page := range allPages(filled.Record("x", true)) {
		// The address of a night's constants is made from them, so it changes with every new key.
		if strings.HasPrefix(page.Path, "archive/constants-") {
			continue
		}
		for _, section := range page.Sections {
			addresses = append(addresses, page.Path+"#"+section.ID+"\n")
		}
	}
	slices.Sort(addresses)
	golden.Compare(t, "addresses.txt", strings.Join(addresses, ""))
}

func TestSectionsOfTheMainPagesDoNotShareAFile(t *testing.T) {
	pathOf := map[string]string{}
	for _, page := range Main(filled.Record("x", true)) {
		for _, section := range page.Sections {
			if other, taken := pathOf[section.ID]; taken {
				t.Errorf("%s and %s both have a section %s", other, page.Path, section.ID)
			}
			pathOf[section.ID] = page.Path
		}
	}
}

func TestEveryAlertLeadsToItsRow(t *testing.T) {
	record := filled.Record("x", true)
	record.Flakes.MassFailures[0].Lanes = []string{"x/junit"}
	record.Runtime.Jobs[0].Step = ""
	record.Headroom.Health[0] = headroom.Check{Name: "x"}
	l := newLayout(record)
	l.noteShown(Main(record)...)
	tests := []struct {
		rule   alert.Rule
		detail string
		want   string
	}{
		{rule: alert.DefaultBranchRed, want: "verdicts.html#failing-jobs"},
		{rule: alert.ScheduledFailing, want: "verdicts.html#" + rowAnchor("runs-of", "x")},
		{rule: alert.NightlyBackstop, want: "verdicts.html#" + rowAnchor("backstop", "x")},
		{rule: alert.PullsNotGreenAtOnce, want: "verdicts.html#cohorts"},
		{rule: alert.TestBreach, want: TestPath("x")},
		{rule: alert.MassFailures, want: "flakes.html#mass-failure-1"},
		{rule: alert.Budget, detail: "x of 1s in x", want: "runtime.html#" + rowAnchor("limit", "x", "x of 1s in x")},
		{rule: alert.RuntimeShift, detail: "x", want: "runtime.html#" + rowAnchor("shift", "x", "x", "")},
		{rule: alert.QueueWait, want: "runtime.html#" + rowAnchor("queue", "x")},
		{rule: alert.QueueFailures, want: "runtime.html#queue-failures"},
		{rule: alert.RunnerFailing, want: "runtime.html#" + rowAnchor("runner", "x")},
		{rule: alert.PullCostRise, want: "runtime.html#pull-requests"},
		{rule: alert.DuplicateTests, want: "runtime.html#duplicates"},
		{rule: alert.HeadroomOversubscribed, want: "headroom.html#" + rowAnchor("size", "x")},
		{rule: alert.HeadroomInstrument, want: "headroom.html#" + rowAnchor("check", "x")},
		{rule: alert.ConfigUnmatched, detail: "budget.job", want: "constants.html#key-budget"},
	}
	for _, test := range tests {
		a := alert.Alert{Rule: test.rule, Place: test.rule.Place(), Subject: "x", Detail: test.detail}
		if got := l.evidenceLink(a); got != test.want {
			t.Errorf("%s leads to %q, want %q", test.rule, got, test.want)
		}
	}
}

func TestAnAlertWithNoRowInTheWindowLeadsToItself(t *testing.T) {
	record := quietRecord()
	record.Alerts.Raise(alert.Alert{Rule: alert.QueueWait, Subject: "gpu"})
	a := record.Alerts[0]
	if got, want := newLayout(record).evidenceLink(a), "alerts.html#alert-"+a.ID; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheOverviewMentionsNoTopicWithoutData(t *testing.T) {
	all := Main(quietRecord())
	var off []string
	for _, page := range all {
		if page.IsOff() {
			off = append(off, page.Path)
		}
	}
	for _, path := range []string{FailuresPath, FlakesPath, HeadroomPath, RuntimePath, VerdictsPath} {
		if !slices.Contains(off, path) {
			t.Errorf("%s has no data, but is not off", path)
		}
	}
	if overview := all[0]; len(overview.Notes) > 0 || len(overview.Tiles) > 0 || overview.HasContent() {
		t.Errorf("the overview has %+v", overview)
	}
}

func TestSpans(t *testing.T) {
	wholeDays := utc.Span{Since: today - utc.Day, Until: utc.WholeDay(today).Until}
	if got, want := Span(wholeDays), "2026-09-03 to 2026-09-04"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Span(quietRecord().Window), "2026-08-28 00:00 to 2026-09-04 00:00 UTC"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
