package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const kibibyte = 1024

// newSampler samples a made-up machine with 1,000 KiB.
func newSampler(t *testing.T) Sampler {
	dir := t.TempDir()
	return Sampler{Dir: filepath.Join(dir, "state"), Meminfo: filepath.Join(dir, "meminfo")}
}

func use(t *testing.T, s Sampler, kibibytes int) {
	t.Helper()
	meminfo := fmt.Sprintf("MemTotal: 1000 kB\nMemFree: 1 kB\nMemAvailable: %d kB\n", 1000-kibibytes)
	if err := os.WriteFile(s.Meminfo, []byte(meminfo), 0o600); err != nil {
		t.Fatal(err)
	}
}

// start begins a session and watches it, as `ci memory start` does. The channel is closed when the watching ends.
func start(t *testing.T, s Sampler) <-chan struct{} {
	t.Helper()
	session, err := s.Begin()
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := s.Watch(session, Interval); err != nil {
			t.Error(err)
		}
	}()
	synctest.Wait()
	return ended
}

func TestThePeakOutlastsTheUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSampler(t)
		use(t, s, 100)
		ended := start(t, s)
		for _, kibibytes := range []int{700, 300} {
			use(t, s, kibibytes)
			time.Sleep(Interval)
			synctest.Wait()
		}
		line := s.End().LogLine()
		want := fmt.Sprintf(
			"peak_rss_bytes=%d source=meminfo baseline_bytes=%d delta_bytes=%d samples=4 elapsed_s=4.0 ",
			700*kibibyte,
			100*kibibyte,
			600*kibibyte,
		)
		if !strings.HasPrefix(line, want) {
			t.Errorf("got %q, want it to start with %q", line, want)
		}
		<-ended
		if left, _ := os.ReadDir(s.Dir); len(left) > 0 {
			t.Errorf("%v is left behind", left)
		}
	})
}

func TestANewSessionEndsAnEarlierJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSampler(t)
		use(t, s, 900)
		earlier := start(t, s)
		use(t, s, 200)
		later := start(t, s)
		<-earlier
		synctest.Wait()
		if peak := s.End().Peak; peak != 200*kibibyte {
			t.Errorf("the peak is %d, want %d", peak, 200*kibibyte)
		}
		<-later
	})
}

func TestWithNoSessionThereAreNoSamples(t *testing.T) {
	s := newSampler(t)
	use(t, s, 100)
	if line := s.End().LogLine(); !strings.HasPrefix(line, "peak_rss_bytes=0 source=unavailable ") {
		t.Errorf("got %q", line)
	}
	if err := s.Watch("unknown", Interval); err == nil {
		t.Error("an unknown session is watched")
	}
}

func TestAMachineThatDoesNotSayGivesNoSamples(t *testing.T) {
	for name, meminfo := range map[string]string{
		"no file":           "",
		"an old kernel":     "MemTotal: 1000 kB\nMemFree: 1 kB\n",
		"no total":          "MemAvailable: 1000 kB\n",
		"not a number":      "MemTotal: 1000 kB\nMemAvailable: much\n",
		"a line is cut off": "MemTotal: 1000 kB\nMemAvailable:",
	} {
		s := newSampler(t)
		if meminfo != "" {
			if err := os.WriteFile(s.Meminfo, []byte(meminfo), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := s.Begin(); err != nil {
			t.Fatal(err)
		}
		if usage := s.End(); usage.Samples != 0 {
			t.Errorf("%s: got %+v", name, usage)
		}
	}
}

func TestAJobsStepsShareItsTemporaryFolder(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("RUNNER_TEMP", temp)
	if dir := ForThisJob().Dir; filepath.Dir(dir) != temp {
		t.Errorf("the state is in %s, want it in %s", dir, temp)
	}
}
