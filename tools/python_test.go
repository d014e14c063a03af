package tools

import (
	"fmt"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestPythonRunsTheHeadroomShim(t *testing.T) {
	t.Parallel()
	const (
		exitViolated = 3
		nearlyFull   = `{"total": {"capacity_degraded": false}, ` +
			`"per_node": {"a": {"cpu_measured": 9, "cpu_limit": 10, "cpu_committed_row_present": true}}}`
	)
	var series strings.Builder
	for i := range 30 {
		fmt.Fprintf(&series, `{"sampled_at": %d, "resources": %s}`+"\n", 15*i, nearlyFull)
	}
	m := cmdtest.NewMachine(t, nil)
	m.Write("series.jsonl", series.String())
	m.Write("report.py", cmdtest.Examples(cmdtest.ReadProject(t, "docs/headroom.md"), "python")[0])
	out := m.Exits(exitViolated, "python3", "report.py", "--series", "series.jsonl", "--census-limit", "5000")
	cmdtest.Contains(t, out.Stdout, "OVERSUBSCRIBED")
}
