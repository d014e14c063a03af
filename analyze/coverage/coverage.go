// Package coverage says how much of a window the store really holds.
package coverage

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Coverage is the record's account of what is missing.
type Coverage struct {
	// Complete is false while any part of the window, up to the present, has not been harvested.
	Complete  bool      `json:"complete"`
	Harvested utc.Time  `json:"harvested_until"`
	Gaps      utc.Spans `json:"gaps"` // in which runs have not been listed, or rows are lost
	// Lost is the part of Gaps whose rows were in a damaged file of the store.
	Lost utc.Spans `json:"lost,omitempty"`

	RunsPending int `json:"runs_pending"` // listed, but not wholly fetched
	RunsGone    int `json:"runs_gone"`    // deleted by GitHub before they were fetched
	// RunsUnselected and RunsFiltered count in no other figure. The first are left out by the configuration's
	// [harvest], and the second by this report's filter.
	RunsUnselected int `json:"runs_unselected"`
	RunsFiltered   int `json:"runs_filtered"`

	ArtifactsRead       int `json:"artifacts_read"`
	ArtifactsExpired    int `json:"artifacts_expired"`
	ArtifactsUnreadable int `json:"artifacts_unreadable"`
	ArtifactsPending    int `json:"artifacts_pending"`

	RunsWithoutReports   int     `json:"runs_without_reports"`
	RunIDsWithoutReports []int64 `json:"run_ids_without_reports"`

	Problems   []Problem    `json:"problems"`    // newest first
	PassedOver []PassedOver `json:"passed_over"` // commonest first
}

// Problem is a selected artifact that gave no rows, or not all of them.
type Problem struct {
	RunID      int64              `json:"run_id"`
	At         utc.Time           `json:"at"`
	ArtifactID int64              `json:"artifact_id"`
	Name       string             `json:"name"`
	State      data.ArtifactState `json:"state"`
	Reason     string             `json:"reason"`
}

// PassedOver is the artifacts of one name that the configuration does not select.
type PassedOver struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Bytes int64  `json:"bytes"`
}

// Judge accounts for a view's window.
func Judge(v history.View) Coverage {
	c := Coverage{
		Harvested:            v.State.Harvested,
		Gaps:                 v.Gaps(v.Window),
		RunsUnselected:       len(v.Unselected.Within(v.Window)),
		RunsFiltered:         len(v.Runs.Within(v.Window)) - len(v.Counted),
		RunIDsWithoutReports: withoutReports(v.Counted),
		PassedOver:           findPassedOver(v.Counted),
	}
	for _, lost := range v.State.Lost {
		c.Lost = c.Lost.With(lost.Clip(v.Window))
	}
	c.RunsWithoutReports = len(c.RunIDsWithoutReports)
	for _, r := range slices.Backward(v.Counted) {
		c.countRun(r, v.Config.SelectsRun(r.Workflow, r.Event))
		for _, a := range r.Artifacts {
			if a.Selected {
				c.countArtifact(a)
			}
		}
	}
	c.Complete = len(c.Gaps) == 0 && c.RunsPending == 0 && c.ArtifactsPending == 0
	return c
}

func (c *Coverage) countRun(r *history.Run, stillHarvested bool) {
	switch {
	case r.Gone && (!r.HasAllJobs() || r.ArtifactsListed == 0):
		c.RunsGone++
	case r.Pending() && stillHarvested:
		c.RunsPending++
	}
}

func (c *Coverage) countArtifact(a *history.Artifact) {
	switch {
	case a.State == data.Read:
		c.ArtifactsRead++
	case a.State == data.Unreadable:
		c.ArtifactsUnreadable++
	case a.Pending():
		c.ArtifactsPending++
	default: // it expired, or GitHub deleted its run
		c.ArtifactsExpired++
	}
	if a.Reason != "" {
		c.Problems = append(c.Problems, Problem{
			RunID:      a.Run.ID,
			At:         a.Run.Created,
			ArtifactID: a.ID,
			Name:       a.Name,
			State:      a.State,
			Reason:     a.Reason,
		})
	}
}

func findPassedOver(runs history.Runs) []PassedOver {
	const mostNames = 100
	byName := map[string]*PassedOver{}
	for _, r := range runs {
		for _, a := range r.Artifacts {
			if a.Selected {
				continue
			}
			name := history.StableName(r, a.Name)
			p := collect.Entry(byName, name)
			p.Name = name
			p.Count++
			p.Bytes += a.Size
		}
	}
	list := collect.Map(collect.SortedKeys(byName), func(name string) PassedOver { return *byName[name] })
	slices.SortStableFunc(list, func(a, b PassedOver) int { return cmp.Compare(b.Count, a.Count) })
	return collect.First(list, mostNames)
}

// Missing lists what keeps the window from being complete.
func (c *Coverage) Missing() []string {
	var missing []string
	for _, gap := range c.Gaps {
		for _, unlisted := range c.Lost.Gaps(gap) {
			missing = append(missing, fmt.Sprintf("%s to %s is not harvested", unlisted.Since, unlisted.Until))
		}
	}
	for _, lost := range c.Lost {
		missing = append(
			missing,
			fmt.Sprintf("%s to %s lacks rows that were in a damaged file", lost.Since, lost.Until),
		)
	}
	if c.RunsPending > 0 {
		missing = append(missing, words.Count(c.RunsPending, "run")+" still to fetch")
	}
	if c.ArtifactsPending > 0 {
		missing = append(missing, words.Count(c.ArtifactsPending, "artifact")+" still to download")
	}
	return missing
}
