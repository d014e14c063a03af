package actions_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/render/actions"
)

func TestAnAnnotationIsOneCommand(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("Zq7Wm2", 6)
	var log strings.Builder
	actions.Step{Out: &log}.Annotate(actions.Error, "a: b, c", "100%% of %s", "x\r\n::notice::y "+token)

	const want = "::error title=a%3A b%2C c::100%25 of x%0D%0A::notice::y "
	got := log.String()
	if !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("got %q, want one line that starts with %q", got, want)
	}
	if strings.Contains(got, token) {
		t.Errorf("the token is not masked in %q", got)
	}
}

func TestPrintedTextIsNoCommand(t *testing.T) {
	tests := []struct {
		name string
		text string
		want string
	}{
		{name: "a test's id", text: "suite::test failed", want: "suite::test failed\n"},
		{name: "a command", text: "::error::x", want: "> ::error::x\n"},
		{name: "an indented command on a later line", text: "a\n  ::group::x", want: "a\n>   ::group::x\n"},
		{name: "a carriage return", text: "a\r::error::x", want: "a::error::x\n"},
		{name: "the older form", text: "a ##[error]x", want: "a ## [error]x\n"},
		{name: "the older form around a carriage return", text: "#\r#[error]x", want: "## [error]x\n"},
	}
	for _, test := range tests {
		var log strings.Builder
		actions.Step{Out: &log}.Printf("%s", test.text)
		if got := log.String(); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

// stepWithFiles is a step inside Actions.
func stepWithFiles(t *testing.T) actions.Step {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("GITHUB_OUTPUT", filepath.Join(dir, "output"))
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(dir, "summary"))
	return actions.FromEnv(t.Output())
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestOutputsAreAppended(t *testing.T) {
	step := stepWithFiles(t)
	for _, name := range []string{"first", "second"} {
		if err := step.Output(name, "a=b"); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := read(t, step.OutputFile), "first=a=b\nsecond=a=b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueOfSeveralLinesSetsOneOutput(t *testing.T) {
	step := stepWithFiles(t)
	const value = "a\nEOF\nother=b"
	if err := step.Output("name", value); err != nil {
		t.Fatal(err)
	}
	first, rest, _ := strings.Cut(read(t, step.OutputFile), "\n")
	end, found := strings.CutPrefix(first, "name<<")
	if !found || strings.Contains(value, end) || rest != value+"\n"+end+"\n" {
		t.Errorf("got %q and then %q", first, rest)
	}
}

func TestOutputsNeedNoFileButAWritableOne(t *testing.T) {
	if err := (actions.Step{}).Output("name", "value"); err != nil {
		t.Errorf("outside Actions: %v", err)
	}
	missing := filepath.Join(t.TempDir(), "missing", "output")
	err := actions.Step{OutputFile: missing}.Output("name", "value")
	if err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}

func TestSummariesStartOnAFreshLine(t *testing.T) {
	step := stepWithFiles(t)
	step.Summary("# One\n\n")
	step.Summary("# Two")
	if got, want := read(t, step.SummaryFile), "\n# One\n\n# Two\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongSummaryIsCutToWhatGitHubTakes(t *testing.T) {
	const limit = 1 << 20
	step := stepWithFiles(t)
	step.Summary(strings.Repeat("é", limit))
	if size := len(read(t, step.SummaryFile)); size >= limit || size < limit/2 {
		t.Errorf("the summary has %d bytes, want somewhat under %d", size, limit)
	}
}
