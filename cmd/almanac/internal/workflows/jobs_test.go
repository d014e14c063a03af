package workflows_test

import (
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/workflows"
)

var longName = strings.Repeat("long ", 30)

var namedJobs = `
jobs:
  test: {strategy: {matrix: {os: [linux, mac]}}}
  slow: {name: test (slow)}
  build:
    name: Build on ${{ matrix.os }} ${{ matrix.note }}
    strategy: {matrix: "${{ fromJSON(needs.plan.outputs.legs) }}"}
  nightly:
    name: Build on ${{ matrix.os }} at night
    strategy: "${{ fromJSON(vars.STRATEGY) }}"
  lint:
    name: ${{ matrix.tool }}
    strategy: {matrix: {tool: [vet], include: [{tool: c++ (tidy)}]}}
  deploy:
    name: ${{ matrix.tool }}
    strategy: {matrix: {tool: [helm]}}
  call: {name: Shared, uses: ./.github/workflows/shared.yml, needs: TEST}
  wordy: {name: ` + longName + `}
`

func TestKeysOf(t *testing.T) {
	jobs, err := workflows.ParseJobs([]byte(namedJobs))
	cmdtest.Must(t, err)
	for listed, want := range map[string]string{
		"test":                  "test",
		"test (linux)":          "test",
		"test (slow)":           "slow",
		"Build on arm":          "build",
		"Build on arm at night": "nightly",
		"Build on ${{ matrix.os }} ${{ matrix.note }}": "build",
		"vet":                 "lint",
		"c++ (tidy)":          "lint",
		"helm":                "deploy",
		"${{ matrix.tool }}":  "deploy lint",
		"Shared / unit (1)":   "call",
		longName[:97] + "...": "wordy",
	} {
		cmdtest.Equal(t, "the keys of "+listed, strings.Join(jobs.KeysOf(listed), " "), want)
	}
	cmdtest.Equal(t, "what call needs", jobs["call"].Needs, []string{"test"})
}

func TestStaysSkipped(t *testing.T) {
	for job, want := range map[string]bool{
		`{if: "github.event_name == 'push' && startsWith(github.ref, 'refs/tags/')"}`: true,
		`{if: "${{ failure() }}"}`:                 true,
		`{if: false}`:                              true,
		`{needs: build}`:                           true,
		`{if: "!github.event.pull_request.draft"}`: false,
		`{if: "needs.plan.outputs.run == 'true'"}`: false,
		`{if: "github.event.action != 'opened'"}`:  false,
		`{needs: build, uses: ./shared.yml}`:       false,
	} {
		jobs, err := workflows.ParseJobs([]byte("jobs: {a: " + job + "}"))
		cmdtest.Must(t, err)
		cmdtest.Equal(t, job, jobs["a"].StaysSkipped("a / inner"), want)
	}
}

func FuzzParseJobs(f *testing.F) {
	f.Add(namedJobs, "test (linux)")
	f.Fuzz(func(t *testing.T, text, listed string) {
		jobs, _ := workflows.ParseJobs([]byte(text))
		for _, key := range jobs.KeysOf(listed) {
			if jobs[key] == nil {
				t.Errorf("%q is no job's key", key)
			}
		}
	})
}
