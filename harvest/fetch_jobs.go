package harvest

import (
	"context"

	"almanac/data"
	"almanac/internal/gh"
)

// fetchJobs fetches what a run lacks of its attempts, its jobs, and their annotations and logs.
// It sends on the rows that it got even if it then fails, as their requests are paid for.
func (f *fetcher) fetchJobs(ctx context.Context, t *task) {
	r := t.run
	got := &data.Rows{}
	whole := true
	if r.lacksJobs() {
		whole = f.settle(ctx, t, r.subject(ofJobs), f.listAttemptsAndJobs(ctx, r, got))
	}
	if whole {
		whole = f.fetchCauses(ctx, t, got)
	}
	addRows := func(rows *data.Rows) {
		rows.Attempts = append(rows.Attempts, got.Attempts...)
		rows.Jobs = append(rows.Jobs, got.Jobs...)
		rows.Steps = append(rows.Steps, got.Steps...)
		rows.Annotations = append(rows.Annotations, got.Annotations...)
		rows.Logs = append(rows.Logs, got.Logs...)
	}
	f.outcomes <- outcome{task: t, addRows: addRows, partial: !whole}
}

// fetchCauses reports whether it got an answer to all that it wanted.
func (f *fetcher) fetchCauses(ctx context.Context, t *task, rows *data.Rows) bool {
	r := t.run
	causes := r.subject(ofCauses)
	if !f.causes.canAddTo(r) {
		return true
	}
	if f.setbacks.isHopeless(causes) {
		f.causes.leavePending(r, rows)
		return false
	}
	err := f.causes.readRun(ctx, r, rows)
	if err == nil && f.causes.canAddTo(r) { // GitHub answered that something is not there
		f.setbacks.doubt(causes)
		return true
	}
	if err != nil && !endsHarvest(ctx, err) && f.setbacks.hasLasted(causes) {
		r.stopAwaitingCauses(rows)
	}
	return f.settle(ctx, t, causes, err)
}

func (f *fetcher) listAttemptsAndJobs(ctx context.Context, r *run, rows *data.Rows) error {
	if err := f.fetchEarlierAttempts(ctx, r, rows); err != nil {
		return f.checkIfGone(ctx, r, err)
	}
	jobs, err := f.client.Jobs(ctx, r.ID, gh.AllAttempts)
	if err != nil {
		return f.checkIfGone(ctx, r, err)
	}
	for i := range r.attempts {
		a := &r.attempts[i]
		// Just after a re-run is asked for, the listing can be empty. A success always has a job.
		listedTooSoon := len(jobs) == 0 && a.Conclusion == data.Success && f.Now-a.Updated < listingLag
		a.JobsListed = a.Done() && !listedTooSoon
	}
	rows.Attempts = append(rows.Attempts, r.attempts...)
	addJobs(rows, r, jobs)
	return nil
}

// fetchEarlierAttempts asks for each attempt before the latest whose end is not known. A listing shows only the latest.
func (f *fetcher) fetchEarlierAttempts(ctx context.Context, r *run, rows *data.Rows) error {
	for number := int32(1); number < r.latest().Number; number++ {
		if known := r.attempt(number); known != nil && known.Done() {
			continue
		}
		earlier, err := f.client.Run(ctx, r.ID, number)
		isLost := gh.IsGone(err) && f.setbacks.hasLasted(r.subject(ofJobs))
		if err != nil && !isLost {
			return err
		}
		row := data.Attempt{RunID: r.ID}
		if err == nil {
			row = attemptRow(earlier)
		}
		row.Number = number
		row.Status = data.Completed // there is a later one, so it is over
		r.setAttempt(row)
		rows.Attempts = append(rows.Attempts, row)
	}
	return nil
}
