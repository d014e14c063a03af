package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/suggest"
	"almanac/internal/words"
)

// writerPatience is how long a command waits for another one that is writing the store.
const writerPatience = 5 * time.Second

// reposNamed is how many of a store's repositories an error offers.
const reposNamed = 5

// OpenStore opens the store to read it. The caller closes it.
func (ws *Workspace) OpenStore() (*data.Store, error) {
	store, err := data.Open(ws.Flags.Store)
	if err == nil {
		ws.FollowRenames(store)
	}
	return store, err
}

// RequireStore fails unless there is a store. It is for commands that write to one but must not create it.
func (ws *Workspace) RequireStore() error {
	store, err := ws.OpenStore()
	if err != nil {
		return err
	}
	store.Close()
	return nil
}

// OpenWriter makes a command the store's one writer, and creates the store if there is none. The caller closes it.
// It mends any damage. The command's name is shown to any other that has to wait.
func (ws *Workspace) OpenWriter(ctx context.Context, command string) (*data.Writer, error) {
	ctx, cancel := context.WithTimeout(ctx, writerPatience)
	defer cancel()
	store, err := data.OpenWriter(ctx, ws.Flags.Store, "almanac "+command)
	if err != nil {
		return nil, err
	}
	ws.hideFromGit()
	ws.FollowRenames(store.Store)
	damaged, err := store.Mend()
	if err != nil {
		store.Close()
		return nil, err
	}
	for _, damage := range damaged {
		what := damage.Error()
		if InWorkflow() && ws.Org() != "" { // its path may name a private repository
			what = "a file of the store is damaged"
		}
		ws.Logf("Warning: %s. It is set aside, for a pull, a merge or a harvest to bring back what it held.", what)
	}
	return store, nil
}

// CheckFolders refuses an address where a folder is needed. It would be taken for a folder's name, and what was written
// there would be lost with the runner.
func (f Flags) CheckFolders() error {
	if urlPattern.MatchString(f.Store) {
		return fault.Usagef("--store takes a folder, not a URL; to keep the store elsewhere, give --remote")
	}
	if urlPattern.MatchString(f.Out) {
		return fault.Usagef("--out takes a folder, not a URL; to put the site elsewhere, use `almanac publish`")
	}
	return nil
}

// urlPattern matches "s3://bucket" and "git@host:path", but not a Windows drive.
var urlPattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+:/|[\w.-]+@[\w.-]+:)`)

// checkoutsStore is the default store of a command that is given at the top of the checkout.
func checkoutsStore() string { return filepath.Join(Checkout(), DefaultStore) }

// UsesUsualStore reports whether the store is the default one, of this folder or of the checkout.
func (ws *Workspace) UsesUsualStore() bool {
	return ws.Flags.Store == DefaultStore || ws.Flags.Store == checkoutsStore()
}

// PreferCheckoutsStore lets a command in a sub-folder use the store at the top, unless it has one of its own.
func (ws *Workspace) PreferCheckoutsStore() {
	if ws.Flags.Store == DefaultStore && !exists(DefaultStore) {
		ws.Flags.Store = checkoutsStore()
	}
}

// hideFromGit keeps `git add` from committing the failure messages in a store under Home.
func (ws *Workspace) hideFromGit() {
	for _, home := range []string{Home, filepath.Join(Checkout(), Home)} {
		ignore := filepath.Join(home, ".gitignore")
		if strings.HasPrefix(filepath.ToSlash(ws.Flags.Store), filepath.ToSlash(home)+"/") && !exists(ignore) {
			_ = os.WriteFile(ignore, []byte("*\n"), 0o644) // the store will report a full disk
		}
	}
}

// StoredRepo finds Repo in a store. If nothing names a repository, the store's only one will do.
func (ws *Workspace) StoredRepo(ctx context.Context, store *data.Store) (*data.Repo, error) {
	name, err := ws.Repo(ctx)
	if err == nil && store.HasRepo(name) {
		return ws.checkedRepo(store, name)
	}
	stored := store.Repos()
	if errors.Is(err, errNoRepo) && len(stored) == 1 {
		return ws.checkedRepo(store, stored[0])
	}
	if errors.Is(err, errNoRepo) && len(stored) > 1 && !InWorkflow() {
		return nil, fault.Usagef("the store in %s has %s; give --repo OWNER/NAME, or set repo in %s",
			ws.Flags.Store, words.List(stored, reposNamed), config.FileName)
	}
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, fmt.Errorf("the store in %s is empty; run `almanac harvest` first", ws.Flags.Store)
	}
	if InWorkflow() && len(stored) > 1 { // the others may be private
		return nil, fault.Usagef("the store in %s has nothing of %s; give --repo, or run `almanac harvest`",
			ws.Flags.Store, name)
	}
	hint := cmp.Or(suggest.Hint(name, stored), "; give --repo, or run `almanac harvest`")
	return nil, fault.Usagef("the store in %s has %s, but not %s%s",
		ws.Flags.Store, strings.Join(stored, ", "), name, hint)
}

// checkedRepo leaves out the days with a file that is missing or cut short.
func (ws *Workspace) checkedRepo(store *data.Store, name string) (*data.Repo, error) {
	if err := store.CheckSizes(ws.Flags.Store, name); err != nil {
		return nil, err
	}
	return store.Repo(name), nil
}
