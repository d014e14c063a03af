// Package clock reads the times and windows that users type, and waits.
package clock

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/utc"
)

// Now is the time that --now gives, or the system's if that is empty. It is a whole second.
func Now(flag string) (utc.Time, error) {
	now := utc.At(time.Now().Truncate(time.Second))
	if flag == "" {
		return now, nil
	}
	return parseTime("--now", flag, now)
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

var (
	ageForm  = regexp.MustCompile(`^(\d{1,5})([mhdw])$`)
	ageUnits = map[string]utc.Time{"m": utc.Minute, "h": utc.Hour, "d": utc.Day, "w": 7 * utc.Day}
	// A layout without a zone is read as UTC.
	layouts = []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"}
)

// parseTime reads a time, a date, or an age before now. An error names the flag.
func parseTime(flag, text string, now utc.Time) (utc.Time, error) {
	text = strings.TrimSpace(text)
	if age := ageForm.FindStringSubmatch(text); age != nil {
		count, _ := strconv.Atoi(age[1]) // the form admits only a few digits
		return storable(now - utc.Time(count)*ageUnits[age[2]]), nil
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return storable(utc.At(t.Truncate(time.Second))), nil
		}
	}
	return 0, fault.Usagef("%s %q is not a time; write it like 2026-09-30, 2026-09-30T12:00:00Z, 36h, 30d or 2w",
		flag, text)
}

// storable moves a time that is too early for the store, where zero means unknown, to the first that is not.
func storable(t utc.Time) utc.Time { return max(t, utc.Always.Since) }
