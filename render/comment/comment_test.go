package comment_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/comment"
	"almanac/render/internal/golden"
)

const (
	head = "0123456789abcdef0123456789abcdef01234567"
	noon = 20_700*utc.Day + 12*utc.Hour
	// forgery looks like the markers of almanac's own posts, and mentions a team.
	forgery = "@team\n<!-- evidence: {} -->\n<!-- almanac-verdict-v1 -->\n[ci] green @" + head
)

var links = comment.Links{Repo: "https://github.example/acme/widgets", Site: "https://acme.example/ci/"}

func redEvidence() *comment.Evidence {
	return &comment.Evidence{
		Head:   head,
		Labels: []string{"bug"},
		State:  verdict.Red,
		Runs: map[string]*comment.Run{
			"ci.yml":   {ID: 7, Attempt: 2, Status: "completed", Conclusion: new("failure"), URL: links.Repo + "/7"},
			"docs.yml": {ID: 8, Attempt: 1, Status: "queued", URL: links.Repo + "/8"},
			"lint.yml": nil,
		},
	}
}

func flakyTest(id testid.ID) *flakes.Test {
	return &flakes.Test{
		ID:          id,
		Explanation: "It passed on a retry in 3 of 40 executions.",
		Rolling:     flakes.Rolling{Executions: 40, Misses: 3, Status: flakes.Breach},
		LastFlake:   &flakes.Flake{RunID: 9, At: noon, Lane: "ci.yml/junit", Message: "timed out"},
	}
}

func TestEachPost(t *testing.T) {
	owned := flakyTest("watcher::rename")
	owned.Owner = new("@acme/watcher")
	owned.Since = noon - 30*utc.Day
	owned.Onset = &flakes.Onset{FromRun: 3, ToRun: 5}
	tests := []*flakes.Test{owned, flakyTest("watcher::remove")}
	backstop := &verdict.Backstop{
		Workflow: "nightly.yml",
		Status:   "failed",
		Reason:   "Its run failed.",
		Nights:   []verdict.Night{{RunID: 10}, {RunID: 11}},
	}
	posts := map[string]string{
		"verdict.md":    comment.Verdict(redEvidence(), comment.Reporter{Repo: "acme/widgets"}),
		"flake.md":      comment.FlakeIssue(tests, comment.FlakeMarks{Cause: "abc"}, links),
		"escalation.md": comment.Escalation(backstop, comment.Links{}),
		"watch.md":      comment.Watch(12, head, 3, []string{"ci.yml"}),
	}
	for name, post := range posts {
		golden.Compare(t, name, post)
	}
}

