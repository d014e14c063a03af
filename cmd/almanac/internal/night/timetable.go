package night

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a schedule's zone must work on a host that has no zone database

	"github.com/robfig/cron/v3"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// timetable is a cron expression in a time zone.
type timetable struct {
	cron cron.Schedule // it reads times in UTC as those of the zone's wall clock
	zone *time.Location
}

func parseTimetable(cfg *config.Config) (timetable, error) {
	zone, err := time.LoadLocation(cfg.Timezone)
	if err != nil {
		return timetable{}, fault.Usagef("timezone %q is not known; write it like Europe/Berlin or UTC", cfg.Timezone)
	}
	// The parser can panic on a malformed zone prefix. After this one, it does not look for another.
	schedule, err := cron.ParseStandard("CRON_TZ=UTC " + withSundayAsZero(cfg.Schedule))
	if err != nil {
		return timetable{}, fault.Usagef(`schedule %q is not a cron expression like "17 3 * * *": %w`,
			cfg.Schedule, err)
	}
	times := timetable{cron: schedule, zone: zone}
	if times.after(time.Now()).IsZero() {
		return timetable{}, fault.Usagef("schedule %q never comes round; check its day and month", cfg.Schedule)
	}
	return times, nil
}

// rangeToSunday has two groups: the first day, and the step if there is one.
var rangeToSunday = regexp.MustCompile(`(?i)^(\w+)-(?:7|sun)(?:/(\d+))?$`)

// withSundayAsZero rewrites the weekday 7, which every crontab takes and the parser does not.
func withSundayAsZero(expression string) string {
	const weekdayField = 4
	fields := strings.Fields(expression)
	if len(fields) != weekdayField+1 {
		return expression
	}
	items := collect.Map(strings.Split(fields[weekdayField], ","), func(item string) string {
		match := rangeToSunday.FindStringSubmatch(item)
		switch {
		case item == "7" || match != nil && match[1] == "7":
			return "0"
		case match == nil:
			return item
		case match[2] == "":
			return match[1] + "-6,0"
		}
		toSaturday := match[1] + "-6/" + match[2]
		first, _ := strconv.Atoi(match[1]) // a day's name with a step is left to end on Saturday
		step, _ := strconv.Atoi(match[2])
		if first > 0 && step > 0 && (7-first)%step == 0 {
			return toSaturday + ",0"
		}
		return toSaturday
	})
	fields[weekdayField] = strings.Join(items, ",")
	return strings.Join(fields, " ")
}

// after is the first time of the timetable that is later than t, or zero if there is none. It goes by the wall clock,
// so a time that daylight saving skips or repeats still comes once.
func (tt timetable) after(t time.Time) time.Time {
	if _, isInterval := tt.cron.(cron.ConstantDelaySchedule); isInterval {
		return tt.cron.Next(t.In(tt.zone))
	}
	for wall := tt.cron.Next(sameWallClock(t.In(tt.zone), time.UTC)); !wall.IsZero(); wall = tt.cron.Next(wall) {
		if next := sameWallClock(wall, tt.zone); next.After(t) {
			return next
		}
	}
	return time.Time{}
}

func sameWallClock(t time.Time, in *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, in)
}
