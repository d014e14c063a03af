package pages

import (
	"testing"

	"almanac/analyze"
)

func TestConstantsAreInFullWithTrialValuesMarked(t *testing.T) {
	configured := quietRecord()
	tried := quietRecord()
	tried.Constants.Flakes.Target = 0.9
	tried.NoteTrial([]string{"flakes.target=0.9"}, configured)
	constants := []analyze.Constant{
		{Key: "budget", Values: []string{"job = a", "job = b"}},
		{Key: "flakes.target", Values: []string{"0.9"}},
	}
	wantRows(t, constantsSection(constants, tried.Trial.Configured),
		row{"Key": "budget", "Value": "job = a"},
		row{"Key": "budget", "Value": "job = b"},
		row{"Key": "flakes.target", "Value": "[info] 0.9 (a trial value; the configured one is 0.99)"},
	)
}
