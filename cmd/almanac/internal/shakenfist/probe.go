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
	written, lost := p.sampleAll(ctx)
	if written == 0 && lost > 0 {
		return fmt.Errorf("cannot write to %s; check the path and the disk", p.File)
	}
	p.Console.Logf("Wrote %s to %s, and lost %d.", words.Count(written, "line"), p.File, lost)
	return nil
}

// sampleAll polls at fixed intervals. After a poll that overruns it starts counting again, and does not catch up.
func (p *Probe) sampleAll(ctx context.Context) (written, lost int) {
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
		taken.WritesFailed = lost
		if err := appendSynced(p.File, taken.line()); err != nil {
			lost++
		} else {
			written++
		}
		next = next.Add(interval)
		if now := time.Now(); next.Before(now) {
			next = now
		}
	}
	return written, lost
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
