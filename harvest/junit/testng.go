package junit

import (
	"slices"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/testid"
)

// foldTestNGRetries reads TestNG's retries. It writes a try that is repeated as a skip, and then the last try under
// the same name. It gives data rows one name too, so a name is taken for one test only if all its entries but the
// last are skips. Any other mix of outcomes could be either, and marks the report as hiding retries.
func foldTestNGRetries(report *testreport.Report) {
	type method struct {
		suite *testreport.Scope
		id    testid.ID
	}
	entries := map[method][]*testreport.Case{}
	for i := range report.Cases {
		c := &report.Cases[i]
		key := method{suite: c.Scope, id: c.ID}
		entries[key] = append(entries[key], c)
	}
	folded := map[*testreport.Case]bool{}
	for _, tries := range entries {
		if !haveMixedOutcomes(tries) {
			continue
		}
		beforeLast := tries[:len(tries)-1]
		if tries[0].Outcome != data.TestSkipped || haveMixedOutcomes(beforeLast) {
			report.HidesRetries = string(testNG)
			continue
		}
		for _, try := range tries[1:] {
			tries[0].Retry(try)
			folded[try] = true
		}
	}
	executions := make([]testreport.Case, 0, len(report.Cases))
	for i := range report.Cases {
		if !folded[&report.Cases[i]] {
			executions = append(executions, report.Cases[i])
		}
	}
	report.Cases = executions
}

func haveMixedOutcomes(entries []*testreport.Case) bool {
	return slices.ContainsFunc(entries, func(c *testreport.Case) bool { return c.Outcome != entries[0].Outcome })
}
