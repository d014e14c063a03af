package headroom

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/collect"
)

// What stands in for a name that an event lacks.
const (
	noStage          = "(no failing_stage recorded)"
	noNamespace      = "(no namespace recorded)"
	noDimensions     = "(no dimensions recorded)"
	unnamedDimension = "(unnamed dimension)"
)

const demandDimension = "demand"

var (
	knownStages     = []string{"node", "cluster", "claim", noStage}
	knownDimensions = []string{"cpus", "memory_mb", "disk_gb", demandDimension, unnamedDimension}
)

func isGuardEvent(event *data.Event) bool {
	return event.Kind == data.EventDenial || event.Kind == data.EventClaim || event.Kind == data.EventForcedWrite
}

// tallyGuard counts the capacity guard's events. Dimensions are stored in the order of their events.
func tallyGuard(t *data.Traces) Guard {
	if t.Bundle.Census == data.NotRequested {
		return Guard{State: GuardNoCensus}
	}
	if t.Bundle.Census != data.FileRead {
		return Guard{State: GuardCensusUnavailable}
	}
	guard := newGuard()
	dimensions := t.Dimensions
	for i := range t.Events {
		event := &t.Events[i]
		own := 0
		for own < len(dimensions) && dimensions[own].Event == event.Index {
			own++
		}
		switch event.Kind {
		case data.EventDenial:
			guard.countDenial(event, dimensions[:own])
		case data.EventClaim:
			guard.countClaim(event, dimensions[:own])
		case data.EventForcedWrite:
			guard.countForcedWrite(event, dimensions[:own])
		default: // not the guard's
		}
		dimensions = dimensions[own:]
	}
	if *guard.Denials+*guard.Claims+*guard.ForcedWrites == 0 {
		return Guard{State: GuardNotCollected}
	}
	guard.UnrecognisedStages = namesBesides(knownStages, guard.Stages, guard.ForcedWriteStages)
	guard.UnrecognisedDimensions = namesBesides(
		knownDimensions, guard.Exceeded, guard.ClaimExceeded, guard.ForcedWriteExceeded)
	return guard
}

func newGuard() Guard {
	return Guard{
		State:        GuardCollected,
		Denials:      new(0),
		Claims:       new(0),
		ForcedWrites: new(0),
		GuardDetail: &GuardDetail{
			Stages:               map[string]int{},
			Exceeded:             map[string]int{},
			SoleExceedance:       map[string]int{},
			StageDimensions:      map[string]map[string]int{},
			Shortfalls:           map[string]float64{},
			ClaimNamespaces:      map[string]int{},
			ClaimExceeded:        map[string]int{},
			ClaimShortfalls:      map[string]float64{},
			ForcedWriteMalformed: new(0),
			ForcedWriteStages:    map[string]int{},
			ForcedWriteExceeded:  map[string]int{},
		},
	}
}

func (g *Guard) countDenial(event *data.Event, dimensions []data.Dimension) {
	stage := cmp.Or(event.Subject, noStage)
	*g.Denials++
	g.Stages[stage]++
	if event.Unenforced {
		g.Unenforced++
	}
	if event.Malformed {
		g.Malformed++
		return
	}
	if len(dimensions) == 0 {
		g.EmptyDimensions++
	}
	if g.StageDimensions[stage] == nil {
		g.StageDimensions[stage] = map[string]int{}
	}
	exceeded := exceededNames(dimensions)
	countEach(g.Exceeded, exceeded)
	countEach(g.StageDimensions[stage], exceeded)
	switch len(exceeded) {
	case 0:
		g.NothingExceeded++
		g.StageDimensions[stage][noDimensions]++
	case 1:
		g.SoleExceedance[exceeded[0]]++
	}
	keepLargestShortfalls(g.Shortfalls, dimensions)
	g.splitDemand(dimensions)
}

// splitDemand tells the denials that the measured load caused alone from those that needed the estimate too.
func (g *Guard) splitDemand(dimensions []data.Dimension) {
	for i := range dimensions {
		d := &dimensions[i]
		if !d.Exceeded || d.Name != demandDimension {
			continue
		}
		switch {
		case d.Load == nil || d.ExpectedDemand == nil || d.Limit == nil:
			g.DemandUnsplit++
		case *d.Load > *d.Limit:
			g.DemandMeasuredAlone++
		default:
			g.DemandEstimateTipped++
		}
	}
}

func (g *Guard) countClaim(event *data.Event, dimensions []data.Dimension) {
	*g.Claims++
	if event.Malformed {
		g.ClaimMalformed++
	}
	g.ClaimNamespaces[cmp.Or(event.Subject, noNamespace)]++
	countEach(g.ClaimExceeded, exceededNames(dimensions))
	keepLargestShortfalls(g.ClaimShortfalls, dimensions)
}

func (g *Guard) countForcedWrite(event *data.Event, dimensions []data.Dimension) {
	*g.ForcedWrites++
	if event.Malformed {
		*g.ForcedWriteMalformed++
	}
	g.ForcedWriteStages[cmp.Or(event.Subject, noStage)]++
	countEach(g.ForcedWriteExceeded, exceededNames(dimensions))
}

// exceededNames lists each exceeded dimension of one event once.
func exceededNames(dimensions []data.Dimension) []string {
	var names []string
	for i := range dimensions {
		name := cmp.Or(dimensions[i].Name, unnamedDimension)
		if dimensions[i].Exceeded && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func countEach(counts map[string]int, names []string) {
	for _, name := range names {
		counts[name]++
	}
}

// keepLargestShortfalls raises each exceeded dimension's entry to its shortfall, which may be negative.
func keepLargestShortfalls(largest map[string]float64, dimensions []data.Dimension) {
	for i := range dimensions {
		d := &dimensions[i]
		if !d.Exceeded || d.Shortfall == nil {
			continue
		}
		name := cmp.Or(d.Name, unnamedDimension)
		if before, found := largest[name]; !found || *d.Shortfall > before {
			largest[name] = *d.Shortfall
		}
	}
}

// namesBesides lists, in order, the names in some tallies that are not among the known ones.
func namesBesides(known []string, tallies ...map[string]int) []string {
	others := map[string]bool{}
	for _, tally := range tallies {
		for name := range tally {
			if !slices.Contains(known, name) {
				others[name] = true
			}
		}
	}
	return collect.SortedKeys(others)
}
