package night

import (
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestOneNightADayAcrossDaylightSaving(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe"} {
		for _, schedule := range []string{"30 1 * * *", "15 2 * * *"} {
			times := timetableOf(t, schedule, zone)
			at := time.Date(2026, time.January, 1, 0, 0, 0, 0, times.zone)
			nights := map[int]int{}
			for at = times.after(at); at.Year() == 2026; at = times.after(at.Add(5 * time.Minute)) {
				nights[at.YearDay()]++
			}
			for day := 1; day <= 365; day++ {
				if nights[day] != 1 {
					t.Errorf("%q in %s has %d nights on day %d", schedule, zone, nights[day], day)
				}
			}
		}
	}
}

func TestSevenIsSunday(t *testing.T) {
	for weekdays, want := range map[string]string{
		"7":       "0",
		"1,7":     "1,0",
		"5-7":     "5-6,0",
		"FRI-SUN": "FRI-6,0",
		"1-7/2":   "1-6/2,0",
		"2-7/2":   "2-6/2",
		"*/7":     "*/7",
	} {
		cmdtest.Equal(t, weekdays, withSundayAsZero("7 7 7 7 "+weekdays), "7 7 7 7 "+want)
	}
}
