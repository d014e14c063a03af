package ctrf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// loose is a field that producers write with different types. A bad one never loses the test.
type loose string

// UnmarshalJSON takes a string's text, a list of strings as a path, and a number or a boolean as it is written.
func (l *loose) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, raw) // its only error is for bad UTF-8, which it replaces
		*l = loose(text)
	case '[':
		var parts []string
		if testreport.CheckValues(raw) == nil && json.Unmarshal(raw, &parts, jsontext.AllowInvalidUTF8(true)) == nil {
			*l = loose(strings.Join(parts, " > "))
		}
	case 'n', '{': // null and objects say nothing
	default:
		*l = loose(raw)
	}
	return nil
}

// try is what a test and each of its attempts have in common.
type try struct {
	Status  loose `json:"status"`
	Message loose `json:"message"`
	Trace   loose `json:"trace"`
}

func (t *try) failed() bool {
	return strings.EqualFold(string(t.Status), "failed")
}

func (t *try) text() string {
	return string(cmp.Or(t.Message, t.Trace))
}

// test is one entry of results.tests.
type test struct {
	try
	Name     loose `json:"name"`
	Suite    loose `json:"suite"`
	File     loose `json:"filePath"`
	Browser  loose `json:"browser"`
	Duration loose `json:"duration"`
	Retries  loose `json:"retries"`
	Flaky    loose `json:"flaky"`
	Attempts tries `json:"retryAttempts"`
}

func (t *test) execution() (testreport.Case, error) {
	const longestStatusShown = 40
	c := testreport.NewCase(string(t.Suite), string(t.Name), string(t.File))
	if ms, err := strconv.ParseFloat(string(t.Duration), 64); err == nil {
		c.DurationMS = testreport.Milliseconds(ms / 1000)
	}
	c.Retries = t.retries()
	switch status := strings.ToLower(strings.TrimSpace(string(t.Status))); status {
	case "passed":
		c.Outcome = data.TestPassed
		if t.onlyRanAgain() {
			c.Retries = 0
		}
		if c.Retries > 0 || t.Flaky == "true" {
			c.Outcome = data.TestFlaky
			c.Retries = max(c.Retries, 1)
		}
	case "failed":
		c.Outcome = data.TestFailed
	case "skipped", "pending", "other":
		c.Outcome = data.TestSkipped
	default:
		shown := clean.Cut(clean.Line(status), longestStatusShown)
		return c, fmt.Errorf("%s has the status %q, which CTRF does not define", c.ID, shown)
	}
	if c.Missed() {
		c.Message = clean.Message(t.firstFailure())
	}
	return c, nil
}

// onlyRanAgain reports whether the producer says that a test is not flaky, and lists no failed attempt of it.
// Playwright retries a whole serial group for the sake of one test, and counts a retry for each.
func (t *test) onlyRanAgain() bool {
	return t.Flaky == "false" && !slices.ContainsFunc(t.Attempts, func(attempt try) bool { return attempt.failed() })
}

// retries is the number that the test states, or else that of its failed attempts.
func (t *test) retries() int32 {
	const implausible = 1e6
	stated, err := strconv.ParseFloat(string(t.Retries), 64)
	if err == nil && stated >= 0 && stated < implausible {
		return int32(stated)
	}
	var failed int32
	for _, attempt := range t.Attempts {
		if attempt.failed() {
			failed++
		}
	}
	return failed
}

// firstFailure is the text of the first failed attempt, or else the test's own.
func (t *test) firstFailure() string {
	for _, attempt := range t.Attempts {
		if attempt.failed() {
			return cmp.Or(attempt.text(), t.text())
		}
	}
	return t.text()
}

// tries is the first of a test's earlier tries. No runner makes as many as are kept.
type tries []try

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *tries) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	const mostKept = 1000
	if in.PeekKind() != '[' {
		return json.UnmarshalDecode(in, (*[]try)(t))
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for in.PeekKind() != ']' {
		var next try
		if err := json.UnmarshalDecode(in, &next); err != nil {
			return err
		}
		if len(*t) < mostKept {
			*t = append(*t, try{Status: cut(next.Status), Message: cut(next.Message), Trace: cut(next.Trace)})
		}
	}
	_, err := in.ReadToken()
	return err
}

// cut copies as much of a text as a message is made from.
func cut(text loose) loose {
	return loose(strings.Clone(string(text[:min(len(text), 2*clean.MessageInput)])))
}
