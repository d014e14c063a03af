package memory

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Usage is what has been sampled so far. Sizes are the bytes in use on the whole machine.
type Usage struct {
	Started time.Time `json:"started"`
	// Baseline is the first sample, and Peak the largest. Both are 0 with no samples.
	Baseline int64 `json:"baseline"`
	Peak     int64 `json:"peak"`
	Samples  int   `json:"samples"`
}

// sample adds a sample, unless meminfo cannot be read.
func (u *Usage) sample(meminfo string) {
	text, err := os.ReadFile(meminfo)
	if err != nil {
		return
	}
	used, found := usedBytes(string(text))
	if !found {
		return
	}
	if u.Samples == 0 {
		u.Baseline = used
	}
	u.Peak = max(u.Peak, used)
	u.Samples++
}

// usedBytes is the memory that is not available to new work, from lines like "MemTotal:  16384 kB".
func usedBytes(meminfo string) (used int64, found bool) {
	kilobytes := map[string]int64{}
	for line := range strings.Lines(meminfo) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		if n, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
			kilobytes[fields[0]] = n
		}
	}
	total := kilobytes["MemTotal:"]
	available, found := kilobytes["MemAvailable:"]
	if !found || total <= 0 {
		return 0, false
	}
	return (total - available) * 1024, true
}

// LogLine describes the usage up to now for the job's log, in a form that scripts can read.
func (u Usage) LogLine() string {
	source := "unavailable"
	var elapsed time.Duration
	if u.Samples > 0 {
		source = "meminfo"
		elapsed = time.Since(u.Started)
	}
	return fmt.Sprintf(
		"peak_rss_bytes=%d source=%s baseline_bytes=%d delta_bytes=%d samples=%d elapsed_s=%.1f cgroup_peak_bytes=%s",
		u.Peak, source, u.Baseline, u.Peak-u.Baseline, u.Samples, elapsed.Seconds(), cgroupPeak())
}

// cgroupPeak is the kernel's own figure for the job's container, which includes the page cache, or "na".
func cgroupPeak() string {
	peak, err := os.ReadFile("/sys/fs/cgroup/memory.peak")
	if err != nil {
		return "na"
	}
	return strings.TrimSpace(string(peak))
}
