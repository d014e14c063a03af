// Package workspace finds what the flags that all commands share refer to: the configuration, the repository,
// GitHub, the git remote and the store. A flag wins over the configuration, and that over the environment.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Where almanac keeps its files, unless it is told otherwise.
const (
	Home         = ".almanac"
	DefaultStore = Home + "/store"
	DefaultOut   = Home + "/site"
)

// Flags is the flags that all commands share, as they were typed. All but Store and Out may be empty.
type Flags struct {
	Repo   string
	Org    string
	Config string
	Store  string
	Out    string
	APIURL string
	Remote string
	Now    string
	Window clock.Window
}

// Workspace is what one command works with.
type Workspace struct {
	console.Console
	Flags Flags
	// Config holds the defaults until Configure succeeds. With --repo, it has that repository's override.
	Config *config.Config
	// Version is almanac's own.
	Version string
	// MemberOf names the organisation, in the workspace that ForRepo gives for one of its repositories.
	MemberOf string
	// Visibilities is what GitHub has said since the configuration was read.
	Visibilities *Visibilities

	// shared is the configuration with no override applied. It is nil if Config is.
	shared  *config.Config
	renames *renames
	origin  *origin
}

// New returns a workspace with the default store, site and configuration.
func New(out console.Console, version string) *Workspace {
	return &Workspace{
		Console: out,
		Flags:   Flags{Store: DefaultStore, Out: DefaultOut},
		Config:  config.Default(),
		Version: version,

		Visibilities: &Visibilities{},
		renames:      &renames{},
		origin:       &origin{},
	}
}

// Configure reads the configuration file, if there is one, into Config.
func (ws *Workspace) Configure() error {
	cfg, err := ws.readShared()
	if err != nil {
		return err
	}
	ws.Config = cfg
	ws.shared = nil
	ws.Visibilities = &Visibilities{}
	ws.renames = &renames{}
	ws.origin = &origin{}
	return ws.narrowToNamedRepo()
}

// ReadConfig returns a repository's configuration as a new value, which shares nothing with Config.
func (ws *Workspace) ReadConfig(repo string) (*config.Config, error) {
	cfg, err := ws.readShared()
	if err != nil {
		return nil, err
	}
	return ws.renames.configFor(cfg, repo), nil
}

func (ws *Workspace) readShared() (*config.Config, error) {
	cfg, err := ws.readFile()
	if err == nil && ws.Flags.Org != "" {
		cfg.Org = ws.Flags.Org
	}
	return cfg, err
}

func (ws *Workspace) readFile() (*config.Config, error) {
	path := ws.ConfigFile()
	if path == "" {
		return config.Default(), nil
	}
	cfg, err := config.Load(path)
	return cfg, fault.AsUsage(err)
}

// ConfigFile is the configuration's path, or "" if there is none.
// It also looks at the top of the checkout, for a step that runs in a sub-folder.
func (ws *Workspace) ConfigFile() string {
	if ws.Flags.Config != "" {
		return ws.Flags.Config
	}
	for _, path := range []string{config.FileName, filepath.Join(Checkout(), config.FileName)} {
		if exists(path) {
			return path
		}
	}
	return ""
}

// Now is the time that the command takes for the present.
func (ws *Workspace) Now() (utc.Time, error) { return clock.Now(ws.Flags.Now) }

// SiteURL is where the site is published, ending in a slash, or "" if that is not known.
func (ws *Workspace) SiteURL() string {
	if ws.Config.Publish.URL == "" {
		return ""
	}
	return strings.TrimSuffix(ws.Config.Publish.URL, "/") + "/"
}

// InWorkflow reports whether the command is a step of a workflow, whose log others can read.
func InWorkflow() bool { return os.Getenv("GITHUB_REPOSITORY") != "" }

// Checkout is the top of the git checkout that holds the current folder.
// It is "." if the current folder is that top, or is in no checkout.
func Checkout() string {
	here, err := os.Getwd()
	if err != nil || isCheckout(here) {
		return "."
	}
	for dir := filepath.Dir(here); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isCheckout(dir) {
			return dir
		}
	}
	return "."
}

func isCheckout(dir string) bool { return exists(filepath.Join(dir, ".git")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
