package records

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/config"
)

func recordWith(members string) string {
	return `{"repo":"acme/widgets","run_id":1,"artifact_id":2,"artifact_name":"bundle",` +
		`"run_created_at":"1970-01-01T00:00:01Z",` + members + "}\n"
}

func acceptAll(string) error { return nil }

func TestRecordsWithAndWithoutASummary(t *testing.T) {
	text := "\ufeff" + recordWith(`"job":"tier","series_present":true,"summary":{"record_version":4}`) +
		"\n" + recordWith(`"absent_reason":"no series","summary":null`)
	got, err := Parse(strings.NewReader(text), acceptAll)
	if err != nil {
		t.Fatal(err)
	}
	present := data.Imported{RunID: 1, ArtifactID: 2, ArtifactName: "bundle", RunCreated: 1000}
	absent := present
	present.Job = "tier"
	present.SeriesPresent = true
	present.Version = 4
	present.Summary = `{"record_version":4}`
	absent.AbsentReason = "no series"
	want := []Record{{Repo: "acme/widgets", Imported: present}, {Repo: "acme/widgets", Imported: absent}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	good := recordWith(`"job":"tier"`)
	cases := []struct{ text, want string }{
		{text: "\n", want: "there are no records"},
		{text: good + "\n{", want: "line 3: want one JSON record a line"},
		{text: `{"repo":"acme/widgets"}`, want: "line 1: a record needs repo, run_id"},
		{text: strings.Replace(good, "acme/widgets", "widgets", 1), want: "line 1: "},
		{text: recordWith(`"summary":{"record_version":5}`), want: "record_version must be from 1 to 4"},
		{text: good + recordWith(`"summary":{"record_version":1}`), want: "line 2: refused by the check"},
	}
	refuseAll := func(string) error { return errors.New("refused by the check") }
	for _, c := range cases {
		if _, err := Parse(strings.NewReader(c.text), refuseAll); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestMaskingLeavesASummaryValid(t *testing.T) {
	const summary = `{"record_version":1,"errors":{"bad password":123456},"last":"sent \"password=hunter22\""}`
	const want = `{"record_version":1,"errors":{"bad password":123456},"last":"sent \"password=***\""}`
	got, err := Parse(strings.NewReader(recordWith(`"summary":`+summary)), acceptAll)
	if err != nil {
		t.Fatal(err)
	}
	if got[0].Summary != want {
		t.Errorf("got %s, want %s", got[0].Summary, want)
	}
}

// FuzzParse checks that whatever is accepted for import can be judged later.
func FuzzParse(f *testing.F) {
	f.Add(recordWith(`"summary":` + exampleSummary(f)))
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := Parse(strings.NewReader(text), acceptAll)
		for _, record := range found {
			if record.Summary == "" {
				continue
			}
			if !jsontext.Value(record.Summary).IsValid(jsontext.AllowDuplicateNames(true)) {
				t.Errorf("the summary is no longer JSON: %s", record.Summary)
			}
			summary, err := headroom.ParseSummary(record.Summary)
			if err != nil {
				continue
			}
			constants := &config.Default().Headroom
			summary.Judge(constants)
			if len(headroom.Jobs([]*headroom.JobRun{{Summary: summary}}, constants)) != 1 {
				t.Error("the record gave no job")
			}
		}
	})
}

func exampleSummary(t testing.TB) string {
	const series = `{"sampled_at":1,"resources":{"per_node":{"a":{"cpu_committed":3,"cpu_limit":6}}}}`
	reader := bundle.NewReader(1, 2)
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(series)), nil }
	reader.Member(bundle.SeriesFile, open)
	var summary strings.Builder
	if err := analyze.WriteJSON(&summary, headroom.Measure(&reader.Traces, 10), false); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(summary.String())
}
