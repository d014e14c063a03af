package harvest

import (
	"slices"
	"testing"
	"time"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func TestWhichDaysAreDue(t *testing.T) {
	const wholeDay, openDay = utc.Day, 2 * utc.Day
	for name, c := range map[string]struct {
		rowsOfWholeDay int
		rowsOfOpenDay  int
		urgent         bool
		waited         time.Duration
		want           []utc.Time
	}{
		"a few rows wait":                  {rowsOfWholeDay: 10, rowsOfOpenDay: wholeDayRows},
		"a whole day waits only a little":  {rowsOfWholeDay: 10, waited: wholeDayInterval, want: []utc.Time{wholeDay}},
		"a large whole day does not wait":  {rowsOfWholeDay: wholeDayRows, want: []utc.Time{wholeDay}},
		"an open day does not wait long":   {waited: 2 * maxInterval, want: []utc.Time{wholeDay, openDay}},
		"an open day does not fill memory": {rowsOfOpenDay: maxWideRowsHeld + 1, want: []utc.Time{wholeDay, openDay}},
		"a heavy artifact does not wait":   {urgent: true, want: []utc.Time{wholeDay, openDay}},
	} {
		b := &batcher{held: data.Batch{}, tasksLeft: map[utc.Time]int{openDay: 1}}
		b.held.On(wholeDay).Annotations = make([]data.Annotation, c.rowsOfWholeDay)
		b.held.On(openDay).Annotations = make([]data.Annotation, c.rowsOfOpenDay)

		due := collect.SortedKeys(b.takeDue(c.waited, c.urgent))

		if !slices.Equal(due, c.want) || len(due)+len(b.held) != 2 {
			t.Errorf("%s: took %v and left %d days, want %v", name, due, len(b.held), c.want)
		}
	}
}
