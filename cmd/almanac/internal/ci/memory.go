package ci

import (
	"os"

	"github.com/dustin/go-humanize"

	"almanac/cmd/almanac/internal/memory"
	"almanac/data"
	"almanac/internal/config"
	"almanac/render/actions"
)

// MemoryTitle is the title of the annotations of Memory.
const MemoryTitle = "memory sampler"

// measurementVersion is that of the file which Memory writes.
const measurementVersion = 1

// Memory reports the peak memory of the running job.
type Memory struct {
	Limits *config.Memory
	Step   actions.Step
	// File is where to write the measurement, for the harvest to find in an artifact.
	File string
	// Job and Runner tell the harvest which job it belongs to. Workers is how many test workers that used, or 0.
	Job     string
	Runner  string
	Workers int32
}

// Report prints what was sampled, and writes it to the file. A peak over a limit is an annotation, never a failure.
func (m *Memory) Report(usage memory.Usage) error {
	m.Step.Printf("%s", usage.LogLine())
	if usage.Samples == 0 {
		m.Step.Summary("Peak memory: unavailable")
	} else {
		m.warnAbout(usage.Peak)
		m.Step.Summary("Peak memory: " + size(usage.Peak))
	}
	measurement := data.Measurement{
		Version:   measurementVersion,
		Job:       m.Job,
		Runner:    m.Runner,
		Workers:   m.Workers,
		PeakBytes: usage.Peak,
	}
	return os.WriteFile(m.File, []byte(asJSON(measurement)+"\n"), 0o644)
}

func (m *Memory) warnAbout(peak int64) {
	limit := m.Limits.Error.N
	if peak >= limit {
		m.Step.Annotate(actions.Error, MemoryTitle, "Peak memory was %s; the limit is %s.", size(peak), size(limit))
	} else if peak >= m.Limits.Warn.N {
		m.Step.Annotate(actions.Warning, MemoryTitle,
			"Peak memory was %s, close to the limit of %s.", size(peak), size(limit))
	}
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
