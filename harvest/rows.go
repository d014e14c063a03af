package harvest

import (
	"cmp"
	"strings"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

func runRow(r *gh.Run) data.Run {
	row := data.Run{ID: r.ID, Workflow: clean.Name(r.Workflow()), Event: clean.Name(r.Event), Branch: clean.Name(r.Branch),
		SHA: clean.Name(r.SHA), HeadRepo: clean.Name(r.HeadRepository.FullName), Fork: r.Fork(), Created: r.Created, Title: title(r)}
	// The list holds whatever is open now with this head, and can name other repositories' pull requests.
	if len(r.Pulls) == 1 && r.Event == "pull_request" && r.Pulls[0].Base.Repo.ID == r.Repository.ID {
		row.Pull = int32(r.Pulls[0].Number)
	}
	return row
}

// maxTitle is the most bytes of a title that are kept.
const maxTitle = 300

// title is the first line of the commit's message or, if GitHub gives no commit, the title that it displays.
func title(r *gh.Run) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(r.HeadCommit.Message), "\n")
	return clean.Cut(clean.Name(cmp.Or(strings.TrimSpace(firstLine), r.Title)), maxTitle)
}

func attemptRow(r *gh.Run) data.Attempt {
	row := data.Attempt{RunID: r.ID, Number: max(r.Attempt, 1), Status: clean.Name(r.Status), Started: cmp.Or(r.Started, r.Created), Updated: r.Updated}
	if row.Done() {
		row.Conclusion = clean.Name(r.Conclusion)
	}
	return row
}

func pullRow(p *gh.Pull) data.Pull {
	row := data.Pull{Number: int32(p.Number), Title: clean.Name(p.Title), HeadRepo: clean.Name(p.Head.Repo.FullName),
		Branch: clean.Name(p.Head.Ref), Base: clean.Name(p.Base.Ref), Created: p.Created, Updated: p.Updated, Closed: p.Closed, Merged: p.Merged}
	if p.Merged != 0 {
		row.MergeSHA = clean.Name(p.MergeSHA)
	}
	return row
}

// addJobs adds the jobs of the run's completed attempts.
func addJobs(rows *data.Rows, r *run, jobs []gh.Job) {
	type identity struct {
		name               string
		started, completed utc.Time
	}
	firstAttempt := map[identity]int32{}
	for i := range jobs {
		j := &jobs[i]
		j.Attempt = max(j.Attempt, 1)
		id := identity{j.Name, j.Started, j.Completed}
		firstAttempt[id] = min(cmp.Or(firstAttempt[id], j.Attempt), j.Attempt)
	}
	for i := range jobs {
		j := &jobs[i]
		attempt := r.attempt(j.Attempt)
		if attempt == nil || !attempt.Done() {
			continue
		}
		// An ordinary job can start a little before it is created, but not end before its attempt began.
		carried := j.Attempt > 1 && j.Started != 0 && j.Started < attempt.Started &&
			(firstAttempt[identity{j.Name, j.Started, j.Completed}] < j.Attempt || j.Completed != 0 && j.Completed < attempt.Started)
		rows.Jobs = append(rows.Jobs, data.Job{
			RunID: r.ID, Attempt: j.Attempt, ID: j.ID, Name: clean.Name(j.Name), Status: clean.Name(j.Status), Conclusion: clean.Name(j.Conclusion),
			Created: j.Created, Started: j.Started, Completed: j.Completed, Labels: clean.Name(strings.Join(j.Labels, ",")),
			Runner: clean.Name(j.Runner), CarriedOver: carried, CheckRun: j.IsCheckRun(),
		})
		for _, s := range j.Steps {
			if !carried {
				rows.Steps = append(rows.Steps, data.Step{RunID: r.ID, JobID: j.ID, Number: s.Number, Name: clean.Name(s.Name),
					Conclusion: clean.Name(s.Conclusion), Started: s.Started, Completed: s.Completed})
			}
		}
	}
}
