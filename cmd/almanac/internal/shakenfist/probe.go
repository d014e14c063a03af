package shakenfist

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/words"
	"almanac/render/actions"
)

// DefaultProbeInterval is the time between a probe's polls.
const DefaultProbeInterval = 15 * time.Second

// Probe samples a cluster into a headroom series.
type Probe struct {
	Cluster *Cluster
	Console console.Console
	// File is appended to.
	File string
	// Limit is how long to go on for.
	Limit time.Duration
	// Interval is DefaultProbeInterval unless it is positive.
	Interval time.Duration
}

// Run samples until the time is up or ctx ends. It fails only if it could write nothing at all.
func (p *Probe) Run(ctx context.Context) error {
	if p.Limit <= 0 {
		return fault.Usagef("give --max-seconds, so that the probe ends even if nothing stops it")
	}
	if err := os.MkdirAll(filepath.Dir(p.File), 0o755); err != nil {
		return err
	}
	count := p.sampleAll(ctx)
	if count.written == 0 && count.lost > 0 {
		return fmt.Errorf("cannot write to %s; check the path and the disk", p.File)
	}
	p.Console.Logf("Wrote %s to %s, and lost %d.", words.Count(count.written, "line"), p.File, count.lost)
	if count.answered == 0 && count.lastError != "" {
		p.Console.Step().Annotate(actions.Warning, InstrumentTitle,
			"Every poll failed, so the series has no sample. The last said: %s", count.lastError)
	}
	return nil
}

// pollCount is how a probe's polls went.
type pollCount struct {
	// written and lost count the lines that could and could not be written.
	written int
	lost    int
	// answered counts the polls that gave a sample, and lastError is from the last that did not.
	answered  int
	lastError string
}

// sampleAll polls at fixed intervals. After a poll that overruns it starts counting again, and does not catch up.
func (p *Probe) sampleAll(ctx context.Context) pollCount {
	var count pollCount
	interval := p.Interval
	if interval <= 0 {
		interval = DefaultProbeInterval
	}
	next := time.Now()
	end := next.Add(p.Limit)
	for next.Before(end) {
		clock.Sleep(ctx, time.Until(next))
		taken := p.Cluster.poll(ctx)
		if ctx.Err() != nil { // the poll was cut short, which is no fault of the cluster's
			break
		}
		if taken.Error == "" {
			count.answered++
		} else {
			count.lastError = taken.Error
		}
		taken.WritesFailed = count.lost
		if err := appendSynced(p.File, taken.line()); err != nil {
			count.lost++
		} else {
			count.written++
		}
		next = next.Add(interval)
		if now := time.Now(); next.Before(now) {
			next = now
		}
	}
	return count
}

// appendSynced puts each line on the disk at once, as the job may be killed at any moment.
func appendSynced(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Sync(), file.Close())
}
