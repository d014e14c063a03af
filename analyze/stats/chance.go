package stats

import "math"

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}

// logChoose is the logarithm of the number of ways to choose k of n.
func logChoose(n, k int) float64 {
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// Tally is how often something happened in some trials.
type Tally struct {
	Events int
	Trials int
}

// Share is the events for each trial. There must be a trial.
func (t Tally) Share() float64 {
	return float64(t.Events) / float64(t.Trials)
}

// ChanceOfCalm is how likely the last calm trials are to hold none of the events, if the events' rate never changed.
// It allows for a rate that is known from only a few events.
func ChanceOfCalm(all Tally, calm int) float64 {
	return math.Exp(logChoose(all.Trials-calm, all.Events) - logChoose(all.Trials, all.Events))
}

// ChanceOfExcess is how likely one group is to get at least its share of the events, if its rate is the same as that
// of the others. It is Fisher's exact test, to one side.
func ChanceOfExcess(group, others Tally) float64 {
	events := group.Events + others.Events
	ways := logChoose(group.Trials+others.Trials, events)
	chance := 0.0
	for own := group.Events; own <= min(events, group.Trials); own++ {
		chance += math.Exp(logChoose(group.Trials, own) + logChoose(others.Trials, events-own) - ways)
	}
	return min(chance, 1)
}

// ChanceOfCount is how likely count or more independent events are, where expected is the mean. It is Poisson's tail.
func ChanceOfCount(count int, expected float64) float64 {
	if count <= 0 {
		return 1
	}
	if expected == 0 {
		return 0
	}
	fewer := 0.0
	for n := range count {
		fewer += math.Exp(float64(n)*math.Log(expected) - expected - logFactorial(n))
	}
	return max(1-fewer, 0)
}
