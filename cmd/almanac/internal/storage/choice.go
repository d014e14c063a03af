package storage

import (
	"almanac/analyze/weeks"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// nightMargin is how much earlier than its rules say a night begins to pull. GitHub deletes a run some time after its
// retention ends, and a pin may end at the last harvest.
const nightMargin = 2 * utc.Day

// Choice is how much of the remote's store to take in. The zero value is all of it. The remote keeps the rest.
type Choice struct {
	// Repos chooses repositories, by the name and the id that the remote has for them. Nil chooses all.
	// Those that the local store has are taken in, and sent, in any case.
	Repos func(data.State) bool
	// Days chooses days, by the creation times of their runs. Nil chooses all.
	Days utc.Spans
}

func (c Choice) options() remote.Options {
	return remote.Options{Repos: c.Repos, Days: c.Days}
}

// outlines is the days with which a report judges the first of the chosen weeks.
func (c Choice) outlines() utc.Spans {
	var days utc.Spans
	for _, span := range c.Days {
		days = days.With(utc.Span{Since: weeks.BlockStart(span.Since), Until: span.Since})
	}
	return days
}

// DaysOfNight is the days that a night's harvest and reports are expected to read, under the configuration and each of
// its overrides. After Remote.Pull, any other day that they do read is fetched then.
func DaysOfNight(ws *workspace.Workspace, question report.Question) (utc.Spans, error) {
	configs := []*config.Config{ws.Config}
	for _, overridden := range ws.Config.Overridden {
		configs = append(configs, overridden)
	}
	var days utc.Spans
	for _, cfg := range configs {
		retention := utc.Time(cfg.Harvest.RetentionDays) * utc.Day
		days = days.With(utc.Span{Since: question.Now - retention - nightMargin, Until: utc.Always.Until})
		for _, q := range []report.Question{{Now: question.Now}, question} {
			reach, err := q.Reach(cfg)
			if err != nil {
				return nil, err
			}
			days = days.With(utc.Span{Since: reach.Since - nightMargin, Until: reach.Until})
		}
	}
	return days, nil
}

// daysOfWindow is the days that --since and --until choose. It is nil if neither is given.
func daysOfWindow(ws *workspace.Workspace) (utc.Spans, error) {
	if !ws.Flags.Window.Given() {
		return nil, nil
	}
	now, err := ws.Now()
	if err != nil {
		return nil, err
	}
	window, err := ws.Flags.Window.Span(now, clock.Defaults{Until: utc.Always.Until, Length: utc.Always.Until})
	return utc.Spans{window}, err
}

// daysNotAway is all days but those that the store has left with its remote. It is nil if there are no such days.
func daysNotAway(store *data.Store) utc.Spans {
	var away utc.Spans
	for _, name := range store.Repos() {
		away = away.With(store.Repo(name).Away()...)
	}
	if len(away) == 0 {
		return nil
	}
	return away.Gaps(utc.Always)
}
