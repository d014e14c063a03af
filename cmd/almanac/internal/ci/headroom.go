package ci

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/cmd/almanac/internal/cluster"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// InstrumentTitle is the title of a warning that the instrument, not the cluster, is at fault.
const InstrumentTitle = "CI headroom: instrument fault"

// Headroom judges the series of the running job.
type Headroom struct {
	Config                      *config.Headroom
	Step                        actions.Step
	Series, Census, Waits, JSON string // paths; all but Series may be empty
	Label                       string
	annotations                 int
}

// Run is violated if the cluster gates. Every other fault is a warning.
func (h *Headroom) Run() error {
	r := bundle.NewReader(0, 0)
	for _, file := range [][2]string{{bundle.SeriesFile, h.Series}, {bundle.CensusFile, h.Census}, {bundle.WaitsFile, h.Waits}} {
		if file[1] != "" {
			r.Member(file[0], func() (io.ReadCloser, error) { return os.Open(file[1]) })
		}
	}
	r.Bundle.Label = clean.Name(h.Label)
	s := headroom.Measure(&r.Traces, h.Config.CensusLimit)
	s.Series.Path, s.Census.Path = h.Series, h.Census
	s.Judge(h.Config)
	if h.JSON != "" {
		var record bytes.Buffer
		if err := cmp.Or(analyze.WriteJSON(&record, s, true), os.WriteFile(h.JSON, record.Bytes(), 0o644)); err != nil {
			h.warn(InstrumentTitle, "The record was not written: %v", err)
		}
	}
	h.annotate(s)
	bullets := append(describe(s, headroom.MeasureWaits(&r.Traces)), "Annotations raised: "+fmt.Sprint(h.annotations))
	title, summary := "CI headroom band verdict", ""
	if s.Label != nil {
		title += " -- " + *s.Label
	}
	h.Step.Printf("%s", title)
	for _, bullet := range bullets {
		h.Step.Printf("  %s", bullet)
		summary += "\n* " + md.Text(bullet)
	}
	h.Step.Summary("### " + md.Text(title) + "\n" + summary)
	if err := h.Step.Output("band", *cmp.Or(s.Verdict.Band, new("")), "gates", fmt.Sprint(s.Verdict.Gates)); err != nil {
		h.warn(InstrumentTitle, "The outputs were not written: %v", err)
	}
	if s.Verdict.Gates {
		return Violation("the cluster is oversubscribed: its p90 is %.3f, above %g", *s.Verdict.P90, s.Verdict.BandUpper)
	}
	return nil
}

func (h *Headroom) warn(title, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if h.Label != "" {
		message += " (" + h.Label + ")"
	}
	h.Step.Annotate(actions.Warning, title, "%s", message)
	h.annotations++
}

func (h *Headroom) annotate(s *headroom.Summary) {
	v := &s.Verdict
	switch {
	case s.Series.ReadError != nil:
		h.warn(InstrumentTitle, "The series cannot be read: %s", *s.Series.ReadError)
	case v.Band == nil:
		h.warn(InstrumentTitle, "The series has no sample with a cluster CPU fraction, so there is no verdict")
	case !v.Is(headroom.WithinBand):
		h.warn("CI headroom: cluster "+*v.Band, "The cluster-wide p90 is %.3f, outside the band of %g to %g", *v.P90, v.BandLower, v.BandUpper)
	}
	if s.Census.Detail != nil {
		h.warn(InstrumentTitle, "The census is %s: %s", s.Census.State, *s.Census.Detail)
	}
	if v.Is(headroom.AboveBand) {
		h.warn("CI headroom: per-node maximum above band", "The fullest node's p90 is %.3f, above %g", *v.PerNodeP90, v.PerNodeBandUpper)
	}
	if v.RefusalWarning != nil && *v.RefusalWarning {
		h.warn("CI headroom: capacity-stage refusals observed", "%s at capacity stages: a sign of estimator drift, not of a small cloud", words.Count(*s.Census.CapacityDrops, "drop"))
	}
}

func describe(s *headroom.Summary, waits headroom.Waits) []string {
	v := &s.Verdict
	banded := func(p90 *float64, band *string) string {
		if p90 == nil {
			return "NO VERDICT"
		}
		return fmt.Sprintf("%.3f, %s", *p90, *band)
	}
	refusals := "UNKNOWN"
	if v.RefusalWarning != nil {
		refusals = map[bool]string{true: "YES", false: "no"}[*v.RefusalWarning] + ", with " + words.Count(*s.Census.CapacityDrops, "capacity-stage drop")
	}
	bullets := []string{"Cluster-wide p90: " + banded(v.P90, v.Band), "Per-node maximum p90: " + banded(v.PerNodeP90, v.PerNodeBand), "Refusal warning: " + refusals}
	if s.Guard.Denials != nil {
		bullets = append(bullets, fmt.Sprint("Guard denials: ", *s.Guard.Denials))
	}
	if waits.Available {
		bullets = append(bullets, fmt.Sprintf("Capacity waits: %d (%d informed, %d degraded), %s in all; the longest was %s, in %s", *waits.Count, *waits.Informed, *waits.Degraded,
			words.Duration(*waits.Seconds), words.Duration(*cmp.Or(waits.Longest, new(0.0))), *cmp.Or(waits.LongestTest, new("an unnamed test"))))
	} else if waits.State != data.NotRequested {
		bullets = append(bullets, "Capacity waits: the file is "+string(waits.State))
	}
	if v.Gates {
		bullets = append(bullets, "Gate: fails, with exit status 3")
	} else if v.Is(headroom.Oversubscribed) {
		bullets = append(bullets, "Gate: WITHHELD, as "+strings.Join(v.GateWithheld, "; "))
	}
	return bullets
}

// Topology waits for a cluster to meet the structural minimum. A cluster that cannot be read fails too.
func Topology(ctx context.Context, c *cluster.Client, want *config.Minimum, patience, interval time.Duration, step actions.Step) error {
	for deadline := time.Now().Add(patience); ; {
		faults, single := checkTopology(ctx, c, want)
		if len(faults) == 0 || time.Now().Add(interval).After(deadline) || ctx.Err() != nil {
			allClear := "The cluster meets the structural minimum."
			if single {
				allClear = "One machine holds every role, so the structural minimum does not apply."
			}
			return report(step, "almanac ci topology", faults, allClear)
		}
		step.Printf("Not yet: %s", strings.Join(faults, "; "))
		cluster.Sleep(ctx, interval)
	}
}

// checkTopology reads a poll just as the harvest reads it later.
func checkTopology(ctx context.Context, c *cluster.Client, want *config.Minimum) (faults []string, single bool) {
	line, r := c.Poll(ctx).Line(), bundle.NewReader(0, 0)
	r.Member(bundle.SeriesFile, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(line)), nil })
	structure := headroom.JudgeStructure(&r.Traces, want)
	if structure == nil {
		return []string{"the cluster cannot be read: " + cmp.Or(append(r.Samples, data.Sample{})[0].Error, "its reply is not in the expected form")}, false
	}
	for _, unmet := range structure.Unmet {
		faults = append(faults, unmet.Message)
	}
	return faults, structure.SingleMachine
}
