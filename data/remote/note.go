package remote

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"almanac/data"
)

// note is what a store remembers of one remote, in its work folder.
type note struct {
	// exists is set if the remote has had a store.
	exists bool
	// HeldDaysAway is set if it was seen to have all the days that the store has away.
	HeldDaysAway bool `json:"held_days_away,omitzero"`
	// Damaged has the paths of its files that were found damaged, and that no push has sent again.
	Damaged []string `json:"damaged,omitempty"`
}

func notePath(store *data.Writer, backend Backend) string {
	sum := sha256.Sum256([]byte(backend.String()))
	return filepath.Join(store.Dir(), data.WorkFolder, fmt.Sprintf("remote-%x", sum[:8]))
}

func readNote(store *data.Writer, backend Backend) note {
	text, err := os.ReadFile(notePath(store, backend))
	if err != nil {
		return note{}
	}
	n := note{exists: true}
	if err := json.Unmarshal(text, &n); err != nil { // earlier releases left the file empty
		return note{exists: true}
	}
	return n
}

func writeNote(store *data.Writer, backend Backend, n note) error {
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return os.WriteFile(notePath(store, backend), text, 0o644)
}
