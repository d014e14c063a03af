package junit

import (
	"bytes"

	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// readTimeline finds the retries of a Ginkgo spec, which only the log of its steps shows.
func (in *reading) readTimeline(timeline xmlscan.Text) {
	r := &in.record
	r.hasTimeline = true
	retries := bytes.Count(timeline, []byte(" Failed.  Retrying "))
	if retries == 0 {
		return
	}
	r.retries += int32(retries)
	r.markedFlaky = !r.failed
	_, firstFailure, found := bytes.Cut(timeline, []byte("Failure recorded during attempt 1:"))
	if found && in.wantsMessage() {
		text := xmlscan.Text(firstFailure).AppendTo(nil)
		text, _, _ = bytes.Cut(text, []byte("\n< Exit "))
		r.message = clean.Message(string(text))
	}
}
