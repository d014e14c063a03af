package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Route maps changed paths to jobs. Its globs are paths, in which `*` stays within a segment.
type Route struct {
	// Groups has the globs of each group of paths.
	Groups map[string][]string `toml:"groups"`
	// Additive names the groups that add jobs, but do not count as a path's group.
	Additive []string `toml:"additive"`
	// Jobs has the groups that each job runs for. A job with none always runs.
	Jobs map[string][]string `toml:"jobs"`
	// MustMatch has the paths that make every job run if they are in no group.
	MustMatch []string `toml:"must_match"`
	// Full has the paths that always make every job run, and FullLabel is the pull request label that does.
	Full      []string `toml:"full"`
	FullLabel string   `toml:"full_label"`
	// Unrouted gives, for a glob, the reason why its files are in no group.
	Unrouted map[string]string `toml:"unrouted"`
}

func (r *Route) check() error {
	globs := slices.Concat(r.MustMatch, r.Full)
	for _, ofGroup := range r.Groups {
		globs = append(globs, ofGroup...)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") {
			return fmt.Errorf("route: %q is not a path glob; there is no negation", glob)
		}
	}

	groups := slices.Clone(r.Additive)
	for _, ofJob := range r.Jobs {
		groups = append(groups, ofJob...)
	}
	for _, group := range groups {
		if _, known := r.Groups[group]; !known {
			return fmt.Errorf("route names the group %q, which route.groups does not have", group)
		}
	}
	return nil
}
