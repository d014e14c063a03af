package config

import (
	"strings"
	"testing"
)

const withOverrides = `
org = "https://github.com/acme/"

[harvest]
workflows = ["ci.yml", "lint.yml"]

[flakes]
target = 0.98

[[budget]]
job = "shared"
p90 = "15m"

[override.API.flakes]
rolling = 100

[[override.API.flakes.allowlist]]
test = "cart::checkout"
added = 2026-09-01

[[override.API.budget]]
job = "own"
p90 = "5m"

[override."acme/web.site"]
harvest.workflows = [".github/workflows/site.yml"]
publish.make_private_data_public = true
`

func TestAnOverrideChangesOneRepository(t *testing.T) {
	shared, err := Parse("almanac.toml", []byte(withOverrides))
	if err != nil {
		t.Fatal(err)
	}
	type settings struct {
		target    float64
		rolling   int
		retries   int
		budgets   string
		workflows string
		consent   bool
	}
	usual := settings{target: 0.98, rolling: 200, budgets: "shared", workflows: "ci.yml lint.yml"}
	cases := map[string]settings{
		"acme/cli":      usual,
		"other/api":     usual,
		"Acme/api":      {target: 0.98, rolling: 100, retries: 1, budgets: "own", workflows: "ci.yml lint.yml"},
		"acme/web.site": {target: 0.98, rolling: 200, budgets: "shared", workflows: "site.yml", consent: true},
	}
	for repo, want := range cases {
		c := shared.For(repo)
		got := settings{
			target:    c.Flakes.Target,
			rolling:   c.Flakes.Rolling,
			retries:   len(c.Flakes.Allowlist),
			workflows: strings.Join(c.Harvest.Workflows, " "),
			consent:   c.Publish.MakePrivateDataPublic,
		}
		for _, budget := range c.Budgets {
			got.budgets += string(budget.Job)
		}
		if got != want {
			t.Errorf("%s has %+v, want %+v", repo, got, want)
		}
	}
}

func TestGlobsChooseRepositories(t *testing.T) {
	const text = "org = 'acme'\n[repos]\ninclude = ['Svc-*', 'acme/web']\nexclude = ['ACME/*-old ']"
	c, err := Parse("almanac.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for repo, want := range map[string]bool{"svc-a": true, "acme/Web": true, "acme/SVC-a-OLD": false, "docs": false} {
		if got := c.Repos.Selects(repo); got != want {
			t.Errorf("%s: got %t, want %t", repo, got, want)
		}
	}
}

func TestMistakesAboutAnOrganisationAreNamed(t *testing.T) {
	cases := []struct{ text, want string }{
		{text: "org = 'acme/api'", want: "write its name alone, like acme"},
		{text: "org = 'acme'\nrepo = 'acme/api'", want: "repo and org are both set"},
		{text: "org = 'acme'\nrepos.exclude = ['other/api']", want: `"other/api" is not a repository of the`},
		{text: "\n[override.api.flakes]\ntraget = 0.9", want: "line 3: unknown key override.api.flakes.traget; did"},
		{text: "[override.api.flakes]\ntarget = 'high'", want: "line 2: this key takes a number"},
		{text: "[override.api.flakes]\ntarget = 99", want: "override.api: flakes.target is 99"},
		{text: "[override.api]\nremote = 'origin'", want: "remote is the same for all repositories"},
		{text: "[override.acme.io.flakes]\ntarget = 0.9", want: "a name with a dot needs quotes"},
		{text: "[override.'svc-*'.flakes]\ntarget = 0.9", want: "takes no glob"},
		{text: "repos.exclude = ['api, web']", want: `no repository's name can match "api, web"`},
		{text: "repos.include = ['*', '!api']", want: "put those to leave out under exclude"},
		{text: "repos.exclude = ['{api,web}']", want: "one name or glob in each pair of quotes"},
		{text: "organization = 'acme'", want: "did you mean org?"},
		{text: "[overrides.api.flakes]\ntarget = 0.9", want: "a table like [override.api.flakes]"},
		{text: "[repos.api.flakes]\ntarget = 0.9", want: "a table like [override.api.flakes]"},
		{text: "[override.api]\n[override.API]", want: "api has two"},
	}
	for _, c := range cases {
		_, err := Parse("almanac.toml", []byte(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q in it", c.text, err, c.want)
		}
	}
}
