package night

import (
	"context"
	"time"
	_ "time/tzdata" // a schedule's zone must work on a host that has no zone database

	"github.com/robfig/cron/v3"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

// Schedule does a night at each time that the configuration gives, until ctx ends.
// A night that fails is logged, and the next one is still done. Only the failure of the one that ctx ends is returned.
func Schedule(ctx context.Context, ws *workspace.Workspace, limits Limits) error {
	if ws.Flags.Now != "" {
		return fault.Usagef("--now would make every night the same; leave it out")
	}
	options := Options{Limits: limits}
	first, err := prepare(ctx, ws, options)
	if err != nil {
		return err
	}
	times, err := parseTimetable(ws.Config)
	if err != nil {
		return err
	}
	last := lastHarvest(ws, first.fetch.Client.Repo())
	var lastFailure error
	times.keep(ctx, ws.Console, last, func() error {
		err := Run(ctx, ws, options)
		if ctx.Err() != nil && fault.StandsDespite(err) {
			lastFailure = err
			return nil
		}
		return err
	})
	return lastFailure
}

// lastHarvest stands in for the time of the last night. With no store it is long ago, so that a night is due.
func lastHarvest(ws *workspace.Workspace, repo string) time.Time {
	store, err := ws.OpenStore()
	if err != nil {
		return time.Unix(0, 0)
	}
	defer store.Close()
	return store.Repo(repo).Harvested.UTC()
}

// timetable is a cron expression in a time zone.
type timetable struct {
	cron cron.Schedule
	zone *time.Location
}

func parseTimetable(cfg *config.Config) (timetable, error) {
	zone, err := time.LoadLocation(cfg.Timezone)
	if err != nil {
		return timetable{}, fault.Usagef("timezone %q is not known; write it like Europe/Berlin or UTC", cfg.Timezone)
	}
	// The parser can panic on a malformed zone prefix. After this one, it does not look for another.
	schedule, err := cron.ParseStandard("CRON_TZ=" + zone.String() + " " + cfg.Schedule)
	if err != nil {
		return timetable{}, fault.Usagef(
			`schedule %q is not a cron expression like "17 3 * * *": %w`,
			cfg.Schedule,
			err,
		)
	}
	times := timetable{cron: schedule, zone: zone}
	if times.after(time.Now()).IsZero() {
		return timetable{}, fault.Usagef("schedule %q never comes round; check its day and month", cfg.Schedule)
	}
	return times, nil
}

// after is the first time of the timetable that is later than t, or zero if there is none.
func (tt timetable) after(t time.Time) time.Time { return tt.cron.Next(t.In(tt.zone)) }

// keep does one night at a time, so that two never overlap. However many were missed since last, one catches up.
func (tt timetable) keep(ctx context.Context, out console.Console, last time.Time, doNight func() error) {
	for ctx.Err() == nil {
		next := tt.after(last)
		if next.After(time.Now()) {
			out.Logf("The next run is at %s.", next.Format(time.RFC3339))
		} else {
			out.Logf("A run was missed, so one starts now.")
		}
		waitUntil(ctx, next)
		if ctx.Err() != nil {
			break
		}
		if err := doNight(); err != nil {
			out.Logf("The run did not finish: %s", fault.Describe(ctx, err))
		}
		last = time.Now()
	}
	out.Logf("Stopped.")
}

// waitUntil reads the wall clock each minute, because timers and the monotonic clock stand still while a host sleeps.
func waitUntil(ctx context.Context, t time.Time) {
	wallClock := func() time.Time { return time.Now().Round(0) }
	for ctx.Err() == nil && wallClock().Before(t) {
		clock.Sleep(ctx, min(t.Sub(wallClock()), time.Minute))
	}
}
