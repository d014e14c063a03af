package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/internal/suggest"
)

// writerPatience is how long a command waits for another one that is writing the store.
const writerPatience = 5 * time.Second

// OpenStore opens the store to read it. The caller closes it.
func (ws *Workspace) OpenStore() (*data.Store, error) {
	return data.Open(ws.Flags.Store)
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
// The command's name is shown to any other that has to wait.
func (ws *Workspace) OpenWriter(ctx context.Context, command string) (*data.Writer, error) {
	ctx, cancel := context.WithTimeout(ctx, writerPatience)
	defer cancel()
	store, err := data.OpenWriter(ctx, ws.Flags.Store, "almanac "+command)
	if err != nil {
		return nil, err
	}
	ws.hideFromGit()
	return store, nil
}

// hideFromGit keeps `git add` from committing the failure messages in a store under Home.
func (ws *Workspace) hideFromGit() {
	if strings.HasPrefix(filepath.ToSlash(ws.Flags.Store), Home+"/") {
		_ = os.WriteFile(filepath.Join(Home, ".gitignore"), []byte("*\n"), 0o644) // the store will report a full disk
	}
}

// StoredRepo finds Repo in a store. If nothing names a repository, the store's only one will do.
func (ws *Workspace) StoredRepo(ctx context.Context, store *data.Store) (*data.Repo, error) {
	stored := store.Repos()
	name, err := ws.Repo(ctx)
	if errors.Is(err, errNoRepo) && len(stored) == 1 {
		return store.Repo(stored[0]), nil
	}
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, fmt.Errorf("the store in %s is empty; run `almanac harvest` first", ws.Flags.Store)
	}
	if !slices.ContainsFunc(stored, func(other string) bool { return strings.EqualFold(name, other) }) {
		hint := cmp.Or(suggest.Hint(name, stored), "; give --repo, or run `almanac harvest`")
		return nil, fault.Usagef("the store in %s has %s, but not %s%s",
			ws.Flags.Store, strings.Join(stored, ", "), name, hint)
	}
	return store.Repo(name), nil
}
