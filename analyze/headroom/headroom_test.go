package headroom

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/config"
	"almanac/internal/utc"
)

func traces(files ...string) *data.Traces {
	r := bundle.NewReader(0, 0)
	for i, name := range []string{bundle.SeriesFile, bundle.CensusFile, bundle.WaitsFile}[:len(files)] {
		r.Member(name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(files[i])), nil })
	}
	return &r.Traces
}

func summarise(files ...string) *Summary {
	s := Measure(traces(files...), 5)
	s.Judge(&config.Default().Headroom)
	return s
}

// line is a sample of two nodes of 50 vCPUs each, with all the load on the first.
func line(at int, used any, hasRows bool) string {
	return fmt.Sprintf(`{"sampled_at":%d,"resources":{"total":{"capacity_degraded":false},"per_node":{`+
		`"a":{"cpu_limit":50,"cpu_measured":%v,"cpu_committed":1,"cpu_committed_row_present":%t},"b":{"cpu_limit":null,"cpu_hard_max":50,"cpu_committed_row_present":%[3]t}}}}`+"\n", at, used, hasRows)
}

func series(n int, used func(i int) any) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(100+15*i, used(i), true))
	}
	return text.String()
}

func steady(n, used int) string { return series(n, func(int) any { return used }) }

func equal(t *testing.T, what, want string, got ...any) {
	if t.Helper(); strings.TrimSpace(fmt.Sprintln(got...)) != want {
		t.Errorf("%s:\n got %s\nwant %s", what, strings.TrimSpace(fmt.Sprintln(got...)), want)
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string][2]string{
		"under the band":        {steady(20, 34), "OVERSIZED WITHIN BAND false []"},
		"on its lower bound":    {steady(20, 35), "WITHIN BAND WITHIN BAND false []"},
		"on its upper bound":    {steady(20, 70), "WITHIN BAND ABOVE BAND false []"},
		"over it":               {steady(20, 71), "OVERSUBSCRIBED ABOVE BAND true []"},
		"after a warm-up":       {line(1, 0, false) + "junk\n" + line(2, 0, false) + steady(20, 71), "OVERSUBSCRIBED ABOVE BAND true []"},
		"too thin":              {steady(19, 71), "OVERSUBSCRIBED ABOVE BAND false [only 19 samples produced a cluster CPU fraction, fewer than the 20]"},
		"padded with repeats":   {steady(10, 71) + steady(10, 71), "OVERSUBSCRIBED ABOVE BAND false [only 10 samples produced a cluster CPU fraction, fewer than the 20]"},
		"unreadable later":      {steady(20, 71) + line(999, 0, false), "OVERSUBSCRIBED ABOVE BAND false [1 sample was unreadable after the warm-up prefix]"},
		"degraded":              {strings.Replace(steady(20, 71), `ded":false`, `ded":"false"`, 2), "OVERSUBSCRIBED ABOVE BAND false [the capacity read reported failing on 2 samples]"},
		"NaN is not a number":   {series(20, func(int) any { return "NaN" }), "OVERSIZED WITHIN BAND false []"},
		"nor is a quoted digit": {series(20, func(int) any { return `"99"` }), "OVERSIZED WITHIN BAND false []"},
	} {
		v := summarise(c[0]).Verdict
		equal(t, name, c[1], *v.Band, *v.PerNodeBand, v.Gates, v.GateWithheld)
	}
}

func TestTheRankRoundsHalfToEven(t *testing.T) {
	for n, index := range map[int]int{6: 4, 16: 14, 26: 22, 36: 32, 46: 40} {
		equal(t, fmt.Sprint("p90 of ", n), fmt.Sprint(index+1), *summarise(series(n, func(i int) any { return i + 1 })).Cluster.CPU.P90)
	}
}

func TestABadLineLosesOnlyItself(t *testing.T) {
	s := summarise("\ufeff" + steady(2, 40) + strings.Replace(line(1, 99, true), "total", "tot\xffal", 1) + "\r\n" + `{"error":null}` + "\n[1]\n" + `{"resources":7}` + "\n" + line(2, "01", true) + `{"sampled_at":`).Series
	equal(t, "usable, failed, unparseable, unrecognised", "2 map[None:1] 4 1 8 15", s.SamplesUsable, s.FailedSampleReasons, s.UnparseableLines, s.UnrecognisedLines, s.TotalLines, *s.WindowSeconds)
}

func census(records ...string) string {
	for i, record := range records {
		records[i] = `["1","` + strings.ReplaceAll(record, `"`, `\"`) + `"]`
	}
	return `{"data":{"result":[7,{"values":7},{"values":[` + strings.Join(records, ",") + `]}]}}`
}

