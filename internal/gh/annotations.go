package gh

import (
	"context"
	"fmt"
)

// maxAnnotations ends the listing of a job on which a tool has noted every line of a build.
const maxAnnotations = 500

// Annotation is a message that GitHub or a step attached to a job.
type Annotation struct {
	Level   string `json:"annotation_level"` // failure, warning or notice
	Message string `json:"message"`
}

// Annotations lists a job's annotations. The token needs the permission `checks: read`.
func (c *Client) Annotations(ctx context.Context, job int64) ([]Annotation, error) {
	listing := Listing{Path: fmt.Sprintf("/check-runs/%d/annotations", job)} // a job's id is also its check run's
	var all []Annotation
	err := walkArrays(ctx, c, listing, func(page []Annotation) bool {
		all = append(all, page...)
		return len(all) < maxAnnotations
	})
	return all, err
}
