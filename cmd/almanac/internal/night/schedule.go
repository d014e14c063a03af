package night

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
)

// Schedule does a night at each time that the configuration gives, until ctx ends.
// A night that fails is logged, and the next one is still done. Only the failure of the one that ctx ends is returned.
func Schedule(ctx context.Context, ws *workspace.Workspace, limits Limits) error {
	if ws.Flags.Now != "" {
		return fault.Usagef("--now would make every night the same; leave it out")
	}
	options := Options{Limits: limits}
	if _, _, err := prepare(ctx, ws, options); err != nil {
		return err
	}
	times, err := parseTimetable(ws.Config)
	if err != nil {
		return err
	}
	var lastFailure error
	times.keep(ctx, ws.Console, lastNight(ws), func() error {
		err := Run(ctx, ws, options)
		if ctx.Err() != nil && fault.StandsDespite(err) {
			lastFailure = err
			return nil
		}
		if ctx.Err() == nil && (err == nil || errors.Is(err, fault.ErrResumable)) {
			return errors.Join(err, noteNight(ws))
		}
		return err
	})
	return lastFailure
}

// lastNightFile is in the store's folder, and holds the time at which a scheduled night last ran to its end.
// The store's own time of harvest will not do: a night that was cut short sets it too, and so does a harvest by hand.
const lastNightFile = ".last-scheduled-night"

// lastNight is long ago if there has been none, so that one is due.
func lastNight(ws *workspace.Workspace) time.Time {
	text, _ := os.ReadFile(filepath.Join(ws.Flags.Store, lastNightFile)) // with no file, there is nothing to parse
	last, err := time.Parse(time.RFC3339, string(text))
	if err != nil || last.After(time.Now()) {
		return time.Unix(0, 0)
	}
	return last
}

func noteNight(ws *workspace.Workspace) error {
	now := time.Now().UTC().Format(time.RFC3339)
	return os.WriteFile(filepath.Join(ws.Flags.Store, lastNightFile), []byte(now), 0o644)
}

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
