// Package comment writes the issues and comments that almanac posts, and reads their markers back.
//
// A marker is an HTML comment by which a later run finds a post again. Posts outlive releases, so the form of
// a marker must not change.
package comment

import "fmt"

// Links says where the runs and the site are. Either may be empty.
type Links struct {
	Repo string // the repository's address on GitHub
	Site string // the published site's address, ending in a slash
}

// run names a run, as a link if it can.
func (l Links) run(id int64) string {
	if l.Repo == "" {
		return fmt.Sprint("run ", id)
	}
	return fmt.Sprintf("[run %d](%s/actions/runs/%d)", id, l.Repo, id)
}
