package harvest

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// expiryNotice is how near its deletion a thing is about to expire: it may not last if tomorrow's harvest fails.
const expiryNotice = 2 * utc.Day

// task is one thing to fetch for a run.
type task struct {
	run *run
	// artifact is the one to download. If it is nil, the task is the run's attempts, jobs, annotations and logs.
	artifact *data.Artifact
	subject  subject
	// foundRunGone is set if it turned out that GitHub has deleted the run.
	foundRunGone bool
}

// plan lists what the selected runs still lack, the most urgent first. It ends before the first run whose artifacts
// are still to be listed, and reports whether there is none.
func (h *harvester) plan() (tasks []*task, whole bool) {
	for _, r := range h.byUrgency(collect.Filter(h.selected(), h.isIncomplete)) {
		if h.isToListArtifacts(r) {
			return h.due(tasks), false
		}
		if !h.isOverdue(r) {
			tasks = append(tasks, h.missingOf(r)...)
		}
	}
	return h.due(tasks), true
}

// planBackfill lists what can wait until all else is done: the runs that GitHub has probably deleted, and what would
// only improve the others.
func (h *harvester) planBackfill() []*task {
	var tasks []*task
	for _, r := range h.newestFirst(h.selected()) {
		if h.isOverdue(r) {
			tasks = append(tasks, h.missingOf(r)...)
		}
		tasks = append(tasks, h.improvementsOf(r)...)
	}
	return h.due(tasks)
}

// due picks the tasks that no setback puts off, and that this harvest has not been given before.
func (h *harvester) due(tasks []*task) []*task {
	tasks = collect.Filter(tasks, func(t *task) bool { return !h.planned[t.subject] && h.setbacks.isDue(t.subject) })
	for _, t := range tasks {
		h.planned[t.subject] = true
	}
	return tasks
}

// missingOf lists the tasks without which no verdict on a run is whole.
func (h *harvester) missingOf(r *run) []*task {
	var tasks []*task
	if r.lacksJobs() {
		tasks = append(tasks, &task{run: r, subject: r.subject(ofJobs)})
	} else if h.causes.owes(r) {
		tasks = append(tasks, &task{run: r, subject: r.subject(ofCauses)})
	}
	for _, a := range h.downloadsOf(r) {
		tasks = append(tasks, &task{run: r, artifact: a, subject: r.subjectOf(a)})
	}
	return tasks
}

// improvementsOf lists the tasks that add to a run what GitHub still has: what an earlier version did not fetch, what
// an older parser read, and what GitHub once denied having.
func (h *harvester) improvementsOf(r *run) []*task {
	if r.Gone {
		return nil
	}
	var tasks []*task
	if h.isRetained(r) && !r.lacksJobs() && !h.causes.owes(r) && h.causes.canAddTo(r) {
		tasks = append(tasks, &task{run: r, subject: r.subject(ofCauses)})
	}
	for i := range r.artifacts {
		a := &r.artifacts[i]
		wasDownloaded := a.State == data.Read || a.State == data.Unreadable
		isOutdated := wasDownloaded && a.Parser < artifact.ParserVersion
		if isOutdated && a.Expires > h.Now && h.Config.SelectsArtifact(a.Name, a.Size) {
			tasks = append(tasks, &task{run: r, artifact: a, subject: r.subjectOf(a)})
		}
	}
	return collect.Filter(tasks, func(t *task) bool { return !h.setbacks.isFinal(t.subject) })
}

// downloadsOf lists the run's selected artifacts that are still to be read.
func (h *harvester) downloadsOf(r *run) []*data.Artifact {
	var downloads []*data.Artifact
	for i := range r.artifacts {
		a := &r.artifacts[i]
		if a.State == data.Listed && !r.Gone && h.Config.SelectsArtifact(a.Name, a.Size) {
			downloads = append(downloads, a)
		}
	}
	return downloads
}

// isIncomplete reports whether a run lacks something that GitHub can give now.
func (h *harvester) isIncomplete(r *run) bool {
	return h.needsArtifactListing(r) || len(h.missingOf(r)) > 0
}

