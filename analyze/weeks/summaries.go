package weeks

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/go-json-experiment/json"

	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// This file judges the weeks that lie before a view's history, a block of them at a time. A block's figures depend on
// nothing but its basis, so a summary with the same basis stands in for its rows, which then need not be at hand.

const (
	// blockLength is how much is judged together. It bounds the memory that years of history take, and gives the rules
	// that learn from other runs enough to go by.
	blockLength = 8 * history.Week
	// rulesVersion goes up when a change to any rule can change a Week.
	rulesVersion = 1
)

// BlockStart is the Monday from which Follow reads the runs' outlines, for a history that begins at a time.
func BlockStart(t utc.Time) utc.Time {
	return t - (t+blockLength-firstMonday)%blockLength
}

// Summary is the weeks of one block.
type Summary struct {
	// Basis is a hash of all that they were made from. It is "" if that is not known.
	Basis string `json:"basis"`
	// Weeks are Partial only if some of their runs lack jobs.
	Weeks []Week `json:"weeks"`
}

// Memory is what earlier reports left of the old weeks. With the zero value, every week is read.
type Memory struct {
	Summaries []Summary
	// Fingerprint changes whenever the source's rows of a span may, pull requests aside.
	Fingerprint func(utc.Span) string
	// Build tells this program from any other whose rules may differ.
	Build string
}

// EncodeSummaries writes summaries as they are stored.
func EncodeSummaries(summaries []Summary) ([]byte, error) {
	return json.Marshal(summaries, json.Deterministic(true))
}

// DecodeSummaries gives none for a text that it cannot read, as all can be made again.
func DecodeSummaries(text []byte) []Summary {
	var summaries []Summary
	if err := json.Unmarshal(text, &summaries); err != nil {
		return nil
	}
	return summaries
}

// basis is all that the weeks of a block depend on.
type basis struct {
	Rules  int
	Build  string
	Prices string
	// Shape is an empty week, so that no summary is used which lacks a figure.
	Shape     Week
	Constants config.Constants
	Selection string
	Filter    history.Filter
	State     data.State
	Span      utc.Span
	Rows      string
}

func (m Memory) basisOf(v history.View, block utc.Span) string {
	if m.Fingerprint == nil {
		return ""
	}
	text, err := json.Marshal(basis{
		Rules:     rulesVersion,
		Build:     m.Build,
		Prices:    cost.PricesAsOf,
		Constants: v.Config.Constants,
		Selection: v.Config.Selection(),
		Filter:    v.Filter,
		State:     lastingState(v.State),
		Span:      block,
		Rows:      m.Fingerprint(block),
	}, json.Deterministic(true))
	if err != nil { // a filter may hold a text that is no UTF-8
		return ""
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// lastingState is the part of a state by which old runs are judged. The rest changes with every harvest.
func lastingState(state data.State) data.State {
	return data.State{
		Name:           state.Name,
		Visibility:     state.Visibility,
		DefaultBranch:  state.DefaultBranch,
		FormerBranches: state.FormerBranches,
	}
}

// summarise gives the weeks of a block, which begins on a Monday.
func (m Memory) summarise(v history.View, block utc.Span) (Summary, error) {
	summary := Summary{Basis: m.basisOf(v, block)}
	known := slices.IndexFunc(m.Summaries, func(s Summary) bool { return s.Basis == summary.Basis })
	if summary.Basis != "" && known >= 0 {
		return m.Summaries[known], nil
	}
	scope := history.Scope{Runs: block, Filter: v.Filter}
	h, err := history.Load(oldRows(v.Source), lastingState(v.State), v.Config, scope)
	if err != nil {
		return Summary{}, err
	}
	summary.Weeks = describeEach(h, block)
	return summary, nil
}

// oldRows is a source less what no week needs: the text of logs, and pull requests, which change however old they are.
// A report thus does not count as quoting logs for the sake of weeks that it may not even have read.
func oldRows(source history.Source) history.Source {
	if guard, isGuarded := source.(*history.LogGuard); isGuarded {
		source = guard.Source
	}
	return withoutPulls{Source: &history.LogGuard{Source: source, Withhold: true}}
}

type withoutPulls struct {
	history.Source
}

func (w withoutPulls) Load(day utc.Time, tables ...data.Table) (*data.Rows, error) {
	isPulls := func(t data.Table) bool { return t == data.PullTable }
	return w.Source.Load(day, slices.DeleteFunc(slices.Clone(tables), isPulls)...)
}
