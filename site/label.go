package site

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	// labelFile holds the Label at the root of a site, and of each pinned report.
	labelFile = ownedList + ".json"
	// nightlyMark is an empty file in the folder of a site that a night keeps up. It is not published.
	nightlyMark = ownedList + ".nightly"
)

// Label says what a site holds, for whoever replaces or publishes it. The zero value is that of a site with none.
type Label struct {
	// Org is set for an organisation's site, in place of Repo. Members has the MemberPath of each site within it.
	Org     string   `json:"org,omitzero"`
	Members []string `json:"members,omitempty"`
	// Public is set if an organisation's site leaves out the repositories that may not be published.
	Public bool `json:"public,omitzero"`
	// Predecessor is set only on a branch, for as long as that has some of its pages.
	Predecessor Predecessor `json:"predecessor,omitzero"`

	Repo string `json:"repo,omitzero"`
	// RepoID is GitHub's id of the repository, or 0.
	RepoID int64 `json:"repo_id,omitzero"`
	// AdHoc is set if the site answers a question, with a window, a filter or constants of its own.
	AdHoc bool `json:"ad_hoc,omitzero"`
	// QuotesLogs is set if any page may have text from jobs' logs or annotations.
	QuotesLogs bool `json:"quotes_logs,omitzero"`
	// Forgettings has the id of each Forgetting that the store knew of.
	Forgettings []string `json:"forgettings,omitempty"`
	// Withdrawn names the pins that are gone for good.
	Withdrawn []string `json:"withdrawn_pins,omitempty"`
	// Withheld names the pins that the store has, and that this site must not show.
	Withheld []string `json:"withheld_pins,omitempty"`
}

// ReadLabel returns the label of the site in dir.
func ReadLabel(dir string) (Label, error) {
	return labelFrom(os.ReadFile(filepath.Join(dir, labelFile)))
}

// labelFrom takes the result of reading a label's file, which need not exist.
func labelFrom(text []byte, err error) (Label, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return Label{}, nil
	}
	if err != nil {
		return Label{}, err
	}
	var label Label
	if err := json.Unmarshal(text, &label); err != nil {
		return Label{}, fmt.Errorf("%s is damaged: %w", labelFile, err)
	}
	for _, folder := range label.Members {
		if !isMemberPath(folder) {
			return Label{}, fmt.Errorf("%s is damaged: %q is not the folder of a repository", labelFile, folder)
		}
	}
	return label, nil
}

func (l Label) encode() []byte {
	text, _ := json.Marshal(l) // it has only names, numbers and flags
	return append(text, '\n')
}

// IsMissing reports whether this stands for a site with no label.
func (l Label) IsMissing() bool { return l.Repo == "" && l.Org == "" }

// IsAbout reports whether the site is a repository's, under this name or a former one. id is 0 if it is not known.
func (l Label) IsAbout(repo string, id int64) bool {
	if l.RepoID != 0 && id != 0 {
		return l.RepoID == id
	}
	return repo != "" && strings.EqualFold(l.Repo, repo)
}

// hasForgottenMore reports whether the other site may show something that this one's store had forgotten.
func (l Label) hasForgottenMore(other Label) bool {
	return !containsAll(other.Forgettings, l.Forgettings)
}

// HasRemovedMore is hasForgottenMore for withdrawn pins too.
func (l Label) HasRemovedMore(other Label) bool {
	return l.hasForgottenMore(other) || !containsAll(other.Withdrawn, l.Withdrawn)
}

// bans reports whether a file belongs to a pin that is withdrawn or withheld.
func (l Label) bans(file string) bool {
	pin := pinOf(file)
	return pin != "" && (slices.Contains(l.Withdrawn, pin) || slices.Contains(l.Withheld, pin))
}

// keeps reports whether a file of an earlier site stays although this site lacks it, so that links to it never break.
// That is so for pinned reports and for the pages of past nights, unless they may show what this site must not.
func (l Label) keeps(file string, earlier Label) bool {
	if pinOf(file) != "" {
		return !l.bans(file)
	}
	isPastNight := strings.HasPrefix(file, "archive/") && file != "archive/index.html"
	return isPastNight && !l.hasForgottenMore(earlier)
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(item string) bool { return !slices.Contains(list, item) })
}

// MarkNightly notes that a night keeps up the site in dir, which may therefore be served or deployed as it lies.
func MarkNightly(dir string) error {
	return os.WriteFile(filepath.Join(dir, nightlyMark), nil, 0o644)
}

// IsNightly reports whether dir holds a site that a night keeps up.
func IsNightly(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, nightlyMark))
	return err == nil
}