func TestCensus(t *testing.T) {
	s := summarise("", census(
		`{"message":"schedule at stage sufficient_idle_memory ","extra":{"dropped":{"a":{"reason":"full"},"b":{"reason":"no memory_max in node metrics"},"c":7}}}`,
		`{"message":"schedule has no candidates at stage is_hypervisor, aborting","extra":{"dropped":{"a":{"reason":""}}}}`,
		`{"message":"instance placement denied","extra":{"failing_stage":"rack","dimensions":[{"dimension":"demand","exceeded":true,"limit":1,"cpu_load_1":2,"expected_demand":0,"shortfall":-1}]}}`,
		`{"message":"instance placement denied","extra":{"enforce":false}}`,
		`{"message":"placement admitted over namespace capacity claim"}`,
		"{\"message\":\"\xff\"}"))
	c, g := s.Census, s.Guard
	equal(t, "census", "5 1 true 2 1 1 true", *c.Records, *c.UnparseableLines, *c.Truncated, *c.CapacityDrops, *c.UnclassifiedDrops, *c.MissingDataDrops, *s.Verdict.RefusalWarning)
	equal(t, "guard", "2 1 1 1 1 map[demand:-1] [rack]", *g.Denials, *g.Claims, g.Malformed, g.Unenforced, g.DemandMeasuredAlone, g.Shortfalls, g.UnrecognisedStages)
	for text, want := range map[string]string{" ": "empty census_unavailable", "{": "unparseable census_unavailable", "[]": "unexpected shape census_unavailable", census(): "read not_collected"} {
		s := summarise("", text)
		equal(t, "census "+text, want+" <nil> <nil>", s.Census.State, s.Guard.State, s.Guard.Denials, s.Verdict.RefusalWarning)
	}
}

func TestWaits(t *testing.T) {
	w := MeasureWaits(traces("", "", `{"test_id":"a","seconds_waited":3,"mode":"informed"}`+"\nx\n"+`{"test_id":"b","seconds_waited":5.5,"mode":"new"}`))
	equal(t, "waits", "2 1 8.5 b 1 1", *w.Count, *w.MalformedLines, *w.Seconds, *w.LongestTest, *w.Informed, *w.Other)
	equal(t, "states", "empty unparseable not requested", MeasureWaits(traces("", "", "")).State, MeasureWaits(traces("", "", "x")).State, MeasureWaits(traces("")).State)
}

func TestAnOldRecordNeverGates(t *testing.T) {
	s, err := ParseSummary(`{"record_version":1,"cluster":{"committed_cpu":{"n":99,"p90_fraction":0.9}},"census":{"stage_events":0,"capacity_shortage_drops":0},"verdict":{"refusal_warning":false}}`)
	if err != nil {
		t.Fatal(err)
	}
	s.Judge(&config.Default().Headroom)
	equal(t, "verdict", "OVERSUBSCRIBED false <nil>", *s.Verdict.Band, s.Verdict.Gates, s.Verdict.RefusalWarning)
}

func TestSizing(t *testing.T) {
	c := &config.Default().Headroom
	jobRuns := func(conclusion string, used ...int) (all []*JobRun) {
		for i, n := range used {
			all = append(all, &JobRun{RunID: int64(i), At: utc.Day, Job: "j", JobConclusion: &conclusion, Summary: summarise(steady(20, n))})
		}
		return all
	}
	job := Jobs(jobRuns(data.Success, 35, 40, 42, 49, 50, 56), c)[0]
	equal(t, "a steady job", "6 true true 80 100 <nil>", job.Within, job.EnoughRuns, job.Gate.Ready, job.Size.Smallest, *job.Size.Largest, job.CapacityDrops.Min)
	for want, all := range map[string][]*JobRun{
		"false It would have failed 1 run whose job succeeded.":                  jobRuns(data.Success, 40, 40, 40, 40, 40, 80),
		"true It would have failed no healthy run of the 6 that it could judge.": jobRuns(data.Failure, 40, 40, 40, 40, 40, 80),
		"false It could judge only 5 runs, and 6 are needed.":                    jobRuns(data.Success, 40, 40, 40, 40, 40),
	} {
		gate := Jobs(all, c)[0].Gate
		equal(t, "gate", want, gate.Ready, gate.Reason)
	}
	all := jobRuns(data.Success, 40, 40)
	all[0].Summary = summarise(line(1, 1, true) + line(31, 1, true) + `{"error":"down"}`)
	var failed []string
	for _, check := range checkHealth(append(all, &JobRun{At: utc.Day}), 16*utc.Day, c) {
		if !check.Passed {
			failed = append(failed, check.Name)
		}
	}
	equal(t, "health", "window age, records harvested, series present rate, usable samples per record, failed samples, census stage events, sample cadence", strings.Join(failed, ", "))
}
