package artifact

import (
	"slices"

	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

// formatsByDetail has the formats that say most about retries first.
var formatsByDetail = []string{
	testreport.GoTest, testreport.CTRF, testreport.JUnit, testreport.TRX, testreport.NUnit, testreport.XUnit,
}

// Cases gives the executions in all reports, each once. A report that is there twice is read once, and the tries
// that a runner leaves in files of their own are folded together. A test that several formats describe,
// as gotestsum's two outputs do, is taken from the most detailed alone.
func Cases(reports []File) []testreport.Case {
	if len(reports) == 1 {
		return reports[0].Cases
	}
	byRank := map[int][]File{}
	for _, f := range withoutCopies(reports) {
		byRank[f.rank()] = append(byRank[f.rank()], f)
	}
	var all []testreport.Case
	for _, rank := range collect.SortedKeys(byRank) {
		all = addUndescribed(all, foldTries(byRank[rank]))
	}
	testreport.TellApartAcrossReports(all)
	return all
}

// rank is lowest for the reports that are most to be believed.
func (f File) rank() int {
	if f.Secondary {
		return len(formatsByDetail)
	}
	return slices.Index(formatsByDetail, f.Format)
}

// addUndescribed adds the executions of those tests that all has none of.
func addUndescribed(all, more []testreport.Case) []testreport.Case {
	if len(all) == 0 {
		return more
	}
	described := make(map[testid.ID]bool, len(all))
	for i := range all {
		described[all[i].ID.Plain()] = true
	}
	for i := range more {
		if !described[more[i].ID.Plain()] {
			all = append(all, more[i])
		}
	}
	return all
}

// withoutCopies keeps one of the reports that have the same bytes. Two tries of a test are not copies,
// however alike they are.
func withoutCopies(reports []File) []File {
	type original struct {
		sum uint64
		try int // 0 for a report that is no earlier try
	}
	retried := retriedFolders(reports)
	indexOf := map[original]int{}
	var kept []File
	for _, f := range reports {
		try, _ := earlierTryOf(f.Name)
		key := original{sum: f.Sum, try: try.number}
		index, isCopy := indexOf[key]
		switch {
		case !isCopy || f.isBlank():
			indexOf[key] = len(kept)
			kept = append(kept, f)
		case retried.has(f) && !retried.has(kept[index]):
			// The copy that lies beside the earlier tries is the one that can be folded with them.
			kept[index] = f
		}
	}
	return kept
}
