package gh

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// ErrTruncated means that GitHub listed only some of a pull request's files.
var ErrTruncated = errors.New("GitHub lists only some of the pull request's files")

// Pull is a pull request.
type Pull struct {
	Number       int      `json:"number"`
	Title        string   `json:"title"`
	State        string   `json:"state"`
	Head         Ref      `json:"head"`
	Base         Ref      `json:"base"`
	Labels       []Label  `json:"labels"`
	ChangedFiles int      `json:"changed_files"`
	Created      utc.Time `json:"created_at"`
	Updated      utc.Time `json:"updated_at"`
	Closed       utc.Time `json:"closed_at"`
	Merged       utc.Time `json:"merged_at"`
	// MergeSHA is the commit that merged it. Before the merge it is a trial merge, on no branch.
	MergeSHA string `json:"merge_commit_sha"`
}

// Ref is one side of a pull request.
type Ref struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo Repository `json:"repo"`
}

// Label is a label of an issue or a pull request.
type Label struct {
	Name string `json:"name"`
}

// LabelNames lists the pull request's labels.
func (p *Pull) LabelNames() []string {
	return collect.Map(p.Labels, func(label Label) string { return label.Name })
}

// Pulls visits the pages of the pull requests that match a query, until visit returns false.
func (c *Client) Pulls(ctx context.Context, query url.Values, visit func([]Pull) bool) error {
	return walkArrays(ctx, c, Listing{Path: "/pulls", Query: query}, visit)
}

// Pull fetches one pull request.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	return getOne[Pull](ctx, c, fmt.Sprintf("/pulls/%d", number))
}

// ChangedPaths lists a pull request's paths, with both names of a rename.
func (c *Client) ChangedPaths(ctx context.Context, pull *Pull) ([]string, error) {
	options := &github.ListOptions{PerPage: PageSize}
	files, err := gather(c.PullRequests.ListFilesIter(ctx, c.Owner, c.Name, pull.Number, options))
	if err != nil {
		return nil, err
	}
	listed := len(collect.Distinct(collect.Map(files, (*github.CommitFile).GetFilename)))
	if listed != pull.ChangedFiles {
		return nil, fmt.Errorf("%w: %d of %d", ErrTruncated, listed, pull.ChangedFiles)
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, file.GetFilename())
		if before := file.GetPreviousFilename(); before != "" {
			paths = append(paths, before)
		}
	}
	return paths, nil
}
