package tools

import (
	"fmt"
	"testing"

	"almanac/analyze"
	"almanac/analyze/flakes"
	"almanac/analyze/headroom"
	"almanac/internal/utc"
)

// recordOfOddSeries is synthetic. It has an outage, a job-run of one sample, and one whose capacity doubles.
func recordOfOddSeries() *analyze.Record {
	record := &analyze.Record{}
	for i, failed := range []int{10, 5, 900, 20, 10} {
		day := flakes.Day{Day: someDay + utc.Time(i)*utc.Day, Executions: 1000, Failed: failed}
		record.Flakes.Daily = append(record.Flakes.Daily, day)
	}
	summary := &headroom.Summary{}
	summary.Verdict.BandLower = 0.25
	summary.Verdict.BandUpper = 0.5
	oneSample := &headroom.Timeline{Seconds: []float64{0}, Total: []*float64{new(4.0)}, Ledger: []*float64{new(12.0)}}
	growing := &headroom.Timeline{
		Seconds: []float64{0, 60, 120},
		Total:   []*float64{new(4.0), new(8.0), new(8.0)},
		Ledger:  []*float64{new(12.0), new(24.0), new(24.0)},
	}
	record.Headroom.JobRuns = []*headroom.JobRun{
		{ArtifactID: 1, Summary: summary, Timeline: oneSample},
		{ArtifactID: 2, Summary: summary, Timeline: growing},
	}
	return record
}

// optionOf is JavaScript that gives what a section's chart was drawn from.
func optionOf(section string) string {
	return fmt.Sprintf(`echarts.getInstanceByDom(document.querySelector("#%s .plot")).getOption()`, section)
}

func TestChromiumDrawsOddSeriesTruly(t *testing.T) {
	b := openRecord(t, recordOfOddSeries())
	b.visit("flakes.html")
	b.await(optionOf("miss-rate")+".yAxis[0].max", "0.025")
	b.await(optionOf("miss-rate")+".series[0].markPoint.data.map((label) => label.value)", "↑90%")
	b.enter("#miss-rate .legend button")
	b.await(optionOf("miss-rate")+".legend[0].selected.failed", "false")

	b.visit("job-runs/1.html")
	b.await(optionOf("cluster")+".series[0].showSymbol", "true")
	b.await("audit()", "")

	b.visit("job-runs/2.html")
	edges := ".series[0].markArea.data.map(([from, to]) => `${from.yAxis} to ${to.yAxis} from ${from.xAxis}`)"
	b.await(optionOf("cluster")+edges, "3 to 6 from 0,6 to 12 from 1")
}
