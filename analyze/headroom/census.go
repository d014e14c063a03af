package headroom

import (
	"slices"

	"almanac/data"
)

const (
	bandwidthStage = "sufficient_idle_disk"
	// missingDataReason is given for a node that was dropped for want of metrics, and not of capacity.
	missingDataReason = "no memory_max in node metrics"
	noReason          = "(no reason recorded)"
)

// capacityStages is the stages at which the scheduler drops a node that is too full.
var capacityStages = []string{"sufficient_idle_cpu", "sufficient_idle_memory", "sufficient_free_disk", bandwidthStage}

// tallyCensus counts the scheduler's log. One with limit records or more was cut off.
func tallyCensus(t *data.Traces, limit int) Census {
	census := Census{
		State:     t.Bundle.Census,
		Available: t.Bundle.Census == data.FileRead,
		Detail:    optional(t.Bundle.CensusError),
		Limit:     limit,
	}
	if !census.Available {
		return census
	}
	var stageEvents, guardEvents, unparseable int
	for i := range t.Events {
		switch event := &t.Events[i]; {
		case isStageEvent(event):
			stageEvents++
		case isGuardEvent(event):
			guardEvents++
		case event.Kind == data.EventUnparseable:
			unparseable++
		}
	}
	records := len(t.Events) - unparseable
	census.Records = &records
	census.StageEvents = &stageEvents
	census.GuardEvents = &guardEvents
	census.UnparseableLines = &unparseable
	census.Truncated = new(records >= limit)
	census.Stages = new(tallyStages(t))
	census.sumDrops()
	return census
}

func isStageEvent(event *data.Event) bool {
	return event.Kind == data.EventStage || event.Kind == data.EventAbort
}

// tallyStages counts each stage's events and drops. Drops are stored in the order of their events.
func tallyStages(t *data.Traces) map[string]*Stage {
	stages := map[string]*Stage{}
	drops := t.Drops
	for i := range t.Events {
		event := &t.Events[i]
		if !isStageEvent(event) {
			continue
		}
		stage := stages[event.Subject]
		if stage == nil {
			stage = &Stage{Reasons: map[string]int{}}
			stages[event.Subject] = stage
		}
		stage.Events++
		if event.Kind == data.EventAbort {
			stage.Aborts++
		}
		for len(drops) > 0 && drops[0].Event == event.Index {
			stage.countDrop(&drops[0])
			drops = drops[1:]
		}
	}
	return stages
}

func (s *Stage) countDrop(drop *data.Drop) {
	s.Dropped++
	if drop.Reason != missingDataReason {
		s.ShortageDrops++
	}
	if drop.HasReason {
		s.Reasons[drop.Reason]++
	} else {
		s.Reasons[noReason]++
	}
}

func (c *Census) sumDrops() {
	var capacity, unclassified, bandwidth, missingData int
	for name, stage := range *c.Stages {
		missingData += stage.Dropped - stage.ShortageDrops
		if slices.Contains(capacityStages, name) {
			capacity += stage.ShortageDrops
		} else {
			unclassified += stage.ShortageDrops
		}
		if name == bandwidthStage {
			bandwidth = stage.ShortageDrops
		}
	}
	c.CapacityDrops = &capacity
	c.UnclassifiedDrops = &unclassified
	c.BandwidthDrops = &bandwidth
	c.MissingDataDrops = &missingData
}

// hasStageEvents reports whether the census shows the scheduler at work. If not, no refusal could have been seen.
func (c *Census) hasStageEvents() bool {
	return orZero(c.StageEvents) > 0 && c.CapacityDrops != nil
}
