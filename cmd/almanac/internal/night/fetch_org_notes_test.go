package night_test

import (
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestANameUnderReposThatMatchesNothingIsPointedOut(t *testing.T) {
	tr := newOrgTrial(t, repoOf("api", 1, 0), repoOf("Site", 1, 0))
	tr.Configure("[repos]\ninclude = ['*', 'svc-*']\nexclude = ['site.git', 'secrte', '*-sandbox']\n")
	cmdtest.Equal(t, "the repositories", len(tr.harvest().Repos), 1)
	log := tr.Stderr()
	cmdtest.Contains(t, log, `"svc-*" under [repos] matches no repository`, `"secrte" under [repos]`)
	cmdtest.Equal(t, "the notes", strings.Count(log, "Note:"), 2)
}
