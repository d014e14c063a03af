package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/git"
	"almanac/internal/suggest"
	"almanac/render/actions"
)

const (
	defaultStore = ".almanac/store"
	defaultOut   = ".almanac/site"
	// writerPatience is how long a command waits for another one that is writing the store.
	writerPatience = 5 * time.Second
)

// app holds the streams and the flags that all commands share, and finds what they refer to.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	started        bool // the flags and arguments were accepted

	repoFlag, configFlag, apiFlag, remoteFlag, nowFlag string
	storeDir, outDir, since, until                     string
}

// logf prints progress. Text from CI in it cannot become a workflow command.
func (a *app) logf(format string, args ...any) { actions.Step{Out: a.stderr}.Printf(format, args...) }

// printf prints a result.
func (a *app) printf(format string, args ...any) { a.step().Printf(format, args...) }

func (a *app) step() actions.Step { return actions.FromEnv(a.stdout) }

// checkout is the top of the git checkout that holds the current folder, or else the current folder.
func checkout() string {
	here, _ := os.Getwd() // with none, the search ends at once
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil && dir != here {
			return dir
		} else if err == nil {
			break
		}
	}
	return "."
}

// configFile is "" if there is none. A step that runs in a sub-folder still finds the repository's.
func (a *app) configFile() string {
	for _, path := range []string{config.FileName, filepath.Join(checkout(), config.FileName)} {
		if _, err := os.Stat(path); err == nil && a.configFlag == "" {
			return path
		}
	}
	return a.configFlag
}

func (a *app) config() (*config.Config, error) {
	if a.configFile() == "" {
		return config.Default(), nil
	}
	cfg, err := config.Load(a.configFile())
	return cfg, asUsage(err)
}

// configured makes a command's RunE out of work that needs the configuration.
func (a *app) configured(work func(*cobra.Command, *config.Config, []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		return work(c, cfg, args)
	}
}

// originRepo is the repository that the checkout's remote names, or "".
func originRepo(ctx context.Context) string {
	address, err := git.Here(ctx, "remote", "get-url", "origin")
	if err != nil || !strings.Contains(address, ":") {
		return ""
	}
	name, _ := config.RepoName(address)
	return name
}

var errNoRepo = usagef("the repository is not known; give --repo OWNER/NAME, or set repo in %s", config.FileName)

func (a *app) repo(ctx context.Context, cfg *config.Config) (string, error) {
	if name := cmp.Or(a.repoFlag, cfg.Repo, os.Getenv("GITHUB_REPOSITORY")); name != "" {
		name, err := config.RepoName(name)
		return name, asUsage(err)
	}
	if name := originRepo(ctx); name != "" {
		return name, nil
	}
	return "", errNoRepo
}

// storedRepo finds the repository in a store. If nothing names one, the store's only one will do.
func (a *app) storedRepo(ctx context.Context, cfg *config.Config, store *data.Store) (*data.Repo, error) {
	known := store.Repos()
	name, err := a.repo(ctx, cfg)
	switch {
	case len(known) == 1 && errors.Is(err, errNoRepo):
		name = known[0]
	case err != nil:
		return nil, err
	case len(known) == 0:
		return nil, fmt.Errorf("the store in %s is empty; run `almanac harvest` first", a.storeDir)
	case !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(name, other) }):
		return nil, usagef("the store in %s has %s, but not %s%s", a.storeDir, strings.Join(known, ", "), name,
			cmp.Or(suggest.Hint(name, known), "; give --repo, or run `almanac harvest`"))
	}
	return store.Repo(name), nil
}

func (a *app) apiURL() string { return cmp.Or(a.apiFlag, os.Getenv("GITHUB_API_URL"), gh.DefaultURL) }

func (a *app) clientFor(ctx context.Context, repo string, budget gh.Budget) (*gh.Client, error) {
	token, err := gh.Token(ctx, a.apiURL())
	if err != nil {
		return nil, asUsage(err)
	}
	client, err := gh.New(a.apiURL(), token, repo, budget)
	return client, asUsage(err)
}

func (a *app) client(ctx context.Context, cfg *config.Config, budget gh.Budget) (*gh.Client, error) {
	repo, err := a.repo(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return a.clientFor(ctx, repo, budget)
}

func (a *app) hasRemote(cfg *config.Config) bool { return cmp.Or(a.remoteFlag, cfg.Remote) != "" }

func (a *app) remote(ctx context.Context, cfg *config.Config) (git.Remote, error) {
	if !a.hasRemote(cfg) {
		return git.Remote{}, usagef("no git remote is given; add --remote origin, or set remote in %s", config.FileName)
	}
	remote, err := git.FindRemote(ctx, cmp.Or(a.remoteFlag, cfg.Remote))
	// A workflow's token stands in for the credentials that a runner lacks. Elsewhere git has the user's own.
	remote.Token, remote.TokenHost = cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")), gh.WebHost(a.apiURL())
	return remote, asUsage(err)
}

// writing runs work as the store's one writer.
func (a *app) writing(ctx context.Context, who string, work func(*data.Writer) error) error {
	waiting, cancel := context.WithTimeout(ctx, writerPatience)
	defer cancel()
	store, err := data.OpenWriter(waiting, a.storeDir, "almanac "+who)
	if err != nil {
		return err
	}
	defer store.Close()
	// Failure messages must not end up in a commit by way of `git add`.
	if home := filepath.Dir(defaultStore); strings.HasPrefix(filepath.ToSlash(a.storeDir), home+"/") {
		_ = os.WriteFile(filepath.Join(home, ".gitignore"), []byte("*\n"), 0o644) // the store itself reports a full disk
	}
	return work(store)
}

// reading runs work on the store as it stands.
func (a *app) reading(work func(*data.Store) error) error {
	store, err := data.Open(a.storeDir)
	if err != nil {
		return err
	}
	defer store.Close()
	return work(store)
}
