package history

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/collect"
)

// distinctRuns is in how many runs a lane's reports must all differ, to show that they hold times or other marks of
// their own execution.
const distinctRuns = 3

// markCopies finds the artifacts whose reports others of the same attempt hold too, so that an execution counts once
// however often it is uploaded.
func markCopies(runs Runs) {
	finder := copyFinder{marked: lanesWithMarkedReports(runs)}
	for _, a := range runs.Attempts() {
		if len(a.Artifacts) < 2 {
			continue
		}
		reports := collect.Filter(a.Artifacts, func(artifact *Artifact) bool { return artifact.ReportSums != "" })
		if len(reports) > 1 {
			finder.markAmong(reports)
		}
	}
}

// lanesWithMarkedReports finds the lanes in which no two runs have ever uploaded the same bytes.
func lanesWithMarkedReports(runs Runs) map[string]bool {
	type content struct{ lane, sums string }
	firstRuns := map[content]*Run{}
	different := map[string]int{}
	repeated := map[string]bool{}
	for _, r := range runs {
		for _, a := range r.Artifacts {
			key := content{lane: a.Lane, sums: a.ReportSums}
			switch first := firstRuns[key]; {
			case a.ReportSums == "":
			case first == nil:
				firstRuns[key] = r
				different[a.Lane]++
			case first != r:
				repeated[a.Lane] = true
			}
		}
	}
	marked := map[string]bool{}
	for lane, count := range different {
		marked[lane] = count >= distinctRuns && !repeated[lane]
	}
	return marked
}

type copyFinder struct {
	marked map[string]bool // by lane
}

// markAmong goes through one attempt's artifacts, oldest first. One that holds nothing new is a copy. One that holds
// something new besides whole earlier artifacts, as a merge that adds its own report does, takes their place.
func (f copyFinder) markAmong(artifacts []*Artifact) {
	slices.SortFunc(artifacts, func(a, b *Artifact) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	})
	holders := map[string]*Artifact{} // the first to hold each report
	for _, a := range artifacts {
		sums := reportSums(a)
		taken := map[*Artifact]int{}
		copied := 0
		for _, sum := range sums {
			original := holders[sum]
			if original == nil {
				holders[sum] = a
			} else if original != a && f.isSameExecution(original, a) {
				taken[original]++
				copied++
			}
		}
		if copied == len(sums) {
			a.markAsCopy()
			continue
		}
		for original, count := range taken {
			if count >= len(reportSums(original)) {
				original.markAsCopy()
			}
		}
	}
}

func reportSums(a *Artifact) []string {
	sums := make([]string, len(a.ReportSums)/data.ReportSumLength)
	for i := range sums {
		sums[i] = a.ReportSums[i*data.ReportSumLength:][:data.ReportSumLength]
	}
	return sums
}

// isSameExecution reports whether the same bytes in two artifacts are one execution. A report with no times in it can
// be the same from two legs that ran side by side. Then the later must come from the same job, or from one that
// started late enough to download the earlier.
func (f copyFinder) isSameExecution(earlier, later *Artifact) bool {
	if f.marked[earlier.Lane] {
		return true
	}
	uploaders := later.PossibleUploaders()
	if len(uploaders) == 1 && slices.Equal(uploaders, earlier.PossibleUploaders()) {
		return true
	}
	job := later.UploadingJob()
	return job != nil && job.Started >= earlier.Created
}

func (a *Artifact) markAsCopy() {
	a.Copy = true
	a.Passed = 0
	a.Flaky = 0
	a.Failed = 0
	a.Skipped = 0
	a.Attempt.noteRetries()
}
