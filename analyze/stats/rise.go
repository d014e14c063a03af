package stats

import "math"

// Rise is a rise in how often an event happens. It came between the trials at the indexes LastBefore and FirstAfter.
type Rise struct {
	LastBefore int
	FirstAfter int
	Before     Tally
	After      Tally
}

const (
	// riseMargin is how much less likely, as a logarithm, a split may be than the best and still be in the range.
	riseMargin = 3
	// fewestAfterRise is how many events a higher rate needs.
	fewestAfterRise = 3
)

// splits scores each way to split a series of trials in two.
type splits struct {
	// eventsBefore has, for each index, the events before it. It has one entry more than there are trials.
	eventsBefore []int32
}

func (s splits) sides(at int) (before, after Tally) {
	trials := len(s.eventsBefore) - 1
	before = Tally{Events: int(s.eventsBefore[at]), Trials: at}
	after = Tally{Events: int(s.eventsBefore[trials]) - before.Events, Trials: trials - at}
	return before, after
}

// gain is the log-likelihood ratio of a higher rate from an index on, against one rate for all. It is 0 for a fall.
func (s splits) gain(at int) float64 {
	before, after := s.sides(at)
	if before.Trials == 0 || before.Share() >= after.Share() {
		return 0
	}
	_, all := s.sides(0)
	return before.logLikelihood() + after.logLikelihood() - all.logLikelihood()
}

func (t Tally) logLikelihood() float64 {
	if t.Events == 0 || t.Events == t.Trials {
		return 0
	}
	return float64(t.Events)*math.Log(t.Share()) + float64(t.Trials-t.Events)*math.Log(1-t.Share())
}

// FindRise looks for the likeliest single rise in the rate of events. evidence is the log-likelihood ratio that it
// needs.
func FindRise(happened []bool, evidence float64) (rise Rise, found bool) {
	s := splits{eventsBefore: make([]int32, len(happened)+1)}
	for i, event := range happened {
		s.eventsBefore[i+1] = s.eventsBefore[i]
		if event {
			s.eventsBefore[i+1]++
		}
	}
	// The best split is always just before an event that follows none.
	best, bestGain := 0, 0.0
	for at := 1; at < len(happened); at++ {
		if happened[at] && !happened[at-1] && s.gain(at) > bestGain {
			best, bestGain = at, s.gain(at)
		}
	}
	rise.Before, rise.After = s.sides(best)
	if best == 0 || bestGain < evidence || rise.After.Events < fewestAfterRise {
		return Rise{}, false
	}
	likely := func(at int) bool { return s.gain(at) >= bestGain-riseMargin }
	earliest := best
	for earliest > 1 && likely(earliest-1) {
		earliest--
	}
	rise.LastBefore = earliest - 1
	rise.FirstAfter = best
	// The first event or two after the best split may still be the old rate's.
	for at := best + 1; at < len(happened) && int(s.eventsBefore[at]) <= rise.Before.Events+2; at++ {
		if happened[at] && likely(at) {
			rise.FirstAfter = at
		}
	}
	return rise, true
}
