// Package memory samples a machine's memory use while a job runs.
package memory

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Interval is the time between samples.
const Interval = 2 * time.Second

// A sampler that nobody stops ends by itself after the longest that a job may run.
const longestJob = 5 * 24 * time.Hour

// Usage is what has been sampled so far.
type Usage struct {
	Started  time.Time `json:"started"`
	Baseline int64     `json:"baseline"`
	Peak     int64     `json:"peak"`
	Samples  int       `json:"samples"`
}

// Sampler keeps its state in a folder. The sampling process goes on for as long as the folder
// names its session, so stopping it needs no signal, and can never hit another process.
type Sampler struct {
	Dir string
	// Meminfo is /proc/meminfo, except in tests.
	Meminfo string
}

func (s Sampler) sessionFile() string { return filepath.Join(s.Dir, "session") }
func (s Sampler) usageFile(session string) string {
	return filepath.Join(s.Dir, filepath.Base(session)+".json")
}

func (s Sampler) sample(u *Usage) {
	text, _ := os.ReadFile(s.Meminfo) // without it there are no samples
	kilobytes := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			kilobytes[fields[0]], _ = strconv.ParseInt(fields[1], 10, 64)
		}
	}
	if available, found := kilobytes["MemAvailable:"]; found && kilobytes["MemTotal:"] > 0 {
		used := (kilobytes["MemTotal:"] - available) * 1024
		if u.Peak, u.Samples = max(u.Peak, used), u.Samples+1; u.Samples == 1 {
			u.Baseline = used
		}
	}
}

func (s Sampler) save(session string, u Usage) error {
	text, err := json.Marshal(u)
	if err == nil {
		err = os.WriteFile(s.usageFile(session)+".new", text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(s.usageFile(session)+".new", s.usageFile(session))
}

func (s Sampler) load(session string) (u Usage, err error) {
	text, err := os.ReadFile(s.usageFile(session))
	if err == nil {
		err = json.Unmarshal(text, &u)
	}
	return u, err
}

// Begin takes the first sample of a new session, which ends any earlier one.
func (s Sampler) Begin() (session string, err error) {
	session, u := rand.Text(), Usage{Started: time.Now()}
	s.sample(&u)
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return "", err
	}
	return session, errors.Join(s.save(session, u), os.WriteFile(s.sessionFile(), []byte(session), 0o600))
}

// Watch samples until the session ends.
func (s Sampler) Watch(session string, interval time.Duration) error {
	u, err := s.load(session)
	for err == nil && time.Since(u.Started) < longestJob {
		time.Sleep(interval)
		if current, _ := os.ReadFile(s.sessionFile()); string(current) != session {
			return nil
		}
		s.sample(&u)
		err = s.save(session, u)
	}
	return err
}

// End ends the session with a last sample. With no session, or a broken one, there are no samples.
func (s Sampler) End() Usage {
	session, _ := os.ReadFile(s.sessionFile())
	u, err := s.load(string(session))
	_, _ = os.Remove(s.sessionFile()), os.Remove(s.usageFile(string(session)))
	if err != nil {
		return Usage{}
	}
	s.sample(&u)
	return u
}

// String is the line for the job's log.
func (u Usage) String() string {
	source, elapsed, cgroup := "unavailable", 0.0, "na"
	if u.Samples > 0 {
		source, elapsed = "meminfo", time.Since(u.Started).Seconds()
	}
	if peak, err := os.ReadFile("/sys/fs/cgroup/memory.peak"); err == nil {
		cgroup = strings.TrimSpace(string(peak))
	}
	return fmt.Sprintf("peak_rss_bytes=%d source=%s baseline_bytes=%d delta_bytes=%d samples=%d elapsed_s=%.1f cgroup_peak_bytes=%s",
		u.Peak, source, u.Baseline, u.Peak-u.Baseline, u.Samples, elapsed, cgroup)
}
