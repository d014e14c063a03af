package route

import (
	"fmt"
	"strings"
	"testing"

	"almanac/internal/config"
)

func routing() *config.Route {
	c := &config.Default().Route
	c.Groups = map[string][]string{"api": {"src/api/**", "tests/api/**"}, "db": {"src/db/**"}, "sql": {"**/*.sql"}, "docs": {"docs/**"}}
	c.Additive, c.Full = []string{"sql"}, []string{"tools/gen.sh"}
	c.Jobs = map[string][]string{"lint": {}, "unit": {"api", "db"}, "schema": {"sql"}}
	return c
}

func TestDecide(t *testing.T) {
	docs := []string{"docs/a.md"}
	for _, c := range []struct {
		change Change
		want   string
	}{
		{Change{Event: "push", Paths: docs, Unreadable: true}, "error"},
		{Change{Event: "merge_group", Paths: docs}, "merge-group"},
		{Change{Event: "schedule", Paths: docs}, "unsupported-event"},
		{Change{Event: "workflow_dispatch"}, "unsupported-event"},
		{Change{Event: "something_new"}, "unsupported-event"},
		{Change{Event: "pull_request", Paths: docs, Labels: []string{"ci-full"}}, "label"},
		{Change{Event: "push", NoDiff: true}, "diff-unavailable"},
		{Change{Event: "pull_request", Paths: docs, Truncated: true}, "diff-truncated"},
		{Change{Event: "pull_request"}, "diff-empty"},
	} {
		if got := Decide(c.change, routing(), ""); got.Mode != Full || got.Reason != c.want || len(got.Jobs) != 3 {
			t.Errorf("%+v: got %+v, want everything, for the reason %s", c.change, got, c.want)
		}
	}
	// A rename gives both names, and a deletion its old one.
	for paths, want := range map[string]string{
		".github/workflows/ci.yml":  "full full-path [.github/workflows/ci.yml]",
		"go.sum docs/a.md":          "full full-path [go.sum]",
		".github/x.yml docs/x.yml":  "full full-path [.github/x.yml]",
		"src/api/package.json":      "full full-path [src/api/package.json]",
		"tools/gen.sh":              "full full-path [tools/gen.sh]",
		"docs/routing.toml":         "full full-path [docs/routing.toml]",
		"src/new/x.go":              "full unmatched [src/new/x.go]",
		"src/api/a.go src/new/x.go": "full unmatched [src/new/x.go]",
		"src/new/q.sql":             "full unmatched [src/new/q.sql]",
		"README.md":                 "full unmatched [README.md]",
		"src/new/x.go src/api/x.go": "full unmatched [src/new/x.go]",
		"src/api/a.go":              "scoped matched [api] [lint unit]",
		"tests/api/a_test.go":       "scoped matched [api] [lint unit]",
		"docs/a.md":                 "scoped matched [docs] [lint]",
		"src/db/q.sql":              "scoped matched [db sql] [lint schema unit]",
		"src/db/b.go":               "scoped matched [db] [lint unit]",
		"src/db/b.go docs/b.txt":    "scoped matched [db docs] [lint unit]",
	} {
		r := Decide(Change{Event: "pull_request", Paths: strings.Fields(paths)}, routing(), "docs/routing.toml")
		got := fmt.Sprint(r.Mode, " ", r.Reason, " ", r.Groups, " ", r.Jobs)
		if r.Mode == Full {
			got = fmt.Sprint(r.Mode, " ", r.Reason, " ", r.Forced)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
	narrow := routing()
	narrow.MustMatch = []string{"src/**"}
	if r := Decide(Change{Event: "push", Paths: []string{"README.md"}}, narrow, ""); r.Mode != Scoped || len(r.Groups) != 0 {
		t.Errorf("a path that need not match gave %+v", r)
	}
}

func TestLint(t *testing.T) {
	c := routing()
	c.Unrouted = map[string]string{"LICENSE": "it never changes"}
	got := Lint(strings.Fields("src/api/a.go src/db/q.sql docs/a.md tools/gen.sh go.mod LICENSE src/new/x.go"), c)
	if len(got) != 2 || !strings.Contains(got[0], "tests/api/** matches no") || !strings.HasPrefix(got[1], "src/new/x.go is in no group") {
		t.Errorf("got %q", got)
	}
}
