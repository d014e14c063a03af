package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/internal/collect"
)

// commands times the commands that have no benchmark of their own, on the demo's repository and on a large one.
func commands(b *bench) {
	const days = 30
	b.writeRecords("records.jsonl")
	tests := slices.Clone(suite())
	tests[0].Outcome = data.TestFlaky
	b.write("flaky.xml", sample.JUnit(tests))

	large := history{days: days, runsADay: 20, legs: suiteLegs, artifact: "junit"}
	large.content = prepared(large.runsADay, large.legs, suiteZip)
	onLarge := b.timeCommands(withOpenPull(large.world()), after(days), "")

	end := after(sample.Days)
	onDemo := b.timeCommands(sample.World(end), end, sample.Config(end))

	b.printf("%-32s %s", "the demo", "10 million results")
	for i, line := range commandLines {
		b.printf("%s %s  almanac %s", brief(onDemo[i]), brief(onLarge[i]), line)
	}
}

// commandLines each run on a fresh copy of the store, with an empty remote.
// RUN stands for a run's id, and PULL for an open pull request's number.
var commandLines = []string{
	"init --action synthetic/almanac@v1",
	"ci verdict",
	"ci verdict --pr PULL",
	"ci tests flaky.xml",
	"notify",
	"publish --remote remote.git",
	"import records.jsonl",
	"store verify",
	"store push --remote remote.git",
	"store merge store --store empty",
	"store merge store",
	"store forget --run RUN",
}

// withOpenPull makes a world's last run that of an open pull request.
func withOpenPull(w *fakehub.World) *fakehub.World {
	run := w.Runs[len(w.Runs)-1]
	run.Event = "pull_request"
	run.Branch = "feature"
	run.Pull = 1
	w.Pulls = []*fakehub.Pull{{Number: run.Pull, Branch: run.Branch, SHA: run.SHA, Created: run.Created}}
	return w
}

func brief(u usage) string {
	return fmt.Sprintf("%5.0f ms (%5.0f of CPU, %3.0f MiB)", 1000*u.wall, 1000*u.cpu, u.mebibytes)
}

// timeCommands times each of commandLines, after a night has harvested a world into the folder "store".
func (b *bench) timeCommands(world *fakehub.World, now time.Time, configuration string) []usage {
	hub := fakehub.Start(world, now)
	defer hub.Close()
	b.env = []string{"GITHUB_REPOSITORY=" + world.Repo, "GITHUB_API_URL=" + hub.URL}
	b.write("given.toml", []byte(configuration))
	b.remove("store")
	b.remove("site")
	b.almanac("run", "--config", "given.toml", "--store", "store", "--out", "site", "--now", stamp(now))

	aRun := world.Runs[len(world.Runs)/2]
	open := collect.Filter(world.Pulls, func(p *fakehub.Pull) bool { return p.Merged.IsZero() })
	placeholders := strings.NewReplacer("RUN", fmt.Sprint(aRun.ID), "PULL", fmt.Sprint(open[len(open)-1].Number))
	flags := []string{"--store", "copy", "--out", "site", "--now", stamp(now)}
	var usages []usage
	for _, line := range commandLines {
		args := slices.Concat(flags, strings.Fields(placeholders.Replace(line)))
		usages = append(usages, bestOf3(func() usage {
			b.startAfresh(configuration)
			return b.almanac(args...)
		}))
	}
	return usages
}

// startAfresh undoes whatever one of commandLines has done.
func (b *bench) startAfresh(configuration string) {
	for _, name := range []string{"copy", "empty", "remote.git", ".github"} {
		b.remove(name)
	}
	check(os.CopyFS(b.path("copy"), os.DirFS(b.path("store"))))
	b.measure("git", "init", "--quiet", "--bare", "remote.git")
	b.write("almanac.toml", []byte(configuration))
}

// writeRecords writes 2,000 summary records of 50 days, for `import`.
func (b *bench) writeRecords(name string) {
	const (
		count   = 2000
		perDay  = 40
		summary = "summary.json"
	)
	outer := openZip(bundleZip(usualLogs)(0, 0))
	check(os.CopyFS(b.dir, openZip(must(fs.ReadFile(outer, "bundle.zip")))))
	traces := filepath.Join("bundle", "traces")
	b.almanac("ci", "headroom", "--json", summary,
		"--series", filepath.Join(traces, "headroom.jsonl"), "--census", filepath.Join(traces, "headroom-census.json"))

	type record struct {
		Repo       string         `json:"repo"`
		RunID      int            `json:"run_id"`
		RunCreated time.Time      `json:"run_created_at"`
		ArtifactID int            `json:"artifact_id"`
		Artifact   string         `json:"artifact_name"`
		HasSeries  bool           `json:"series_present"`
		Summary    jsontext.Value `json:"summary"`
	}
	next := record{Repo: repo, Artifact: "bundle", HasSeries: true, Summary: must(os.ReadFile(b.path(summary)))}
	var lines bytes.Buffer
	for i := range count {
		next.RunID = i + 1
		next.ArtifactID = i + 1
		next.RunCreated = after(1 + i/perDay)
		check(json.MarshalWrite(&lines, next))
		lines.WriteByte('\n')
	}
	b.write(name, lines.Bytes())
}

func openZip(content []byte) fs.FS {
	return must(zip.NewReader(bytes.NewReader(content), int64(len(content))))
}
