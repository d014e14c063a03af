package data

import (
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// The synthetic content of testdata/store-v2. It has the repository and the day of store-v1, and another run.
const (
	sampleRepo              = "synthetic/shop"
	sampleDay      utc.Time = 20_771 * utc.Day // 2026-11-14
	sampleRun               = 5
	sampleJob               = 6
	sampleArtifact          = 7

	sampleStart = sampleDay + 9*utc.Hour
	sampleEnd   = sampleStart + 10*utc.Minute
)

// sampleRows has one row in every table.
func sampleRows() *Rows {
	rows := &Rows{
		Runs: []Run{{
			ID:              sampleRun,
			Workflow:        "ci.yml",
			Event:           "push",
			Branch:          "main",
			SHA:             "c0ffee",
			Title:           "Round the cart's total",
			HeadRepo:        sampleRepo,
			Created:         sampleStart,
			ArtifactsListed: sampleEnd,
		}},
		Attempts: []Attempt{{
			RunID:      sampleRun,
			Number:     1,
			Status:     Completed,
			Conclusion: Cancelled,
			Started:    sampleStart,
			Updated:    sampleEnd,
			JobsListed: true,
		}},
		Jobs: []Job{{
			RunID:       sampleRun,
			Attempt:     1,
			ID:          sampleJob,
			Name:        "unit",
			Status:      Completed,
			Conclusion:  Cancelled,
			Created:     sampleStart,
			Started:     sampleStart,
			Completed:   sampleEnd,
			Labels:      "ubuntu-latest",
			Runner:      "runner-1",
			Annotations: AnnotationsRead,
		}},
		Steps:       []Step{{RunID: sampleRun, JobID: sampleJob, Number: 1, Name: "Test", Conclusion: Cancelled}},
		Annotations: []Annotation{{RunID: sampleRun, JobID: sampleJob, Level: "failure", Message: "Out of time"}},
		Logs:        []Log{{RunID: sampleRun, JobID: sampleJob, State: LogRead, Parser: 1, Excerpt: "FAILED total"}},
		Pulls:       []Pull{{Number: 1, Base: "main", MergeSHA: "c0ffee", Created: sampleDay, Merged: sampleStart}},
		Artifacts: []Artifact{{
			RunID:      sampleRun,
			ID:         sampleArtifact,
			Name:       "junit-unit",
			Created:    sampleEnd,
			State:      Read,
			Failed:     1,
			ReportSums: "0123456789",
			Parser:     2,
		}},
		Misses: []Miss{
			{RunID: sampleRun, ArtifactID: sampleArtifact, Test: "cart::total", Outcome: TestFailed, Message: "1 != 2"},
		},
		Measurements: []Measurement{{RunID: sampleRun, ArtifactID: sampleArtifact, Job: "unit", PeakBytes: 1 << 30}},
		Imported:     []Imported{{RunID: sampleRun, ArtifactID: sampleArtifact, RunCreated: sampleStart, Version: 4}},
	}
	rows.Results.Add([]Result{{RunID: sampleRun, ArtifactID: sampleArtifact, Test: "cart::total", Outcome: TestFailed}})
	rows.AddTraces(sampleTraces(sampleArtifact))
	return rows
}

func sampleTraces(artifact int64) *Traces {
	return &Traces{
		Bundle:     Bundle{RunID: sampleRun, ArtifactID: artifact, Series: FileRead, Census: FileRead, Waits: FileRead},
		Samples:    []Sample{{ArtifactID: artifact, Line: 1, Kind: LineSample, Degraded: new(false)}},
		Nodes:      []SampleNode{{ArtifactID: artifact, Line: 1, Node: "n1", Reported: true, CPULimit: new(8.0)}},
		Events:     []Event{{ArtifactID: artifact, Kind: EventStage}},
		Drops:      []Drop{{ArtifactID: artifact, Node: "n1"}},
		Dimensions: []Dimension{{ArtifactID: artifact, Name: "cpus", Exceeded: true}},
		Waits:      []Wait{{ArtifactID: artifact, Test: "boot", Seconds: new(30.0)}},
	}
}

// sampleState has a value in every field.
func sampleState() State {
	day := utc.Spans{utc.WholeDay(sampleDay)}
	return State{
		ID:             42,
		Visibility:     VisibilityPublic,
		Sighting:       Sighting{At: sampleDay, Presence: PresenceActive},
		Turn:           Turn{At: sampleDay, Place: 3, ActionsOff: true, Failure: "GitHub answered 500."},
		Name:           sampleRepo,
		URL:            "https://github.example/synthetic/shop",
		DefaultBranch:  "main",
		Synthetic:      true,
		Harvested:      sampleDay + utc.Day,
		FormerBranches: []FormerBranch{{Name: "master", Until: sampleDay, LastSeen: sampleDay}},
		Listed:         day,
		Settled:        day,
		Daily:          Pass{Began: sampleDay, Listed: day},
		Weekly:         Pass{Began: sampleDay, Listed: day},
		Setbacks: map[string]Setback{
			"jobs of run 8": {RunCreated: sampleDay, First: sampleDay, Last: sampleDay, Final: true},
		},
		ShortSince:         sampleDay,
		Finished:           day,
		FinishedFor:        "[] [] []",
		PullsListed:        day,
		ForgottenRuns:      []int64{8},
		ForgottenArtifacts: []int64{9},
		ForgottenPulls:     []int64{10},
		ForgottenTitles:    []int64{11},
		Issues:             map[testid.ID]int{"cart::total": 5},
		Notified: Notified{
			Author:   "github-actions[bot]",
			Alerts:   []ToldAlert{{ID: "a1", Rule: "budget", Subject: "test", Detail: "p90"}},
			NewsAt:   sampleDay,
			DigestAt: sampleDay,
		},
	}
}
