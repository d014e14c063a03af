package junit

import (
	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// suite is one testsuite element.
type suite struct {
	name     string
	path     string // the names of the suites around it, and its own
	hostname string
	scope    *testreport.Scope // nil until it has a case
	closed   bool
	// displaced holds the sightings that one in a nested suite pushed out of name.last.
	displaced map[*name]sighting
	hasCases  bool
}

func (in *reading) innermostSuite() *suite {
	return in.suites[len(in.suites)-1]
}

func (in *reading) startSuite(attributes xmlscan.Attributes) {
	const longestOuterPath = 200 // each inner suite has a copy of it
	in.recogniseSuite(attributes)
	s := &suite{name: attributes.Get("name")}
	if in.producer == playwright {
		s.hostname = attributes.Get("hostname")
	}
	s.path = s.name
	if outer := in.innermostSuite().path; outer != "" {
		s.path = clean.Cut(outer, longestOuterPath) + " > " + s.name
	}
	in.suites = append(in.suites, s)
}

func (s *suite) close() {
	s.closed = true
	s.displaced = nil
}

// isPytest knows the reports of older versions of pytest, whose root has no name.
func (s *suite) isPytest() bool {
	return s.name == "pytest"
}

// repeatsIn is what a repeated name means in a suite. The user's setting comes first.
func (in *reading) repeatsIn(s *suite) Repeats {
	switch {
	case in.setting != ByProducer:
		return in.setting
	case in.producer == unknown && s.isPytest():
		return Retries
	}
	return in.producer.repeats()
}

func (in *reading) scopeOf(s *suite) *testreport.Scope {
	if s.scope == nil {
		s.scope = in.newScope(s)
	}
	return s.scope
}

func (in *reading) newScope(s *suite) *testreport.Scope {
	scope := &testreport.Scope{Name: s.path, RunsEachOnce: in.producer.runsEachOnce()}
	switch in.producer {
	case playwright:
		// It writes the project where others write the machine.
		return &testreport.Scope{Name: s.hostname, Declared: true}
	case nodeTest, mocha:
		// Their suites come in a fixed order too, so namesakes are counted through all the suites of one name.
		scope.Declared = in.producer == nodeTest
		if in.scopes[s.path] == nil {
			in.scopes[s.path] = scope
		}
		return in.scopes[s.path]
	default:
		return scope
	}
}

// maxCachedNames bounds the cache where test names change in every run.
const (
	maxCachedNames = 200_000
	maxCachedBytes = 32 << 20
)

// nameCache saves cleaning the same names in every report.
type nameCache struct {
	byKey map[string]*name
	key   []byte // a buffer
	bytes int    // of the keys
}

// name is a testcase's classname, name and file.
type name struct {
	blank    testreport.Case // an execution with no outcome yet
	hasTitle bool
	last     sighting
}

// sighting is the latest record of a name in a suite.
type sighting struct {
	suite   *suite
	index   int          // of its execution in the report
	outcome data.Outcome // of that record alone
}

// makeRoom is called between reports, as a report's repeats are found through its names.
func (c *nameCache) makeRoom() {
	if c.byKey == nil || len(c.byKey) > maxCachedNames || c.bytes > maxCachedBytes {
		c.bytes = 0
		c.byKey = map[string]*name{}
	}
}

// lookUp takes the attributes as they are written.
func (c *nameCache) lookUp(class, title, file []byte) *name {
	c.key = append(c.key[:0], class...)
	c.key = append(c.key, 0)
	c.key = append(c.key, title...)
	c.key = append(c.key, 0)
	c.key = append(c.key, file...)
	n := c.byKey[string(c.key)]
	if n == nil {
		blank := testreport.NewCase(xmlscan.Unescape(class), xmlscan.Unescape(title), xmlscan.Unescape(file))
		n = &name{blank: blank, hasTitle: len(title) > 0}
		c.byKey[string(c.key)] = n
		c.bytes += len(c.key)
	}
	return n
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
