package site

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Forgetting is the note that the store keeps of one `store forget`. Its rows are gone by the time that a merge brings
// in a pin or a night from elsewhere, so the note says which of those can be trusted. It holds none of their text.
type Forgetting struct {
	ID string `json:"id"`
	// From is the creation time of the oldest run or pull request that lost rows. No earlier report can show them.
	From utc.Time `json:"from"`
	// Cleared has the Checksum of each pin and night that was searched, and showed nothing of those rows.
	Cleared []string `json:"cleared"`
}

// Checksum stands for some content in 16 hexadecimal digits.
func Checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}

// Clears reports whether a pin or a night with this stored content was searched.
func (f Forgetting) Clears(content []byte) bool {
	return slices.Contains(f.Cleared, Checksum(content))
}

func forgettingsOf(repo string) string {
	return strings.ToLower(repo) + "/forgettings/"
}

// KeepForgetting stores a note, unless there is one with its id.
func KeepForgetting(store *data.Writer, repo string, f Forgetting) error {
	text, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return putOnce(store, forgettingsOf(repo)+f.ID+".json", text)
}

// Forgettings returns the notes.
func Forgettings(store *data.Store, repo string) ([]Forgetting, error) {
	var all []Forgetting
	for _, name := range store.OpaqueNames(forgettingsOf(repo)) {
		text, err := store.Opaque(name)
		if err != nil {
			return nil, err
		}
		var f Forgetting
		if err := json.Unmarshal(text, &f); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, f)
	}
	return all, nil
}

// NewLabel is the label of a site that is made from the store as it is now.
func NewLabel(store *data.Store, repo string) (Label, error) {
	forgettings, err := Forgettings(store, repo)
	if err != nil {
		return Label{}, err
	}
	return Label{
		Repo:        repo,
		RepoID:      store.Repo(repo).ID,
		Forgettings: collect.Distinct(collect.Map(forgettings, func(f Forgetting) string { return f.ID })),
		Withdrawn:   withdrawnPins(store, repo),
	}, nil
}
