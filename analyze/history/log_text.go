package history

import (
	"slices"
	"sync/atomic"

	"almanac/data"
	"almanac/internal/utc"
)

// LogText says whether a report was judged with the text of jobs' logs and annotations.
type LogText string

// What became of that text.
const (
	LogTextNone     LogText = "none" // the history has none
	LogTextQuoted   LogText = "quoted"
	LogTextWithheld LogText = "withheld"
)

// withheldTimeout stands for a withheld line that says that a job or a step ran out of time.
const withheldTimeout = "A time limit was reached."

// LogGuard is a Source that notes whether its rows have text from logs and annotations, and can withhold it.
// What no rule has read, no page can show.
type LogGuard struct {
	Source
	// Withhold leaves of that text only whether a job timed out or was superseded, so that no run changes colour.
	Withhold bool

	metText atomic.Bool
}

// Load reads one day of some tables.
func (g *LogGuard) Load(day utc.Time, tables ...data.Table) (*data.Rows, error) {
	rows, err := g.Source.Load(day, tables...)
	if err != nil {
		return nil, err
	}
	if len(rows.Annotations) == 0 && !slices.ContainsFunc(rows.Logs, hasExcerpt) {
		return rows, nil
	}
	g.metText.Store(true)
	if g.Withhold {
		withholdText(rows)
	}
	return rows, nil
}

// LogText describes the rows that have been loaded so far.
func (g *LogGuard) LogText() LogText {
	switch {
	case !g.metText.Load():
		return LogTextNone
	case g.Withhold:
		return LogTextWithheld
	}
	return LogTextQuoted
}

func hasExcerpt(log data.Log) bool { return log.Excerpt != "" }

func withholdText(rows *data.Rows) {
	for i := range rows.Annotations {
		rows.Annotations[i].Message = standInFor(rows.Annotations[i].Message)
	}
	for _, log := range rows.Logs {
		if excerptSaysTimedOut(log.Excerpt) {
			timeout := data.Annotation{RunID: log.RunID, JobID: log.JobID, Message: withheldTimeout}
			rows.Annotations = append(rows.Annotations, timeout)
		}
	}
	rows.Logs = slices.DeleteFunc(rows.Logs, hasExcerpt)
}

// standInFor is a fixed text that the rules about timeouts read as they would the annotation.
func standInFor(note string) string {
	switch {
	case saysTimedOut(note):
		return withheldTimeout
	case saysSuperseded(note):
		return supersededNote
	}
	return ""
}
