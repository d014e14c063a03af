package privacy_test

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/privacy"
)

func TestAVeilHidesWhatAWorkflowsLogMustNotName(t *testing.T) {
	const message = "acme/open.git, ACME/Closed. runs/repo=acme%2Fclosed/part-0, manifests/acme%2Fopen.json, acme/new"
	cases := []struct {
		name string
		host string
		want string
	}{
		{name: "outside a workflow", host: "", want: message},
		{
			name: "in a public repository",
			host: "acme/open-ci",
			want: "acme/open.git, acme/***. runs/repo=acme/***/part-0, manifests/acme%2Fopen.json, acme/***",
		},
		{
			name: "in a private one",
			host: "acme/closed-ci",
			want: "acme/open.git, ACME/Closed. runs/repo=acme%2Fclosed/part-0, manifests/acme%2Fopen.json, acme/***",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s, store := withStore(t)
			t.Setenv("GITHUB_REPOSITORY", c.host)
			s.WS.Flags.Repo = ""
			s.WS.Flags.Org = "acme"
			privacy.NewVeil(s.WS) // that of an earlier night, which was never lifted
			privacy.NewVeil(s.WS).Lift(t.Context(), store, store.Repos()...)
			s.WS.Logf("%s", message)
			cmdtest.Equal(t, "the log", s.Stderr(), c.want+"\n")
		})
	}
}