// selected lists the runs that this harvest is to complete, in no order.
func (h *harvester) selected() []*run {
	var runs []*run
	for _, r := range h.index.runs {
		if h.selects(r) && !r.wasSkipped() {
			runs = append(runs, r)
		}
	}
	return runs
}

func (h *harvester) selects(r *run) bool {
	if h.Run != 0 {
		return r.ID == h.Run
	}
	return h.Window.Holds(r.Created) && h.Config.SelectsRun(r.Workflow, r.Event)
}

// byUrgency orders runs for a harvest that may run out of requests. Those that are about to lose something come first,
// but with no more than half of the requests, so that the present is known however large the backlog is. The last
// day's runs follow, then the rest of those in danger, and then the older ones.
func (h *harvester) byUrgency(runs []*run) []*run {
	var endangered, lastDay, older []*run
	losses := map[*run]utc.Time{}
	for _, r := range h.newestFirst(runs) {
		loss, isImminent := h.imminentLoss(r)
		switch {
		case isImminent:
			losses[r] = loss
			endangered = append(endangered, r)
		case h.daysOld(r) == 0:
			lastDay = append(lastDay, r)
		default:
			older = append(older, r)
		}
	}
	slices.SortStableFunc(endangered, func(a, b *run) int { return cmp.Compare(losses[a], losses[b]) })
	first := 0
	for requests := h.share(half); requests > 0 && first < len(endangered); first++ {
		requests -= max(len(h.missingOf(endangered[first])), 1)
	}
	return slices.Concat(endangered[:first], lastDay, endangered[first:], older)
}

// newestFirst sorts runs by their age in days. Within a day, the default branch's go first, and then failures.
func (h *harvester) newestFirst(runs []*run) []*run {
	slices.SortFunc(runs, func(a, b *run) int {
		return cmp.Or(
			cmp.Compare(h.daysOld(a), h.daysOld(b)),
			cmp.Compare(h.interestOf(b), h.interestOf(a)),
			cmp.Compare(b.Created, a.Created),
			cmp.Compare(b.ID, a.ID),
		)
	})
	return runs
}

func (h *harvester) daysOld(r *run) utc.Time { return (h.Now - r.Created) / utc.Day }

// interest says how much a run tells of the state of CI.
type interest int

const (
	ordinary interest = iota
	failed
	onDefaultBranch
)

func (h *harvester) interestOf(r *run) interest {
	switch {
	case r.Branch == h.state.DefaultBranch && !r.Fork:
		return onDefaultBranch
	case r.hasFailed():
		return failed
	}
	return ordinary
}

// imminentLoss is when GitHub will delete the run or one of its unread artifacts, if that is about to happen.
func (h *harvester) imminentLoss(r *run) (loss utc.Time, isImminent bool) {
	// GitHub deletes with some delay. A run that is long overdue shows that it keeps runs for longer than configured.
	soon := utc.Span{Since: h.Now - expiryNotice, Until: h.Now + expiryNotice}
	loss = utc.Always.Until
	if deletion := r.Created + h.retention(); soon.Holds(deletion) && !h.isOverdue(r) {
		loss = deletion
	}
	for _, a := range h.downloadsOf(r) {
		if a.Expires > h.Now && soon.Holds(a.Expires) {
			loss = min(loss, a.Expires)
		}
	}
	return loss, loss != utc.Always.Until
}

// isRetained reports whether a run is young enough for GitHub to have it still, or has just been listed.
func (h *harvester) isRetained(r *run) bool { return r.seen || r.Created+h.retention() > h.Now }

// isOverdue reports whether GitHub has probably deleted a run.
func (h *harvester) isOverdue(r *run) bool { return !h.isRetained(r) }

// dropExpired notes, without a request, what GitHub has deleted for its age.
func (h *harvester) dropExpired() {
	for _, r := range h.selected() {
		if h.isOverdue(r) && !r.Gone && h.lister.listed.Touches(instant(r.Created)) && h.isIncomplete(r) {
			h.index.markGone(r)
		}
		for _, a := range h.downloadsOf(r) {
			if a.Expires != 0 && a.Expires <= h.Now && !h.index.shown[a.ID] {
				h.index.markExpired(r, a)
			}
		}
	}
}

func instant(t utc.Time) utc.Span { return utc.Span{Since: t, Until: t} }
