// Package alert holds what a rule raises.
package alert

import "fmt"

// The severities.
const (
	Error   = "error"   // a limit is broken
	Warning = "warning" // a trend, or something to look at
)

// Alert is one finding about one subject.
type Alert struct {
	Rule     string `json:"rule"`
	Subject  string `json:"subject"`
	Message  string `json:"message"`
	Severity string `json:"severity"`
}

// List collects alerts.
type List []Alert

// Raise adds an alert.
func (l *List) Raise(severity, rule, subject, format string, args ...any) {
	*l = append(*l, Alert{rule, subject, fmt.Sprintf(format, args...), severity})
}

// Count is the number of alerts of one severity.
func (l List) Count(severity string) int {
	n := 0
	for _, a := range l {
		if a.Severity == severity {
			n++
		}
	}
	return n
}
