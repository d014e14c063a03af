package harvest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	// aboutADay is less than a day, because a nightly schedule does not keep its minute.
	aboutADay = 20 * utc.Hour
	// patience is how long something may be missing before what depends on it goes on without it.
	patience = 3 * utc.Day
	// maxStreak is how many things of one kind may fail in a row before a harvest leaves the rest of that kind.
	maxStreak = 50
)

// subjectKind is a kind of thing that a harvest asks for. Its text starts the thing's name.
type subjectKind string

const (
	ofJobs      subjectKind = "jobs of run"
	ofCauses    subjectKind = "logs and annotations of run"
	ofArtifacts subjectKind = "artifacts of run"
	ofStatus    subjectKind = "status of run"
	ofArtifact  subjectKind = "artifact"
	ofDay       subjectKind = "runs of"
)

// subject is one thing that a harvest asks for.
type subject struct {
	kind    subjectKind
	id      int64    // of the run or the artifact; 0 for a day
	run     int64    // that an artifact belongs to
	created utc.Time // of the run, or the day's midnight
}

func (r *run) subject(kind subjectKind) subject {
	return subject{kind: kind, id: r.ID, created: r.Created}
}

func (r *run) subjectOf(a *data.Artifact) subject {
	return subject{kind: ofArtifact, id: a.ID, run: r.ID, created: r.Created}
}

// String names the subject, to the user and in the store.
func (s subject) String() string {
	if s.kind == ofDay {
		return fmt.Sprintf("%s %s", s.kind, s.created.Date())
	}
	if s.kind == ofArtifact {
		return fmt.Sprintf("%s %d of run %d", s.kind, s.id, s.run)
	}
	return fmt.Sprintf("%s %d", s.kind, s.id)
}

// endsHarvest reports whether an error would meet every other request too.
func endsHarvest(ctx context.Context, err error) bool {
	return isStoreError(err) || ctx.Err() != nil || errors.Is(err, gh.ErrBudget) ||
		isTokenRefused(err)
}

func isTokenRefused(err error) bool {
	return gh.Status(err) == http.StatusUnauthorized || errors.Is(err, gh.ErrNoAppToken)
}

// streak tells apart the counts of failures in a row. What has failed before has a count of its own, so that it cannot
// keep anything new from being tried.
type streak struct {
	kind         subjectKind
	failedBefore bool
}

// setbacks remembers from one harvest to the next what GitHub did not give. No failure is final: each is tried again,
// less and less often. It fails the harvests of its first day, and is only a note after that, so that one thing which
// never works does not fail every night. All workers share it.
type setbacks struct {
	now utc.Time

	mu      sync.Mutex
	known   map[string]data.Setback
	tried   map[subject]bool // those that this harvest did not get
	streaks map[streak]int
	fresh   []error // the failures of this harvest that are less than a day old
	lasting []error // and the older ones
	doubts  int
}

// newSetbacks takes in the stored ones, but for those of runs that were created before retained.
func newSetbacks(stored map[string]data.Setback, now, retained utc.Time) *setbacks {
	known := map[string]data.Setback{}
	for name, setback := range stored {
		isOfNoUse := setback.RunCreated < retained && (setback.Final || now-setback.Last > patience)
		if !isOfNoUse && setback.Last <= now {
			known[name] = setback
		}
	}
	return &setbacks{now: now, known: known, tried: map[subject]bool{}, streaks: map[streak]int{}}
}

func (b *setbacks) lookUp(s subject) (setback data.Setback, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.known) > 0 {
		setback, found = b.known[s.String()]
	}
	return setback, found
}

// isDue reports whether to ask for a subject. After a setback it waits for half as long as that has lasted, and for a
// day at most.
func (b *setbacks) isDue(s subject) bool {
	setback, found := b.lookUp(s)
	if !found {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	wait := min((setback.Last-setback.First)/2, aboutADay)
	return !b.tried[s] && !setback.Final && b.now-setback.Last >= wait
}

// isFinal reports whether a subject is no longer asked for.
func (b *setbacks) isFinal(s subject) bool {
	setback, _ := b.lookUp(s)
	return setback.Final
}

// hasLasted reports whether a subject has been missing for so long that it may never come.
func (b *setbacks) hasLasted(s subject) bool {
	setback, found := b.lookUp(s)
	return found && b.now-setback.First >= patience
}

// isHopeless reports whether so many of a subject's kind have just failed that this harvest should not try it.
func (b *setbacks) isHopeless(s subject) bool {
	_, failedBefore := b.lookUp(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.streaks[streak{kind: s.kind, failedBefore: failedBefore}] >= maxStreak
}

// clear notes that a subject was got.
func (b *setbacks) clear(s subject) {
	_, failedBefore := b.lookUp(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.streaks, streak{kind: s.kind, failedBefore: failedBefore})
	if failedBefore {
		delete(b.known, s.String())
	}
}

// clearAll notes that every subject of a kind was got.
func (b *setbacks) clearAll(kind subjectKind) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.known, func(name string, _ data.Setback) bool { return strings.HasPrefix(name, string(kind)) })
}

// fail notes that the asking for a subject failed.
func (b *setbacks) fail(s subject, err error) {
	_, failedBefore := b.lookUp(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.streaks[streak{kind: s.kind, failedBefore: failedBefore}]++
	err = fmt.Errorf("%s: %w", s, err)
	if setback := b.record(s, false); b.now-setback.First < aboutADay {
		b.fresh = append(b.fresh, err)
	} else {
		b.lasting = append(b.lasting, err)
	}
}

// doubt notes an answer that something does not exist, which may be true. It is believed once it has lasted.
func (b *setbacks) doubt(s subject) {
	final := b.hasLasted(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.record(s, final)
	if !final {
		b.doubts++
	}
}

// abandon notes that a subject is not to be asked for again.
func (b *setbacks) abandon(s subject) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.record(s, true)
}

// record notes that this harvest did not get a subject. The caller holds the lock.
func (b *setbacks) record(s subject, final bool) data.Setback {
	setback, found := b.known[s.String()]
	if !found {
		setback = data.Setback{RunCreated: s.created, First: b.now}
	}
	setback.Last = b.now
	setback.Final = final
	b.known[s.String()] = setback
	b.tried[s] = true
	return setback
}

// reconsider makes what was abandoned due again.
func (b *setbacks) reconsider() {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.known, func(_ string, setback data.Setback) bool { return setback.Final })
}

// toStore is a copy of all setbacks, or nil if there are none.
func (b *setbacks) toStore() map[string]data.Setback {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.known) == 0 {
		return nil
	}
	return maps.Clone(b.known)
}
