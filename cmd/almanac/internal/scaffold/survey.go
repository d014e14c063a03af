package scaffold

import (
	"context"
	"strings"

	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/gh"
)

// surveyPages is how many pages of each listing are read, so that a survey stays quick and cheap.
const surveyPages = 3

// survey is what a repository's recent runs show.
type survey struct {
	repo *gh.Repository
	site existingSite
	// workflows are the active ones that ran lately, by file name, without almanac's own.
	workflows []*workflow
	artifacts []*artifactFamily
	volume    volume
}

// existingSite is the Pages site that a repository has already. It is empty if there is none, or it cannot be seen.
type existingSite struct {
	url string
	// branch is set if the site is built from the root of a branch that holds nothing else.
	branch string
}

// workflow is the recent runs of one workflow.
type workflow struct {
	file        string
	name        string
	runsByEvent map[string]int
}

func (w *workflow) runsOnPulls() bool { return w.runsByEvent["pull_request"] > 0 }

func (s *survey) usefulArtifacts() []*artifactFamily {
	return collect.Filter(s.artifacts, func(family *artifactFamily) bool { return family.useful })
}

func look(ctx context.Context, client *gh.Client) (*survey, error) {
	repo, err := client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	s := &survey{repo: repo, site: findSite(ctx, client, repo)}
	s.workflows, err = findWorkflows(ctx, client, &s.volume)
	if err != nil {
		return nil, err
	}
	s.artifacts, err = findArtifacts(ctx, client)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func findSite(ctx context.Context, client *gh.Client, repo *gh.Repository) existingSite {
	if !repo.HasPages {
		return existingSite{}
	}
	pages, _, err := client.Repositories.GetPagesInfo(ctx, client.Owner, client.Name)
	if err != nil { // it is then left alone, like a site that a workflow deploys
		return existingSite{}
	}
	site := existingSite{url: pages.GetHTMLURL()}
	source := pages.GetSource()
	builtFromBranch := pages.GetBuildType() != "workflow"
	if builtFromBranch && source.GetPath() == "/" && source.GetBranch() != repo.DefaultBranch {
		site.branch = source.GetBranch()
	}
	return site
}

func findWorkflows(ctx context.Context, client *gh.Client, volume *volume) ([]*workflow, error) {
	runs, err := countRuns(ctx, client, volume)
	if err != nil {
		return nil, err
	}
	names, err := activeWorkflowNames(ctx, client)
	if err != nil {
		return nil, err
	}
	var found []*workflow
	for _, file := range collect.SortedKeys(runs) {
		if names[file] == "" || strings.HasPrefix(file, "almanac") {
			continue
		}
		found = append(found, &workflow{file: clean.Name(file), name: names[file], runsByEvent: runs[file]})
	}
	return found, nil
}

// countRuns counts the recent runs by workflow file, and then by event. It also adds them to volume.
func countRuns(ctx context.Context, client *gh.Client, volume *volume) (map[string]map[string]int, error) {
	counts := map[string]map[string]int{}
	err := client.Walk(ctx, gh.AllRuns, nil, func(page *gh.Page) bool {
		volume.total = page.Total
		for _, run := range page.Runs {
			volume.add(&run, run.Conclusion != "skipped" && !strings.HasPrefix(run.Workflow(), "almanac"))
			if !strings.HasPrefix(run.Path, workflows.Folder+"/") { // one of GitHub's own, such as the Pages build
				continue
			}
			file := run.Workflow()
			if counts[file] == nil {
				counts[file] = map[string]int{}
			}
			counts[file][run.Event]++
		}
		return page.Number < surveyPages
	})
	return counts, err
}

// activeWorkflowNames has each active workflow's name, by file. A run cannot tell it: a run may bear the workflow's
// `run-name`, which a workflow_run trigger does not match.
func activeWorkflowNames(ctx context.Context, client *gh.Client) (map[string]string, error) {
	names := map[string]string{}
	for listed, err := range client.Actions.ListWorkflowsIter(ctx, client.Owner, client.Name, nil) {
		if err != nil {
			return nil, err
		}
		if listed.GetState() == "active" {
			file := strings.TrimPrefix(listed.GetPath(), workflows.Folder+"/")
			names[file] = clean.Name(listed.GetName())
		}
	}
	return names, nil
}
