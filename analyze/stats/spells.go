package stats

import "math"

// Spell is a stretch of trials in which an event was common. It begins and ends with an event.
type Spell struct {
	First int
	Last  int
	Tally
}

// FindSpells finds the stretches, oldest first, that a high rate of events explains better than the usual one.
// It is Page's cumulative sum. The spells are only candidates: a lone event is one too.
// usual must lie between 0 and 1, and be neither.
func FindSpells(happened []bool, usual float64) []Spell {
	const (
		// The high rate is this many times the usual one, and at least leastHigh, but at most half way to 1.
		timesUsual = 4
		leastHigh  = 0.25
		// recovery is the evidence for the usual rate, as a log-likelihood ratio, that ends a spell.
		recovery = 7
	)
	high := min(max(timesUsual*usual, leastHigh), (1+usual)/2)
	forEvent := math.Log(high / usual)
	forCalm := math.Log((1 - high) / (1 - usual))

	var spells []Spell
	for first := 0; first < len(happened); first++ {
		if !happened[first] {
			continue
		}
		spell := Spell{First: first}
		var evidence, peak float64
		events := 0
		for i := first; i < len(happened) && evidence >= max(peak-recovery, 0); i++ {
			if !happened[i] {
				evidence += forCalm
				continue
			}
			events++
			evidence += forEvent
			if evidence > peak {
				peak = evidence
				spell.Last = i
				spell.Tally = Tally{Events: events, Trials: i - first + 1}
			}
		}
		spells = append(spells, spell)
		first = spell.Last
	}
	return spells
}

// Plus is the trials of both.
func (t Tally) Plus(other Tally) Tally {
	return Tally{Events: t.Events + other.Events, Trials: t.Trials + other.Trials}
}

// Minus is the trials that are not among a part of them.
func (t Tally) Minus(part Tally) Tally {
	return Tally{Events: t.Events - part.Events, Trials: t.Trials - part.Trials}
}

// PercentileIsOver reports whether a percentile of some values is over a limit, given how many of the values are.
func PercentileIsOver(over Tally, percent int) bool {
	return over.Trials > 0 && over.Trials-over.Events <= rank(over.Trials, percent)
}
