package render

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/words"
	"almanac/render/doc"
)

// notice is something that a reader must know before trusting any figure.
type notice struct {
	text string
	code string // a command or some names, which follow the text
	tone doc.Tone
	// seeCoverage is set if the page on coverage says more.
	seeCoverage bool
	// timeless is set if it holds for past nights too.
	timeless bool
	// inBrief, if there is one, stands for its text and its code on all pages but the overview and the constants.
	inBrief string
}

func (s *Site) notices() []notice {
	record := s.Record
	var all []notice
	if record.Synthetic {
		all = append(all, notice{text: "This is synthetic data, made up for the demo.", tone: doc.Info, timeless: true})
	}
	if s.organisation != nil {
		return append(all, orgNotices(s.organisation)...)
	}
	if s.isPinned() {
		all = append(all, s.pinNotice())
	}
	if !record.Coverage.Complete {
		gaps := words.List(record.Coverage.Missing(), 2)
		all = append(all, notice{text: "Gaps: " + gaps + ".", tone: doc.Warn, seeCoverage: true})
	}
	if record.Filter.Any() {
		all = append(all, filterNotice(&record.Filter, record.Coverage.RunsFiltered))
	}
	if unselected := record.Coverage.RunsUnselected; unselected > 0 {
		all = append(all, unselectedNotice(unselected))
	}
	if record.LogText == history.LogTextWithheld {
		all = append(all, notice{
			text: "Judged without the jobs' logs, so causes and failed tests may be missing. To publish them, set",
			code: "publish.make_private_logs_public = true",
			tone: doc.Info,
		})
	}
	if record.Trial != nil {
		all = append(all, notice{
			text: "Judged with constants that are not the configured ones:",
			code: strings.Join(record.Trial.Settings, " "),
			tone: doc.Info,
		})
	}
	return all
}

func (s *Site) pinNotice() notice {
	pinned := fmt.Sprintf("Pinned as %s on %s by almanac %s", s.Pin, s.Record.Generated.Date(), s.Record.Version)
	return notice{
		text:    pinned + "; it never changes. With the constants that it lists, this reproduces it:",
		code:    s.Command,
		inBrief: pinned + "; it never changes.",
		tone:    doc.Info,
	}
}

func filterNotice(filter *history.Filter, leftOut int) notice {
	only := slices.Concat(filter.Events, filter.Workflows, filter.Branches)
	for _, id := range filter.Runs {
		only = append(only, fmt.Sprint("run ", id))
	}
	text := "A filter leaves " + words.Count(leftOut, "run") + " out of the counts. " +
		"It does not change how a test or the default branch stands. Only the runs of"
	return notice{text: text, code: strings.Join(only, ", "), tone: doc.Info}
}

func unselectedNotice(runs int) notice {
	text := "The [harvest] table of the configuration leaves out " + words.Count(runs, "run") + " of this window."
	return notice{text: text, tone: doc.Info}
}
