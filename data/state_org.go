package data

import (
	"cmp"
	"fmt"

	"almanac/internal/utc"
)

// This file has what the harvest of an organisation knows of each of its repositories.

// Presence says how the listing of an organisation showed a repository.
type Presence string

// The presences.
const (
	// PresenceUnknown is that of a repository that was only ever harvested alone.
	PresenceUnknown Presence = ""
	PresenceActive  Presence = "active"
	// PresenceArchived is that of one that is no longer harvested, because it is archived.
	PresenceArchived Presence = "archived"
	// PresenceGone is that of one that was deleted, moved to another owner, or hidden from the token.
	// Its visibility is unknown.
	PresenceGone Presence = "gone"
)

// Sighting is how the last listing of an organisation showed a repository.
type Sighting struct {
	At       utc.Time `json:"at"`
	Presence Presence `json:"presence"`
}

// Turn is how a repository's last turn in the harvest of its organisation went.
type Turn struct {
	At utc.Time `json:"at"`
	// Place orders the repositories for the next harvest, which begins with the lowest.
	Place int64 `json:"place,omitzero"`
	// ActionsOff is set if GitHub has no listing of its runs. That is no failure.
	ActionsOff bool `json:"actions_off,omitzero"`
	// Failure says in a short sentence why the harvest failed, wholly or in part. It is "" if it did not.
	Failure string `json:"failure,omitzero"`
}

// Retired reports whether the harvest of its organisation passes the repository over, as it is archived or gone.
func (s *State) Retired() bool {
	return s.Sighting.Presence == PresenceArchived || s.Sighting.Presence == PresenceGone
}

// Trouble says in a short sentence why the harvest of its organisation last got nothing of the repository, or not all.
// It is "" if nothing but the budget stood in the way.
func (s *State) Trouble() string {
	switch {
	case s.Sighting.Presence == PresenceArchived:
		return "It is archived."
	case s.Sighting.Presence == PresenceGone:
		return "It was deleted or moved, or the token can no longer see it."
	case s.Turn.ActionsOff:
		return "Actions is turned off."
	}
	return s.Turn.Failure
}

func laterSighting(a, b Sighting) Sighting {
	if cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Presence, b.Presence)) > 0 {
		return a
	}
	return b
}

func laterTurn(a, b Turn) Turn {
	order := cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Place, b.Place), cmp.Compare(a.Failure, b.Failure))
	if order > 0 || order == 0 && a.ActionsOff {
		return a
	}
	return b
}

// visibilitySeen is when GitHub last showed the visibility, or hid the repository. It is 0 if it never did.
func (s *State) visibilitySeen() utc.Time {
	if s.Visibility == VisibilityUnknown {
		return s.Sighting.At
	}
	return max(s.Harvested, s.Sighting.At)
}

// laterVisibility is the one that was seen later. Of two that were seen at once, it is the more guarded.
func laterVisibility(a, b *State) Visibility {
	switch {
	case a.visibilitySeen() > b.visibilitySeen():
		return a.Visibility
	case a.visibilitySeen() < b.visibilitySeen():
		return b.Visibility
	case a.Visibility == VisibilityPrivate || b.Visibility == VisibilityPrivate:
		return VisibilityPrivate
	case a.Sighting.Presence == PresenceGone || b.Sighting.Presence == PresenceGone:
		return VisibilityUnknown
	}
	return cmp.Or(a.Visibility, b.Visibility)
}

// Sighted is one repository, as a listing of its organisation showed it or failed to.
type Sighted struct {
	Name       string // its present one
	ID         int64
	Visibility Visibility
	Presence   Presence
}

// RecordListing notes in one commit what a listing showed, and adds the repositories that are new to the store.
// One that the store has under another name, or whose name it has for another, must be Identified first.
func (w *Writer) RecordListing(at utc.Time, repos []Sighted) error {
	return w.transact(func(tx *transaction) error {
		for _, repo := range repos {
			key := repoKey(repo.Name)
			draft := tx.draft(key)
			draft.State.Name = cmp.Or(draft.State.Name, repo.Name)
			draft.State.ID = cmp.Or(draft.State.ID, repo.ID)
			draft.State.Visibility = repo.Visibility
			draft.State.Sighting = Sighting{At: at, Presence: repo.Presence}
			if err := draft.check(key); err != nil {
				return fmt.Errorf("%q is not the name of a repository", repo.Name)
			}
		}
		return nil
	})
}
