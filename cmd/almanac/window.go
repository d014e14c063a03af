package main

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"almanac/internal/utc"
)

const reportDays = 30

var age = regexp.MustCompile(`^(\d{1,5})([mhdw])$`)

// parseTime reads a time, a date or an age. A date as an end includes that whole day.
func parseTime(flag, text string, now utc.Time, isEnd bool) (utc.Time, error) {
	text = strings.TrimSpace(text)
	if m := age.FindStringSubmatch(text); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		unit := map[string]utc.Time{"m": utc.Minute, "h": utc.Hour, "d": utc.Day, "w": 7 * utc.Day}[m[2]]
		return max(now-utc.Time(n)*unit, utc.Always.Since), nil
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil && isEnd {
		return max(utc.WholeDay(utc.At(t)).Until, utc.Always.Since), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return max(utc.At(t.Truncate(time.Second)), utc.Always.Since), nil
		}
	}
	return 0, usagef("%s %q is not a time; write it like 2026-09-30, 2026-09-30T12:00:00Z, 36h, 30d or 2w", flag, text)
}

func (a *app) now() (utc.Time, error) {
	now := utc.At(time.Now().Truncate(time.Second))
	if a.nowFlag == "" {
		return now, nil
	}
	return parseTime("--now", a.nowFlag, now, false)
}

// parseWindow reads two ends, either of which may be empty. With no start, it reaches back by length.
func parseWindow(since, until string, now, defaultEnd, length utc.Time) (window utc.Span, err error) {
	if window.Until = defaultEnd; until != "" {
		if window.Until, err = parseTime("--until", until, now, true); err != nil {
			return window, err
		}
	}
	if window.Since = max(window.Until-length+utc.Second, utc.Always.Since); since != "" {
		if window.Since, err = parseTime("--since", since, now, false); err != nil {
			return window, err
		}
	}
	if window.Empty() {
		return window, usagef("the window starts at %s, after its end at %s; swap or widen --since and --until", window.Since, window.Until)
	}
	return window, nil
}
