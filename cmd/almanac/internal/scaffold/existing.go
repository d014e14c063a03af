package scaffold

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"almanac/cmd/almanac/internal/workflows"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/clean"
)

// The workflows that init writes, by their path from the top of the checkout.
const (
	nightlyFile = workspace.NightlyFile
	eachRunFile = workflows.Folder + "/almanac-harvest.yml"
	verdictFile = workflows.Folder + "/almanac-verdict.yml"
	sweepFile   = workflows.Folder + "/almanac-sweep.yml"
)

// withoutEachRun is in a comment of a nightly that was written with that option. A missing file would not show the
// choice, as the first release wrote none.
const withoutEachRun = "init --each-run=false"

var (
	usesAction = regexp.MustCompile(`(?m)^\s*-? *uses: *(\S+)`)
	usesBucket = regexp.MustCompile(`--remote[ =](s3://\S+)`)
	listsLegs  = regexp.MustCompile(`(?m)^\s+leg: \[([\d, ]+)\]`)
)

// keepingEarlierChoices fills in what the user did not say from the workflows that an earlier init wrote,
// so that running it again changes no decision.
func (o Options) keepingEarlierChoices(root string) Options {
	has := func(file string) bool {
		_, err := os.Stat(filepath.Join(root, file))
		return err == nil
	}
	o.pagesIsGiven = o.Pages != PagesIfSafe
	o.Verdicts = o.Verdicts || has(verdictFile)
	o.Sweep = o.Sweep || has(sweepFile)
	text, err := clean.ReadFile(filepath.Join(root, nightlyFile))
	if err != nil {
		o.Action = cmp.Or(o.Action, o.OwnSource, LocalAction)
		return o
	}
	nightly := string(text)
	o.keepsAction = o.Action == "" && o.OwnSource == ""
	o.Action = cmp.Or(o.Action, o.OwnSource, almanacActionIn(nightly), LocalAction)
	if !o.EachRunIsGiven && strings.Contains(nightly, withoutEachRun) {
		o.EachRun = false
	}
	if match := usesBucket.FindStringSubmatch(nightly); match != nil {
		o.remote = cmp.Or(o.remote, match[1])
	}
	if match := listsLegs.FindStringSubmatch(nightly); match != nil {
		o.Legs = cmp.Or(o.Legs, len(strings.Split(match[1], ",")))
	}
	switch {
	case o.Pages != PagesIfSafe:
	case strings.Contains(nightly, "actions/deploy-pages"):
		o.Pages = PagesDeploy
		o.deploysAlready = true
	case strings.Contains(nightly, "/pages/builds"):
		o.Pages = PagesBranch
	case strings.Contains(nightly, "almanac run"):
		o.Pages = PagesNone
	}
	return o
}

// almanacActionIn is the first action of a workflow that is not one of GitHub's own, or "".
func almanacActionIn(workflow string) string {
	for _, match := range usesAction.FindAllStringSubmatch(workflow, -1) {
		if !strings.HasPrefix(match[1], "actions/") && actionForm.MatchString(match[1]) {
			return match[1]
		}
	}
	return ""
}

var (
	// replacesBranch matches the common ways to deploy to a Pages branch. Each replaces all that the branch held.
	replacesBranch = regexp.MustCompile(
		`peaceiris/actions-gh-pages|JamesIves/github-pages-deploy-action|crazy-max/ghaction-github-pages` +
			`|mkdocs gh-deploy|ghp-import|docusaurus deploy|\bgh-pages -d\b`)
	keepsOtherFiles = regexp.MustCompile(
		`keep_files: *true|keep_history: *true|clean: *false|clean-exclude:|destination_dir:`)
)

// findBranchWiper names a workflow whose deployment would delete a report from a Pages branch, or is "".
func findBranchWiper(root string) string {
	paths, _ := filepath.Glob(filepath.Join(root, workflows.Folder, "*.y*ml")) // it fails only on a malformed pattern
	for _, path := range paths {
		text, err := clean.ReadFile(path)
		if err == nil && replacesBranch.Match(text) && !keepsOtherFiles.Match(text) {
			return filepath.Base(path)
		}
	}
	return ""
}
