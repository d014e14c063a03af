package headroom_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"almanac/analyze/alert"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// fewRecords lets a short history pass the checks of the instrument.
const fewRecords = "[headroom.health]\nmin_records = 1\n"

// subjects is what some alerts are about, by rule.
type subjects map[alert.Rule][]string

func subjectsOf(alerts alert.List) subjects {
	found := subjects{}
	for _, a := range alerts {
		found[a.Rule] = append(found[a.Rule], a.Subject)
	}
	return found
}

func TestWhichAlertsStand(t *testing.T) {
	oversubscribed := subjects{alert.HeadroomOversubscribed: {"Cluster"}}
	unmatched := subjects{alert.ConfigUnmatched: {"tier"}}
	legs := []planted.Job{{Name: "tier (arm)", Seconds: 100}, {Name: "tier (x86)", Seconds: 100}}
	renamed := []planted.Job{{Name: "smoke", Seconds: 100}}
	const armedOther = "[[headroom.bundle]]\nartifact = 'bundle-other'\njob = 'Other'\ngate_armed = true\n"
	for name, c := range map[string]struct {
		more    string
		uploads []upload
		want    subjects
	}{
		"all is well":              {uploads: []upload{{}}},
		"oversubscribed once":      {uploads: []upload{{demand: highDemand}, {}}, want: oversubscribed},
		"but withheld":             {uploads: []upload{{demand: highDemand, degraded: true}}},
		"but in a fork":            {uploads: []upload{{}, {demand: highDemand, run: forkRun}}},
		"but then moved":           {uploads: []upload{{demand: highDemand}, {topology: "large"}}},
		"but then made larger":     {uploads: []upload{{demand: highDemand}, {ledger: 36}}},
		"and made a little larger": {uploads: []upload{{demand: highDemand}, {ledger: 33}}, want: oversubscribed},
		"and a fork claims a move": {
			uploads: []upload{{demand: highDemand}, {topology: "large", run: forkRun}},
			want:    oversubscribed,
		},
		"and the next bundle expired": {
			uploads: []upload{{demand: highDemand}, {state: data.Expired}},
			want:    oversubscribed,
		},
		"below the minimum": {
			uploads: []upload{{}, {nodes: 2}},
			want:    subjects{alert.StructuralMinimum: {"Cluster"}},
		},
		"and mended": {uploads: []upload{{nodes: 2}, {}}},
		"an unknown bundle": {
			uploads: []upload{{artifact: "bundle-new"}, {artifact: "bundle-forged", run: forkRun}},
			want:    subjects{alert.UnknownBundle: {"bundle-new"}},
		},
		"an armed gate with no bundle": {
			more:    armedOther,
			uploads: []upload{{}},
			want:    subjects{alert.GateUnmeasured: {"Other"}, alert.HeadroomInstrument: {"probe"}},
		},
		"or one that is not yet downloaded": {
			more:    armedOther,
			uploads: []upload{{}, {artifact: "bundle-other", state: data.Listed}},
		},
		"a faulty probe on a retired topology": {uploads: []upload{{samples: 2}, {topology: "large"}}},
		"the job was renamed":                  {uploads: []upload{{}, {jobs: renamed}}, want: unmatched},
		"but the harvest is behind":            {uploads: []upload{{jobs: renamed}, {state: data.Listed}}},
		"and renamed back":                     {uploads: []upload{{jobs: renamed}, {}}},
		"github_job is ambiguous":              {uploads: []upload{{jobs: legs}}, want: unmatched},
		"neither bundle nor job exists": {
			more:    "[[headroom.bundle]]\nartifact = 'bundle-other'\njob = 'Other'\ngithub_job = 'teir'\n",
			uploads: []upload{{}},
			want:    subjects{alert.ConfigUnmatched: {"teir"}},
		},
	} {
		equal(t, name, subjectsOf(judgeUploads(t, fewRecords+clusterEntry+c.more, c.uploads).Alerts), c.want)
	}
}

func TestAFilterChangesNoAlert(t *testing.T) {
	h := planted.New(t)
	plant(h, upload{demand: highDemand})
	healthy := plant(h, upload{})
	whole := judge(t, h.View(clusterEntry))
	filtered := judge(t, h.Load(clusterEntry, history.Filter{Runs: []int64{healthy.ID}}).At(h.Window()))
	equal(t, "job-runs", len(filtered.Figures.JobRuns), 1)
	equal(t, "errors", filtered.Alerts.Count(alert.Error), 1)
	equal(t, "alerts", filtered.Alerts, whole.Alerts)
}

// daily plants a job-run a day, which is oversubscribed on the given days, counted from 1.
func daily(t *testing.T, days int, oversubscribedOn ...int) *history.History {
	h := planted.New(t)
	for day := 1; day <= days; day++ {
		u := upload{run: data.Run{Created: runTime(day)}}
		if slices.Contains(oversubscribedOn, day) {
			u.demand = highDemand
		}
		plant(h, u)
	}
	return h.Load(fewRecords+clusterEntry, history.Filter{})
}

