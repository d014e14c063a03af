package scaffold

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/config"
)

const (
	bucket = "s3://history/ci"
	// vault names a private repository, and is in no other text.
	vault = "vaultkeeper"
)

// inOrg is a checkout of one of acme's repositories, or of none if home is "". shop and attic are public, and attic is
// archived. ops and the vault are private.
func inOrg(t *testing.T, home string) *cmdtest.Sandbox {
	t.Helper()
	shop := cmdtest.Named("acme/shop", smallProject())
	attic := cmdtest.Named("acme/attic", cmdtest.NewWorld())
	attic.Archived = true
	ops := cmdtest.Named("acme/ops", cmdtest.NewWorld())
	ops.Private = true
	hidden := cmdtest.Named("acme/"+vault, cmdtest.NewWorld())
	hidden.Private = true
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, shop, attic, ops, hidden))
	t.Setenv("GITHUB_REPOSITORY", home)
	s.WS.Flags.Org = "acme"
	return s
}

func runInit(t *testing.T, s *cmdtest.Sandbox, options Options) {
	t.Helper()
	options.Action = action
	cmdtest.Must(t, Run(t.Context(), s.WS, options))
	cmdtest.Must(t, s.WS.Configure())
}

func TestAnOrganisationGetsOneWorkflowAndIsToldOfItsToken(t *testing.T) {
	s := inOrg(t, "acme/ops")
	runInit(t, s, Options{EachRun: true})
	cmdtest.Equal(t, "the organisation", s.WS.Config.Org, "acme")
	cmdtest.Equal(t, "the workflows", workflowFiles(t), []string{"almanac.yml"})
	cmdtest.Contains(t, s.Read(nightly), "almanac run --org acme --remote origin --max-time 2h",
		"GH_TOKEN: ${{ secrets.ALMANAC_TOKEN }}", "ALMANAC_GIT_TOKEN: ${{ github.token }}")
	cmdtest.Lacks(t, s.Read(nightly), "matrix", "AWS_")
	said := s.Stdout()
	cmdtest.Contains(t, said, "3 repositories of acme: 1 public and 2 private", "1 archived repository",
		"GITHUB_TOKEN sees no other private repository", "fine-grained", "GitHub App", "read access to Actions")
	cmdtest.Lacks(t, said+s.Read(nightly)+s.Read(config.FileName), vault)
}

func TestWhereAnOrganisationsWorkflowIsKeptDecidesWhatItShows(t *testing.T) {
	for _, c := range []struct {
		name   string
		home   string
		remote string
		asked  Pages

		workflow string
		advice   string
	}{
		{name: "private", home: "acme/ops", workflow: "name: almanac-site", advice: "Whoever can read acme/ops"},
		{
			name: "private, and asked to deploy", home: "acme/ops", asked: PagesDeploy,
			workflow: "origin --public", advice: "leaves out every private repository",
		},
		{name: "public", home: "acme/shop", workflow: "origin --public", advice: "Warning: acme/shop is public"},
		{
			name: "public, with a bucket", home: "acme/shop", remote: bucket,
			workflow: bucket + " --public", advice: "Their rows go only to the bucket",
		},
		{name: "no origin", workflow: "name: almanac-site", advice: "in a private repository of acme"},
		{name: "not pushed yet", home: "acme/new", workflow: "name: almanac-site", advice: "in a private repository"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := inOrg(t, c.home)
			s.WS.Flags.Remote = c.remote
			runInit(t, s, Options{Pages: c.asked})
			cmdtest.Contains(t, s.Read(nightly), c.workflow)
			said := s.Stdout()
			cmdtest.Contains(t, said, c.advice)
			cmdtest.Lacks(t, said, "is refused until")
		})
	}
}

func TestASecondInitKeepsTheLegsAndTheBucket(t *testing.T) {
	s := inOrg(t, "acme/ops")
	s.Configure("[repos]\nexclude = ['shop']\n")
	s.WS.Flags.Remote = bucket
	runInit(t, s, Options{Legs: 3})
	cmdtest.Contains(t, s.Stdout(), "almanac.toml leaves out 1 repository", "AWS_SECRET_ACCESS_KEY")
	first := s.Read(nightly)
	cmdtest.Contains(t, first, "leg: [1, 2, 3]", `--leg "$LEG"`, "--remote "+bucket+" --skip-harvest")
	cmdtest.Lacks(t, first, "contents: write")

	s.WS.Flags.Remote = ""
	runInit(t, s, Options{Upgrade: true})
	cmdtest.Equal(t, "the workflow", s.Read(nightly), first)

	s.WS.Flags.Remote = "origin"
	runInit(t, s, Options{Upgrade: true, Legs: 1})
	cmdtest.Lacks(t, s.Read(nightly), "matrix", bucket)
}

func TestOneRepositorysSetUpCanBecomeAnOrganisations(t *testing.T) {
	s := inOrg(t, "acme/shop")
	s.WS.Flags.Org = ""
	runInit(t, s, Options{EachRun: true})
	s.WS.Flags.Org = "acme"
	runInit(t, s, Options{Upgrade: true})
	cmdtest.Contains(t, s.Read(nightly), "--org acme")
	cmdtest.Contains(t, s.Stdout(), `replace the key repo with org = "acme"`, "Delete "+eachRunFile)
}

func TestOneRepositoryCanKeepItsStoreInABucket(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, smallProject()))
	s.WS.Flags.Remote = bucket
	runInit(t, s, Options{EachRun: true})
	cmdtest.Equal(t, "the remote", s.WS.Config.Remote, bucket)
	for _, file := range []string{nightlyFile, eachRunFile} {
		cmdtest.Contains(t, s.Read(file), "--remote "+bucket, "secrets.AWS_SECRET_ACCESS_KEY", "contents: read")
	}
}

func TestMistakesInAnOrganisationsInitWriteNothing(t *testing.T) {
	for _, c := range []struct {
		org     string
		remote  string
		options Options
		want    string
	}{
		{options: Options{Legs: 2}, want: "give --org"},
		{org: "acme", options: Options{Legs: 257}, want: "from 1 to 256"},
		{org: "acme", options: Options{Verdicts: true}, want: "run init in that repository"},
		{org: "acme", remote: "s3://", want: "the name of a bucket"},
		{org: "acme", remote: "s3://history/two words", want: "only letters"},
	} {
		s := inOrg(t, "acme/ops")
		s.WS.Flags.Org = c.org
		s.WS.Flags.Remote = c.remote
		cmdtest.FailsAs(t, Run(t.Context(), s.WS, c.options), fault.ErrUsage, c.want)
		cmdtest.Equal(t, "whether it wrote a file", s.Has(config.FileName), false)
	}
	s := inOrg(t, "acme/ops")
	s.WS.Flags.Org = "acne"
	cmdtest.Fails(t, Run(t.Context(), s.WS, Options{}), "acne: GitHub has no such organisation")
}

func TestInitCountsNoPrivateRepositoryInAPublicWorkflow(t *testing.T) {
	s := inOrg(t, "acme/shop")
	runInit(t, s, Options{})
	said := s.Stdout()
	cmdtest.Contains(t, said, "1 public repository of acme, and any private ones")
	cmdtest.Lacks(t, said, "2 private", "archived")
}
