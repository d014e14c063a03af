package gate

import (
	"strings"
	"testing"
)

// followed is a scene as Follow sees it.
type followed struct{ *scene }

func (f followed) Run(int64, int) (Run, error) { return f.runs[0], f.runsErr }

func TestFollow(t *testing.T) {
	const marker = "ci-green-match-run-10-attempt-2"
	for _, c := range []struct {
		name    string
		uploads []string // the marker alone, if nil
		change  func(*scene)
		want    int64
		doubt   string
	}{
		{name: "it skipped", want: 10},
		{name: "it did not", uploads: []string{testedKey}, want: 20},
		{name: "its pull request is closed", change: func(s *scene) { s.Run.Pulls = nil }, want: 10},
		{name: "two markers", uploads: []string{marker, marker + "0"}, doubt: "two markers"},
		{name: "no attempt", uploads: []string{"ci-green-match-run-10-attempt-0"}, doubt: "names no run"},
		{name: "a red run", change: func(s *scene) { s.runs[0].Conclusion = "failure" }, doubt: "not a green run"},
		{name: "another pull request", change: func(s *scene) { s.Run.Pulls = []int{70} }, doubt: "no record"},
		{name: "no run", change: func(s *scene) { s.runsErr = errDown }, doubt: "is down"},
		{name: "no artifacts", change: func(s *scene) { s.artifactsErr = errDown }, doubt: "is down"},
	} {
		s := skippable()
		s.Run.Pulls = []int{7}
		if c.change != nil {
			c.change(s)
		}
		if c.uploads == nil {
			c.uploads = []string{marker}
		}
		got, err := Follow(s.Run, c.uploads, followed{scene: s})
		if got.ID != c.want || (err == nil) != (c.doubt == "") ||
			err != nil && !strings.Contains(err.Error(), c.doubt) {
			t.Errorf("%s: got run %d and the error %v, want run %d and %q", c.name, got.ID, err, c.want, c.doubt)
		}
	}
}
