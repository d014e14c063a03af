package main

import (
	"context"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

func (a *app) scheduleCommand() *cobra.Command {
	var limits budgetFlags
	c := &cobra.Command{
		Use: "schedule", Short: "Do `run` on a cron schedule, on a host of your own", Args: arguments(0, 0),
		Long:    "Do `run` at the times that schedule and timezone in the configuration give, until SIGTERM or Ctrl-C.\nA night that was missed is caught up at the start, and one that fails is logged.",
		Example: "  almanac schedule --config /etc/almanac.toml --store /var/lib/almanac/store --out /var/www/ci",
		RunE: func(c *cobra.Command, _ []string) error {
			if a.nowFlag != "" {
				return usagef("--now would make every night the same; leave it out")
			}
			n, err := a.prepareNight(c.Context(), limits, "")
			if err != nil {
				return err
			}
			schedule, zone, err := parseSchedule(n.cfg)
			if err != nil {
				return err
			}
			var last utc.Time
			_ = a.reading(func(store *data.Store) error { // with no store, a night is due
				last = store.Repo(n.client.Repo()).Harvested
				return nil
			})
			a.keepSchedule(c.Context(), schedule, last.UTC().In(zone), func() error { return a.runNight(c.Context(), limits, "") })
			return nil
		},
	}
	limits.add(c.Flags())
	return c
}

func parseSchedule(cfg *config.Config) (cron.Schedule, *time.Location, error) {
	zone, err := time.LoadLocation(cfg.Timezone)
	if err != nil {
		return nil, nil, usagef("timezone %q is not known; write it like Europe/Berlin or UTC", cfg.Timezone)
	}
	// With its own prefix, the parser never takes the expression for one, on which it can panic.
	schedule, err := cron.ParseStandard("CRON_TZ=" + zone.String() + " " + cfg.Schedule)
	if err != nil {
		return nil, nil, usagef(`schedule %q is not a cron expression like "17 3 * * *": %w`, cfg.Schedule, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, nil, usagef("schedule %q never comes round; check its day and month", cfg.Schedule)
	}
	return schedule, zone, nil
}

// keepSchedule does one night at a time, so they never overlap. last is the previous one, in the schedule's zone.
func (a *app) keepSchedule(ctx context.Context, schedule cron.Schedule, last time.Time, night func() error) {
	for next := schedule.Next(last); ctx.Err() == nil; next = schedule.Next(time.Now().In(last.Location())) {
		if next.After(time.Now()) {
			a.logf("The next run is at %s.", next.Format(time.RFC3339))
		} else {
			a.logf("A run was missed, so one starts now.")
		}
		// A timer stands still while the host sleeps, so the clock is read again each minute.
		for ctx.Err() == nil && time.Now().Round(0).Before(next) {
			select {
			case <-ctx.Done():
			case <-time.After(min(time.Until(next), time.Minute)):
			}
		}
		if ctx.Err() != nil {
			break
		}
		if err := night(); err != nil {
			a.logf("The run did not finish: %s", describe(ctx, err))
		}
	}
	a.logf("Stopped.")
}