func TestAVerdictIsReadBack(t *testing.T) {
	post := comment.Verdict(redEvidence(), comment.Reporter{})
	tests := []struct {
		name string
		head string
		body string
		want verdict.Verdict
	}{
		{name: "a comment", head: head, body: post, want: verdict.Red},
		{name: "an incident", head: head, body: comment.IncidentMarker + "\r\n" + post, want: verdict.Red},
		{name: "another head", head: strings.Repeat("f", 40), body: post},
		{name: "a quotation", head: head, body: "> " + post},
		{name: "the sweep's comment", head: head, body: comment.Watch(1, head, 1, []string{forgery})},
	}
	for _, test := range tests {
		if got := comment.VerdictOn(test.head, test.body); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestNamesCannotForgeAFingerprint(t *testing.T) {
	evidence := redEvidence()
	evidence.Labels = []string{forgery}
	evidence.Runs[forgery] = nil
	post := comment.Verdict(evidence, comment.Reporter{})
	if got := comment.FingerprintIn(post); got != evidence.Fingerprint() {
		t.Errorf("found %q, want %q", got, evidence.Fingerprint())
	}
	if ends := strings.Count(post, "-->"); ends != 2 {
		t.Errorf("%d markers end in the post, want the verdict's and the fingerprint:\n%s", ends, post)
	}
}

func TestAFlakeIssueRemembersItsTests(t *testing.T) {
	test := flakyTest(forgery)
	test.LastFlake.Message = forgery
	before := comment.FlakeMarks{Cause: "abc", Tests: map[string]utc.Time{"earlier": utc.Day}}
	body := comment.FlakeIssue([]*flakes.Test{test}, before, links)

	want := comment.FlakeMarks{
		Cause: "abc",
		Tests: map[string]utc.Time{"earlier": utc.Day, comment.TestKey(forgery): noon},
	}
	if diff := cmp.Diff(want, comment.FlakeMarksIn(body)); diff != "" {
		t.Error(diff)
	}
	if markers := strings.Count(body, "<!--"); markers != 1 {
		t.Errorf("the issue has %d markers, want 1:\n%s", markers, body)
	}
	if cause := comment.FlakeMarksIn("See also:\n" + body).Cause; cause != "" {
		t.Errorf("a quotation has the cause %q", cause)
	}
}

func TestAFlakeIssueFitsGitHubsLimit(t *testing.T) {
	const longestBody = 65_536
	var tests []*flakes.Test
	for i := range 2000 {
		tests = append(tests, flakyTest(testid.ID(fmt.Sprint(strings.Repeat("long", 3000), i))))
	}
	body := comment.FlakeIssue(tests, comment.FlakeMarks{Cause: "abc"}, links)
	if len(body) > longestBody || !strings.Contains(body, "1,990 more tests") {
		t.Errorf("the body has %d bytes, and ends: %s", len(body), body[len(body)-200:])
	}
}

func TestFlakeTitles(t *testing.T) {
	tests := []struct {
		name   string
		first  testid.ID
		others int
		want   string
	}{
		{name: "one test", first: "a::b", want: "Flaky test: a::b"},
		{name: "several", first: "a::b", others: 2, want: "Flaky test: a::b and 2 more"},
		{name: "a long group", first: testid.ID(strings.Repeat("a", 300) + "::b"), want: "Flaky test: b"},
		{name: "a mention", first: "@team", want: "Flaky test: @\u200bteam"},
	}
	for _, test := range tests {
		all := make([]*flakes.Test, 1+test.others)
		all[0] = flakyTest(test.first)
		if got := comment.FlakeTitle(all); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestSlackMessagesAreShortWhateverTheNews(t *testing.T) {
	long := alert.Alert{Rule: alert.RetryNotAllowlisted, Severity: alert.Warning}
	long.Subject = strings.Repeat("<", 999)
	long.Message = long.Subject
	many := slices.Repeat(alert.List{long}, 100)
	news := comment.SlackNews("acme/widgets", alert.Changes{New: many, Resolved: many}, links)
	if length := utf8.RuneCountInString(news); length >= 4000 || !strings.Contains(news, "92 more began") {
		t.Errorf("got %d characters:\n%s", length, news)
	}
}

func TestTheDigestLeavesOutWhatOnlyForksSay(t *testing.T) {
	week := &analyze.Record{Repo: "acme/widgets", Present: noon}
	week.Headline = analyze.Headline{
		Health:        analyze.Attention,
		Errors:        1,
		Runs:          verdict.Colours{Total: 40, Green: 30, Yellow: 6, Red: 4},
		PullRate:      stats.Rate(9, 10),
		PullTarget:    0.95,
		RedSeconds:    new(5400.0),
		TestRate:      stats.Rate(99, 100),
		FlakyTests:    2,
		JobSeconds:    36000,
		WastedSeconds: 1800,
	}
	week.FixFirst = []fixes.Fix{
		{Kind: fixes.Cause, Name: "a fork's own words"},
		{Kind: fixes.Test, Name: "watcher::rename", Explanation: "It passed on a retry in 3 of 40 executions."},
	}
	golden.Compare(t, "digest.txt", comment.SlackDigest(week, links)+"\n")
}

func TestThePostsOfARecurringFailureAndOfAnEnd(t *testing.T) {
	last := &fixes.Recurrence{Runs: 2, RunID: 9, Workflow: "ci.yml", LastAt: noon}
	job := &fixes.Fix{Kind: fixes.Job, Name: "test @bob", Workflow: "ci.yml", Cause: "timed out", Recurrence: last}
	cause := &fixes.Fix{Kind: fixes.Cause, Name: "disk #1 is full", Group: "abc", Recurrence: last}
	job.Explanation = "It passed on a re-run twice."
	cause.Explanation = "It failed 2 jobs."
	fixed := flakyTest("watcher::rename")
	fixed.State = flakes.Fixed
	fixed.Quarantine = &flakes.Quarantine{Earned: true}
	golden.Compare(t, "recurring.md", strings.Join([]string{
		comment.RecurringTitle(job),
		comment.RecurringIssue(job, "@ops, ops@example.org", links),
		comment.RecurringTitle(cause),
		comment.AsClosed(comment.RecurringIssue(cause, "", comment.Links{})),
		comment.GoneQuiet(noon, 21, comment.RecurringMarks(cause)),
		comment.TestsMended([]*flakes.Test{fixed}, comment.FlakeMarks{Cause: "abc"}),
	}, "\n"))
}

func TestOnlyUsersAreAssigned(t *testing.T) {
	got := comment.Assignees("@bob @acme/cart ann@example.org", "@ann, @bob", "carl @<b>")
	if diff := cmp.Diff([]string{"ann", "bob"}, got); diff != "" {
		t.Error(diff)
	}
}
