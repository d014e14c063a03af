package pages

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/alert"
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
	all := slices.Concat(Main(record), Nights(nights))
	all = append(all, Archive(nights, []Pin{{Name: "cited", Path: "reports/cited/index.html"}}))
	for _, detail := range Details(record) {
		all = append(all, detail.Page())
	}
	return all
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

func TestEveryRuleLeadsToASection(t *testing.T) {
	record := quietRecord()
	sections := map[string]bool{}
	for _, page := range Main(record) {
		for _, section := range page.Sections {
			sections[page.Path+"#"+section.ID] = true
		}
	}
	wantLinks := map[alert.Rule]string{
		alert.DefaultBranchRed:       "verdicts.html#failing-jobs",
		alert.ScheduledFailing:       "verdicts.html#by-workflow",
		alert.NightlyBackstop:        "verdicts.html#backstops",
		alert.PullsNotGreenAtOnce:    "verdicts.html#cohorts",
		alert.TestBreach:             "flakes.html#tests",
		alert.MassFailures:           "flakes.html#mass-failures",
		alert.Budget:                 "runtime.html#budgets",
		alert.RuntimeShift:           "runtime.html#shifts",
		alert.QueueWait:              "runtime.html#queue-time",
		alert.QueueFailures:          "runtime.html#queue-failures",
		alert.RunnerFailing:          "runtime.html#runners",
		alert.PullCostRise:           "runtime.html#pull-requests",
		alert.DuplicateTests:         "runtime.html#duplicates",
		alert.HeadroomOversubscribed: "headroom.html#size",
		alert.HeadroomInstrument:     "headroom.html#instrument",
		alert.ConfigUnmatched:        "constants.html#constants",
	}
	for rule, want := range wantLinks {
		got := newLayout(record).evidenceLink(alert.Alert{Rule: rule, Place: rule.Place()})
		if got != want || !sections[got] {
			t.Errorf("%s leads to %q, want the section %q", rule, got, want)
		}
	}
}

func TestTopicsWithoutDataSayHowToGetSome(t *testing.T) {
	all := Main(quietRecord())
	var off, advice []string
	for _, page := range all {
		if page.IsOff() {
			off = append(off, page.Path)
			advice = append(advice, page.Off)
		}
	}
	if diff := cmp.Diff([]string{FlakesPath, HeadroomPath, RuntimePath, VerdictsPath}, off); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(advice, all[0].Notes); diff != "" {
		t.Errorf("the overview's notes:\n%s", diff)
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
