package testreport

import (
	"math"
	"strconv"
	"strings"
	"time"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

// Case is one execution of a test, with its retries folded in.
type Case struct {
	ID         testid.ID
	File       string
	Outcome    data.Outcome
	Retries    int32
	DurationMS int32  // over all tries, or data.NoDuration
	Message    string // of its first failure

	// Scope is the part of the report in which it ran, or nil if the format has no such parts.
	Scope *Scope
	// Written is the id as the runner wrote it, if a part that varies was taken out of it. It may hold a secret,
	// and is never stored or shown.
	Written testid.ID
	// StandIn is set if it is no test, but a name under which the runner reports a failed hook, import or build.
	StandIn bool
}

// NewCase starts an execution of the test group::name, or whichever of the two it has. All three texts are as
// the runner wrote them, and file may be empty.
func NewCase(group, name, file string) Case {
	c := Case{ID: "(unnamed)", File: CleanFile(file), DurationMS: data.NoDuration}
	written := testid.New(group, name)
	if written == "" {
		return c
	}
	steady := written.Steady()
	if steady != written {
		c.Written = written
	}
	c.ID = testid.ID(clean.Name(string(steady)))
	c.StandIn = isStandIn(group, name)
	return c
}

// CleanFile gives the path of a test's file as it is stored.
func CleanFile(written string) string {
	if written == "" {
		return ""
	}
	return clean.Name(testid.Path(written))
}

// Missed reports whether the first try failed.
func (c *Case) Missed() bool {
	return c.Outcome == data.TestFlaky || c.Outcome == data.TestFailed
}

// Retry folds in a later try of a test whose earlier tries failed.
func (c *Case) Retry(next *Case) {
	c.Retries += 1 + next.Retries
	c.Outcome = data.TestFailed
	if next.Outcome == data.TestPassed || next.Outcome == data.TestFlaky {
		c.Outcome = data.TestFlaky
	}
	if next.DurationMS != data.NoDuration {
		total := int64(max(c.DurationMS, 0)) + int64(next.DurationMS)
		c.DurationMS = int32(min(total, math.MaxInt32))
	}
	if c.Message == "" {
		c.Message = next.Message
	}
}

// Milliseconds converts seconds. What cannot be a duration gives data.NoDuration.
func Milliseconds(seconds float64) int32 {
	ms := math.Round(seconds * 1000)
	if ms >= 0 && ms <= math.MaxInt32 {
		return int32(ms)
	}
	return data.NoDuration
}

// ParseSeconds reads seconds as producers write them, and gives milliseconds: 1.5, 1,234.56, 0,25 or 12ms.
// What is none of these gives data.NoDuration.
func ParseSeconds(raw []byte) int32 {
	if ms, isPlain := plainMilliseconds(raw); isPlain {
		return ms
	}
	if seconds, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return Milliseconds(seconds)
	}
	text := strings.ReplaceAll(string(raw), " ", "")
	// Of a comma and a point, the later one starts the fraction, and the other groups thousands.
	if comma := strings.LastIndexByte(text, ','); comma > strings.LastIndexByte(text, '.') {
		text = strings.ReplaceAll(text[:comma], ".", "") + "." + text[comma+1:]
	}
	text = strings.ReplaceAll(text, ",", "")
	for _, withUnit := range []string{text + "s", text} {
		if duration, err := time.ParseDuration(withUnit); err == nil {
			return Milliseconds(duration.Seconds())
		}
	}
	return data.NoDuration
}

// plainMilliseconds reads the usual form of seconds, which has three decimals and so needs no rounding.
func plainMilliseconds(raw []byte) (ms int32, isPlain bool) {
	const longest = len("999999.999") // more could overflow
	point := len(raw) - len(".000")
	if point < 1 || len(raw) > longest || raw[point] != '.' {
		return 0, false
	}
	for i, c := range raw {
		if i == point {
			continue
		}
		if c < '0' || c > '9' {
			return 0, false
		}
		ms = 10*ms + int32(c-'0')
	}
	return ms, true
}
