// Package words writes numbers for sentences and tables, the same way everywhere.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"almanac/internal/collect"

	"github.com/dustin/go-humanize"
)

// Int groups thousands.
func Int(n int) string { return humanize.Comma(int64(n)) }

// Count is "1 run" or "2 runs".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Int(n) + " " + noun
}

// Percent has one decimal, or more if that would round to 0% or 100% what is neither.
func Percent(fraction float64) string {
	for decimals := 1; ; decimals++ {
		text := strconv.FormatFloat(100*fraction, 'f', decimals, 64)
		rounded, _ := strconv.ParseFloat(text, 64)
		if exact := fraction == 0 || fraction == 1; exact {
			return strconv.Itoa(int(rounded)) + "%"
		} else if rounded != 0 && rounded != 100 || decimals == 6 {
			return text + "%"
		}
	}
}

// Duration is seconds as "4.2s", "14m 30s", "3h 05m" or "2d 4h".
func Duration(seconds float64) string {
	s := int(math.Round(seconds))
	switch {
	case seconds < 10 && seconds != float64(s):
		return strconv.FormatFloat(seconds, 'f', 1, 64) + "s"
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	case s < 48*3600:
		return fmt.Sprintf("%dh %02dm", s/3600, s%3600/60)
	}
	return fmt.Sprintf("%dd %dh", s/86400, s%86400/3600)
}

// List joins up to most items, and counts the rest.
func List[T ~string](items []T, most int) string {
	shown := collect.Map(collect.First(items, most), func(item T) string { return string(item) })
	if len(items) <= most {
		return strings.Join(shown, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
}

// Short is the start of a commit's SHA.
func Short(sha string) string { return sha[:min(len(sha), 7)] }
