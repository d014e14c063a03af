package shakenfist

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// InstrumentTitle is the title of a warning that the measuring is at fault, and not the cluster.
const InstrumentTitle = "CI headroom: instrument fault"

// Headroom judges the cluster of the running job.
type Headroom struct {
	Config *config.Headroom
	Step   actions.Step
	// The files to read. Only SeriesFile is required.
	SeriesFile string
	CensusFile string
	WaitsFile  string
	// CensusLimit replaces that of Config, unless it is 0.
	CensusLimit int
	// Label names the cluster in what is printed. It may be empty.
	Label string
	// RecordFile is where to write the summary record, or "".
	RecordFile string
	// Bundle is the name of the artifact that the job uploads, and Job its key in the workflow. Either may be empty.
	Bundle string
	Job    string
	// GateSetting is the value of GateVariable.
	GateSetting string

	warnings int // raised so far
}

// Run is violated if the cluster is oversubscribed and the gate is neither withheld nor off. Any other error, a
// crash included, is the instrument's, and must not fail the job.
func (h *Headroom) Run() (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("almanac crashed: %v", crash)
		}
	}()
	if h.SeriesFile == "" || h.CensusLimit < 0 {
		return fault.Usagef("--series is required, and --census-limit cannot be negative")
	}
	traces := h.readTraces()
	summary := h.judge(traces)
	if err := h.writeRecord(summary); err != nil {
		h.warn(InstrumentTitle, "The record was not written: %v", err)
	}
	h.warnAbout(summary)
	h.print(summary, headroom.MeasureWaits(traces))
	verdict := &summary.Verdict
	fails := verdict.Gates && h.whyGateIsOff() == ""
	if err := h.setOutputs(verdict, fails); err != nil {
		h.warn(InstrumentTitle, "The outputs were not written: %v", err)
	}
	if fails {
		return fault.Violationf(
			"the cluster is oversubscribed: its p90 is %.3f, above %g",
			*verdict.P90,
			verdict.BandUpper,
		)
	}
	return nil
}

// readTraces reads the files as the harvest will read them in the job's bundle.
func (h *Headroom) readTraces() *data.Traces {
	reader := bundle.NewReader(0, 0)
	read := func(member, path string) {
		if path != "" {
			reader.Member(member, func() (io.ReadCloser, error) { return os.Open(path) })
		}
	}
	read(bundle.SeriesFile, h.SeriesFile)
	read(bundle.CensusFile, h.CensusFile)
	read(bundle.WaitsFile, h.WaitsFile)
	reader.Bundle.Label = clean.Name(h.Label)
	return &reader.Traces
}

func (h *Headroom) judge(traces *data.Traces) *headroom.Summary {
	constants := *h.Config
	constants.CensusLimit = cmp.Or(h.CensusLimit, constants.CensusLimit)
	summary := headroom.Measure(traces, constants.CensusLimit)
	summary.Series.Path = h.SeriesFile
	summary.Census.Path = h.CensusFile
	summary.Judge(&constants)
	return summary
}

func (h *Headroom) writeRecord(summary *headroom.Summary) error {
	if h.RecordFile == "" {
		return nil
	}
	var record bytes.Buffer
	if err := analyze.WriteJSON(&record, summary, true); err != nil {
		return err
	}
	return os.WriteFile(h.RecordFile, record.Bytes(), 0o644)
}

func (h *Headroom) setOutputs(verdict *headroom.Verdict, fails bool) error {
	band := ""
	if verdict.Band != nil {
		band = string(*verdict.Band)
	}
	return h.Step.Output("band", band, "gates", strconv.FormatBool(fails))
}

func (h *Headroom) warn(title, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if h.Label != "" {
		message += " (" + h.Label + ")"
	}
	h.Step.Annotate(actions.Warning, title, "%s", message)
	h.warnings++
}

func (h *Headroom) warnAbout(summary *headroom.Summary) {
	verdict := &summary.Verdict
	switch {
	case summary.Series.ReadError != nil:
		h.warn(InstrumentTitle, "The series cannot be read: %s", *summary.Series.ReadError)
	case verdict.Band == nil:
		h.warn(InstrumentTitle, "The series has no sample with a cluster CPU fraction, so there is no verdict")
	case !verdict.Is(headroom.WithinBand):
		h.warn(
			"CI headroom: cluster "+string(*verdict.Band),
			"The cluster-wide p90 is %.3f, outside the band of %g to %g",
			*verdict.P90,
			verdict.BandLower,
			verdict.BandUpper,
		)
	}
	if summary.Census.Detail != nil {
		h.warn(InstrumentTitle, "The census is %s: %s", summary.Census.State, *summary.Census.Detail)
	}
	if verdict.Is(headroom.AboveBand) {
		h.warn("CI headroom: per-node maximum above band",
			"The fullest node's p90 is %.3f, above %g", *verdict.PerNodeP90, verdict.PerNodeBandUpper)
	}
	if verdict.RefusalWarning != nil && *verdict.RefusalWarning {
		h.warn("CI headroom: capacity-stage refusals observed",
			"%s at capacity stages: a sign of estimator drift, not of a small cloud",
			words.Count(*summary.Census.CapacityDrops, "drop"))
	}
}

// print says the same in the log and in the job's summary.
func (h *Headroom) print(summary *headroom.Summary, waits headroom.Waits) {
	title := "CI headroom band verdict"
	if summary.Label != nil {
		title += " -- " + *summary.Label
	}
	bullets := describe(summary, waits, h.whyGateIsOff())
	bullets = append(bullets, fmt.Sprintf("Annotations raised: %d", h.warnings))

	h.Step.Printf("%s", title)
	markdown := "### " + md.Text(title) + "\n"
	for _, bullet := range bullets {
		h.Step.Printf("  %s", bullet)
		markdown += "\n* " + md.Text(bullet)
	}
	h.Step.Summary(markdown)
}
