package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/utc"
)

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\n[flakes]\nrolling_windw = 1":                    "line 3: unknown key flakes.rolling_windw",
		"[flakes]\ntargte = 0.9":                           "did you mean flakes.target?",
		"band_upper = 0.6":                                 "did you mean headroom.band_upper?",
		"[flakes]\ntarget = 99":                            "write a percentage as a fraction, like 0.99",
		"[flakes]\ntarget = nan":                           "must be from 0 to 1",
		"[flakes]\nrolling = 0":                            "must be from 1",
		"[flakes]\nrolling = \"many\"":                     "line 2: this key takes a whole number",
		"[harvest]\nartifacts = \"junit-*\"":               "this key takes a list",
		"[headroom]\nband_lower = 0.8":                     "is above headroom.band_upper",
		"[[budget]]\njob = \"x\"\np90 = \"15 minutes\"":    "is not a duration",
		"[[budget]]\njob = \"x\"\np90 = 900":               "line 3",
		"[[budget]]\njob = \"x\"\npeak_memory = \"12\"":    "is not a size",
		"[[budget]]\njob = \"x\"":                          "needs job and a limit",
		"[[flakes.allowlist]]\ntest = \"a\"":               "needs test and added",
		"[flakes]\nlane_strip = [\"(\"]":                   "missing closing )",
		"repo = \"widgets\"":                               "write OWNER/NAME",
		"store_ref = \"refs/heads/data\"":                  "no branch or tag",
		"[publish]\ndir = \"../x\"":                        "not a folder inside the branch",
		"[publish]\nurl = \"acme.github.io\"":              "publish.url",
		"[route.jobs]\nunit = [\"api\"]":                   `the group "api"`,
		"[unique]\nceiling = 11":                           "must be from 0 to 10",
		"[[unique.allow]]\njobs = [\"a\", \"b\"]":          "a reason and an issue",
		"[unique]\nceiling = 0\n[[unique.allow]]\nissue=1": "above unique.ceiling",
	} {
		if _, err := Parse("almanac.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	text := "\ufeffrepo = \"https://github.com/acme/widgets.git\"\r\n[verdicts]\r\nrequired = [\".github/workflows/ci.yml\"]\r\n" +
		"[[flakes.allowlist]]\r\ntest = \"a\"\r\nadded = \"2026-09-01\"\r\nexception_until = 2026-09-30\r\n"
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if entry := c.Flakes.Allowlist[0]; c.Repo != "acme/widgets" || c.Verdicts.Required[0] != "ci.yml" || Midnight(entry.ExceptionUntil)-Midnight(entry.Added) != 29*utc.Day {
		t.Errorf("got %+v", c)
	}
}

func TestSet(t *testing.T) {
	c := Default()
	if err := c.Set("headroom.band_upper=1", "flakes.regression_window=12h", `verdicts.deferral_labels=["wip"]`); err != nil {
		t.Fatal(err)
	}
	if c.Headroom.BandUpper != 1 || c.Headroom.BandLower != 0.35 || c.Flakes.RegressionWindow.Duration != 12*time.Hour || len(c.Verdicts.DeferralLabels) != 1 {
		t.Errorf("got %+v", c.Constants)
	}
	for _, bad := range []string{"flakes.target", "flakes.target=high", "flakes.targt=0.5", "flakes.target=2"} {
		if err := Default().Set(bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		glob Glob
		name string
		want bool
	}{
		{"battery (*)", "battery (1/4)", true}, {"battery (*)", "battery", false}, {"unit [?]", "unit [a]", true}, {"unit [ab]*", "unit a", false}, {"a", "ab", false},
	} {
		if c.glob.Match(c.name) != c.want {
			t.Errorf("%q on %q: want %t", c.glob, c.name, c.want)
		}
	}
}

func TestTheDefaultSelectionLeavesBuildOutputsAlone(t *testing.T) {
	for names, want := range map[string]bool{
		"junit-py311 test-results TestReports-linux-x64 surefire-reports gotest-1 ctrf-ui results.trx bundle-debian-12-slim-tier almanac-measurements-2": true,
		"dist wheels app-bundle bundle-linux-amd64 bundle-release nextest-archive coverage-html test-binaries pytest-html docker-image github-pages":     false,
	} {
		for name := range strings.FieldsSeq(names) {
			if Default().SelectsArtifact(name, 0) != want {
				t.Errorf("%s: want selected=%t", name, want)
			}
		}
	}
	if Default().SelectsArtifact("test-results", 1<<30) {
		t.Error("a guess selected a gigabyte")
	}
}