func runTime(day int) utc.Time {
	return planted.Start + utc.Time(day)*utc.Day + 5*utc.Hour + 7*utc.Second
}

// weekTo is the week that ends an hour after one day's run.
func weekTo(h *history.History, day int) history.View {
	return h.At(history.Ending(runTime(day)+utc.Hour, history.Week))
}

func TestAnAlertKeepsItsBeginningWhileTheProblemLasts(t *testing.T) {
	h := daily(t, 30, 3, 8, 13, 25)
	first := judge(t, weekTo(h, 3))
	equal(t, "alerts of the day before", first.EarlierAlerts, nil)
	equal(t, "since", first.Alerts[0].Since, runTime(3))

	later := judge(t, weekTo(h, 18)).Alerts[0]
	equal(t, "since, when that run has left the window", later.Since, runTime(3))
	equal(t, "id", later.ID, first.Alerts[0].ID)

	ended := judge(t, weekTo(h, 20))
	equal(t, "alerts a week after the last", ended.Alerts, nil)
	equal(t, "id of the day before", ended.EarlierAlerts[0].ID, later.ID)

	again := judge(t, weekTo(h, 26)).Alerts[0]
	equal(t, "since, the second time", again.Since, runTime(25))
	equal(t, "the id is the same", again.ID == later.ID, false)
}

// watchedSource counts how often each day is loaded, and fails on those before a time.
type watchedSource struct {
	history.Source
	failBefore utc.Time
	mutex      sync.Mutex
	loads      map[utc.Time]int
}

var errDisk = errors.New("the disk failed")

func (s *watchedSource) Load(day utc.Time, tables ...data.Table) (*data.Rows, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if day < s.failBefore {
		return nil, errDisk
	}
	s.loads[day]++
	return s.Source.Load(day, tables...)
}

func TestEachDayIsReadOnce(t *testing.T) {
	h := daily(t, 18, 3, 8, 13)
	source := &watchedSource{Source: h.Source, loads: map[utc.Time]int{}}
	h.Source = source
	judge(t, weekTo(h, 18))
	equal(t, "days", len(source.loads), 18)
	for day, loads := range source.loads {
		equal(t, "loads of "+day.Date(), loads, 1)
	}
}

func TestAFailureToReadIsNoEndOfAProblem(t *testing.T) {
	h := daily(t, 18, 3, 8, 13)
	h.Source = &watchedSource{Source: h.Source, failBefore: runTime(5), loads: map[utc.Time]int{}}
	v := weekTo(h, 18)
	if _, err := headroom.Judge(v, v.Present()-utc.Day); !errors.Is(err, errDisk) {
		t.Errorf("got %v, want the disk's failure", err)
	}
}

func TestChecksOfTheInstrument(t *testing.T) {
	slow := strings.ReplaceAll(upload{samples: 20}.series(), `,"resources"`, `0,"resources"`) + `{"error":"down"}`
	for name, c := range map[string]struct {
		configuration string
		uploads       []upload
		idle          utc.Time
		failed        []string
	}{
		"healthy": {configuration: fewRecords + armedEntry, uploads: []upload{{}}},
		"too few": {uploads: times(19, upload{}), failed: []string{"records harvested"}},
		"too old": {
			configuration: fewRecords,
			uploads:       []upload{{}},
			idle:          15 * utc.Day,
			failed:        []string{"window age"},
		},
		"expired": {configuration: fewRecords, uploads: []upload{{}, {state: data.Expired}}},
		"too thin": {
			configuration: fewRecords,
			uploads:       []upload{{samples: 4}},
			failed:        []string{"usable samples per record"},
		},
		"cancelled": {
			configuration: fewRecords + clusterEntry,
			uploads:       []upload{{}, {samples: 4, conclusion: data.Cancelled}},
		},
		"no series": {
			configuration: fewRecords,
			uploads:       []upload{{}, {replace: files{bundle.SeriesFile: ""}}},
			failed:        []string{"series present rate"},
		},
		"slow and failing polls, and no census": {
			configuration: fewRecords,
			uploads:       []upload{{replace: files{bundle.SeriesFile: slow, bundle.CensusFile: ""}}},
			failed:        []string{"failed samples", "census stage events", "sample cadence"},
		},
		"an armed gate is withheld": {
			configuration: fewRecords + armedEntry,
			uploads:       []upload{{samples: 19}},
			failed:        []string{"usable samples per record", "gate withheld"},
		},
	} {
		h := planted.New(t)
		plant(h, c.uploads...)
		h.Wait(c.idle)
		failed := collect.Filter(judge(t, h.View(c.configuration)).Figures.Health, headroom.Check.Failed)
		equal(t, name, collect.Map(failed, func(check headroom.Check) string { return check.Name }), c.failed)
	}
}
