package tools

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

// playJobs plays a workflow of these jobs. Each gets its runner, and RELEASED stands for the released commit.
func playJobs(r *runner, jobs string) played {
	r.t.Helper()
	jobs = regexp.MustCompile(`(?m)^  [\w-]+:$`).ReplaceAllString(jobs, "$0\n    runs-on: ubuntu-latest")
	jobs = strings.ReplaceAll(jobs, "RELEASED", r.releasedCommit)
	r.clone.Write(".github/workflows/jobs.yml", "on: push\njobs:"+jobs)
	r.push()
	return r.play("jobs.yml", trigger{event: "push"})
}

func wantPassed(t *testing.T, result played) {
	t.Helper()
	if !result.passed {
		t.Fatalf("the workflow failed:\n%s", result.log)
	}
}

// keepsItsGo is the steps of a job that sets up another Go, uses the action at REF, and fails if that changed any
// variable but for one more folder on the PATH.
const keepsItsGo = `
      - uses: actions/setup-go@v7
        with: {go-version: 1.24.13}
      - run: |
          env | grep -Ev '^(PATH|GITHUB_ACTION)' | sort > before
          echo "$PATH" > path
      - uses: acme/almanac@REF
      - run: |
          env | grep -Ev '^(PATH|GITHUB_ACTION)' | sort | diff before -
          test "${PATH#*:}" = "$(cat path)"
          test "$(ls "${PATH%%:*}")" = almanac
          test "$(go version)" = go1.24.13
          almanac --version
`

func TestTheActionInstallsTheReleaseOfItsRef(t *testing.T) {
	t.Parallel()
	r := newRunner(t, cmdtest.NewWorld())
	result := playJobs(r, `
  tag:
    steps:`+strings.ReplaceAll(keepsItsGo, "REF", releaseTag)+`
  moving-tag:
    steps:
      - uses: acme/almanac@v1
        with: {args: --version}
  commit:
    steps:
      - uses: acme/almanac@RELEASED
      - uses: acme/almanac@RELEASED
        with: {args: --version}
`)
	wantPassed(t, result)
	for _, job := range []string{"tag", "moving-tag", "commit"} {
		cmdtest.Contains(t, result.printed[job], "almanac version "+releaseTag)
		cmdtest.Equal(t, "downloads in "+job, strings.Count(result.printed[job], "Installed almanac"), 1)
	}
	cmdtest.Equal(t, "whether anything was built", r.storage.Has("cache"), false)
}

func TestTheActionRefusesAnArchiveWithAnotherDigest(t *testing.T) {
	t.Parallel()
	r := newRunner(t, cmdtest.NewWorld())
	sums := "releases/" + releaseTag + "/SHA256SUMS"
	_, archive, _ := strings.Cut(r.storage.Read(sums), " ")
	r.storage.Write(sums, strings.Repeat("0", 64)+" "+archive)
	result := playJobs(r, `
  install:
    steps:
      - uses: acme/almanac@v1
        with: {args: --version}
`)
	cmdtest.Equal(t, "the jobs", result.jobs, map[string]string{"install": "failure"})
	cmdtest.Contains(t, result.ofFailedSteps, "Nothing was installed.")
	cmdtest.Lacks(t, result.log, "almanac version", "Built almanac")
}

func TestWithNoReleaseTheActionBuildsOnceAndApartFromTheJob(t *testing.T) {
	t.Parallel()
	r := newRunner(t, cmdtest.NewWorld())
	const later = `
  later:
    steps:
      - uses: acme/almanac@main
        with: {args: --version}
`
	first := playJobs(r, `
  first:
    env: {GOFLAGS: -mod=vendor -race, GOARCH: riscv64, GOOS: plan9, GOEXPERIMENT: unknown, GOTOOLCHAIN: go1.20.1}
    steps:`+strings.ReplaceAll(keepsItsGo, "REF", "main"))
	wantPassed(t, first)
	cmdtest.Contains(t, first.printed["first"], "Found no release", "Built almanac", "built main")

	cached := playJobs(r, later)
	wantPassed(t, cached)
	cmdtest.Contains(t, cached.printed["later"], "built main")
	cmdtest.Lacks(t, cached.printed["later"], "Built almanac")

	r.action.Write("cmd/almanac/main.go", smallProgram("changed"))
	changed := playJobs(r, later+`
  not-prebuilt:
    steps:
      - uses: acme/almanac@v1
        with: {prebuilt: false, args: --version}
  local:
    steps:
      - run: mkdir -p .github/actions && cp -R `+strconv.Quote(r.action.Dir)+` .github/actions/almanac
      - uses: ./.github/actions/almanac
        with: {args: --version}
`)
	wantPassed(t, changed)
	cmdtest.Contains(t, changed.printed["later"], "changed main")
	cmdtest.Contains(t, changed.printed["not-prebuilt"], "changed v1")
	cmdtest.Contains(t, changed.printed["local"], "changed dev")
}

func TestTheActionRunsItsArgsWithItsToken(t *testing.T) {
	t.Parallel()
	r := newRunner(t, recentWorld())
	result := playJobs(r, `
  args:
    steps:
      - run: echo '<testsuite><testcase classname="a" name="b"/></testsuite>' > "it's a.xml"
      - id: quoted
        uses: acme/almanac@v1
        with:
          args: ci tests "it's a.xml"
      - id: unclosed
        uses: acme/almanac@v1
        continue-on-error: true
        with:
          args: ci tests "it's a.xml" it's.xml
      - uses: acme/almanac@v1
        with: {args: harvest}
      - id: no-token
        uses: acme/almanac@v1
        continue-on-error: true
        with: {args: harvest, token: ""}
      - run: |
          echo "quoted is ${{ steps.quoted.outputs.colour }}"
          echo "unclosed is a ${{ steps.unclosed.outcome }}"
          echo "no-token is a ${{ steps.no-token.outcome }}"
`)
	wantPassed(t, result)
	cmdtest.Contains(t, result.printed["args"], "quoted is green", "unclosed is a failure", "no-token is a failure")
}

// act passes on even the outputs that an action does not declare, so no job under it would miss one.
func TestTheActionDeclaresEveryOutputOfTheManual(t *testing.T) {
	action := cmdtest.ReadProject(t, "action.yml")
	table, _, _ := strings.Cut(cmdtest.ReadProject(t, "docs/steps.md"), "\n## ")
	documented := map[string]bool{"site": true} // of `almanac run`, which is not in that table
	for _, lastCell := range regexp.MustCompile(`(?m)\|[^|\n]*\|$`).FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`([a-z-]+)`").FindAllStringSubmatch(lastCell, -1) {
			documented[name[1]] = true
		}
	}
	declared := map[string]bool{}
	output := regexp.MustCompile(`  (\S+):\n    description: .+\n    value: \$\{\{ steps.run.outputs.(\S+) }}`)
	for _, match := range output.FindAllStringSubmatch(action, -1) {
		declared[match[1]] = match[1] == match[2]
	}
	cmdtest.Equal(t, "the outputs", declared, documented)
	cmdtest.Equal(t, "whether the manual's table was found", documented["colour"], true)
}
