package harvest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// orgListing is what GitHub has of an organisation, set against what the store has.
type orgListing struct {
	client  *gh.Client
	store   *data.Writer
	chooses func(id int64, name string) bool

	repos []gh.Repository
	// formerNames holds, by a repository's id, the name of a stored history of it that has no id.
	formerNames map[int64]string
	missing     []data.State // the stored repositories that GitHub no longer has there
	gone        []string     // the names of those of them that were there the last time
}

// read lists the repositories. With an error, those that were listed before it are kept, and none counts as missing.
func (l *orgListing) read(ctx context.Context) error {
	var err error
	l.repos, err = l.client.OwnersRepos(ctx)
	if errors.Is(err, gh.ErrNoOwner) {
		return err
	}
	if err != nil {
		return fmt.Errorf("list the repositories of %s: %w", l.client.Owner, err)
	}
	l.formerNames = map[int64]string{}
	for _, stored := range l.unlisted() {
		if err := l.lookFor(ctx, stored); err != nil {
			return err
		}
	}
	return nil
}

// unlisted finds the owner's stored repositories that the listing lacks, but for those that are known to be gone.
func (l *orgListing) unlisted() []data.State {
	listedIDs := map[int64]bool{}
	listedNames := map[string]bool{}
	for _, repo := range l.repos {
		listedIDs[repo.ID] = true
		listedNames[strings.ToLower(repo.FullName)] = true
	}
	var unlisted []data.State
	for _, name := range l.store.Repos() {
		stored := l.store.Repo(name).State
		isListed := listedIDs[stored.ID] || stored.ID == 0 && listedNames[strings.ToLower(name)]
		if config.IsOwnedBy(name, l.client.Owner) && !isListed && stored.Sighting.Presence != data.PresenceGone {
			unlisted = append(unlisted, stored)
		}
	}
	return unlisted
}

// lookFor asks for a stored repository by its name, as a listing can miss one. It is missing only if GitHub says so.
// The error is one that ends the harvest.
func (l *orgListing) lookFor(ctx context.Context, stored data.State) error {
	repo, err := l.client.Named(ctx, stored.Name)
	isDenied := errors.Is(err, gh.ErrNoRepository) || gh.IsBlocked(err) || gh.Status(err) == http.StatusForbidden
	switch {
	case isDenied:
		l.missing = append(l.missing, stored)
	case err != nil && endsHarvest(ctx, err):
		return err
	case err != nil: // the next harvest asks again
	case !repo.IsOwnedBy(l.client.Owner), stored.ID != 0 && stored.ID != repo.ID:
		l.missing = append(l.missing, stored)
	default:
		if stored.ID == 0 {
			l.formerNames[repo.ID] = stored.Name
		}
		if !slices.ContainsFunc(l.repos, func(listed gh.Repository) bool { return listed.ID == repo.ID }) {
			l.repos = append(l.repos, *repo)
		}
	}
	return nil
}

// clock is GitHub's at the start of the listing, or 0 if that is not known.
func (l *orgListing) clock() utc.Time {
	if len(l.repos) == 0 {
		return 0
	}
	return l.repos[0].AsOf
}

// record stores what the listing showed of the chosen repositories, and of any others that the store has.
// It returns the chosen ones.
func (l *orgListing) record(now utc.Time) ([]*gh.Repository, error) {
	var chosen []*gh.Repository
	var sighted []data.Sighted
	namesBefore := l.storedNames()
	for i := range l.repos {
		repo := &l.repos[i]
		isStored, err := l.identify(repo, namesBefore)
		if err != nil {
			return nil, err
		}
		isChosen := !repo.Archived && l.chooses(repo.ID, repo.FullName)
		if isChosen {
			chosen = append(chosen, repo)
		}
		if isChosen || isStored {
			sighted = append(sighted, sightingOf(repo))
		}
	}
	namesNow := l.storedNames()
	for _, stored := range l.missing {
		name := stored.Name
		if stored.ID != 0 { // it may have been set aside, for a new repository that has its name
			name = namesNow[stored.ID]
		}
		l.gone = append(l.gone, name)
		sighted = append(sighted, data.Sighted{Name: name, ID: stored.ID, Presence: data.PresenceGone})
	}
	if len(sighted) == 0 {
		return nil, nil
	}
	return chosen, l.store.RecordListing(now, sighted)
}

// storedNames holds the name of each stored repository, by its id.
func (l *orgListing) storedNames() map[int64]string {
	names := map[int64]string{}
	for _, name := range l.store.Repos() {
		if id := l.store.Repo(name).ID; id != 0 {
			names[id] = name
		}
	}
	return names
}

// identify brings a repository's history, if the store has any, under its present name, and sets aside that of any
// other which had the name.
func (l *orgListing) identify(repo *gh.Repository, storedNames map[int64]string) (isStored bool, err error) {
	if former, found := l.formerNames[repo.ID]; found {
		return true, l.store.Identify(former, repo.FullName, repo.ID)
	}
	storedName, isStored := storedNames[repo.ID]
	if strings.EqualFold(storedName, repo.FullName) {
		return true, nil
	}
	if !isStored && !l.store.HasRepo(repo.FullName) {
		return false, nil
	}
	if err := l.store.Identify(repo.FullName, repo.FullName, repo.ID); err != nil {
		return false, err
	}
	return l.store.Repo(repo.FullName).ID == repo.ID, nil
}

func sightingOf(repo *gh.Repository) data.Sighted {
	sighted := data.Sighted{
		Name:       repo.FullName,
		ID:         repo.ID,
		Visibility: visibilityOf(repo),
		Presence:   data.PresenceActive,
	}
	if repo.Archived {
		sighted.Presence = data.PresenceArchived
	}
	return sighted
}
