package data

import (
	"slices"
	"testing"

	"almanac/internal/utc"
)

func TestACommitThatIsRepeatedDoublesNothing(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	for _, runs := range [][]int64{{1, 2}, {2, 3}, {1, 2, 3, 4}} {
		must(t, w.Commit(testRepo, batchOf(runs...), nil))
	}
	wantRuns(t, dir, 1, 2, 3, 4)
}

func TestALargeFileIsNotRewritten(t *testing.T) {
	const day = firstDay + utc.Day
	w := openWriter(t, t.TempDir())
	large := batchOf(2)
	large.On(day).Results.Add(slices.Repeat([]Result{{RunID: 2, ArtifactID: 102, Test: "c"}}, fullPart))
	must(t, w.Commit(testRepo, large, nil))
	parts := func() []part { return w.Repo(testRepo).manifest().Days[day.Date()]["results"] }
	before := parts()[0]

	must(t, w.Commit(testRepo, batchOf(3), nil))
	equal(t, "the first part", before.Sum, parts()[0].Sum)
	equal(t, "the rows of the second part", 3, parts()[1].Rows)
}

func TestTwoListingsOfARowAreMerged(t *testing.T) {
	cases := []struct {
		name                 string
		stored, latest, want Rows
	}{
		{
			name:   "a run keeps its pull request, and gains a title",
			stored: Rows{Runs: []Run{{Pull: 7, ArtifactsListed: 9}}},
			latest: Rows{Runs: []Run{{Title: "Fix the cart", ArtifactsListed: 9, Gone: true}}},
			want:   Rows{Runs: []Run{{Pull: 7, Title: "Fix the cart", ArtifactsListed: 9, Gone: true}}},
		},
		{
			name:   "an attempt keeps the time at which it was first seen completed",
			stored: Rows{Attempts: []Attempt{{Status: Completed, Conclusion: Success, Updated: 5}}},
			latest: Rows{Attempts: []Attempt{{Status: Completed, Conclusion: Success, Updated: 9, JobsListed: true}}},
			want:   Rows{Attempts: []Attempt{{Status: Completed, Conclusion: Success, Updated: 5, JobsListed: true}}},
		},
		{
			name:   "a completed attempt does not go back to the queue",
			stored: Rows{Attempts: []Attempt{{Status: Completed, Updated: 5}}},
			latest: Rows{Attempts: []Attempt{{Status: "queued", Updated: 9}}},
			want:   Rows{Attempts: []Attempt{{Status: Completed, Updated: 5}}},
		},
		{
			name:   "an attempt completes",
			stored: Rows{Attempts: []Attempt{{Status: "queued", Updated: 9}}},
			latest: Rows{Attempts: []Attempt{{Status: Completed, Updated: 5}}},
			want:   Rows{Attempts: []Attempt{{Status: Completed, Updated: 5}}},
		},
		{
			name:   "of two conclusions the later one wins",
			stored: Rows{Attempts: []Attempt{{Status: Completed, Conclusion: Success, Updated: 9}}},
			latest: Rows{Attempts: []Attempt{{Status: Completed, Conclusion: ActionRequired, Updated: 5}}},
			want:   Rows{Attempts: []Attempt{{Status: Completed, Conclusion: Success, Updated: 9}}},
		},
		{
			name:   "a completed job stays completed",
			stored: Rows{Jobs: []Job{{Status: Completed}}},
			latest: Rows{Jobs: []Job{{Status: "in_progress"}}},
			want:   Rows{Jobs: []Job{{Status: Completed}}},
		},
		{
			name:   "a job's annotations stay read",
			stored: Rows{Jobs: []Job{{Status: Completed, Annotations: AnnotationsRead}}},
			latest: Rows{Jobs: []Job{{Status: Completed, Runner: "r1"}}},
			want:   Rows{Jobs: []Job{{Status: Completed, Runner: "r1", Annotations: AnnotationsRead}}},
		},
		{
			name:   "steps take their conclusions, and are sorted",
			stored: Rows{Steps: []Step{{Number: 2}, {Number: 1, Conclusion: Success}}},
			latest: Rows{Steps: []Step{{Number: 2, Conclusion: Failure}, {Number: 1}}},
			want:   Rows{Steps: []Step{{Number: 1, Conclusion: Success}, {Number: 2, Conclusion: Failure}}},
		},
		{
			name:   "an artifact only gets further",
			stored: Rows{Artifacts: []Artifact{{ID: 1, State: Read, Passed: 3}, {ID: 2, State: Listed}}},
			latest: Rows{Artifacts: []Artifact{{ID: 1, State: Expired}, {ID: 2, State: Unreadable}}},
			want:   Rows{Artifacts: []Artifact{{ID: 1, State: Read, Passed: 3}, {ID: 2, State: Unreadable}}},
		},
		{
			name:   "a pull request takes the later title, and keeps its merge commit",
			stored: Rows{Pulls: []Pull{{Title: "old", MergeSHA: "abc", Updated: 5}}},
			latest: Rows{Pulls: []Pull{{Title: "new", Updated: 9}, {Title: "oldest", Updated: 1}}},
			want:   Rows{Pulls: []Pull{{Title: "new", MergeSHA: "abc", Updated: 9}}},
		},
		{
			name:   "an imported record of a later version wins",
			stored: Rows{Imported: []Imported{{ArtifactID: 1, Version: 4}, {ArtifactID: 2, Version: 1}}},
			latest: Rows{Imported: []Imported{{ArtifactID: 1, Version: 2}, {ArtifactID: 2, Version: 2}}},
			want:   Rows{Imported: []Imported{{ArtifactID: 1, Version: 4}, {ArtifactID: 2, Version: 2}}},
		},
	}
	for _, c := range cases {
		w := openWriter(t, t.TempDir())
		must(t, w.Commit(testRepo, Batch{firstDay: &c.stored}, nil))
		must(t, w.Commit(testRepo, Batch{firstDay: &c.latest}, nil))
		equal(t, c.name, &c.want, loadAll(t, w.Repo(testRepo), firstDay))
	}
}
