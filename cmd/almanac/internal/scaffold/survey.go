// Package scaffold looks at a repository, and writes the configuration and the workflows that suit it.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/parallel"
	"almanac/internal/words"
)

// A survey looks at this much, so that it stays quick and cheap.
const (
	surveyPages   = 3
	maxSamples    = 40
	maxSampleSize = 32 << 20
)

// Survey is what a repository's recent runs show.
type Survey struct {
	Repo      *gh.Repository
	Workflows []*Workflow
	Artifacts []*Artifact
	// PagesBranch is the branch whose root an existing Pages site is built from, if it is one of its own.
	PagesBranch, PagesURL string
}

// Workflow is the recent runs of one workflow.
type Workflow struct {
	File, Name string
	Events     map[string]int
}

// Artifact is the recent artifacts whose names differ only by numbers.
type Artifact struct {
	Glob    string
	Finding string
	Useful  bool
	sample  gh.Artifact
}

// Look surveys a repository.
func Look(ctx context.Context, client *gh.Client) (*Survey, error) {
	repo, err := client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	s := &Survey{Repo: repo}
	if repo.HasPages {
		// A site that cannot be looked at is treated like one that a workflow deploys.
		if pages, _, err := client.Repositories.GetPagesInfo(ctx, client.Owner, client.Name); err == nil {
			s.PagesURL = pages.GetHTMLURL()
			if source := pages.GetSource(); pages.GetBuildType() != "workflow" && source.GetPath() == "/" && source.GetBranch() != repo.DefaultBranch {
				s.PagesBranch = source.GetBranch()
			}
		}
	}
	if err := s.findWorkflows(ctx, client); err != nil {
		return nil, err
	}
	return s, s.sampleArtifacts(ctx, client)
}

func (s *Survey) findWorkflows(ctx context.Context, client *gh.Client) error {
	byFile := map[string]*Workflow{}
	err := client.Walk(ctx, gh.AllRuns, nil, func(page *gh.Page) bool {
		for _, r := range page.Runs {
			if !strings.HasPrefix(r.Path, workflows.Folder+"/") { // GitHub's own, such as the Pages build
				continue
			}
			if byFile[r.Workflow()] == nil {
				byFile[r.Workflow()] = &Workflow{File: clean.Name(r.Workflow()), Events: map[string]int{}}
			}
			byFile[r.Workflow()].Events[r.Event]++
		}
		return page.Number < surveyPages
	})
	if err != nil {
		return err
	}
	// A run's own name can be its run-name, which a workflow_run trigger does not match.
	for w, err := range client.Actions.ListWorkflowsIter(ctx, client.Owner, client.Name, nil) {
		if err != nil {
			return err
		}
		if found := byFile[strings.TrimPrefix(w.GetPath(), workflows.Folder+"/")]; found != nil && w.GetState() == "active" {
			found.Name = clean.Name(w.GetName())
		}
	}
	for _, file := range collect.SortedKeys(byFile) {
		if byFile[file].Name != "" && !strings.HasPrefix(file, "almanac") {
			s.Workflows = append(s.Workflows, byFile[file])
		}
	}
	return nil
}

var numbers = regexp.MustCompile(`\d+(?:[._-]\d+)*`)

func (s *Survey) sampleArtifacts(ctx context.Context, client *gh.Client) error {
	byGlob := map[string]*Artifact{}
	err := client.Walk(ctx, gh.AllArtifacts, nil, func(page *gh.Page) bool {
		for _, a := range page.Artifacts {
			if glob := globFor(&a); byGlob[glob] == nil && !a.Expired && !strings.HasPrefix(a.Name, config.MeasurementsArtifact) {
				byGlob[glob] = &Artifact{Glob: glob, sample: a}
			}
		}
		return page.Number < surveyPages
	})
	if err != nil {
		return err
	}
	for _, glob := range collect.SortedKeys(byGlob) {
		s.Artifacts = append(s.Artifacts, byGlob[glob])
	}
	slices.SortStableFunc(s.Artifacts, func(a, b *Artifact) int {
		return stats.One(config.Suggestive(b.sample.Name)) - stats.One(config.Suggestive(a.sample.Name))
	})
	for _, a := range s.Artifacts[min(len(s.Artifacts), maxSamples):] {
		a.Finding, a.Useful = "not sampled, so judged by its name", config.Suggestive(a.sample.Name)
	}
	return parallel.Each(collect.First(s.Artifacts, maxSamples), func(a *Artifact) error { return a.look(ctx, client) })
}

// globFor matches the artifact's name in other runs and other legs of its matrix.
func globFor(a *gh.Artifact) string {
	name := clean.Name(a.Name)
	stable := history.StableName(&history.Run{Run: data.Run{ID: a.Run.ID}}, name)
	if stable != name { // keep what comes before the first part that varies
		same := 0
		for same < len(stable) && stable[same] == name[same] {
			same++
		}
		if name = strings.TrimRight(stable[:same], "-_. ") + "*"; name == "*" {
			name += strings.TrimLeft(stable, "-_. ") + "*"
		}
	}
	return strings.ReplaceAll(numbers.ReplaceAllString(name, "*"), "**", "*")
}

func (a *Artifact) look(ctx context.Context, client *gh.Client) error {
	a.Useful = config.Suggestive(a.sample.Name)
	if a.sample.Size > maxSampleSize {
		a.Finding = "too large to sample (" + humanize.IBytes(uint64(a.sample.Size)) + "), so judged by its name"
		return nil
	}
	content, err := client.Download(ctx, a.sample.ID, a.sample.Digest, artifact.MaxSize)
	if err != nil && !errors.Is(err, gh.ErrExpired) && !errors.Is(err, gh.ErrCorrupt) {
		return err
	}
	var contents *artifact.Contents
	if err == nil {
		contents, err = artifact.Read(&data.Artifact{Name: a.sample.Name}, content, junit.ByProducer)
	}
	switch {
	case err != nil:
		a.Finding = fmt.Sprintf("judged by its name, as the sample cannot be read: %v", err)
	case contents.Traces != nil:
		a.Finding, a.Useful = "a headroom bundle with "+words.Count(len(contents.Traces.Samples), "sample"), true
	case len(contents.Reports) > 0:
		var counts testreport.Counts
		counts.Add(artifact.Cases(contents.Reports))
		a.Finding, a.Useful = words.Count(counts.Tests, "test")+" as "+contents.Reports[0].Format, true
		if producer := contents.Reports[0].HidesRetries; producer != "" && counts.Retries == 0 {
			a.Finding += "; " + producer + " may hide retries, see docs/formats.md"
		}
	default:
		a.Finding = "no test report or series"
	}
	return nil
}
