package config

import (
	"fmt"
	"slices"

	"almanac/internal/testid"
)

// MaxOverlaps is the highest that Unique.Ceiling may be.
const MaxOverlaps = 10

// Unique says which tests two jobs may both run.
type Unique struct {
	Ceiling int               `toml:"ceiling" json:"ceiling" max:"10" doc:"Most entries that the overlap allowlist may have"`
	Tiers   map[string]string `toml:"tiers" json:"tiers" doc:"The OS tier of runner labels that do not name one"`
	Allow   []Overlap         `toml:"allow" json:"allow" doc:"Tests that two jobs may both run"`
}

// Overlap allows two jobs to share the tests of some files, or with one marker.
type Overlap struct {
	Jobs   Globs  `toml:"jobs" json:"jobs"`
	Files  Globs  `toml:"files" json:"files,omitempty"`
	Marker string `toml:"marker" json:"marker,omitzero"`
	Reason string `toml:"reason" json:"reason"`
	Issue  int    `toml:"issue" json:"issue"`
}

func (u *Unique) check() error {
	if len(u.Allow) > u.Ceiling {
		const remedy = "remove an overlap"
		return fmt.Errorf(
			"unique.allow has %d entries, above unique.ceiling of %d; %s",
			len(u.Allow),
			u.Ceiling,
			remedy,
		)
	}
	for i, entry := range u.Allow {
		if fault := entry.fault(); fault != "" {
			return fmt.Errorf("[[unique.allow]] number %d %s", i+1, fault)
		}
	}
	return nil
}

// fault says what is wrong with an entry, or is empty.
func (o Overlap) fault() string {
	hasFiles := len(o.Files) > 0
	hasMarker := o.Marker != ""
	hasOneScope := hasFiles != hasMarker
	if len(o.Jobs) != 2 || !hasOneScope || o.Reason == "" || o.Issue == 0 {
		return "needs two jobs, either files or marker, a reason and an issue"
	}
	if slices.ContainsFunc(o.Files, func(file Glob) bool { return testid.ID(file).HasGroup() }) {
		return "names a single test; its scope must be whole files or a marker"
	}
	return ""
}
