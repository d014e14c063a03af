package workspace_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
)

func TestWhereTheRepositoryComesFrom(t *testing.T) {
	const origin = "git@github.example:from/origin.git"
	for _, c := range []struct {
		name   string
		flag   string
		config string
		env    string
		origin string
		want   string
		// mistake is part of the error, if there is to be one.
		mistake string
	}{
		{name: "the flag", flag: "from/flag", config: "from/config", env: "from/env", want: "from/flag"},
		{name: "the configuration", config: "from/config", env: "from/env", origin: origin, want: "from/config"},
		{name: "the workflow", env: "from/env", origin: origin, want: "from/env"},
		{name: "the checkout", origin: origin, want: "from/origin"},
		{name: "a folder is no repository", origin: "mirrors/widgets", mistake: "give --repo OWNER/NAME"},
		{name: "nowhere", mistake: "give --repo OWNER/NAME"},
		{name: "a name with no owner", flag: "widgets", mistake: "widgets"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.WS.Flags.Repo = c.flag
			s.WS.Config.Repo = c.config
			t.Setenv("GITHUB_REPOSITORY", c.env)
			if c.origin != "" {
				s.Run("git", "init", "--quiet")
				s.Run("git", "remote", "add", "origin", c.origin)
			}
			got, err := s.WS.Repo(t.Context())
			if c.mistake != "" {
				cmdtest.FailsAs(t, err, fault.ErrUsage, c.mistake)
				return
			}
			cmdtest.Must(t, err)
			cmdtest.Equal(t, "the repository", got, c.want)
		})
	}
}

func TestASubFolderFindsTheCheckoutsConfiguration(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.Equal(t, "the file, before there is one", s.WS.ConfigFile(), "")
	cmdtest.Equal(t, "the checkout, outside any", workspace.Checkout(), ".")

	s.Run("git", "init", "--quiet")
	s.Write("almanac.toml", "repo = 'at/top'")
	s.Write("web/src/index.js", "")
	t.Chdir(s.Path("web/src"))
	cmdtest.Must(t, s.WS.Configure())
	cmdtest.Equal(t, "the repository", s.WS.Config.Repo, "at/top")

	s.Write("web/src/almanac.toml", "repo = 'right/here'")
	cmdtest.Must(t, s.WS.Configure())
	cmdtest.Equal(t, "the repository", s.WS.Config.Repo, "right/here")
}

func TestABrokenConfigurationChangesNothing(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Configure("repo = 'acme/first'")
	s.Write("almanac.toml", "repo = 'acme/second'\nscheduel = 'x'")
	cmdtest.FailsAs(t, s.WS.Configure(), fault.ErrUsage, "line 2")
	s.WS.Flags.Config = "absent.toml"
	cmdtest.FailsAs(t, s.WS.Configure(), fault.ErrUsage, "absent.toml")
	cmdtest.Equal(t, "the repository", s.WS.Config.Repo, "acme/first")
}

func TestTheSitesAddressEndsInOneSlash(t *testing.T) {
	ws := cmdtest.NewSandbox(t, nil).WS
	for configured, want := range map[string]string{
		"":                       "",
		"https://ci.example/ci":  "https://ci.example/ci/",
		"https://ci.example/ci/": "https://ci.example/ci/",
	} {
		ws.Config.Publish.URL = configured
		cmdtest.Equal(t, "the address", ws.SiteURL(), want)
	}
}

func TestNowIsTheFlags(t *testing.T) {
	now, err := cmdtest.NewSandbox(t, nil).WS.Now()
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the time", now, utc.At(cmdtest.Now))
}

