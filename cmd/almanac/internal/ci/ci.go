// Package ci holds the steps that run inside a workflow. Each gathers evidence, asks a rule in
// analyze, and writes the answer as annotations, outputs and a summary.
package ci

import (
	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/gh"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// Connect returns a GitHub client. A step that can do without one calls it only when it has to,
// so that it needs no token otherwise.
type Connect func() (*gh.Client, error)

// Finding is the result of a step that passes unless it finds a fault.
type Finding struct {
	// Title names the step.
	Title  string
	Faults []string
	// AllClear is what to say if there is no fault.
	AllClear string
}

// Report raises an error annotation for each fault, and is violated if there is any.
func (f Finding) Report(step actions.Step) error {
	if len(f.Faults) == 0 {
		step.Printf("%s", f.AllClear)
		step.Summary(md.Text(f.Title + ": " + f.AllClear))
		return nil
	}
	summary := "### " + f.Title + "\n"
	for _, found := range f.Faults {
		step.Annotate(actions.Error, f.Title, "%s", found)
		summary += "\n- " + md.Text(found)
	}
	step.Summary(summary)
	return fault.Violationf("%s found", words.Count(len(f.Faults), "fault"))
}

// asJSON is for values that hold only strings and whole numbers.
func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
