package headroom

import (
	"cmp"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
)

const (
	bandwidthStage    = "sufficient_idle_disk"
	missingDataReason = "no memory_max in node metrics"
	noStage           = "(no failing_stage recorded)"
	unnamedDimension  = "(unnamed dimension)"
)

var (
	capacityStages  = []string{"sufficient_idle_cpu", "sufficient_idle_memory", "sufficient_free_disk", bandwidthStage}
	knownStages     = []string{"node", "cluster", "claim", noStage}
	knownDimensions = []string{"cpus", "memory_mb", "disk_gb", "demand", unnamedDimension}
)

func tallyCensus(t *data.Traces, limit int) (Census, Guard) {
	c := Census{State: t.Bundle.Census, Available: t.Bundle.Census == data.FileRead, Detail: optional(t.Bundle.CensusError), Limit: limit}
	if c.State == data.NotRequested {
		return c, Guard{State: "no_census"}
	} else if !c.Available {
		return c, Guard{State: "census_unavailable"}
	}
	stages, guard := map[string]*Stage{}, newGuard()
	var stageEvents, guardEvents, unparseable int
	drops, dimensions := t.Drops, t.Dimensions
	for i := range t.Events {
		switch e := &t.Events[i]; e.Kind {
		case data.EventStage, data.EventAbort:
			stageEvents++
			stage := stages[e.Subject]
			if stage == nil {
				stage = &Stage{Reasons: map[string]int{}}
				stages[e.Subject] = stage
			}
			stage.Events++
			stage.Aborts += stats.One(e.Kind == data.EventAbort)
			for ; len(drops) > 0 && drops[0].Event == e.Index; drops = drops[1:] {
				stage.count(&drops[0])
			}
		case data.EventDenial, data.EventClaim, data.EventForcedWrite:
			guardEvents++
			own := 0
			for own < len(dimensions) && dimensions[own].Event == e.Index {
				own++
			}
			guard.count(e, dimensions[:own])
			dimensions = dimensions[own:]
		case data.EventUnparseable:
			unparseable++
		}
	}
	records := len(t.Events) - unparseable
	c.Records, c.StageEvents, c.GuardEvents, c.UnparseableLines = &records, &stageEvents, &guardEvents, &unparseable
	c.Truncated, c.Stages = new(records >= limit), &stages
	c.sumDrops()
	if guardEvents == 0 {
		return c, Guard{State: "not_collected"}
	}
	guard.findUnrecognised()
	return c, guard
}

func (s *Stage) count(d *data.Drop) {
	s.Dropped++
	s.ShortageDrops += stats.One(d.Reason != missingDataReason)
	if d.HasReason {
		s.Reasons[d.Reason]++
	} else {
		s.Reasons["(no reason recorded)"]++
	}
}

func (c *Census) sumDrops() {
	var capacity, other, bandwidth, missing int
	for name, stage := range *c.Stages {
		missing += stage.Dropped - stage.ShortageDrops
		if !slices.Contains(capacityStages, name) {
			other += stage.ShortageDrops
		} else if capacity += stage.ShortageDrops; name == bandwidthStage {
			bandwidth = stage.ShortageDrops
		}
	}
	c.CapacityDrops, c.UnclassifiedDrops, c.BandwidthDrops, c.MissingDataDrops = &capacity, &other, &bandwidth, &missing
}

func newGuard() Guard {
	return Guard{"collected", new(0), new(0), new(0), &GuardDetail{
		Stages: map[string]int{}, Exceeded: map[string]int{}, SoleExceedance: map[string]int{},
		StageDimensions: map[string]map[string]int{}, Shortfalls: map[string]float64{},
		ClaimNamespaces: map[string]int{}, ClaimExceeded: map[string]int{}, ClaimShortfalls: map[string]float64{},
		ForcedWriteMalformed: new(0), ForcedWriteStages: map[string]int{}, ForcedWriteExceeded: map[string]int{},
	}}
}

func (g *Guard) count(e *data.Event, dimensions []data.Dimension) {
	switch e.Kind {
	case data.EventClaim:
		*g.Claims++
		g.ClaimMalformed += stats.One(e.Malformed)
		g.ClaimNamespaces[cmp.Or(e.Subject, "(no namespace recorded)")]++
		countExceeded(dimensions, g.ClaimExceeded, g.ClaimShortfalls)
	case data.EventForcedWrite:
		*g.ForcedWrites++
		*g.ForcedWriteMalformed += stats.One(e.Malformed)
		g.ForcedWriteStages[cmp.Or(e.Subject, noStage)]++
		countExceeded(dimensions, g.ForcedWriteExceeded, nil)
	default:
		g.countDenial(e, dimensions)
	}
}

