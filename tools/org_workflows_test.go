package tools

import (
	"regexp"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/internal/s3/s3test"
)

const (
	// vault names a private repository, and is in no other text.
	vault = "vaultkeeper"
	// orgToken reads the API. The host's git does not take it.
	orgToken = "the-token-of-an-organisation"
)

// newOrgRunner plays the workflows of one of acme's repositories. Of the two others, the vault is private.
func newOrgRunner(t *testing.T, homeIsPrivate bool) *runner {
	home := cmdtest.NewWorld()
	home.Private = homeIsPrivate
	private := cmdtest.Named("acme/"+vault, recentWorld())
	private.Private = true
	return newRunner(t, home, cmdtest.Named("acme/shop", recentWorld()), private)
}

func (r *runner) setSecret(name, value string) {
	r.settings = append(r.settings, "--secret", name+"="+value)
}

// setBucket sets the secrets and the variable that init asks for.
func (r *runner) setBucket(server *seaweed) {
	r.setSecret("AWS_ACCESS_KEY_ID", s3test.AccessKey)
	r.setSecret("AWS_SECRET_ACCESS_KEY", s3test.SecretKey)
	r.settings = append(r.settings, "--var", "AWS_ENDPOINT_URL="+server.url)
}

// storedRuns counts each repository's runs in a remote.
func storedRuns(m *cmdtest.Machine, remote string) string {
	m.Almanac("store pull --remote " + remote)
	return query(m, "SELECT repo, count(*) FROM {runs} GROUP BY repo ORDER BY repo")
}

const runsOfAcme = "acme/shop,3\nacme/" + vault + ",3"

func TestAnOrganisationsWorkflowKeepsEverythingInAPrivateRepository(t *testing.T) {
	t.Parallel()
	r := newOrgRunner(t, true)
	r.runInit("--org acme")
	refused := r.play("almanac.yml", onSchedule)
	cmdtest.Equal(t, "whether it passes with no token", refused.passed, false)
	cmdtest.Contains(t, refused.ofFailedSteps, "Set the secret ALMANAC_TOKEN")

	r.setSecret("ALMANAC_TOKEN", orgToken)
	r.passes("almanac.yml", onSchedule)
	cmdtest.Contains(t, r.storage.Read("artifacts/almanac-site/repos/"+vault+"/report.json"), "test_checkout")
	cmdtest.Equal(t, "the store", storedRuns(cmdtest.NewMachine(t, nil), r.gitDir(cmdtest.Repo)), runsOfAcme)
}

func TestAnOrganisationsMatrixFillsABucketAndDeploysWhatIsPublic(t *testing.T) {
	t.Parallel()
	const bucket = "s3://" + s3test.Bucket + "/ci"
	server := startSeaweed(t)
	r := newOrgRunner(t, false)
	r.setSecret("ALMANAC_TOKEN", orgToken)
	r.setBucket(server)
	r.runInit("--org acme --legs 2 --remote " + bucket)

	result := r.passes("almanac.yml", onSchedule)
	cmdtest.Equal(t, "the jobs", result.jobs, map[string]string{
		"harvest (1)": "success",
		"harvest (2)": "success",
		"report":      "success",
		"deploy":      "success",
	})
	cmdtest.Contains(t, r.storage.Read("pages/repos/shop/report.json"), "test_checkout")
	cmdtest.Lacks(t, r.storage.Read("pages/report.json")+result.log, vault)
	cmdtest.Equal(t, "the store", storedRuns(server.admit(cmdtest.NewMachine(t, nil)), bucket), runsOfAcme)

	// The manual's step does the same in one.
	step := cmdtest.Examples(cmdtest.ReadProject(t, "docs/action.md"), "yaml")[1]
	step = strings.ReplaceAll(step, "s3://acme-ci/almanac", bucket+"-step")
	const job = "on: workflow_dispatch\njobs:\n  night:\n    runs-on: ubuntu-latest\n    steps:\n"
	r.clone.Write(".github/workflows/step.yml", job+regexp.MustCompile(`(?m)^`).ReplaceAllString(step, "      "))
	r.push()
	r.passes("step.yml", trigger{event: "workflow_dispatch"})
	cmdtest.Equal(t, "its store", storedRuns(server.admit(cmdtest.NewMachine(t, nil)), bucket+"-step"), runsOfAcme)
}
