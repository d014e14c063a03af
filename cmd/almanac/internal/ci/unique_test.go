package ci_test

import (
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
)

const smokeAllowed = `
[[unique.allow]]
jobs = ["a", "b"]
marker = "smoke"
reason = "the fast gate repeats the smoke tests"
issue = 7
`

func uniqueStep(s *cmdtest.Sandbox, jobs ...string) *ci.Unique {
	return &ci.Unique{Config: &s.WS.Config.Unique, Step: s.WS.Step(), Jobs: jobs}
}

func TestUnique(t *testing.T) {
	skipped := sample.Test{ID: "c::x", Outcome: data.TestSkipped}
	for _, c := range []struct {
		name   string
		a      string
		b      string
		config string
		base   string
		fault  string
	}{
		{name: "two lists apart", a: "c::x", b: "c::y"},
		{name: "a list and a report", a: "c::x", b: junit(cmdtest.Passed("c::x")), fault: "both select 1 test: c::x"},
		{name: "a skipped test is not selected", a: "c::x", b: junit(skipped, cmdtest.Passed("c::y"))},
		{name: "two spellings of a path", a: `t\a.py::x`, b: "./t/a.py::x", fault: "both select 1 test"},
		{name: "an empty job", a: "c::x", b: "", fault: "would prove nothing"},
		{name: "a marker that is allowed", a: "c::x\tquick, smoke", b: "c::x", config: smokeAllowed},
		{name: "an entry that covers nothing", a: "c::x", b: "c::y", config: smokeAllowed, fault: "covers nothing"},
		{name: "the first entry is free", a: "c::x\tsmoke", b: "c::x", config: smokeAllowed, base: "# none"},
		{
			name:   "a raised ceiling",
			a:      "c::x",
			b:      "c::y",
			config: "[unique]\nceiling = 4",
			base:   "[unique]\nceiling = 3",
			fault:  "may only shrink",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(c.config)
			s.Write("a", c.a)
			s.Write("b", c.b)
			step := uniqueStep(s, "a@ubuntu-latest=a", "b@self-hosted,linux=b")
			if c.base != "" {
				step.BaseConfigFile = "base.toml"
				s.Write(step.BaseConfigFile, c.base)
			}
			err := step.Run()
			if c.fault == "" {
				cmdtest.Must(t, err)
				cmdtest.Contains(t, s.Stdout(), "No two of the 2 jobs select the same test")
				return
			}
			cmdtest.FailsAs(t, err, fault.ErrViolated)
			cmdtest.Contains(t, s.Stdout(), c.fault)
		})
	}
}

func TestUniqueMistakes(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("cut.xml", `<testsuite><testcase classname="c" name="a"/><testc`)
	cmdtest.FailsAs(t, uniqueStep(s, "a=cut.xml").Run(), fault.ErrUsage, "is not a job")
	cmdtest.FailsAs(t, uniqueStep(s, "a@big-box=cut.xml").Run(), fault.ErrUsage, "names no OS")
	cmdtest.Fails(t, uniqueStep(s, "a@ubuntu-latest=cut.xml").Run(), "job a", "its tests are not all known")
	cmdtest.Fails(t, uniqueStep(s, "a@ubuntu-latest=absent.txt").Run(), "job a", "absent.txt")
}