// countExceeded counts each exceeded name once, and returns those names.
func countExceeded(dimensions []data.Dimension, counts map[string]int, shortfalls map[string]float64) []string {
	var names []string
	for i := range dimensions {
		d := &dimensions[i]
		if !d.Exceeded {
			continue
		}
		name := cmp.Or(d.Name, unnamedDimension)
		if !slices.Contains(names, name) {
			names = append(names, name)
			counts[name]++
		}
		if largest, found := shortfalls[name]; shortfalls != nil && d.Shortfall != nil && (!found || *d.Shortfall > largest) {
			shortfalls[name] = *d.Shortfall
		}
	}
	return names
}

func (g *Guard) countDenial(e *data.Event, dimensions []data.Dimension) {
	stage := cmp.Or(e.Subject, noStage)
	*g.Denials++
	g.Stages[stage]++
	g.Unenforced += stats.One(e.Unenforced)
	if e.Malformed {
		g.Malformed++
		return
	}
	g.EmptyDimensions += stats.One(len(dimensions) == 0)
	names := countExceeded(dimensions, g.Exceeded, g.Shortfalls)
	switch len(names) {
	case 0:
		g.NothingExceeded++
		names = []string{"(no dimensions recorded)"}
	case 1:
		g.SoleExceedance[names[0]]++
	}
	if g.StageDimensions[stage] == nil {
		g.StageDimensions[stage] = map[string]int{}
	}
	for _, name := range names {
		g.StageDimensions[stage][name]++
	}
	for i := range dimensions {
		switch d := &dimensions[i]; {
		case !d.Exceeded || d.Name != "demand":
		case d.Load == nil || d.ExpectedDemand == nil || d.Limit == nil:
			g.DemandUnsplit++
		case *d.Load > *d.Limit:
			g.DemandMeasuredAlone++
		default:
			g.DemandEstimateTipped++
		}
	}
}

func (g *Guard) findUnrecognised() {
	others := func(known []string, tallies ...map[string]int) []string {
		names := map[string]bool{}
		for _, tally := range tallies {
			for name := range tally {
				if !slices.Contains(known, name) {
					names[name] = true
				}
			}
		}
		return collect.SortedKeys(names)
	}
	g.UnrecognisedStages = others(knownStages, g.Stages, g.ForcedWriteStages)
	g.UnrecognisedDimensions = others(knownDimensions, g.Exceeded, g.ClaimExceeded, g.ForcedWriteExceeded)
}

// Waits summarises the times that tests waited for capacity. Its figures are nil unless the file was read.
type Waits struct {
	State          data.FileState `json:"state"`
	Available      bool           `json:"available"`
	Count          *int           `json:"count"`
	MalformedLines *int           `json:"malformed_lines"`
	Seconds        *float64       `json:"seconds_waited_total"`
	Longest        *float64       `json:"longest_wait_seconds"`
	LongestTest    *string        `json:"longest_wait_test"`
	Informed       *int           `json:"informed_waits"`
	Degraded       *int           `json:"degraded_waits"`
	Other          *int           `json:"other_waits"`
}

// MeasureWaits summarises a bundle's waits.
func MeasureWaits(t *data.Traces) Waits {
	w := Waits{State: t.Bundle.Waits, Available: t.Bundle.Waits == data.FileRead}
	if w.Available || w.State == data.Unparseable {
		w.MalformedLines = new(int(t.Bundle.MalformedWaits))
	}
	if !w.Available {
		return w
	}
	modes := map[string]int{}
	w.Count, w.Seconds = new(len(t.Waits)), new(0.0)
	for _, wait := range t.Waits {
		modes[wait.Mode]++
		*w.Seconds += orZero(wait.Seconds)
		if wait.Seconds != nil && (w.Longest == nil || *wait.Seconds > *w.Longest) {
			w.Longest, w.LongestTest = new(*wait.Seconds), optional(wait.Test)
		}
	}
	w.Informed, w.Degraded, w.Other = new(modes["informed"]), new(modes["degraded"]), new(len(t.Waits)-modes["informed"]-modes["degraded"])
	return w
}
