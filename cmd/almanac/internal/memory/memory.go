// Package memory samples a machine's memory use while a job runs. It works on Linux, and elsewhere takes no samples.
package memory

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// Interval is the time between samples.
	Interval = 2 * time.Second
	// longestJob is the longest that GitHub lets a job run. A sampler that nobody stops ends by itself after that.
	longestJob = 5 * 24 * time.Hour
)

// Sampler keeps its state in a folder. The sampling process goes on for as long as the folder
// names its session, so stopping it needs no signal, and can never hit another process.
type Sampler struct {
	Dir string
	// Meminfo is the path of /proc/meminfo.
	Meminfo string
}

// ForThisJob is the sampler that all steps of the running job share.
func ForThisJob() Sampler {
	temp := cmp.Or(os.Getenv("RUNNER_TEMP"), os.TempDir())
	return Sampler{Dir: filepath.Join(temp, "almanac-memory"), Meminfo: "/proc/meminfo"}
}

// Begin takes the first sample of a new session, which ends any earlier one.
func (s Sampler) Begin() (session string, err error) {
	usage := Usage{Started: time.Now()}
	usage.sample(s.Meminfo)
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return "", err
	}
	session = rand.Text()
	if err := s.save(session, usage); err != nil {
		return "", err
	}
	return session, os.WriteFile(s.sessionFile(), []byte(session), 0o600)
}

// Watch samples until the session ends.
func (s Sampler) Watch(session string, interval time.Duration) error {
	usage, err := s.load(session)
	if err != nil {
		return err
	}
	for time.Since(usage.Started) < longestJob {
		time.Sleep(interval)
		if s.currentSession() != session {
			return nil
		}
		usage.sample(s.Meminfo)
		if err := s.save(session, usage); err != nil {
			return err
		}
	}
	return nil
}

// End ends the session with a last sample. With no session, or a broken one, there are no samples.
func (s Sampler) End() Usage {
	session := s.currentSession()
	usage, err := s.load(session)
	// Neither file need exist.
	_ = os.Remove(s.sessionFile())
	_ = os.Remove(s.usageFile(session))
	if err != nil {
		return Usage{}
	}
	usage.sample(s.Meminfo)
	return usage
}

func (s Sampler) sessionFile() string { return filepath.Join(s.Dir, "session") }

func (s Sampler) usageFile(session string) string {
	return filepath.Join(s.Dir, filepath.Base(session)+".json")
}

// currentSession is "" if there is none.
func (s Sampler) currentSession() string {
	session, _ := os.ReadFile(s.sessionFile())
	return string(session)
}

// save renames the file into place, as another process may be reading it.
func (s Sampler) save(session string, usage Usage) error {
	text, err := json.Marshal(usage)
	if err != nil {
		return err
	}
	path := s.usageFile(session)
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (s Sampler) load(session string) (Usage, error) {
	text, err := os.ReadFile(s.usageFile(session))
	if err != nil {
		return Usage{}, err
	}
	var usage Usage
	err = json.Unmarshal(text, &usage)
	return usage, err
}
