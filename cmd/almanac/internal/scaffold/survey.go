package scaffold

import (
	"cmp"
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
	// followed has the names of the workflows that a pull request or a push can start, whether or not one has lately.
	followed []string
	// disabled has the files of those that are turned off, and so never report.
	disabled []string
	// branchWiper is a workflow whose deployment replaces all of a Pages branch, or "".
	branchWiper      string
	enterpriseServer bool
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

// changeEvents are those whose runs decide a verdict.
var changeEvents = []string{"pull_request", "push"}

func (s *survey) usefulArtifacts() []*artifactFamily {
	return collect.Filter(s.artifacts, func(family *artifactFamily) bool { return family.useful })
}

func look(ctx context.Context, client *gh.Client, root string) (*survey, error) {
	repo, err := client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	s := &survey{repo: repo, site: findSite(ctx, client, repo), branchWiper: findBranchWiper(root)}
	if err := s.findWorkflows(ctx, client, root); err != nil {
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

func (s *survey) findWorkflows(ctx context.Context, client *gh.Client, root string) error {
	runs, err := countRuns(ctx, client, &s.volume)
	if err != nil {
		return err
	}
	listed, err := listWorkflows(ctx, client)
	if err != nil {
		return err
	}
	for _, file := range collect.SortedKeys(runs) {
		if listed[file].active && !strings.HasPrefix(file, "almanac") {
			found := &workflow{file: clean.Name(file), name: listed[file].name, runsByEvent: runs[file]}
			s.workflows = append(s.workflows, found)
		}
	}
	for _, event := range changeEvents {
		if err := s.findFollowed(event, listed, root); err != nil {
			return err
		}
	}
	s.followed = collect.Distinct(s.followed)
	s.disabled = collect.Distinct(s.disabled)
	return nil
}

// findFollowed notes the workflows that an event starts, going by their recent runs and by the checkout's files.
func (s *survey) findFollowed(event string, listed map[string]listedWorkflow, root string) error {
	for _, w := range s.workflows {
		if w.runsByEvent[event] > 0 {
			s.followed = append(s.followed, w.name)
		}
	}
	triggers, err := workflows.Triggers(root, event)
	if err != nil {
		return err
	}
	for file, trigger := range triggers {
		known, isListed := listed[file]
		switch {
		case !trigger.Listens:
		case isListed && !known.active:
			s.disabled = append(s.disabled, clean.Name(file))
		default:
			s.followed = append(s.followed, cmp.Or(known.name, clean.Name(trigger.WorkflowName)))
		}
	}
	return nil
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

// listedWorkflow is a workflow as GitHub lists it. A run cannot tell its name: a run may bear the workflow's
// `run-name`, which a workflow_run trigger does not match.
type listedWorkflow struct {
	name   string
	active bool
}

// listWorkflows has every workflow, by file.
func listWorkflows(ctx context.Context, client *gh.Client) (map[string]listedWorkflow, error) {
	all := map[string]listedWorkflow{}
	for listed, err := range client.Actions.ListWorkflowsIter(ctx, client.Owner, client.Name, nil) {
		if err != nil {
			return nil, err
		}
		file := strings.TrimPrefix(listed.GetPath(), workflows.Folder+"/")
		all[file] = listedWorkflow{name: clean.Name(listed.GetName()), active: listed.GetState() == "active"}
	}
	return all, nil
}
