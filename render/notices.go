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
}

func (s *Site) notices() []notice {
	record := s.Record
	var all []notice
	if record.Synthetic {
		all = append(all, notice{text: "This is synthetic data, made up for the demo.", tone: doc.Info})
	}
	if s.isPinned() {
		all = append(all, s.pinNotice())
	}
	if !record.Coverage.Complete {
		gaps := words.List(record.Coverage.Missing(), 2)
		all = append(all, notice{text: "Gaps: " + gaps + ".", tone: doc.Warn, seeCoverage: true})
	}
	if record.Filter.Any() {
		all = append(all, filterNotice(&record.Filter))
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
		text: pinned + "; it never changes. With the constants that it lists, this reproduces it:",
		code: s.Command,
		tone: doc.Info,
	}
}

func filterNotice(filter *history.Filter) notice {
	only := slices.Concat(filter.Events, filter.Workflows, filter.Branches)
	for _, id := range filter.Runs {
		only = append(only, fmt.Sprint("run ", id))
	}
	return notice{text: "Only the runs of", code: strings.Join(only, ", "), tone: doc.Info}
}
