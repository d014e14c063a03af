// Package pages lays a record out as pages. It formats figures, and computes none.
package pages

import (
	"fmt"
	"strconv"
	"strings"

	"almanac/analyze"
	"almanac/analyze/stats"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

// The paths of the main pages.
const (
	OverviewPath  = "index.html"
	AlertsPath    = "alerts.html"
	FlakesPath    = "flakes.html"
	HeadroomPath  = "headroom.html"
	RuntimePath   = "runtime.html"
	VerdictsPath  = "verdicts.html"
	CoveragePath  = "coverage.html"
	ConstantsPath = "constants.html"
	ArchivePath   = "archive/index.html"
)

type layout struct{ *analyze.Record }

// Main lays out the pages of the navigation, in its order.
func Main(r *analyze.Record) []doc.Page {
	l := layout{r}
	topics := []doc.Page{l.flakes(), l.headroom(), l.runtime(), l.verdicts()}
	return append(append([]doc.Page{l.overview(topics), l.alerts()}, topics...), l.coverage(), l.constants())
}

// Detail is a page that is laid out only when it is needed, since there can be thousands.
type Detail struct {
	Path string
	Page func() doc.Page
}

// Details lists the pages of single tests and job-runs.
func Details(r *analyze.Record) []Detail {
	l := layout{r}
	var details []Detail
	for _, t := range r.Flakes.Tests {
		if t.Evidence != nil {
			details = append(details, Detail{TestPath(t.ID), func() doc.Page { return l.test(t) }})
		}
	}
	for _, j := range r.Headroom.JobRuns {
		if j.Timeline != nil {
			details = append(details, Detail{jobRunPath(j), func() doc.Page { return l.jobRun(j) }})
		}
	}
	return details
}

// TestPath is the address of a test's page.
func TestPath(id testid.ID) string { return "tests/" + doc.Slug(string(id)) + ".html" }

// Span writes a window, by its dates if it is whole days.
func Span(s utc.Span) string {
	if s.Since == s.Since.Midnight() && s.Until == utc.WholeDay(s.Until).Until {
		return s.Since.Date() + " to " + s.Until.Date()
	}
	return doc.When(s.Since).Text + " to " + doc.When(s.Until).Text + " UTC"
}

func (l layout) github(format string, args ...any) string {
	if l.RepoURL == "" {
		return ""
	}
	return l.RepoURL + fmt.Sprintf(format, args...)
}

func (l layout) commit(sha string) doc.Cell {
	if strings.Trim(sha, "0123456789abcdef") != "" {
		return doc.Name(words.Short(sha))
	}
	return doc.Name(words.Short(sha)).To(l.github("/commit/%s", sha))
}

// issue also serves for a pull request, to which GitHub redirects.
func (l layout) issue(number int) doc.Cell {
	if number == 0 {
		return doc.Text("")
	}
	return doc.Text("#" + strconv.Itoa(number)).To(l.github("/issues/%d", number))
}

// branch leaves out the long name of a merge queue's branch, which says nothing.
func branch(name string) doc.Cell {
	return either(strings.HasPrefix(name, "gh-readonly-queue/"), doc.Text("merge queue"), doc.Name(name))
}

func level(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) }
func plain(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

func minutes(seconds float64) doc.Cell {
	return doc.Number(new(seconds/60), func(v float64) string { return words.Int(int(v + 0.5)) })
}

// estimate is a value, with its interval and its n on a second line.
func estimate(e stats.Estimate, format func(float64) string) doc.Cell {
	detail := "n=" + words.Int(e.N)
	if e.Low != nil {
		detail = format(*e.Low) + " to " + format(*e.High) + ", " + detail
	}
	return doc.Number(e.Value, format).With(detail)
}

func either[T any](yes bool, a, b T) T {
	if yes {
		return a
	}
	return b
}

func orZero[T any](v *T) (value T) {
	if v != nil {
		value = *v
	}
	return value
}

// layer is one series of a daily chart.
type layer[T any] struct {
	name  string
	tone  doc.Tone
	value func(*T) float64
}

// dailyBars leaves out the layers that are zero throughout.
func dailyBars[T any](unit string, days []T, day func(*T) utc.Time, layers ...layer[T]) *doc.Chart {
	c := &doc.Chart{Kind: doc.Bars, Unit: unit}
	for _, l := range layers {
		s, sum := doc.Series{Name: l.name, Tone: l.tone}, 0.0
		for i := range days {
			v, _ := strconv.ParseFloat(strconv.FormatFloat(l.value(&days[i]), 'g', 6, 64), 64) // more digits only add bytes
			s.X, s.Y, sum = append(s.X, float64(day(&days[i]))), append(s.Y, &v), sum+v
		}
		if sum > 0 {
			c.Series = append(c.Series, s)
		}
	}
	return c
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// maxSeries is how many series a chart can show and still be read.
const maxSeries = 8
