package night

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/config"
)

func timetableOf(t *testing.T, schedule, zone string) timetable {
	t.Helper()
	cfg := config.Default()
	cfg.Schedule = schedule
	cfg.Timezone = zone
	times, err := parseTimetable(cfg)
	cmdtest.Must(t, err)
	return times
}

func TestWhenNightsStart(t *testing.T) {
	// The clock of each case starts at midnight UTC on 1 January 2000, and runs for three days.
	for _, c := range []struct {
		name string
		zone string
		// idle is the time since the last night, and takes is how long each one lasts.
		idle   time.Duration
		takes  time.Duration
		starts []string
	}{
		{name: "on time", zone: "UTC", starts: []string{"Jan 1 03:17", "Jan 2 03:17", "Jan 3 03:17"}},
		{name: "in its own zone", zone: "Asia/Kolkata", starts: []string{"Jan 1 21:47", "Jan 2 21:47", "Jan 3 21:47"}},
		{
			name:   "one catches up for a week",
			zone:   "UTC",
			idle:   7 * cmdtest.Day,
			starts: []string{"Jan 1 00:00", "Jan 1 03:17", "Jan 2 03:17", "Jan 3 03:17"},
		},
		{name: "two never overlap", zone: "UTC", takes: 25 * time.Hour, starts: []string{"Jan 1 03:17", "Jan 3 03:17"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, stop := context.WithTimeout(t.Context(), 3*cmdtest.Day)
				defer stop()
				var starts []string
				night := func() error {
					starts = append(starts, time.Now().UTC().Format("Jan 2 15:04"))
					time.Sleep(c.takes)
					return nil
				}
				quiet := console.Console{Stderr: io.Discard}
				timetableOf(t, "17 3 * * *", c.zone).keep(ctx, quiet, time.Now().Add(-c.idle), night)
				cmdtest.Equal(t, "the starts, in UTC", starts, c.starts)
			})
		})
	}
}

func TestANightThatFailsIsLoggedAndTheNextIsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), cmdtest.Day)
		defer stop()
		var log strings.Builder
		fail := func() error { return errors.New("the disk is full") }
		timetableOf(t, "17 3 * * *", "UTC").keep(ctx, console.Console{Stderr: &log}, time.Unix(0, 0), fail)
		cmdtest.Equal(t, "the log", log.String(), `A run was missed, so one starts now.
The run did not finish: the disk is full
The next run is at 2000-01-01T03:17:00Z.
The run did not finish: the disk is full
The next run is at 2000-01-02T03:17:00Z.
Stopped.
`)
	})
}

func TestAScheduleRefusesToStartOnAMistake(t *testing.T) {
	for _, c := range []struct {
		name   string
		config string
		now    string
		want   string
	}{
		{name: "a fixed clock", now: "2026-11-15", want: "--now would make every night the same"},
		{name: "an unknown zone", config: "timezone = 'Mars/Olympus'", want: "Mars/Olympus"},
		{name: "not cron", config: "schedule = 'nightly'", want: "is not a cron expression"},
		{name: "a zone inside it", config: "schedule = 'TZ='", want: "is not a cron expression"},
		{name: "31 February", config: "schedule = '0 0 31 2 *'", want: "never comes round"},
		{name: "no remote to publish to", config: publishing, want: "no git remote is given"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.NewWorld()))
			s.Write("almanac.toml", c.config)
			s.WS.Flags.Now = c.now
			cmdtest.FailsAs(t, Schedule(t.Context(), s.WS, Limits{}), fault.ErrUsage, c.want)
		})
	}
}

// stopAt cancels a context once a line with some text has been logged.
type stopAt struct {
	text string
	stop context.CancelFunc
	log  strings.Builder
}

func (s *stopAt) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.text) {
		s.stop()
	}
	return s.log.Write(line)
}

func TestARestartRepeatsNoNight(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.NewWorld())
	hub.Now = time.Now()
	s := cmdtest.NewSandbox(t, hub)
	s.WS.Flags.Now = ""
	s.Configure("schedule = '@every 24h'")
	untilItWaits := func() string {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		stderr := &stopAt{text: "The next run is at", stop: stop}
		s.WS.Stderr = stderr
		cmdtest.Must(t, Schedule(ctx, s.WS, Limits{}))
		return stderr.log.String()
	}
	cmdtest.Contains(t, untilItWaits(), "A run was missed", "Harvested acme/widgets")
	cmdtest.Lacks(t, untilItWaits(), "A run was missed", "Harvested")
}
