package pages

// This file holds the headroom page's two answers for each job: whether its cluster is the right size,
// and whether its gate can be armed.

import (
	"cmp"
	"slices"

	"almanac/analyze/headroom"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// sizeAnswer is how the pages show a headroom.Answer.
type sizeAnswer struct {
	answer headroom.Answer
	text   string
	tone   doc.Tone
}

// sizeAnswers is in the order of their urgency.
var sizeAnswers = []sizeAnswer{
	{answer: headroom.TooSmall, text: "too small", tone: doc.Bad},
	{answer: headroom.TooLarge, text: "too large", tone: doc.Warn},
	{answer: headroom.UnknownSize, text: "not known", tone: doc.Muted},
	{answer: headroom.RightSize, text: "right", tone: doc.Good},
}

func urgency(j *headroom.Job) int {
	return slices.IndexFunc(sizeAnswers, func(a sizeAnswer) bool { return a.answer == j.Size.Answer })
}

// describeSizes names the jobs with each answer, on the topologies that are in use. Each sentence ends in a space.
func (l layout) describeSizes() string {
	text := ""
	for _, a := range sizeAnswers {
		var jobs []string
		for _, j := range l.Headroom.Jobs {
			if !j.Retired && j.Size.Answer == a.answer {
				jobs = append(jobs, j.Job)
			}
		}
		if len(jobs) > 0 {
			text += capitalised(a.text) + ": " + words.List(jobs, 3) + ". "
		}
	}
	return text
}

// jobsByUrgency puts the jobs that need resizing first, and the retired topologies last.
func (l layout) jobsByUrgency() []*headroom.Job {
	inUse := collect.Filter(l.Headroom.Jobs, func(j *headroom.Job) bool { return !j.Retired })
	retired := collect.Filter(l.Headroom.Jobs, func(j *headroom.Job) bool { return j.Retired })
	slices.SortStableFunc(inUse, func(a, b *headroom.Job) int { return cmp.Compare(urgency(a), urgency(b)) })
	return slices.Concat(inUse, retired)
}

func sizeVerdict(j *headroom.Job) doc.Cell {
	a := sizeAnswers[urgency(j)]
	if j.Retired {
		return doc.Status(a.text, doc.Muted).With("history")
	}
	return doc.Status(a.text, a.tone)
}

const noLedgerNote = " It is a dash if there are too few job-runs, or no size fits them all."

func (l layout) sizeSection() doc.Section {
	columns := doc.Columns[*headroom.Job]{
		clusterJobColumn,
		topologyColumn,
		{
			Heading:    "Size",
			Definition: "Whether the cluster that the job last ran on is right, too small or too large.",
			Cell:       sizeVerdict,
		},
		{
			Heading:    "What would do",
			Definition: "The answer in words, or why there is none.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Text(j.Size.Advice) },
		},
		{
			Heading:    "Capacity now",
			Definition: "The vCPUs that the cluster of the newest job-run could commit.",
			Cell:       func(j *headroom.Job) doc.Cell { return cpus(j.Size.Ledger) },
		},
		{
			Heading:    "Highest p90 demand",
			Definition: "The highest p90 of committed vCPUs in any job-run.",
			Cell:       func(j *headroom.Job) doc.Cell { return l.extreme(j, cpus(j.Size.Demand), demand) },
		},
		{
			Heading: "Smallest that fits",
			Definition: "The fewest vCPUs that meet the structural minimum, and leave no job-run oversubscribed." +
				noLedgerNote,
			Cell: func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Size.Smallest).In(doc.InCPUs) },
		},
		{
			Heading:    "Largest that fits",
			Definition: "The most vCPUs with which no job-run would have been oversized." + noLedgerNote,
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Size.Largest).In(doc.InCPUs) },
		},
		{
			Heading:    "Below the minimum",
			Definition: "Job-runs whose cluster was smaller than headroom.minimum.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.BelowMinimum) },
		},
		{
			Heading:    "Waits",
			Definition: waitsMeaning,
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Waits.Count) },
		},
		{
			Heading:    "Time waited",
			Definition: timeWaitedMeaning,
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Seconds(j.Waits.Seconds) },
		},
	}
	return doc.Section{
		ID:    "size",
		Title: "What size would do",
		Note:  "In vCPUs, for the same demand, from the job-runs that the gate could judge. " + retiredMeaning,
		Table: columns.AnchoredTable(
			l.jobsByUrgency(),
			func(j *headroom.Job) string { return rowAnchor("size", j.Job) },
		),
	}
}

func (l layout) gateReplaySection() doc.Section {
	columns := doc.Columns[*headroom.Job]{
		clusterJobColumn,
		topologyColumn,
		{
			Heading:    "Gate",
			Definition: "Whether the configuration says that the gate is armed. " + gateMeaning,
			Cell:       gateArmed,
		},
		{
			Heading:    "Replay",
			Definition: "Whether the gate is safe to arm, going by what it would have done in the window, and why.",
			Cell:       gateReadiness,
		},
		{
			Heading:    "Would fail",
			Definition: "Job-runs that the gate would have failed.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.WouldGate) },
		},
		{
			Heading:    "How those ended",
			Definition: "How their jobs ended, those of forks aside. Only one that failed anyway speaks for the gate.",
			Cell:       gatedEndings,
		},
		{
			Heading:    "Withheld",
			Definition: "Job-runs whose series is too thin or too degraded for the gate to judge.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.Gate.Withheld) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs in which the job has a band.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Runs(j.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "gate-replay",
		Title: "Gate replay",
		Note:  readyMeaning,
		Table: columns.Table(l.jobsByUrgency()),
	}
}

func gateArmed(j *headroom.Job) doc.Cell {
	if j.Gate.Armed {
		return doc.Text("armed")
	}
	return doc.Text("off")
}

func gateReadiness(j *headroom.Job) doc.Cell {
	if j.Gate.Ready {
		return doc.Status("ready", toneUnlessRetired(j, doc.Good)).With(j.Gate.Reason)
	}
	return doc.Status("not ready", toneUnlessRetired(j, doc.Warn)).With(j.Gate.Reason)
}

func gatedEndings(j *headroom.Job) doc.Cell {
	endings := []named[int]{
		{name: "succeeded", value: j.Gate.FailedHealthy},
		{name: "not known", value: j.Gate.FailedUnknown},
		{name: "cancelled", value: j.Gate.FailedCancelled},
		{name: "failed with the gate armed", value: j.Gate.FailedArmed},
		{name: "failed anyway", value: j.Gate.FailedBroken},
	}
	var lines []doc.Line
	for _, ending := range endings {
		if ending.value > 0 {
			lines = append(lines, doc.Line{doc.Int(ending.value), doc.Text(ending.name)})
		}
	}
	return doc.List(lines...)
}
