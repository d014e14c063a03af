package history

import "almanac/internal/collect"

// findHeads sets Head and SharesCommit.
func findHeads(runs Runs) {
	type headKey struct {
		firstOfCommit *Run
		event         string
	}
	firstRuns := make(map[string]*Run, len(runs)) // by SHA
	// laterHeads has those under another event than their commit's first run.
	laterHeads := map[headKey]*Run{}
	for _, r := range runs {
		first := firstRuns[r.SHA]
		if first == nil {
			firstRuns[r.SHA] = r
			r.Head = r
			continue
		}
		first.SharesCommit = true
		r.SharesCommit = true
		if r.Event == first.Event {
			r.Head = first
			continue
		}
		key := headKey{firstOfCommit: first, event: r.Event}
		if laterHeads[key] == nil {
			laterHeads[key] = r
		}
		r.Head = laterHeads[key]
	}
}

// findNextPushes sets NextPush on the runs that tested a change. Their heads must be known.
func findNextPushes(runs Runs) {
	type lineKey struct {
		event  string
		branch branchKey
	}
	type line struct{ newestHead *Run }
	lines := map[lineKey]*line{}
	for _, r := range runs {
		if r.Head != r || !r.PerChange() {
			continue
		}
		own := collect.Entry(lines, lineKey{event: r.Event, branch: branchKey{repo: r.HeadRepo, branch: r.Branch}})
		if own.newestHead != nil {
			own.newestHead.NextPush = r.Created
		}
		own.newestHead = r
	}
	for _, r := range runs {
		r.NextPush = r.Head.NextPush
	}
}
