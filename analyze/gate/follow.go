package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// FollowEvidence looks up facts for Follow.
type FollowEvidence interface {
	// Run fetches one attempt of a run.
	Run(id int64, attempt int) (Run, error)
	// Artifacts names those of a run that have not expired.
	Artifacts(run int64) ([]string, error)
}

// Follow finds the run that has the reports of own: the one that it skipped for, or else own itself. uploads names
// the artifacts that own's attempt made. Any doubt is an error, as other reports would pass for those of this change.
func Follow(own Run, uploads []string, evidence FollowEvidence) (Run, error) {
	marker, err := onlySkipMarker(uploads)
	if err != nil {
		return Run{}, err
	}
	if marker == "" {
		return own, nil
	}
	var id int64
	var attempt int
	_, err = fmt.Sscanf(marker, SkipMarker, &id, &attempt)
	if err != nil || id < 1 || attempt < 1 || marker != fmt.Sprintf(SkipMarker, id, attempt) {
		return Run{}, fmt.Errorf("its marker %s names no run", marker)
	}
	matched, err := evidence.Run(id, attempt)
	if err != nil {
		return Run{}, fmt.Errorf("read run %d, which its marker names: %w", id, err)
	}
	if !StandsIn(&matched, &own) {
		return Run{}, fmt.Errorf("its marker names run %d, which is not a green run of the same workflow and head", id)
	}
	artifacts, err := evidence.Artifacts(id)
	if err != nil {
		return Run{}, fmt.Errorf("list the artifacts of run %d: %w", id, err)
	}
	if !testedAPullOf(&own, artifacts) {
		return Run{}, fmt.Errorf("its marker names run %d, which has no record of testing that pull request", id)
	}
	return matched, nil
}

// IsSkipMarker reports whether an artifact's name says that its run skipped.
func IsSkipMarker(name string) bool {
	return strings.HasPrefix(name, skipMarkerStart)
}

// onlySkipMarker is the skip marker among some artifacts, or "".
func onlySkipMarker(artifacts []string) (string, error) {
	marker := ""
	for _, name := range artifacts {
		if !IsSkipMarker(name) {
			continue
		}
		if marker != "" && marker != name {
			return "", errors.New("it has two markers that name different runs")
		}
		marker = name
	}
	return marker, nil
}

// testedAPullOf reports whether the artifacts have the key of one of a run's pull requests. GitHub unlinks a run from
// a pull request that is closed, so any key will do for a run that has none.
func testedAPullOf(run *Run, artifacts []string) bool {
	return slices.ContainsFunc(artifacts, func(name string) bool {
		if len(run.Pulls) == 0 {
			return strings.HasPrefix(name, keyMarkerStart)
		}
		return slices.ContainsFunc(
			run.Pulls,
			func(pull int) bool { return strings.HasPrefix(name, KeyMarker(pull, "")) },
		)
	})
}
