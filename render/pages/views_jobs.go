package pages

// This file holds the list of workflows and jobs, and the links to their pages.

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/analyze/profile"
	"almanac/analyze/stats"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	failureRateMeaning = "The share that failed, of those that passed or failed, with its 95% interval. " +
		"Every attempt counts, those of changes under review too."
	runnerMinutesMeaning = "The time on runners, whatever the outcome."
	costliestFirstNote   = "Those that take the most runner time come first."
	waitMeaning          = "How long jobs waited for a runner."
)

// profiles lists the workflows and then the jobs that have a page.
func profiles(record *analyze.Record) []*profile.Profile {
	if record.Detail == nil {
		return nil
	}
	return slices.Concat(record.Detail.Profiles.Workflows, record.Detail.Profiles.Jobs)
}

func keyOf(p *profile.Profile) history.JobKey {
	return history.JobKey{Workflow: p.Workflow, Name: p.Job}
}

// ProfilePath is the page of a job, or of its workflow if the job has no name.
func ProfilePath(job history.JobKey) string {
	return jobsFolder + doc.Slug(job.Workflow, job.Name) + ".html"
}

// IsProfilePath reports whether a path is that of a workflow's or a job's page.
func IsProfilePath(path string) bool { return strings.HasPrefix(path, jobsFolder) }

// profileLink is "" for a workflow or a job that has no page.
func (l layout) profileLink(job history.JobKey) string {
	if !l.profiled[job] {
		return ""
	}
	return ProfilePath(job)
}

// jobCell names a job and under it its workflow, and leads to the job's page.
func (l layout) jobCell(workflow, job string) doc.Cell {
	return doc.Name(job).To(l.profileLink(history.JobKey{Workflow: workflow, Name: job})).With(workflow)
}

func (l layout) jobsPage() doc.Page {
	all := &l.Detail.Profiles
	page := doc.Page{
		Path:      JobsPath,
		Title:     "Workflows and jobs",
		MenuTitle: "Jobs",
		Lead:      "What each workflow and job cost in this window, and how often it failed. Each has a page.",
		Sections: []doc.Section{
			{
				ID:    "all-workflows",
				Title: "Workflows",
				Note:  costliestFirstNote,
				Table: profileColumns().Table(all.Workflows),
			},
			{ID: "all-jobs", Title: "Jobs", Note: costliestFirstNote, Table: profileColumns().Table(all.Jobs)},
		},
	}
	if all.JobsLeftOut > 0 {
		page.Notes = []string{"There is no page for " + words.Count(all.JobsLeftOut, "job") + " that took less."}
	}
	if !page.HasContent() {
		page.Off = "No run of this window has ended."
	}
	return page
}

func profileColumns() doc.Columns[*profile.Profile] {
	durations := func(p *profile.Profile) stats.Spread { return p.Duration }
	return doc.Columns[*profile.Profile]{
		{Heading: "Name", Definition: "The workflow, or the job and under it its workflow.", Cell: profileName},
		{
			Heading:    "Runner minutes",
			Definition: runnerMinutesMeaning,
			Cell:       func(p *profile.Profile) doc.Cell { return minutes(p.RunnerSeconds) },
		},
		{
			Heading:    "Failed",
			Definition: "How many times it failed, in any attempt.",
			Cell:       func(p *profile.Profile) doc.Cell { return doc.Int(p.Outcomes.Failed) },
		},
		{
			Heading:    "Failure rate",
			Definition: failureRateMeaning,
			Cell:       func(p *profile.Profile) doc.Cell { return rate(p.FailureRate) },
		},
		p50Column(durations),
		p90Column(durations),
		{
			Heading:    "Median wait",
			Definition: waitMeaning,
			Cell:       func(p *profile.Profile) doc.Cell { return doc.Seconds(p.Wait.P50) },
		},
	}
}

func profileName(p *profile.Profile) doc.Cell {
	cell := doc.Name(cmp.Or(p.Job, p.Workflow)).To(ProfilePath(keyOf(p)))
	if p.Job == "" {
		return cell
	}
	return cell.With(p.Workflow)
}
