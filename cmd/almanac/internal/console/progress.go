package console

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"almanac/internal/words"
)

const (
	betweenLines   = 10 * time.Second
	betweenRedraws = 80 * time.Millisecond
)

// Progress shows how far a harvest has come.
type Progress interface {
	// Update says how many runs are fetched. It is first called when the listing is over.
	Update(done, total int)
	// Finish clears whatever is still drawn.
	Finish()
}

// Progress starts a bar on a terminal. Elsewhere, such as in a job's log, it gives a line now and then.
func (c Console) Progress() Progress {
	if !c.Quiet && isTerminal(c.Stderr) {
		return newBar(c.Stderr)
	}
	return &lines{console: c}
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

type lines struct {
	console Console
	printed time.Time // zero before the first line
}

func (l *lines) Update(done, total int) {
	if time.Since(l.printed) > betweenLines {
		l.printed = time.Now()
		l.console.Logf("Fetching: %d of %s", done, words.Count(total, "run"))
	}
}

func (*lines) Finish() {}

// bar is a spinner until the number of runs is known. A bar that cannot be drawn is no reason to stop,
// so its errors are dropped.
type bar struct {
	terminal io.Writer
	drawn    *progressbar.ProgressBar
	listing  bool
}

func newBar(terminal io.Writer) *bar {
	const unknownTotal = -1
	spinner := progressbar.NewOptions(unknownTotal,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription("Listing"),
		progressbar.OptionClearOnFinish(),
	)
	return &bar{terminal: terminal, drawn: spinner, listing: true}
}

func (b *bar) Update(done, total int) {
	if b.listing {
		b.Finish()
		b.listing = false
		b.drawn = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(b.terminal),
			progressbar.OptionSetDescription("Fetching runs"),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(betweenRedraws),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = b.drawn.Set(done)
}

func (b *bar) Finish() { _ = b.drawn.Finish() }
