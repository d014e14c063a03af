package scaffold

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/words"
)

// mostLegs is the most jobs that GitHub lets a matrix have.
const mostLegs = 256

// checkScope refuses what is only for one repository, or only for an organisation.
func (o Options) checkScope() error {
	switch {
	case o.org == "" && o.Legs != 0:
		return fault.Usagef("--legs divides the repositories of an organisation; give --org")
	case o.Legs < 0 || o.Legs > mostLegs:
		return fault.Usagef("--legs must be from 1 to %d", mostLegs)
	case o.org != "" && (o.Verdicts || o.Sweep):
		return fault.Usagef("--verdicts and --sweep watch the repository that has their workflows, " +
			"so they cannot go with an organisation; run init in that repository")
	}
	return nil
}

// orgSurvey is what the token sees of an organisation.
type orgSurvey struct {
	// Each repository is counted in one of these.
	public   int
	private  int
	archived int
	excluded int
	// home is the repository that is to have the workflow. Its name is empty if GitHub does not know it.
	home *survey
}

func planForOrg(ctx context.Context, ws *workspace.Workspace, root string, options Options) (*plan, error) {
	found, err := lookAtOrg(ctx, ws, root)
	if err != nil {
		return nil, err
	}
	found.print(ws.Console, options.org)
	chosen, advice := found.choosePublishing(options)
	known := commonFacts(found.home, options, chosen)
	known.Org = options.org
	if options.Legs > 1 {
		for leg := range options.Legs {
			known.Legs = append(known.Legs, leg+1)
		}
	}
	p := &plan{}
	if err := p.fill([]string{config.FileName, nightlyFile}, "org-", known); err != nil {
		return nil, err
	}
	p.nextSteps = append(found.adviceOnHome(options), tokenAdvice(options.org))
	p.nextSteps = append(p.nextSteps, adviceOnEarlierSetUp(ws, root, options)...)
	p.nextSteps = append(p.nextSteps, advice...)
	p.addLastSteps(found.home, options, "The token or the app then needs write access to Issues.")
	return p, nil
}

func lookAtOrg(ctx context.Context, ws *workspace.Workspace, root string) (*orgSurvey, error) {
	client, err := ws.OrgClientWithin(ctx, gh.Budget{})
	if err != nil {
		return nil, err
	}
	repos, err := client.OwnersRepos(ctx)
	if err != nil {
		return nil, err
	}
	s := &orgSurvey{}
	for _, repo := range repos {
		switch {
		case repo.Archived:
			s.archived++
		case !ws.Config.Repos.Selects(repo.FullName):
			s.excluded++
		case repo.Public():
			s.public++
		default:
			s.private++
		}
	}
	if s.home, err = lookAtHome(ctx, ws); err != nil {
		return nil, err
	}
	s.home.branchWiper = findBranchWiper(root)
	s.home.enterpriseServer = ws.OnEnterpriseServer()
	return s, nil
}

// lookAtHome describes the checkout's own repository, which may not have been pushed to GitHub yet.
func lookAtHome(ctx context.Context, ws *workspace.Workspace) (*survey, error) {
	unknown := &survey{repo: &gh.Repository{}}
	name := cmp.Or(os.Getenv("GITHUB_REPOSITORY"), ws.OriginRepo(ctx))
	if name == "" {
		return unknown, nil
	}
	client, err := ws.ClientFor(ctx, name)
	if err != nil {
		return nil, err
	}
	repo, err := client.Repository(ctx)
	if errors.Is(err, gh.ErrNoRepository) {
		return unknown, nil
	}
	if err != nil {
		return nil, err
	}
	return &survey{repo: repo, site: findSite(ctx, client, repo)}, nil
}

// print says what a night will harvest. In a workflow whose log may be public, it counts only what is public.
func (s *orgSurvey) print(out console.Console, org string) {
	if home := s.home.repo; workspace.InWorkflow() && (home.FullName == "" || home.Public()) {
		out.Printf("A night will harvest %s of %s, and any private ones.",
			words.Count(s.public, "public repository"), org)
		return
	}
	out.Printf("With this token, a night will harvest %s of %s: %s public and %s private.",
		words.Count(s.public+s.private, "repository"), org, words.Int(s.public), words.Int(s.private))
	if s.archived > 0 {
		out.Printf("It leaves out %s.", words.Count(s.archived, "archived repository"))
	}
	if s.excluded > 0 {
		out.Printf("[repos] in %s leaves out %s.", config.FileName, words.Count(s.excluded, "repository"))
	}
}

func (s *orgSurvey) choosePublishing(options Options) (publishing, []string) {
	if options.Pages == PagesIfSafe && !s.home.repo.Public() {
		return publishing{Pages: PagesNone}, []string{"Each night's site is kept as a workflow artifact. " +
			"To put the public repositories' part on Pages instead, run init again with --upgrade --pages deploy."}
	}
	chosen, advice := choosePublishing(s.home, options)
	if chosen.Pages != PagesNone {
		advice = append(advice, "The published site leaves out every private repository, "+
			"unless "+config.FileName+" gives consent.")
	}
	return chosen, advice
}

// adviceOnHome says what follows from where the workflow is kept, as the store is kept there too.
func (s *orgSurvey) adviceOnHome(options Options) []string {
	home := s.home.repo
	switch {
	case home.FullName == "":
		return []string{"Keep these files in a private repository of " + options.org + ". " +
			"A public one gets no private repository's rows, and shows none."}
	case home.Public() && options.bucket() != "":
		return []string{home.FullName + " is public, so its logs and its site show no private repository. " +
			"Their rows go only to the bucket."}
	case home.Public():
		return []string{"Warning: " + home.FullName + " is public, so it gets no private repository's rows, and " +
			"their history is lost after GitHub's 90 days. To keep it, run init in a private repository instead, " +
			"or again with --upgrade --remote s3://BUCKET/PREFIX."}
	}
	advice := []string{"Whoever can read " + home.FullName + " will see the history of every repository that it " +
		"harvests, private ones too."}
	if !home.IsOwnedBy(options.org) && options.bucket() == "" {
		advice = append(advice, "A token of "+options.org+" cannot see that "+home.FullName+" is private, "+
			"so set private_remote = true in "+config.FileName+".")
	}
	return advice
}

func tokenAdvice(org string) string {
	const indent = "\n     "
	return strings.Join([]string{
		"The workflow's own GITHUB_TOKEN sees no other private repository, so give it one of these. Either needs",
		"read access to Actions, Metadata and Pull requests, in all repositories of " + org + ".",
		"- A GitHub App that is installed on " + org + ", with read access to Checks too. Set the variable",
		"  " + gh.AppIDVariable + ", and the secret " + gh.AppKeyVariable + " to the text of its private key.",
		"- A fine-grained personal access token whose resource owner is " + org + ", as the secret ALMANAC_TOKEN.",
		"  It expires, and cannot have Checks, without which timeouts are inferred from the jobs' times.",
	}, indent)
}

// adviceOnEarlierSetUp is for a checkout that init has set up for one repository.
func adviceOnEarlierSetUp(ws *workspace.Workspace, root string, options Options) []string {
	var advice []string
	if ws.Config.Repo != "" {
		advice = append(advice, "In "+config.FileName+", replace the key repo with org = \""+options.org+"\". "+
			"Its constants then hold for every repository, unless you move them under [override.NAME].")
	}
	if _, err := os.Stat(filepath.Join(root, eachRunFile)); err == nil {
		advice = append(advice, "Delete "+eachRunFile+", or add --repo \"$GITHUB_REPOSITORY\" to its commands.")
	}
	return advice
}
