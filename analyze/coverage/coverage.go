// Package coverage says how much of a window the store really holds.
package coverage

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Coverage is the record's account of what is missing.
type Coverage struct {
	Complete  bool      `json:"complete"`
	Harvested utc.Time  `json:"harvested_until"`
	Gaps      utc.Spans `json:"gaps"` // in which runs have not been listed

	RunsPending int `json:"runs_pending"` // listed, but not wholly fetched
	RunsGone    int `json:"runs_gone"`    // deleted by GitHub before they were fetched

	ArtifactsRead       int `json:"artifacts_read"`
	ArtifactsExpired    int `json:"artifacts_expired"`
	ArtifactsUnreadable int `json:"artifacts_unreadable"`
	ArtifactsPending    int `json:"artifacts_pending"`

	RunsWithoutReports   int     `json:"runs_without_reports"`
	RunIDsWithoutReports []int64 `json:"run_ids_without_reports"`

	Problems   []Problem    `json:"problems"` // newest first
	PassedOver []PassedOver `json:"passed_over"`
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

const (
	passedOverKept = 100
	// sightings is how many reports of a lane are enough to learn which job uploads it.
	sightings = 5
)

// Judge accounts for a window.
func Judge(repo *data.Repo, h *history.History, window utc.Span, cfg *config.Config) Coverage {
	c := Coverage{Harvested: repo.Harvested, Gaps: repo.Listed.Gaps(window)}
	runs := h.Runs.Within(window)
	for _, r := range slices.Concat(runs, h.Unfetched.Within(window)) {
		if !r.Fetched() && cfg.SelectsRun(r.Workflow, r.Event) {
			c.RunsGone, c.RunsPending = c.RunsGone+stats.One(r.Gone), c.RunsPending+stats.One(!r.Gone)
		}
	}
	passedOver := map[string]*PassedOver{}
	for _, r := range slices.Backward(runs) {
		for _, a := range r.Artifacts {
			if (a.State == data.Listed || a.State == data.Expired) && !cfg.SelectsArtifact(a.Name, a.Size) {
				name := history.StableName(r, a.Name)
				p := collect.Entry(passedOver, name)
				*p = PassedOver{name, p.Count + 1, p.Bytes + a.Size}
				continue
			}
			c.ArtifactsRead += stats.One(a.State == data.Read)
			c.ArtifactsExpired += stats.One(a.State == data.Expired)
			c.ArtifactsUnreadable += stats.One(a.State == data.Unreadable)
			c.ArtifactsPending += stats.One(a.State == data.Listed && cfg.SelectsRun(r.Workflow, r.Event))
			if a.Reason != "" {
				c.Problems = append(c.Problems, Problem{r.ID, r.Created, a.ID, a.Name, a.State, a.Reason})
			}
		}
	}
	for _, name := range collect.SortedKeys(passedOver) {
		c.PassedOver = append(c.PassedOver, *passedOver[name])
	}
	slices.SortStableFunc(c.PassedOver, func(a, b PassedOver) int { return cmp.Compare(b.Count, a.Count) })
	c.PassedOver = collect.First(c.PassedOver, passedOverKept)
	c.RunIDsWithoutReports = withoutReports(runs, cfg)
	c.RunsWithoutReports = len(c.RunIDsWithoutReports)
	c.Complete = len(c.Gaps) == 0 && c.RunsPending == 0 && c.ArtifactsPending == 0
	return c
}

// withoutReports finds runs that ran a job which usually goes with reports, and yet have none.
func withoutReports(runs history.Runs, cfg *config.Config) []int64 {
	reporting, lanes := map[[2]string]bool{}, map[string]int{}
	for _, r := range runs {
		for _, a := range r.Artifacts {
			if lanes[a.Lane]++; a.HasTests() && lanes[a.Lane] <= sightings {
				if job := a.UploadingJob(); job != nil {
					reporting[[2]string{r.Workflow, job.Name}] = true
				}
			}
		}
	}
	var ids []int64
	for _, r := range runs {
		expected := r.Latest().Done() && slices.ContainsFunc(r.Attempts, func(a *history.Attempt) bool {
			return slices.ContainsFunc(a.Jobs, func(j *history.Job) bool {
				return j.Ran() && j.Conclusion != data.Cancelled && reporting[[2]string{r.Workflow, j.Name}]
			})
		})
		has := func(a *history.Artifact) bool {
			return a.HasTests() || a.State != data.Read && cfg.SelectsArtifact(a.Name, a.Size) // the latter are counted elsewhere
		}
		if expected && !slices.ContainsFunc(r.Artifacts, has) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// Missing lists what keeps the window from being complete.
func (c *Coverage) Missing() []string {
	var missing []string
	for _, gap := range c.Gaps {
		missing = append(missing, fmt.Sprintf("%s to %s is not harvested", gap.Since, gap.Until))
	}
	if c.RunsPending > 0 {
		missing = append(missing, words.Count(c.RunsPending, "run")+" still to fetch")
	}
	if c.ArtifactsPending > 0 {
		missing = append(missing, words.Count(c.ArtifactsPending, "artifact")+" still to download")
	}
	return missing
}
