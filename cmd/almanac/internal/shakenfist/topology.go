package shakenfist

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"almanac/analyze/headroom"
	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/clock"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/config"
	"almanac/render/actions"
)

// shortestInterval keeps an interval of zero from flooding the cluster.
const shortestInterval = 10 * time.Millisecond

// Topology waits for a cluster to meet the structural minimum.
type Topology struct {
	Cluster *Cluster
	Minimum *config.Minimum
	Step    actions.Step
	// Patience is how long to wait, and Interval the time between tries.
	Patience time.Duration
	Interval time.Duration
}

// Run is violated by a cluster that stays too small, and by one that cannot be read.
func (t *Topology) Run(ctx context.Context) error {
	interval := max(t.Interval, shortestInterval)
	deadline := time.Now().Add(t.Patience)
	for {
		finding := t.check(ctx)
		outOfTime := time.Now().Add(interval).After(deadline) || ctx.Err() != nil
		if len(finding.Faults) == 0 || outOfTime {
			return finding.Report(t.Step)
		}
		t.Step.Printf("Not yet: %s", strings.Join(finding.Faults, "; "))
		clock.Sleep(ctx, interval)
	}
}

// check reads a poll just as the harvest will read it later, so that the two cannot disagree.
func (t *Topology) check(ctx context.Context) ci.Finding {
	line := t.Cluster.poll(ctx).line()
	reader := bundle.NewReader(0, 0)
	reader.Member(bundle.SeriesFile, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(line)), nil })

	finding := ci.Finding{Title: "almanac ci topology", AllClear: "The cluster meets the structural minimum."}
	structure := headroom.JudgeStructure(&reader.Traces, t.Minimum)
	if structure == nil {
		finding.Faults = []string{"the cluster cannot be read: " + whyUnread(reader)}
		return finding
	}
	for _, unmet := range structure.Unmet {
		finding.Faults = append(finding.Faults, unmet.Message)
	}
	if structure.SingleMachine {
		finding.AllClear = "One machine holds every role, so the structural minimum does not apply."
	}
	return finding
}

func whyUnread(reader *bundle.Reader) string {
	if len(reader.Samples) > 0 && reader.Samples[0].Error != "" {
		return reader.Samples[0].Error
	}
	return "its reply is not in the expected form"
}
