package route

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/config"
)

func routing() *config.Route {
	c := &config.Default().Route
	c.Groups = map[string][]string{
		"api":  {"src/api/**", "tests/api/**"},
		"db":   {"src/db/**"},
		"sql":  {"**/*.sql"},
		"docs": {"docs/**"},
	}
	c.Additive = []string{"sql"}
	c.Full = []string{"tools/gen.sh"}
	c.Jobs = map[string][]string{"lint": {}, "unit": {"api", "db"}, "schema": {"sql"}}
	return c
}

func TestDoubtRunsEverything(t *testing.T) {
	docs := []string{"docs/a.md"}
	pull := func(paths ...string) Change { return Change{Event: "pull_request", Diff: Diff{Paths: paths}} }
	cases := []struct {
		change Change
		want   Route // its reason, and what forced it
	}{
		{change: Change{Event: "push", Diff: Diff{Paths: docs}, Unreadable: true}, want: Route{Reason: "error"}},
		{change: Change{Event: "merge_group", Diff: Diff{Paths: docs}}, want: Route{Reason: "merge-group"}},
		{change: Change{Event: "schedule", Diff: Diff{Paths: docs}}, want: Route{Reason: "unsupported-event"}},
		{change: Change{Event: "workflow_dispatch"}, want: Route{Reason: "unsupported-event"}},
		{change: Change{Event: "something_new"}, want: Route{Reason: "unsupported-event"}},
		{
			change: Change{Event: "pull_request", Diff: Diff{Paths: docs}, Labels: []string{"ci-full"}},
			want:   Route{Reason: "label"},
		},
		{change: Change{Event: "push", NoDiff: true}, want: Route{Reason: "diff-unavailable"}},
		{
			change: Change{Event: "pull_request", Diff: Diff{Paths: docs}, Truncated: true},
			want:   Route{Reason: "diff-truncated"},
		},
		{change: pull(), want: Route{Reason: "diff-empty"}},
		{change: pull("go.sum", "docs/a.md"), want: Route{Reason: "full-path", Forced: []string{"go.sum"}}},
		{
			change: pull(".github/x.yml", "docs/x.yml", "src/new/x.go"),
			want:   Route{Reason: "full-path", Forced: []string{".github/x.yml"}},
		},
		{
			change: pull("src/api/package.json"),
			want:   Route{Reason: "full-path", Forced: []string{"src/api/package.json"}},
		},
		{change: pull("tools/gen.sh"), want: Route{Reason: "full-path", Forced: []string{"tools/gen.sh"}}},
		{change: pull("docs/routing.toml"), want: Route{Reason: "full-path", Forced: []string{"docs/routing.toml"}}},
		{
			change: pull("src/api/a.go", "src/new/x.go"),
			want:   Route{Reason: "unmatched", Forced: []string{"src/new/x.go"}},
		},
		{change: pull("src/new/q.sql"), want: Route{Reason: "unmatched", Forced: []string{"src/new/q.sql"}}},
		{change: pull("b.md", "a.md", "b.md"), want: Route{Reason: "unmatched", Forced: []string{"a.md", "b.md"}}},
	}
	for _, c := range cases {
		c.want.Mode = Full
		c.want.Groups = []string{"api", "db", "docs", "sql"}
		c.want.Jobs = []string{"lint", "schema", "unit"}
		if diff := cmp.Diff(c.want, Decide(c.change, routing(), []string{"docs/routing.toml"})); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c.change, diff)
		}
	}
}

func TestPathsSelectTheJobsOfTheirGroups(t *testing.T) {
	cases := []struct {
		paths  string
		groups string
		jobs   string
	}{
		{paths: "src/api/a.go", groups: "api", jobs: "lint unit"},
		{paths: "tests/api/a_test.go", groups: "api", jobs: "lint unit"},
		{paths: "docs/a.md", groups: "docs", jobs: "lint"},
		{paths: "src/db/q.sql", groups: "db sql", jobs: "lint schema unit"},
		{paths: "src/db/b.go", groups: "db", jobs: "lint unit"},
		{paths: "src/db/b.go docs/b.txt", groups: "db docs", jobs: "lint unit"},
	}
	for _, c := range cases {
		want := Route{Mode: Scoped, Reason: "matched", Groups: strings.Fields(c.groups), Jobs: strings.Fields(c.jobs)}
		got := Decide(Change{Event: "pull_request", Diff: Diff{Paths: strings.Fields(c.paths)}}, routing(), nil)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.paths, diff)
		}
	}
}

func TestAPathThatNeedNotMatchSelectsNoGroup(t *testing.T) {
	narrow := routing()
	narrow.MustMatch = []string{"src/**"}
	got := Decide(Change{Event: "push", Diff: Diff{Paths: []string{"README.md"}}}, narrow, nil)
	if diff := cmp.Diff(Route{Mode: Scoped, Reason: "matched", Jobs: []string{"lint"}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLint(t *testing.T) {
	c := routing()
	c.Unrouted = map[string]string{"LICENSE": "it never changes", "NOTICE": ""}
	tracked := strings.Fields(
		"src/api/a.go src/db/q.sql docs/a.md tools/gen.sh go.mod third-party LICENSE NOTICE src/new/x.go",
	)
	want := []string{
		"the glob tests/api/** matches no tracked file",
		"NOTICE is in no group; route it, or list it in route.unrouted with a reason",
		"src/new/x.go is in no group; route it, or list it in route.unrouted with a reason",
	}
	if diff := cmp.Diff(want, Lint(tracked, []string{"third-party"}, c)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBuildConfigurationInARoutedFolderRunsEverything(t *testing.T) {
	const (
		building = `build.rs .cargo/config .cargo/config.toml .config/nextest.toml Cargo.lock conftest.py .pytest.ini
			requirements/dev.txt test-requirements.txt requirements.in uv.lock pylock.toml packages.lock.json bun.lockb
			npm-shrinkwrap.json pnpm-lock.yaml gradle/libs.versions.toml gradle.lockfile .terraform.lock.hcl go.work.sum
			Package.resolved Makefile CMakeLists.txt BUILD.bazel Dockerfile jest.config.ts vitest.e2e.config.mts
			tsconfig.json phpunit.xml.dist App.fsproj settings.gradle.kts .gitmodules`
		ordinary = "lock.rs block.json clock.yaml builder.rs config.toml setup.md cargo/mod.rs test_conftest.py jest.ts"
	)
	for want, files := range map[Mode]string{Full: building, Scoped: ordinary} {
		for file := range strings.FieldsSeq(files) {
			change := Change{Event: "push", Diff: Diff{Paths: []string{"src/api/" + file}}}
			if got := Decide(change, routing(), nil).Mode; got != want {
				t.Errorf("%s: got the mode %s, want %s", file, got, want)
			}
		}
	}
}
