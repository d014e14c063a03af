package scaffold

import (
	"fmt"

	"almanac/internal/config"
	"almanac/internal/words"
)

// This file says what to change in a configuration that exists, as init never writes to one.

// publishingEdits is what the configuration lacks for the workflow to publish in the way that was chosen.
// A user who has not just asked for that way may push to a branch as well, on purpose.
func publishingEdits(cfg *config.Config, chosen publishing, isAsked bool) []string {
	const where = "Under [publish] in " + config.FileName
	var edits []string
	switch {
	case chosen.Pages == PagesBranch && !cfg.Publish.Enabled:
		edits = append(edits, fmt.Sprintf(`%s, set enabled = true, branch = %q and dir = "ci". `+
			"Until then, the nightly publishes nothing.", where, chosen.Branch))
	case isAsked && chosen.Pages != PagesBranch && cfg.Publish.Enabled:
		edits = append(edits, where+", set enabled = false. Until then, the nightly still pushes the site to a branch.")
	}
	if chosen.Pages != PagesNone && chosen.URL != "" && cfg.Publish.URL == "" {
		edits = append(edits, fmt.Sprintf("%s, set url = %q, so that issues and pins link to the site.",
			where, chosen.URL))
	}
	return edits
}

// artifactEdits names the artifacts that hold reports, and that the configuration passes over.
func artifactEdits(cfg *config.Config, s *survey) []string {
	const mostNamed = 10
	var passedOver []string
	for _, family := range s.usefulArtifacts() {
		if !cfg.SelectsArtifact(family.sample.Name, 0) {
			passedOver = append(passedOver, fmt.Sprintf("%q", family.glob))
		}
	}
	if len(passedOver) == 0 {
		return nil
	}
	missed := words.List(passedOver, mostNamed)
	if len(cfg.Harvest.Artifacts) == 0 {
		return []string{"By its name alone, " + missed + " is not read. " +
			"To read it, list every glob marked + as artifacts under [harvest] in " + config.FileName + "."}
	}
	return []string{"To read " + missed + " too, add to artifacts under [harvest] in " + config.FileName + "."}
}
