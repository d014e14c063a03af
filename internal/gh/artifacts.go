package gh

import (
	"context"
	"fmt"

	"almanac/internal/utc"
)

// AllArtifacts lists the repository's artifacts, roughly newest first.
var AllArtifacts = Listing{Path: "/actions/artifacts"}

// Artifact is an upload of a run.
type Artifact struct {
	ID      int64       `json:"id"`
	Name    string      `json:"name"`
	Size    int64       `json:"size_in_bytes"`
	Expired bool        `json:"expired"`
	Digest  string      `json:"digest"` // such as sha256:HEX; old artifacts have none
	Created utc.Time    `json:"created_at"`
	Expires utc.Time    `json:"expires_at"`
	Run     ArtifactRun `json:"workflow_run"`
}

// ArtifactRun is the run that made an artifact. GitHub does not say which attempt or job did.
type ArtifactRun struct {
	ID int64 `json:"id"`
}

func (a Artifact) identity() int64 { return a.ID }

// Artifacts lists a run's artifacts.
func (c *Client) Artifacts(ctx context.Context, run int64) ([]Artifact, error) {
	listing := Listing{Path: fmt.Sprintf("/actions/runs/%d/artifacts", run)}
	return readWhole(ctx, c, listing, func(p *Page) []Artifact { return p.Artifacts })
}
