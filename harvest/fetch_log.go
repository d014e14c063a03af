package harvest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/joblog"
)

const (
	// edgeSize is how many bytes of a log's start and end are looked at here.
	edgeSize = 2048
	// errorMark is on the lines that the runner also turns into annotations.
	errorMark = "##[error]"
	// lastWords is what a runner prints when it has seen a job through.
	lastWords = "Cleaning up orphan processes"
)

// readLog adds the row of a job's log to rows. If the log leaves open why the job ended, its annotations become
// pending.
func (c *causeReader) readLog(ctx context.Context, job *troubledJob, rows *data.Rows) error {
	goneForGood := data.Log{State: data.LogGone, Parser: joblog.Version}
	if job.noRunner {
		job.setLog(goneForGood, rows)
		return nil
	}
	read := excerptedLog{rules: c.rules}
	err := c.client.ReadLog(ctx, job.ID, read.from)
	if gh.Status(err) == http.StatusNotFound { // it may be a passing fault, so the log is asked for again
		job.setLog(data.Log{State: data.LogGone}, rows)
		return nil
	}
	if errors.Is(err, gh.ErrNoLog) {
		job.setLog(goneForGood, rows)
		return nil
	}
	if err != nil {
		return err
	}
	job.setLog(data.Log{State: data.LogRead, Parser: joblog.Version, Excerpt: read.excerpt}, rows)
	if job.Annotations == data.AnnotationsNotAsked && !read.saysAll() {
		job.setAnnotations(data.AnnotationsPending, rows)
	}
	return nil
}

// excerptedLog is what is left of a log that was streamed.
type excerptedLog struct {
	rules   []joblog.Rule
	excerpt string
	end     tail
}

func (l *excerptedLog) from(log io.Reader) (err error) {
	buffered := bufio.NewReaderSize(log, edgeSize)
	start, err := buffered.Peek(edgeSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if gh.IsWebPage(start) {
		return gh.ErrWebPage
	}
	l.end = nil
	l.excerpt, err = joblog.Excerpt(io.TeeReader(buffered, &l.end), l.rules...)
	return err
}

// saysAll reports whether the job's annotations can only repeat the log. They say more if the log breaks off, as when
// the runner is lost, and they are what a timeout or a runner's failure is counted by.
func (l *excerptedLog) saysAll() bool {
	end := strings.TrimSpace(string(l.end))
	lastLine := end[strings.LastIndexByte(end, '\n')+1:]
	if !strings.Contains(end, lastWords) && !strings.Contains(lastLine, errorMark) {
		return false
	}
	kind := joblog.Explain(joblog.Job{Excerpt: l.excerpt}, nil).Kind
	return kind != joblog.Unknown && kind != joblog.Timeout && kind != joblog.Runner
}

// tail keeps the last edgeSize bytes that are written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p[max(len(p)-edgeSize, 0):]...)
	if excess := len(*t) - edgeSize; excess > 0 {
		*t = append((*t)[:0], (*t)[excess:]...)
	}
	return len(p), nil
}
