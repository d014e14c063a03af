package comment

import (
	"fmt"
	"strings"

	"almanac/analyze/fixes"
	"almanac/internal/clean"
	"almanac/internal/utc"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// These start the cause in the marker of an issue that is about no test.
const (
	jobPrefix   = "job_"
	groupPrefix = "group_"
)

// JobCause stands for a flaky job in a marker.
func JobCause(workflow, job string) string { return jobPrefix + doc.Hash(workflow, job) }

// GroupCause stands for a recurring cause in a marker, given its id in the record's failures.
func GroupCause(id string) string { return groupPrefix + id }

// IsAboutTests is false for the marks of a flaky job or a recurring cause.
func (m FlakeMarks) IsAboutTests() bool {
	return !strings.HasPrefix(m.Cause, jobPrefix) && !strings.HasPrefix(m.Cause, groupPrefix)
}

// RecurringMarks is what the issue of a flaky job or a recurring cause remembers. The fix must have a Recurrence.
func RecurringMarks(fix *fixes.Fix) FlakeMarks {
	cause := GroupCause(fix.Group)
	if fix.Kind == fixes.Job {
		cause = JobCause(fix.Workflow, fix.Name)
	}
	return FlakeMarks{Cause: cause, Tests: map[string]utc.Time{cause: fix.Recurrence.LastAt}}
}

// RecurringTitle names a flaky job or a recurring cause.
func RecurringTitle(fix *fixes.Fix) string {
	if fix.Kind == fixes.Job {
		return "Flaky job: " + md.Title(clean.Cut(fix.Name+" in "+fix.Workflow, longestIDInTitle))
	}
	return "Recurring failure: " + md.Title(clean.Cut(fix.Name, longestIDInTitle))
}

// RecurringIssue describes a flaky job or a recurring cause. owners is those of the job's workflow file, or "".
func RecurringIssue(fix *fixes.Fix, owners string, links Links) string {
	var text strings.Builder
	item := func(format string, args ...any) { fmt.Fprintf(&text, "- "+format+"\n", args...) }

	text.WriteString(RecurringMarks(fix).marker() + "\n")
	fmt.Fprintf(&text, "### %s\n\n", md.Code(clean.Cut(fix.Name, longestIDInBody)))
	fmt.Fprintf(&text, "%s\n\n", md.Text(fix.Explanation))
	if owners != "" {
		item("Owner: %s", mentionOwners(owners))
	}
	last := fix.Recurrence
	item("Last seen: %s, in %s of %s", last.LastAt.Date(), links.run(last.RunID), md.Code(last.Workflow))
	if fix.Cause != "" {
		item("Message: %s", md.Code(fix.Cause))
	}
	if links.Site != "" {
		item("[The report](%s%s)", links.Site, pages.OverviewPath)
	}
	text.WriteString("\n" + flakeFooter)
	return text.String()
}
