package pages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/analyze/stats"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

// Text from CI is cut to this many bytes where it only points to a place that has it whole.
const (
	longestName    = 500
	longestMessage = 1000
	longestBrief   = 240
)

// brief cuts text down to what a summary has room for.
func brief(text string) string { return clean.Cut(text, longestBrief) }

// newestOf is the note of a table that may list only the newest of some things.
func newestOf(listed, all int) string {
	if listed >= all {
		return "Newest first."
	}
	return "The newest " + words.Int(listed) + " of " + words.Int(all) + "."
}

// Span writes a window, by its dates if it is whole days.
func Span(s utc.Span) string {
	wholeDays := s.Since == s.Since.Midnight() && s.Until == utc.WholeDay(s.Until).Until
	if wholeDays {
		return s.Since.Date() + " to " + s.Until.Date()
	}
	return doc.When(s.Since).Text + " to " + doc.When(s.Until).Text + " UTC"
}

// github is the address of a path under the repository's, or "" if that is unknown.
func (l layout) github(format string, args ...any) string {
	if l.RepoURL == "" {
		return ""
	}
	return l.RepoURL + fmt.Sprintf(format, args...)
}

// issue links to an issue or to a pull request, to which GitHub redirects. It is blank for 0.
func (l layout) issue(number int) doc.Cell {
	if number == 0 {
		return doc.Blank()
	}
	return doc.Text("#" + strconv.Itoa(number)).To(l.github("/issues/%d", number))
}

// branchName leaves out the long name of a merge queue's branch, which tells a reader nothing.
func branchName(name string) doc.Cell {
	if strings.HasPrefix(name, "gh-readonly-queue/") {
		return doc.Text("merge queue")
	}
	return doc.Name(name)
}

const runBranchMeaning = "The branch that the run was on."

func runBranch(name string, ofFork bool) doc.Cell {
	if ofFork {
		return branchName(name).With("of a fork")
	}
	return branchName(name)
}

// names lists names from CI, one to a line.
func names(all []string) doc.Cell {
	return doc.List(collect.Map(all, func(name string) doc.Line { return doc.Line{doc.Name(name)} })...)
}

// newestRuns links to the last of some runs that are themselves only the newest, and so cannot be counted.
func newestRuns(oldestFirst []int64) doc.Cell {
	const shownRuns = 2
	return doc.Runs(collect.Last(oldestFirst, shownRuns)...)
}

// outOf is a count, with what it is a part of under it.
func outOf(part, whole int) doc.Cell { return doc.Int(part).With("of " + words.Int(whole)) }

// dates writes the days from one time to another.
func dates(from, to utc.Time) string {
	if from.Date() == to.Date() {
		return from.Date()
	}
	return from.Date() + " to " + to.Date()
}

// inProse joins clauses as "a", "a and b" or "a, b and c".
func inProse(clauses []string) string {
	last := len(clauses) - 1
	if last < 1 {
		return strings.Join(clauses, "")
	}
	return strings.Join(clauses[:last], ", ") + " and " + clauses[last]
}

// inStates words some counts, as in "3 were green and 1 was red". It leaves out those that are 0.
func inStates(counts ...named[int]) string {
	var clauses []string
	for _, count := range counts {
		switch count.value {
		case 0:
		case 1:
			clauses = append(clauses, "1 was "+count.name)
		default:
			clauses = append(clauses, words.Int(count.value)+" were "+count.name)
		}
	}
	return inProse(clauses)
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// minutes shows seconds as whole minutes.
func minutes(seconds float64) doc.Cell {
	return doc.Number(new(seconds/60), formatWhole).In(doc.InMinutes)
}

// estimate is a value, with its interval and its n on a second line.
func estimate(e stats.Estimate, format doc.Format) doc.Cell {
	if e.N == 0 {
		return doc.Number(e.Value, format)
	}
	detail := "of " + words.Int(e.N)
	if e.Low != nil {
		detail = format(*e.Low) + " to " + format(*e.High) + ", " + detail
	}
	return doc.Number(e.Value, format).With(detail)
}

// rate is the estimate of a fraction.
func rate(e stats.Estimate) doc.Cell { return estimate(e, words.Percent).In(doc.AsFraction) }

// countOfProblems is a count that has a tone unless it is 0.
func countOfProblems(n int, tone doc.Tone) doc.Cell {
	if n == 0 {
		return doc.Int(n)
	}
	return doc.Int(n).Toned(tone)
}

// formatWhole rounds a number that is not negative.
func formatWhole(value float64) string { return words.Int(int(value + 0.5)) }

// formatLevel writes a share of a cluster's capacity.
func formatLevel(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }

// level is a share of a cluster's capacity, or Unknown for nil.
func level(value *float64) doc.Cell { return doc.Number(value, formatLevel).In(doc.AsFraction) }

// cpus is a number of vCPUs, or Unknown for nil.
func cpus(value *float64) doc.Cell { return doc.Number(value, doc.SixDigits).In(doc.InCPUs) }

// size is a number of bytes, or Unknown for nil.
func size(bytes *float64) doc.Cell {
	return doc.Number(bytes, func(value float64) string { return humanize.IBytes(uint64(value)) }).In(doc.InBytes)
}

// orZero is what a pointer points to, or the zero value for nil.
func orZero[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}

// newestFirst reverses a copy of a list that the record has oldest first.
func newestFirst[T any](items []T) []T {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return reversed
}

// named is a value with its name, as the row of a table.
type named[T any] struct {
	name  string
	value T
}

// byName lists a map in the order of its keys.
func byName[T any](values map[string]T) []named[T] {
	return collect.Map(collect.SortedKeys(values), func(name string) named[T] {
		return named[T]{name: name, value: values[name]}
	})
}
