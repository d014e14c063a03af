package ci_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
)

// shardStep splits items by the text of a timings file.
func shardStep(s *cmdtest.Sandbox, timings string, items ...string) *ci.Shard {
	s.Write("timings.json", timings)
	return &ci.Shard{
		Config:      &s.WS.Config.Shards,
		Step:        s.WS.Step(),
		Input:       strings.NewReader(strings.Join(items, "\n")),
		TimingsFile: "timings.json",
	}
}

func selected(t *testing.T, step *ci.Shard, position ci.Position) []string {
	t.Helper()
	var out strings.Builder
	cmdtest.Must(t, step.Select(&out, position))
	return strings.Fields(out.String())
}

func TestParsePosition(t *testing.T) {
	got, err := ci.ParsePosition("2/4")
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the position", got, ci.Position{Index: 2, Count: 4})
	for _, text := range []string{"", "0/4", "5/4", "2", "-1/4", "1/10000", "1/2/3"} {
		_, err := ci.ParsePosition(text)
		cmdtest.FailsAs(t, err, fault.ErrUsage, "is not a shard")
	}
}

func TestTheLongestItemGetsAShardToItself(t *testing.T) {
	const suites = `{"almanac_timings": 1, "suites": {
		"fast": {"a": 9, "b": 1, "c": 1},
		"slow": {"a": 1, "b": 9, "c": 1}}}`
	for _, c := range []struct {
		name    string
		timings string
		suite   string
		items   []string
		longest string
	}{
		{name: "files", timings: `{"a": 1, "b": 1, "c": 9}`, items: []string{"a", "b", "c"}, longest: "c"},
		{
			name:    "a file takes the time of its tests",
			timings: `{"a::x": 2, "a::y": 2, "b": 3, "c": 1}`,
			items:   []string{"a", "b", "c"},
			longest: "a",
		},
		{
			name:    "tests",
			timings: `{"a::x": 1, "a::y": 9, "a::z": 1}`,
			items:   []string{"a::x", "a::y", "a::z"},
			longest: "a::y",
		},
		{
			name:    "an item keeps its spelling",
			timings: `{"t/a": 1, "t/b": 9, "t/c": 1}`,
			items:   []string{"./t/a", `t\b`, "t/b", "t/c"},
			longest: `t\b`,
		},
		{name: "one suite of the site's", timings: suites, suite: "fast", items: []string{"a", "b", "c"}, longest: "a"},
		{name: "all suites of the site's", timings: suites, items: []string{"a", "b", "c"}, longest: "b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			step := shardStep(s, c.timings, c.items...)
			step.Suite = c.suite
			cmdtest.Equal(t, "the first shard", selected(t, step, ci.Position{Index: 1, Count: 2}), []string{c.longest})
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{"count": "1", "empty": "false"})
			cmdtest.Lacks(t, s.Stdout(), "::warning")
		})
	}
}

func TestBadTimingsOnlyWarn(t *testing.T) {
	for _, c := range []struct {
		name    string
		timings string
		suite   string
		warning string
	}{
		{name: "not JSON", timings: "a 1", warning: "one JSON object"},
		{name: "negative", timings: `{"a": -1}`, warning: "the timing of a is not a number of seconds"},
		{name: "null", timings: `{"a": null}`, warning: "the timing of a is not a number of seconds"},
		{
			name:    "a misspelt suite",
			timings: `{"almanac_timings": 1, "suites": {"battery": {"a": 1}}}`,
			suite:   "batery",
			warning: "did you mean battery?",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			step := shardStep(s, c.timings, "a", "b")
			step.Suite = c.suite
			cmdtest.Equal(t, "the shard", selected(t, step, ci.Position{Index: 1, Count: 1}), []string{"a", "b"})
			cmdtest.Contains(t, s.Stdout(), "::warning title=shard timings::", c.warning)
		})
	}
}

// Each job lists the files in an order of its own, and only some of them have a timing.
func TestEveryFileLandsInExactlyOneShard(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		var files, timings []string
		for i := range 1 + rng.IntN(20) {
			files = append(files, fmt.Sprintf("t/%02d.py", i))
			if rng.IntN(3) > 0 {
				timings = append(timings, fmt.Sprintf("%q: %d", files[i], rng.IntN(4)))
			}
		}
		count := 1 + rng.IntN(6)
		var all []string
		for index := 1; index <= count; index++ {
			listed := slices.Clone(files)
			rng.Shuffle(len(listed), func(i, j int) { listed[i], listed[j] = listed[j], listed[i] })
			step := shardStep(s, "{"+strings.Join(timings, ",")+"}", listed...)
			all = append(all, selected(t, step, ci.Position{Index: index, Count: count})...)
		}
		slices.Sort(all)
		cmdtest.Equal(t, fmt.Sprintf("the files of %d shards", count), all, files)
	}
}

func TestTheRosterIsInNoShard(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("roster.txt", "./a\n")
	step := shardStep(s, `{"a": 1, "b": 1}`, "a", "b")
	step.RosterFile = "roster.txt"
	cmdtest.Equal(t, "the shard", selected(t, step, ci.Position{Index: 1, Count: 1}), []string{"b"})

	step = shardStep(s, `{"a": 1, "b": 1}`, "a", "b")
	step.RosterFile = "roster.txt"
	cmdtest.Must(t, step.Prove(1, nil))
	cmdtest.Contains(t, s.Stdout(), "The 2 parts are disjoint, and cover all 2 items.")
}

func TestStrictRefusesDriftButStillSelects(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	step := shardStep(s, `{"a": 1}`, "a", "b")
	step.Strict = true
	var out strings.Builder
	cmdtest.FailsAs(t, step.Select(&out, ci.Position{Index: 1, Count: 1}), fault.ErrViolated, "have drifted")
	cmdtest.Equal(t, "the shard", out.String(), "a\nb\n")
}

func TestProve(t *testing.T) {
	for _, c := range []struct {
		name  string
		parts []string
		says  string
	}{
		{name: "an item twice", parts: []string{"1/2=both.txt", "2/2=b.txt"}, says: "in several parts"},
		{name: "its own split is lopsided", says: "the predicted skew is 88.9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("both.txt", "a\nb\n")
			s.Write("b.txt", "./b\n")
			err := shardStep(s, `{"a": 9, "b": 1}`, "a", "b").Prove(2, c.parts)
			cmdtest.FailsAs(t, err, fault.ErrViolated, "1 fault found")
			cmdtest.Contains(t, s.Stdout(), c.says)
		})
	}
}

func TestShardMistakes(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.FailsAs(t, shardStep(s, "{}").Prove(1, nil), fault.ErrUsage, "there is nothing to select")
	cmdtest.FailsAs(t, shardStep(s, "{}", "a").Prove(1, []string{"a.txt"}), fault.ErrUsage, "write NAME=FILE")
	cmdtest.Fails(t, shardStep(s, "{}", "a").Prove(1, []string{"1/1=absent.txt"}), "absent.txt")

	step := shardStep(s, "{}", "a")
	step.Granularity = "class"
	cmdtest.FailsAs(t, step.Prove(1, nil), fault.ErrUsage, "--granularity must be file or test")
}
