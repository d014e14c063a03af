package junit

import (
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
