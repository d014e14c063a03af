package junit

import (
	"strings"

	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

// These bound the cache where test names change in every run.
const (
	maxCachedNames = 200_000
	maxCachedBytes = 32 << 20
)

// nameCache saves cleaning the same names in every report. The zero value is empty.
type nameCache struct {
	names  []*name
	index  collect.Index // of names
	latest *name         // the one that was looked up last
	bytes  int           // of the names' attributes, as they are written
}

// group is what neighbouring tests of one class and file share.
type group struct {
	// These are as they are written.
	class string
	file  string

	unescapedClass string
	cleanedFile    string
}

// name is one test. A report can have very many, so it is kept small.
type name struct {
	group *group
	title string // as it is written

	// These are as in testreport.Case.
	id      testid.ID
	written testid.ID
	standIn bool

	next *name // the one that followed it last time
	last sighting
}

// sighting is the latest record of a name in a suite.
type sighting struct {
	suite *suite
	index int32 // of its execution in the report
	// These are of that record alone.
	failed  bool
	skipped bool
}

// trim empties a cache that has grown too large. It is called between reports, as a report's repeats are found through
// its names.
func (c *nameCache) trim() {
	if len(c.names) > maxCachedNames || c.bytes > maxCachedBytes {
		*c = nameCache{}
	}
}

// lookUp takes the attributes as they are written. Most runners keep the order of their tests, so it first tries the
// name that came next last time, which is several times cheaper than hashing.
func (c *nameCache) lookUp(class, title, file []byte) *name {
	previous := c.latest
	if previous != nil && previous.next != nil && previous.next.is(class, title, file) {
		c.latest = previous.next
		return c.latest
	}
	c.latest = c.findOrAdd(class, title, file)
	if previous != nil {
		previous.next = c.latest
	}
	return c.latest
}

func (n *name) is(class, title, file []byte) bool {
	return n.title == string(title) && n.group.is(class, file)
}

func (g *group) is(class, file []byte) bool {
	return g.class == string(class) && g.file == string(file)
}

func (c *nameCache) findOrAdd(class, title, file []byte) *name {
	hash := collect.HashOfBytes(class).With(collect.HashOfBytes(title)).With(collect.HashOfBytes(file))
	position, found := c.index.Find(hash, func(i int32) bool { return c.names[i].is(class, title, file) })
	if found {
		return c.names[position]
	}
	added := newName(c.groupOf(class, file), string(title))
	c.index.Add(hash, int32(len(c.names)))
	c.names = append(c.names, added)
	c.bytes += len(class) + len(title) + len(file)
	return added
}

func (c *nameCache) groupOf(class, file []byte) *group {
	if c.latest != nil && c.latest.group.is(class, file) {
		return c.latest.group
	}
	g := &group{class: string(class), file: string(file)}
	g.unescapedClass = xmlscan.UnescapeString(g.class)
	g.cleanedFile = testreport.CleanFile(xmlscan.UnescapeString(g.file))
	return g
}

func newName(g *group, title string) *name {
	blank := testreport.NewCase(g.unescapedClass, xmlscan.UnescapeString(title), "")
	if id := string(blank.ID); strings.HasSuffix(id, title) {
		title = id[len(id)-len(title):] // the same text, in the id's memory
	}
	return &name{group: g, title: title, id: blank.ID, written: blank.Written, standIn: blank.StandIn}
}

func (n *name) sightingIn(s *suite) (sighting, bool) {
	if n.last.suite == s {
		return n.last, true
	}
	earlier, found := s.displaced[n]
	return earlier, found
}

func (n *name) see(latest sighting) {
	outer := n.last.suite
	if outer != nil && outer != latest.suite && !outer.closed {
		if outer.displaced == nil {
			outer.displaced = map[*name]sighting{}
		}
		outer.displaced[n] = n.last
	}
	n.last = latest
}
