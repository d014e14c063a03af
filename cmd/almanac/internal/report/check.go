package report

import (
	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/collect"
	"almanac/internal/words"
)

const listedErrors = 20

// Check is violated if the record has an alert of severity error, and lists the first of those.
func Check(out console.Console, record *analyze.Record) error {
	if err := checkLimits(out, brokenLimits(record)); err != nil {
		return err
	}
	if !record.Coverage.Complete {
		out.Logf("Note: no limit is broken in what is harvested, but %s.", listGaps(record.Coverage.Missing()))
	}
	return nil
}

func brokenLimits(record *analyze.Record) []alert.Alert {
	return collect.Filter(record.Alerts, func(a alert.Alert) bool { return a.Severity == alert.Error })
}

func checkLimits(out console.Console, broken []alert.Alert) error {
	for _, raised := range collect.First(broken, listedErrors) {
		out.Logf("%s %s: %s: %s", raised.Severity, raised.Rule, raised.Subject, raised.Message)
	}
	if len(broken) > 0 {
		return fault.Violationf("%s broken", words.Count(len(broken), "limit"))
	}
	return nil
}