func TestTheAPIFlagWinsOverTheVariable(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.NewWorld())
	s := cmdtest.NewSandbox(t, nil)
	s.WS.Flags.APIURL = hub.URL
	client, err := s.WS.ClientFor(t.Context(), cmdtest.Repo)
	cmdtest.Must(t, err)
	repo, err := client.Repository(t.Context())
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the repository", repo.FullName, cmdtest.Repo)

	_, err = s.WS.Client(t.Context())
	cmdtest.FailsAs(t, err, fault.ErrUsage, "the repository is not known")
	s.WS.Flags.Repo = cmdtest.Repo
	s.WS.Flags.APIURL = "no-scheme"
	_, err = s.WS.Client(t.Context())
	cmdtest.FailsAs(t, err, fault.ErrUsage, "not an API address")
}

func TestRemote(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	_, err := s.WS.Remote(t.Context())
	cmdtest.FailsAs(t, err, fault.ErrUsage, "add --remote origin")

	s.WS.Config.Remote = s.Path("configured.git")
	s.WS.Flags.Remote = s.Path("flagged.git")
	remote, err := s.WS.Remote(t.Context())
	cmdtest.Must(t, err)
	cmdtest.Contains(t, remote.String(), "flagged.git")
}

// storeOf makes the sandbox's store, with a state for each repository.
func storeOf(t *testing.T, s *cmdtest.Sandbox, repos ...string) *data.Writer {
	t.Helper()
	store, err := s.WS.OpenWriter(t.Context(), "test")
	cmdtest.Must(t, err)
	t.Cleanup(store.Close)
	for _, repo := range repos {
		cmdtest.Must(t, store.Commit(repo, nil, func(state *data.State) { state.DefaultBranch = "main" }))
	}
	return store
}

func TestAnAddressIsNoFolder(t *testing.T) {
	isFolder := map[string]bool{
		"s3://bucket/x":      false,
		"git@host:acme/shop": false,
		"C:/stores/shop":     true,
		"stores/at 12:30":    true,
	}
	for value, want := range isFolder {
		cmdtest.Equal(t, "--store "+value, workspace.Flags{Store: value}.CheckFolders() == nil, want)
		cmdtest.Equal(t, "--out "+value, workspace.Flags{Out: value}.CheckFolders() == nil, want)
	}
}

func TestStoredRepo(t *testing.T) {
	for _, c := range []struct {
		name   string
		stored []string
		flag   string
		want   string
		// failure is part of the error, if there is to be one.
		failure string
	}{
		{name: "the only one needs no name", stored: []string{"acme/a"}, want: "acme/a"},
		{name: "in any case", stored: []string{"acme/a", "acme/b"}, flag: "ACME/B", want: "acme/b"},
		{name: "several need a name", stored: []string{"acme/a", "acme/b"}, failure: "give --repo"},
		{name: "a typo", stored: []string{"acme/widgets"}, flag: "acme/widgetz", failure: "did you mean acme/widgets?"},
		{name: "an empty store", flag: "acme/a", failure: "is empty"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.WS.Flags.Repo = c.flag
			repo, err := s.WS.StoredRepo(t.Context(), storeOf(t, s, c.stored...).Store)
			if c.failure != "" {
				cmdtest.Contains(t, fmt.Sprint(err), c.failure)
				return
			}
			cmdtest.Must(t, err)
			cmdtest.Equal(t, "the repository", repo.Name, c.want)
		})
	}
}

func TestOnlyAStoreInAlmanacsOwnFolderIsHiddenFromGit(t *testing.T) {
	ignore := filepath.Join(workspace.Home, ".gitignore")
	s := cmdtest.NewSandbox(t, nil)
	s.WS.Flags.Store = "history"
	storeOf(t, s)
	cmdtest.Equal(t, "whether anything is hidden", s.Has(ignore), false)
	s.WS.Flags.Store = workspace.DefaultStore
	storeOf(t, s)
	cmdtest.Equal(t, "what is hidden", s.Read(ignore), "*\n")
}

func TestASecondWriterLearnsWhoTheFirstIs(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.Fails(t, s.WS.RequireStore(), "there is no store")
	storeOf(t, s, cmdtest.Repo)
	cmdtest.Must(t, s.WS.RequireStore())

	impatient, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := s.WS.OpenWriter(impatient, "harvest")
	cmdtest.Fails(t, err, "almanac test")
}
