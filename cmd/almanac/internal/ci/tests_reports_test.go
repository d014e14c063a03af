package ci_test

import (
	"fmt"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/workflows"
)

const allSkipped = `<testsuite><testcase classname="c" name="b"><skipped/></testcase></testsuite>`

func TestAReportThatProvesNothingIsNotGreen(t *testing.T) {
	for name, c := range map[string]struct {
		file, content, given string
		colour               string
	}{
		"of no bytes":             {file: "b.xml", given: "b.xml", colour: "red"},
		"of no bytes in a folder": {file: "out/b.xml", given: "out", colour: "red"},
		"of other text":           {file: "b.xml", content: "Killed\n", given: "b.xml", colour: "red"},
		"of no tests":             {file: "b.xml", content: "<testsuites/>", given: "b.xml", colour: "yellow"},
		"of skips beside a pass":  {file: "b.xml", content: allSkipped, given: "b.xml", colour: "green"},
	} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write(c.file, c.content)
			step := testsStep(t, s, junit(cmdtest.Passed("c::a")), "")
			step.Files = append(step.Files, c.given)
			cmdtest.Equal(t, "whether it failed", step.Run(t.Context()) != nil, c.colour == "red")
			cmdtest.Equal(t, "the colour", s.Outputs()["colour"], c.colour)
			if c.colour != "green" {
				cmdtest.Contains(t, s.Stdout(), c.file)
			}
		})
	}
}

func TestAJobThatSkippedEveryTestIsNotGreen(t *testing.T) {
	for allowed, colour := range map[bool]string{false: "red", true: "yellow"} {
		s := cmdtest.NewSandbox(t, nil)
		step := testsStep(t, s, allSkipped, "")
		step.AllowSkipped = allowed
		cmdtest.Equal(t, "whether it passed", step.Run(t.Context()) == nil, allowed)
		cmdtest.Equal(t, "the colour", s.Outputs()["colour"], colour)
	}
}

func TestRepeatsAreReadAsTheHarvestWillReadThem(t *testing.T) {
	const repeated = `<testsuite><testcase classname="c" name="a"><failure/></testcase>` +
		`<testcase classname="c" name="a"/></testsuite>`
	const workflow = `
jobs:
  test:
    steps:
      - uses: actions/upload-artifact@v7
        with: {name: rows-coverage, path: coverage.xml}
      - uses: actions/upload-artifact@v7
        with: {name: "%s", path: "*unit.xml"}`
	for name, c := range map[string]struct{ uploaded, flag, colour string }{
		"named by the setting":   {uploaded: "rows-1", colour: "red"},
		"not named by it":        {uploaded: "junit", colour: "yellow"},
		"perhaps named by it":    {uploaded: "${{ matrix.suite }}-1", colour: "red"},
		"surely not named by it": {uploaded: "junit-${{ matrix.suite }}", colour: "yellow"},
		"with no workflow":       {colour: "red"},
		"named by the flag":      {flag: "junit", colour: "yellow"},
	} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure("[harvest]\nrepeats_are_separate = ['rows-*']")
			if c.uploaded != "" {
				s.Write(".github/workflows/ci.yml", fmt.Sprintf(workflow, c.uploaded))
			}
			step := testsStep(t, s, repeated, "")
			step.Uploads = workflows.Uploads(".", "ci.yml", "test")
			step.Artifact = c.flag
			cmdtest.Equal(t, "whether it failed", step.Run(t.Context()) != nil, c.colour == "red")
			cmdtest.Equal(t, "the colour", s.Outputs()["colour"], c.colour)
		})
	}
}
