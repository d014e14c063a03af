package scaffold

import (
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// mostRunsForANight is how many runs a day one nightly harvest keeps up with. It has two hours of a workflow token's
// requests, less the reserve, and a run takes two or three.
const mostRunsForANight = 500

// volume measures how many runs a repository makes, from its newest.
type volume struct {
	total int // that GitHub has
	seen  int // that a harvest would fetch
	times utc.Span
}

func (v *volume) add(run *gh.Run, isHarvested bool) {
	if v.times.Until == 0 {
		v.times = utc.Span{Since: run.Created, Until: run.Created}
	}
	v.times.Since = min(v.times.Since, run.Created)
	if isHarvested {
		v.seen++
	}
}

// needsHourlyHarvests reports whether a nightly one would fall behind. The total keeps one burst from deciding.
func (v *volume) needsHourlyHarvests() bool {
	days := max(v.times.Until-v.times.Since, utc.Hour).Seconds() / utc.Day.Seconds()
	return v.total > mostRunsForANight && float64(v.seen)/days > mostRunsForANight
}
