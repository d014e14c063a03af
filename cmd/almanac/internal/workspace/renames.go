package workspace

import (
	"strings"
	"sync"

	"almanac/data"
	"almanac/internal/config"
)

// renames remembers the repositories whose override in the configuration still has their former name.
type renames struct {
	// formerNames gives OWNER/NAME by the present OWNER/NAME in lower case.
	formerNames sync.Map
}

// configFor is the configuration of a repository, with the override of its present name or else of its former one.
func (r *renames) configFor(shared *config.Config, repo string) *config.Config {
	if former, isRenamed := r.formerNames.Load(strings.ToLower(repo)); isRenamed {
		return shared.ForRenamed(repo, former.(string))
	}
	return shared.For(repo)
}

// FollowRenames lets each override go on holding for its repository, if the store knows that under a new name.
// It must not be called while repositories are harvested.
func (ws *Workspace) FollowRenames(store *data.Store) {
	shared := ws.sharedConfig()
	for name := range shared.Overridden {
		former := shared.Org + "/" + name
		present := store.Repo(former).Name
		if strings.EqualFold(present, former) {
			continue
		}
		_, wasKnown := ws.renames.formerNames.LoadOrStore(strings.ToLower(present), former)
		if !wasKnown && strings.EqualFold(ws.Flags.Repo, present) {
			ws.applyOverrideOf(present)
		}
	}
}
