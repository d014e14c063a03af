// Package words writes numbers for sentences and tables, the same way everywhere.
package words

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/internal/collect"
)

// Int groups thousands: "12,345".
func Int(n int) string {
	return humanize.Comma(int64(n))
}

// Count is "1 run" or "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Int(n) + " " + plural(noun)
}

// plural knows only the endings that almanac's nouns have.
func plural(noun string) string {
	switch {
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		return noun + "es"
	case strings.HasSuffix(noun, "ry"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}

// Percent writes a fraction with one decimal. Only exactly 0 and 1 are "0%" and "100%":
// a fraction that would round to either gets more decimals, up to six.
func Percent(fraction float64) string {
	const mostDecimals = 6
	switch fraction {
	case 0:
		return "0%"
	case 1:
		return "100%"
	}
	var text string
	for decimals := 1; decimals <= mostDecimals; decimals++ {
		text = strconv.FormatFloat(100*fraction, 'f', decimals, 64)
		rounded, _ := strconv.ParseFloat(text, 64) // it was just formatted
		if rounded != 0 && rounded != 100 {
			break
		}
	}
	return text + "%"
}

// Dollars writes US dollars: "$0", "$4.20", or from a hundred up "$1,234". Under half a cent is "<$0.01".
func Dollars(dollars float64) string {
	switch {
	case dollars == 0:
		return "$0"
	case dollars < 0.005:
		return "<$0.01"
	case dollars < 99.995:
		return fmt.Sprintf("$%.2f", dollars)
	}
	return "$" + Int(int(math.Round(dollars)))
}

// Change writes by what fraction something grew, in whole percents: "up 25%", "down 3%" or "unchanged".
func Change(fraction float64) string {
	percent := int(math.Round(100 * fraction))
	switch {
	case percent > 0:
		return "up " + Int(percent) + "%"
	case percent < 0:
		return "down " + Int(-percent) + "%"
	}
	return "unchanged"
}

// Duration is seconds as "4.2s", "14m 30s", "3h 05m" or "2d 4h".
func Duration(seconds float64) string {
	const (
		minute = 60
		hour   = 60 * minute
		day    = 24 * hour
	)
	whole := int(math.Round(seconds))
	switch {
	case seconds < 10 && seconds != float64(whole):
		return fmt.Sprintf("%.1fs", seconds)
	case whole < minute:
		return fmt.Sprintf("%ds", whole)
	case whole < hour:
		return fmt.Sprintf("%dm %02ds", whole/minute, whole%minute)
	case whole < 2*day:
		return fmt.Sprintf("%dh %02dm", whole/hour, whole%hour/minute)
	}
	return fmt.Sprintf("%dd %dh", whole/day, whole%day/hour)
}

// List joins up to most items, and counts the rest: "a, b and 3 more".
// If an item has a comma of its own, as the jobs of a matrix do, semicolons part them.
func List[T ~string](items []T, most int) string {
	shown := collect.Map(collect.First(items, most), func(item T) string { return string(item) })
	separator := ", "
	if slices.ContainsFunc(shown, func(item string) bool { return strings.Contains(item, ",") }) {
		separator = "; "
	}
	text := strings.Join(shown, separator)
	if len(items) > most {
		text += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return text
}

// Short is the start of a commit's SHA, as git shows it.
func Short(sha string) string {
	const length = 7
	return sha[:min(len(sha), length)]
}

// FirstLine is the first line of a text that is not blank.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
