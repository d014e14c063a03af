package ci_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/memory"
	"almanac/data"
)

func TestMemoryAnnotatesButNeverFails(t *testing.T) {
	const gibibyte = 1 << 30
	for _, c := range []struct {
		name       string
		usage      memory.Usage
		summary    string
		annotation string
	}{
		{name: "no samples", summary: "Peak memory: unavailable"},
		{name: "low", usage: memory.Usage{Samples: 1, Peak: gibibyte}, summary: "Peak memory: 1.0 GiB"},
		{
			name:       "at the warning",
			usage:      memory.Usage{Samples: 1, Peak: 2 * gibibyte},
			summary:    "Peak memory: 2.0 GiB",
			annotation: "::warning title=memory sampler::Peak memory was 2.0 GiB, close to the limit of 3.0 GiB.",
		},
		{
			name:       "at the limit",
			usage:      memory.Usage{Samples: 1, Peak: 3 * gibibyte},
			summary:    "Peak memory: 3.0 GiB",
			annotation: "::error title=memory sampler::Peak memory was 3.0 GiB; the limit is 3.0 GiB.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure("[memory]\nwarn = '2GiB'\nerror = '3GiB'")
			step := ci.Memory{
				Limits:  &s.WS.Config.Memory,
				Step:    s.WS.Step(),
				File:    "peak.json",
				Job:     "unit",
				Runner:  "runner 7",
				Workers: 4,
			}
			cmdtest.Must(t, step.Report(c.usage))
			cmdtest.Contains(t, s.Summary(), c.summary)
			if c.annotation == "" {
				cmdtest.Lacks(t, s.Stdout(), "::")
			} else {
				cmdtest.Contains(t, s.Stdout(), c.annotation)
			}
			var written data.Measurement
			cmdtest.Must(t, json.Unmarshal([]byte(s.Read("peak.json")), &written))
			want := data.Measurement{Version: 1, Job: "unit", Runner: "runner 7", Workers: 4, PeakBytes: c.usage.Peak}
			cmdtest.Equal(t, "the file", written, want)
		})
	}
}
