package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/utc"
)

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse(FileName, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const (
		budget  = "[[budget]]\njob = 'x'\n"
		retry   = "[[flakes.allowlist]]\ntest = 'a'\n"
		overlap = "[[unique.allow]]\njobs = ['a', 'b']\nreason = 'r'\nissue = 1\n"
	)
	cases := []struct{ text, want string }{
		{text: "\n[flakes]\nrolling_windw = 1", want: "line 3: unknown key flakes.rolling_windw"},
		{text: "flakes.targte = 0.9", want: "did you mean flakes.target?"},
		{text: "band_upper = 0.6", want: "did you mean headroom.band_upper?"},
		{text: "colour = 1", want: "docs/configuration.md lists the keys"},

		{text: "[flakes]\nrolling = 'many'", want: "line 2: this key takes a whole number, not a TOML string"},
		{text: "flakes.target = 'high'", want: "this key takes a number"},
		{text: "harvest.artifacts = 'junit-*'", want: "this key takes a list"},
		{text: "publish.enabled = 'yes'", want: "this key takes true or false"},
		{text: "\nrepo =\u00a0'a/b'", want: "line 2: this line has a no-break space"},
		{text: "repo = 1", want: "this key takes text in quotes"},
		{text: "[[flakes.allowlist]]\ntest = 1", want: "this key takes text in quotes"},
		{text: "flakes = 1", want: "this key takes a table"},
		{text: budget + "p90 = '15 minutes'", want: "is not a duration"},
		{text: budget + "p90 = '-1m'", want: "is not a duration"},
		{text: budget + "p90 = 900\nskew = 0.1", want: "line 3"},
		{text: budget + "peak_memory = '12'", want: "is not a size"},
		{text: budget + "peak_memory = '1,5GB'", want: "is not a size"},
		{text: "flakes.lane_strip = ['(']", want: "missing closing )"},

		{text: "flakes.target = 99", want: "write a percentage as a fraction, like 0.99"},
		{text: "headroom.band_upper = 70", want: "from 0.01 to 10; write a percentage as a fraction, like 0.7"},
		{text: "flakes.target = nan", want: "must be from 0 to 1"},
		{text: "flakes.rolling = 0", want: "must be from 1"},
		{text: budget + "skew = 2.0", want: "budget.skew is 2, but must be from 0 to 1"},
		{text: "unique.ceiling = 11", want: "must be from 0 to 10"},

		{text: "repo = 'widgets'", want: "write OWNER/NAME"},
		{text: "store_ref = 'refs/heads/data'", want: "no branch or tag"},
		{text: "publish.dir = '../x'", want: "not a folder inside the branch"},
		{text: "publish.dir = 'a/.git'", want: "not a folder inside the branch"},
		{text: "publish.url = 'acme.github.io'", want: "is not an address"},
		{text: "harvest.workflows = ['*.yml']", want: `"*.yml" is not a workflow`},
		{text: "[[verdicts.backstop]]", want: `"" is not a workflow`},
		{text: "verdicts.incident_labels = []", want: "needs a label"},
		{text: "headroom.band_lower = 0.8", want: "is above headroom.band_upper"},
		{text: "[[headroom.bundle]]\njob = 'a'", want: "number 1 needs artifact and job"},
		{text: budget + "workflow = 'ci.yml'", want: "number 1 needs job and a limit"},
		{text: retry, want: "number 1 needs test and added"},
		{text: strings.Repeat(retry+"added = 2026-09-01\n", 2), want: `has "a" twice`},
		{text: "route.jobs.unit = ['api']", want: `the group "api"`},
		{text: "route.groups.api = ['!docs/**']", want: "there is no negation"},
		{text: overlap, want: "either files or marker"},
		{text: overlap + "files = ['a.py']\nmarker = 'slow'", want: "either files or marker"},
		{text: overlap + "files = ['a.py::test']", want: "names a single test"},
		{text: "[unique]\nceiling = 0\n" + overlap, want: "above unique.ceiling"},
	}
	for _, c := range cases {
		if _, err := Parse(FileName, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	lines := []string{
		"\ufeff" + `repo = "https://github.example/acme/widgets.git"`,
		`verdicts.required = [".github/workflows/ci.yml"]`,
		`publish.dir = "/reports/ci/"`,
		`[[flakes.allowlist]]`,
		`test = "a"`,
		`added = "2026-09-01"`,
		`exception_until = 2026-09-30`,
	}
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "repo", "acme/widgets", c.Repo)
	equal(t, "verdicts.required", []string{"ci.yml"}, c.Verdicts.Required)
	equal(t, "publish.dir", "reports/ci", c.Publish.Dir)
	equal(t, "added", "2026-09-01T00:00:00Z", Midnight(c.Flakes.Allowlist[0].Added).String())
	equal(t, "exception_until", "2026-09-30T00:00:00Z", Midnight(c.Flakes.Allowlist[0].ExceptionUntil).String())
}

func TestRepoName(t *testing.T) {
	for _, text := range []string{
		" acme/widgets.js ",
		"https://github.example/acme/widgets.js/",
		"git@github.example:acme/widgets.js.git",
		"ssh://git@github.example:22/acme/widgets.js.git",
	} {
		if got, err := RepoName(text); got != "acme/widgets.js" {
			t.Errorf("%q: got %q and the error %v", text, got, err)
		}
	}
}

func TestSet(t *testing.T) {
	got := Default()
	err := got.Set("headroom.band_upper=1", "flakes.regression_window=12h", `verdicts.deferral_labels=["wip"]`)
	if err != nil {
		t.Fatal(err)
	}
	want := Default()
	want.Headroom.BandUpper = 1
	want.Flakes.RegressionWindow.Duration = 12 * time.Hour
	want.Verdicts.DeferralLabels = []string{"wip"}
	equal(t, "the configuration", want, got)
	equal(t, "whether wip defers", true, got.Verdicts.Defers([]string{"bug", "wip"}))
	equal(t, "whether bug defers", false, got.Verdicts.Defers([]string{"bug"}))

	for _, bad := range []string{"flakes.target", "flakes.target=high", "flakes.targt=0.5", "flakes.target=2"} {
		if err := Default().Set(bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestValuesAreWrittenAsTheyAreRead(t *testing.T) {
	budget := parse(t, "[[budget]]\njob = 'x'\np90 = '14m 30s'\npeak_memory = '12GiB'").Budgets[0]
	equal(t, "the duration", 14*utc.Minute+30*utc.Second, budget.P90.Length())
	equal(t, "the size", 12<<30, budget.PeakMemory.N)
	duration, _ := budget.P90.MarshalText()
	size, _ := budget.PeakMemory.MarshalText()
	equal(t, "the duration's text", "14m30s", string(duration))
	equal(t, "the size's text", "12 GiB", string(size))
}

func TestListDescribesEachKindOfConstant(t *testing.T) {
	c := parse(t, "unique.tiers.gpu = 'linux'\n[[budget]]\njob = 'x'\np90 = '1m'\n[[budget]]\njob = 'y'\nskew = 0.2")
	values := map[string]string{}
	for _, constant := range c.List() {
		values[constant.Key] = strings.Join(constant.Values, " | ")
	}
	for key, want := range map[string]string{
		"flakes.target":            "0.99",
		"flakes.regression_window": "48h0m0s",
		"headroom.minimum.nodes":   "3",
		"verdicts.required":        "none",
		"verdicts.deferral_labels": "pr:deferred, pr:skip-ci",
		"budget":                   "job = x; p90 = 1m0s | job = y; skew = 0.2",
		"unique.tiers":             "gpu = linux",
	} {
		equal(t, key, want, values[key])
	}
}

func TestKeysHasThoseOfEveryListOfTables(t *testing.T) {
	keys := Keys()
	for _, key := range keysOf(Default()) {
		isUnder := func(path string) bool { return strings.HasPrefix(path, key.path+".") }
		if isListOfTables(key.value.Type()) && !slices.ContainsFunc(keys, isUnder) {
			t.Errorf("Keys has none under %s", key.path)
		}
	}
}

func TestGlob(t *testing.T) {
	cases := []struct {
		glob Glob
		name string
		want bool
	}{
		{glob: "battery (*)", name: "battery (1/4)", want: true},
		{glob: "battery (*)", name: "battery", want: false},
		{glob: "unit [?]", name: "unit [a]", want: true},
		{glob: "unit [ab]*", name: "unit a", want: false},
		{glob: `tests\*`, name: `tests\cart`, want: true},
		{glob: "a", name: "ab", want: false},
	}
	for _, c := range cases {
		if got := c.glob.Match(c.name); got != c.want {
			t.Errorf("%q on %q: got %t, want %t", c.glob, c.name, got, c.want)
		}
	}
}
