package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/flakes"
)

// Trial lists what some changed constants do to the verdicts.
type Trial struct {
	Settings    []string     `json:"settings"`
	Differences []Difference `json:"differences"`
	// Configured has the configured value of each constant that the trial changes.
	Configured []Constant `json:"configured"`
}

// Difference is one verdict under both sets of constants.
type Difference struct {
	Kind       string `json:"kind"`
	Subject    string `json:"subject"`
	Configured string `json:"configured"`
	Tried      string `json:"tried"`
}

// noVerdict stands for a verdict that one of the two records does not have.
const noVerdict = "none"

// NoteTrial lists every verdict in which r differs from the record under the configured constants.
func (r *Record) NoteTrial(settings []string, configured *Record) {
	before := configured.verdicts()
	after := r.verdicts()
	for about := range before {
		after[about] = cmp.Or(after[about], noVerdict)
	}
	var differences []Difference
	for about, tried := range after {
		if was := cmp.Or(before[about], noVerdict); was != tried {
			difference := Difference{Kind: about.kind, Subject: about.subject, Configured: was, Tried: tried}
			differences = append(differences, difference)
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
	r.Trial = &Trial{Settings: settings, Differences: differences}
	tried := r.ListConstants()
	for i, c := range configured.ListConstants() {
		if !slices.Equal(c.Values, tried[i].Values) {
			r.Trial.Configured = append(r.Trial.Configured, c)
		}
	}
}

// question is what a verdict answers.
type question struct {
	kind    string
	subject string
}

// verdicts is every verdict of a record, in words.
type verdicts map[question]string

func (v verdicts) note(kind, subject, verdict string) {
	v[question{kind: kind, subject: subject}] = verdict
}

func (r *Record) verdicts() verdicts {
	all := verdicts{}
	for _, a := range r.Alerts {
		all.note("alert "+string(a.Rule), strings.TrimSpace(a.Subject+" "+a.Detail), string(a.Severity))
	}
	for _, t := range r.Flakes.Tests {
		all.noteTest(t)
	}
	for _, event := range r.Flakes.MassFailures {
		all.note("mass failure", fmt.Sprintf("run %d", event.RunID), "in "+strings.Join(event.Lanes, ", "))
	}
	for _, h := range r.Heads.NotGreen {
		all.note("head not green", h.Event+" "+h.SHA, string(h.Verdict))
	}
	for _, b := range r.Runtime.Budgets {
		all.note("budget", strings.TrimSpace(fmt.Sprint(b.Workflow, " ", b.Job, " ", b.Measure)), string(b.Status))
	}
	all.noteHeadroom(&r.Headroom)
	return all
}

func (v verdicts) noteTest(t *flakes.Test) {
	id := string(t.ID)
	v.note("test state", id, string(t.State))
	if t.Breach {
		v.note("test target", id, string(flakes.Breach))
	} else {
		v.note("test target", id, string(t.Rolling.Status))
	}
	switch {
	case t.Allowlist == nil:
	case t.Allowlist.Blocking:
		v.note("allowlist", id, "blocking")
	default:
		v.note("allowlist", id, "allowed")
	}
}
