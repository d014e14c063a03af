package inspect

import (
	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/words"
)

// readBundle judges the traces of a Shaken Fist cluster.
func readBundle(path string, traces *data.Traces, constants *config.Headroom) Reading {
	summary := headroom.Measure(traces, constants.CensusLimit)
	summary.Judge(constants)
	series := &summary.Series
	r := Reading{
		File:       path,
		Format:     "headroom",
		Summary:    summary,
		Incomplete: traces.Bundle.Series != data.FileRead || series.UnparseableLines > 0,
	}
	r.say("%s in %s, census %s",
		words.Count(series.SamplesUsable, "sample"), words.Count(series.TotalLines, "line"), summary.Census.State)
	if summary.Verdict.P90 != nil {
		r.say("cluster-wide p90 %.3f, %s", *summary.Verdict.P90, *summary.Verdict.Band)
	}
	return r
}
