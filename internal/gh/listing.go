package gh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"strconv"
)

const (
	// PageSize is the most entries that a listing gives at once.
	PageSize = 100
	// maxPages ends a listing of issues, comments or files that seems to have no end.
	maxPages = 100
)

// ErrShort means that a listing had fewer entries than it said.
var ErrShort = errors.New("GitHub's listing is shorter than its total")

// Listing is the address of a list, under the repository.
type Listing struct {
	Path  string
	Query url.Values
	Size  int // of a page; 0 stands for PageSize
}

func (l Listing) pageSize() int { return cmp.Or(l.Size, PageSize) }

func (l Listing) address(page int) string {
	query := url.Values{"page": {strconv.Itoa(page)}, "per_page": {strconv.Itoa(l.pageSize())}}
	maps.Copy(query, l.Query)
	return l.Path + "?" + query.Encode()
}

// Page is one page of a listing of runs, jobs or artifacts. One of its lists is filled.
type Page struct {
	Total     int        `json:"total_count"` // of all pages
	Runs      []Run      `json:"workflow_runs"`
	Jobs      []Job      `json:"jobs"`
	Artifacts []Artifact `json:"artifacts"`
	Number    int        `json:"-"` // counted from 1
	Last      bool       `json:"-"` // it links to no next page
	// Short is set if it has fewer entries than its total calls for, and EndsEarly if it is the last all the same.
	Short     bool `json:"-"`
	EndsEarly bool `json:"-"`
}

// Page fetches one page, counted from 1.
func (c *Client) Page(ctx context.Context, l Listing, number int) (*Page, error) {
	const noTotal = -1
	page := Page{Total: noTotal}
	resp, err := c.get(ctx, l.address(number), &page)
	if err != nil {
		return nil, err
	}
	if page.Total == noTotal {
		return nil, fmt.Errorf("the reply to %s is no listing; a proxy may have answered in GitHub's place", l.Path)
	}
	page.Number = number
	page.Last = resp.NextPage == 0
	entries := len(page.Runs) + len(page.Jobs) + len(page.Artifacts)
	fromHereOn := page.Total - (number-1)*l.pageSize()
	page.Short = entries < min(fromHereOn, l.pageSize())
	page.EndsEarly = page.Last && entries < fromHereOn
	return &page, nil
}

// Walk visits a listing's pages until visit returns false. It starts with first or, if that is nil, at the top.
//
// Pages are offsets, so a deletion pulls unseen entries into a page that was already read. The total then falls, and
// Walk steps back. Entries can therefore repeat, but none is missed.
func (c *Client) Walk(ctx context.Context, l Listing, first *Page, visit func(*Page) bool) error {
	page := first
	var err error
	if page == nil {
		page, err = c.Page(ctx, l, 1)
	}
	previousTotal := 0
	for err == nil {
		next := page.Number + 1
		if deleted := previousTotal - page.Total; deleted > 0 && page.Number > 1 {
			pagesBack := (deleted + l.pageSize() - 1) / l.pageSize() // rounded up
			next = max(page.Number-pagesBack, 1)
		} else if !visit(page) || page.Last {
			return nil
		}
		previousTotal = page.Total
		page, err = c.Page(ctx, l, next)
	}
	return err
}

// identified is an entry of a Page.
type identified interface{ identity() int64 }

// readWhole reads a listing to its end, and returns each entry once. entries picks the list of a page.
// With ErrShort it returns those that it got.
func readWhole[T identified](ctx context.Context, c *Client, l Listing, entries func(*Page) []T) ([]T, error) {
	var all []T
	seen := map[int64]bool{}
	total := 0
	err := c.Walk(ctx, l, nil, func(page *Page) bool {
		total = page.Total
		for _, entry := range entries(page) {
			if !seen[entry.identity()] {
				seen[entry.identity()] = true
				all = append(all, entry)
			}
		}
		return true
	})
	if err == nil && len(all) < total {
		err = fmt.Errorf("%w: %d of %d", ErrShort, len(all), total)
	}
	return all, err
}

// walkArrays visits the pages of a listing that answers with bare arrays, until visit returns false.
func walkArrays[T any](ctx context.Context, c *Client, l Listing, visit func([]T) bool) error {
	for number := 1; ; number++ {
		var entries []T
		resp, err := c.get(ctx, l.address(number), &entries)
		if err != nil {
			return err
		}
		if !visit(entries) || resp.NextPage == 0 {
			return nil
		}
	}
}

// gather reads one of go-github's listings to its end.
func gather[T any](entries iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		all = append(all, entry)
		if len(all) >= maxPages*PageSize {
			return nil, fmt.Errorf("a listing is still full at page %d", maxPages)
		}
	}
	return all, nil
}
