package ci

import (
	"os"

	"github.com/dustin/go-humanize"

	"almanac/cmd/almanac/internal/memory"
	"almanac/data"
	"almanac/internal/config"
	"almanac/render/actions"
)

// MemoryTitle is the title of the sampler's annotations.
const MemoryTitle = "memory sampler"

// ReportMemory prints what was sampled, and writes it to path for the harvest to find in an artifact.
func ReportMemory(usage memory.Usage, m data.Measurement, path string, limits *config.Memory, step actions.Step) error {
	step.Printf("%s", usage)
	peak := humanize.IBytes(uint64(usage.Peak))
	switch {
	case usage.Samples == 0:
		peak = "unavailable"
	case usage.Peak >= limits.Error.N:
		step.Annotate(actions.Error, MemoryTitle, "Peak memory was %s; the limit is %s.", peak, humanize.IBytes(uint64(limits.Error.N)))
	case usage.Peak >= limits.Warn.N:
		step.Annotate(actions.Warning, MemoryTitle, "Peak memory was %s, close to the limit of %s.", peak, humanize.IBytes(uint64(limits.Error.N)))
	}
	step.Summary("Peak memory: " + peak)
	m.Version, m.PeakBytes = 1, usage.Peak
	return os.WriteFile(path, []byte(asJSON(m)+"\n"), 0o644)
}
