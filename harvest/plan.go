package harvest

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/utc"
)

// expiryNotice is how near its deletion a thing is about to expire: it may not last if tomorrow's harvest fails.
const expiryNotice = 2 * utc.Day

// task is one thing to fetch for a run.
type task struct {
	run *run
	// artifact is the one to download. If it is nil, the task is the run's attempts, jobs and annotations.
	artifact *data.Artifact
	done     bool
}

// plan lists what is still to be fetched, in the order of the selected runs.
func (h *harvester) plan() []*task {
	var tasks, backfill []*task
	for _, r := range h.selected() {
		if r.lacksJobs() || h.causes.owes(r) {
			tasks = append(tasks, &task{run: r})
		} else if h.isRetained(r) && !r.Gone && h.causes.canAddTo(r) {
			backfill = append(backfill, &task{run: r})
		}
		for _, artifact := range h.downloadsOf(r) {
			tasks = append(tasks, &task{run: r, artifact: artifact})
		}
	}
	return append(tasks, backfill...)
}

// downloadsOf lists the run's selected artifacts that are still to be read.
func (h *harvester) downloadsOf(r *run) []*data.Artifact {
	var downloads []*data.Artifact
	for i := range r.artifacts {
		a := &r.artifacts[i]
		if a.State == data.Listed && h.Config.SelectsArtifact(a.Name, a.Size) {
			downloads = append(downloads, a)
		}
	}
	return downloads
}

// selected lists the runs that this harvest is to complete, in the order that suits one which runs out of requests.
// Runs that are about to lose something come first, the soonest first. The rest follow newest first, so that the
// present is known before the past.
func (h *harvester) selected() []*run {
	var runs []*run
	losses := map[*run]utc.Time{}
	for _, r := range h.index.runs {
		if h.selects(r) {
			runs = append(runs, r)
			losses[r] = h.imminentLoss(r)
		}
	}
	slices.SortFunc(runs, func(a, b *run) int {
		return cmp.Or(cmp.Compare(losses[a], losses[b]), cmp.Compare(b.Created, a.Created), cmp.Compare(b.ID, a.ID))
	})
	return runs
}

func (h *harvester) selects(r *run) bool {
	if h.Run != 0 {
		return r.ID == h.Run
	}
	return h.Window.Holds(r.Created) && h.Config.SelectsRun(r.Workflow, r.Event)
}

// imminentLoss is when GitHub will delete the run or one of its unread artifacts. If that is not about to happen,
// it is the end of time.
func (h *harvester) imminentLoss(r *run) utc.Time {
	// GitHub deletes with some delay. A run that is long overdue shows that it keeps runs for longer than configured.
	soon := utc.Span{Since: h.Now - expiryNotice, Until: h.Now + expiryNotice}
	loss := utc.Always.Until
	if deletion := r.Created + h.retention(); soon.Holds(deletion) {
		loss = deletion
	}
	for _, a := range h.downloadsOf(r) {
		if a.Expires > h.Now && soon.Holds(a.Expires) {
			loss = min(loss, a.Expires)
		}
	}
	return loss
}

// isRetained reports whether a run is young enough for GitHub to have it still.
func (h *harvester) isRetained(r *run) bool { return r.Created+h.retention() > h.Now }
