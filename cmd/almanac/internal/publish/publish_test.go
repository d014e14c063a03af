package publish_test

import (
	"net/http"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/publish"
)

const consent = "[publish]\nmake_private_data_public = true"

// withSite is a sandbox that has the site of a repository which was public when it was harvested.
func withSite(t *testing.T) (*cmdtest.Sandbox, *fakehub.Server) {
	hub := cmdtest.Serve(t, cmdtest.GreenPushes(1))
	s := cmdtest.NewSandbox(t, hub)
	cmdtest.Must(t, night.Run(t.Context(), s.WS, night.Options{}))
	return s, hub
}

func TestThePrivacyGate(t *testing.T) {
	makePrivate := func(hub *fakehub.Server) { hub.Do(func() { hub.World.Private = true }) }
	answer := func(status int, body string) func(*fakehub.Server) {
		return func(hub *fakehub.Server) {
			hub.Do(func() {
				hub.Intercept = func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
					w.WriteHeader(status)
					_, _ = w.Write([]byte(body))
				}
			})
		}
	}
	for _, c := range []struct {
		name    string
		change  func(*fakehub.Server)
		config  string
		refusal string
	}{
		{name: "public"},
		{name: "private since the harvest", change: makePrivate, refusal: "acme/widgets is private"},
		{name: "private, with consent", change: makePrivate, config: consent},
		{name: "hidden from the token", change: answer(http.StatusNotFound, ""), refusal: "may be private"},
		{name: "hidden, with consent", change: answer(http.StatusNotFound, ""), config: consent},
		{
			name:    "internal to an enterprise",
			change:  answer(http.StatusOK, `{"full_name": "acme/widgets", "private": false, "visibility": "internal"}`),
			refusal: "private",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, hub := withSite(t)
			remote := cmdtest.NewRemote(t)
			s.WS.Flags.Remote = remote.Dir
			s.Configure(c.config)
			if c.change != nil {
				c.change(hub)
			}
			err := publish.Site(t.Context(), s.WS)
			if c.refusal == "" {
				cmdtest.Must(t, err)
				cmdtest.Contains(t, remote.Run("git", "show", "gh-pages:report.json"), cmdtest.Repo)
				return
			}
			cmdtest.FailsAs(t, err, fault.ErrUsage, c.refusal, "make_private_data_public = true")
			cmdtest.Equal(t, "the remote's refs", remote.Run("git", "for-each-ref"), "")
		})
	}
}

func TestTheGateAsksAboutTheSitesRepositoryAndNotTheFlags(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.NewWorld()))
	s.WS.Flags.Repo = cmdtest.Repo
	s.Write(s.WS.Flags.Out+"/.almanac-site.json", `{"repo": "acme/secret"}`)
	cmdtest.FailsAs(t, publish.Check(t.Context(), s.WS), fault.ErrUsage, "acme/secret may be private")
}

func TestConsentDoesNotMakeASite(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Configure(consent)
	cmdtest.Fails(t, publish.Check(t.Context(), s.WS), "there is no site")
	for _, label := range []string{"{", "{}"} {
		s.Write(s.WS.Flags.Out+"/.almanac-site.json", label)
		cmdtest.Fails(t, publish.Check(t.Context(), s.WS), "run `almanac report`")
	}
}

func TestTheSameSiteIsPushedOnce(t *testing.T) {
	s, _ := withSite(t)
	cmdtest.FailsAs(t, publish.Site(t.Context(), s.WS), fault.ErrUsage, "no git remote is given")

	remote := cmdtest.NewRemote(t)
	s.WS.Flags.Remote = remote.Dir
	s.Configure("[publish]\nbranch = 'pages'\ndir = 'ci'")
	for _, want := range []string{"Published the site to pages of", "has this site already"} {
		cmdtest.Must(t, publish.Site(t.Context(), s.WS))
		cmdtest.Contains(t, s.Stderr(), want)
	}
	cmdtest.Equal(t, "the commits", remote.Run("git", "rev-list", "--count", "pages"), "1")
	cmdtest.Contains(t, remote.Run("git", "ls-tree", "-r", "--name-only", "pages"), "ci/index.html")
}
