package ci

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/shards"
	"almanac/analyze/stats"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

const (
	timingsTitle = "shard timings"
	// MaxShards is far above the 256 jobs that a matrix may have.
	MaxShards = 9999
	// skewTolerance lets a skew that equals its limit pass, whatever rounding did to it.
	skewTolerance = 1e-12
)

// Granularity is the kind of item that is split.
type Granularity string

// With Guess, the items are tests if any of them is a test's id, and otherwise files.
const (
	Guess  Granularity = ""
	ByFile Granularity = "file"
	ByTest Granularity = "test"
)

// Position is one shard of several.
type Position struct {
	// Index is from 1 to Count.
	Index int
	Count int
}

func (p Position) String() string { return fmt.Sprintf("%d/%d", p.Index, p.Count) }

var positionForm = regexp.MustCompile(`^(\d{1,4})/(\d{1,4})$`)

// ParsePosition reads I/N.
func ParsePosition(text string) (Position, error) {
	var p Position
	if numbers := positionForm.FindStringSubmatch(text); numbers != nil {
		p.Index, _ = strconv.Atoi(numbers[1]) // the form admits only a few digits
		p.Count, _ = strconv.Atoi(numbers[2])
	}
	if p.Index < 1 || p.Index > p.Count {
		return Position{}, fault.Usagef("--shard %q is not a shard; write I/N with I from 1 to N, like 2/4", text)
	}
	return p, nil
}

// Shard selects one shard's items, or proves a whole split.
type Shard struct {
	Config *config.Shards
	// Step takes the warnings. It must print to another stream than the one that gets the items.
	Step actions.Step
	// Input has all the items, one a line.
	Input       io.Reader
	Granularity Granularity
	// TimingsFile may be empty. Suite picks one of its suites, or is "" for all.
	TimingsFile string
	Suite       string
	// RosterFile lists the items that the fast job runs, and no shard does. It may be empty.
	RosterFile string
	// Strict makes it a violation if the timings have drifted too far from the items.
	Strict bool

	items  []string
	roster []string
}

// Select writes the items of one shard to out.
func (s *Shard) Select(out io.Writer, position Position) error {
	if err := s.readInput(); err != nil {
		return err
	}
	made := s.split(position.Count)
	own := made.parts[position.Index-1]
	if len(own) == 0 {
		s.Step.Annotate(actions.Notice, timingsTitle, "Shard %s is empty, and must run nothing.", position)
	} else if _, err := io.WriteString(out, strings.Join(own, "\n")+"\n"); err != nil {
		return err
	}
	if err := s.Step.Output("count", strconv.Itoa(len(own)), "empty", strconv.FormatBool(len(own) == 0)); err != nil {
		return err
	}
	return s.checkDrift(made)
}

// Prove checks that count shards and the roster are disjoint, and cover the items. partFiles says what each job
// really selects, as NAME=FILE. With none, it checks the split that Select would make, and that split's balance.
func (s *Shard) Prove(count int, partFiles []string) error {
	if err := s.readInput(); err != nil {
		return err
	}
	parts, err := readParts(partFiles)
	if err != nil {
		return err
	}
	var balanceFaults []string
	if len(parts) == 0 {
		made := s.split(count)
		parts = s.partsOf(made)
		balanceFaults = s.checkBalance(made)
	}
	for i := range parts {
		parts[i].Items = collect.Map(parts[i].Items, canonical)
	}
	coverFaults := shards.Prove(parts, count, collect.Map(s.items, canonical), collect.Map(s.roster, canonical))
	finding := Finding{
		Title:  "almanac ci shard",
		Faults: slices.Concat(coverFaults, balanceFaults),
		AllClear: fmt.Sprintf("The %s are disjoint, and cover all %s.",
			words.Count(len(parts), "part"), words.Count(len(s.items), "item")),
	}
	return finding.Report(s.Step)
}

func (s *Shard) readInput() (err error) {
	if !slices.Contains([]Granularity{Guess, ByFile, ByTest}, s.Granularity) {
		return fault.Usagef("--granularity must be file or test")
	}
	s.items, err = readList(s.Input)
	if err != nil {
		return err
	}
	if s.RosterFile != "" {
		s.roster, err = readListFile(s.RosterFile)
		if err != nil {
			return err
		}
	}
	if len(s.items) == 0 {
		return fault.Usagef("there is nothing to select; pipe the files or test ids to stdin, one a line")
	}
	return nil
}

func readParts(partFiles []string) ([]shards.Part, error) {
	var parts []shards.Part
	for _, partFile := range partFiles {
		name, path, found := strings.Cut(partFile, "=")
		if !found {
			return nil, fault.Usagef("--part %q: write NAME=FILE, like 1/2=one.txt", partFile)
		}
		items, err := readListFile(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, shards.Part{Name: name, Items: items})
	}
	return parts, nil
}

// split is the items dealt out to the shards.
type split struct {
	// parts has each shard's items, spelled as they were given, and loads its predicted seconds.
	parts [][]string
	loads []float64
	// drift is the share by which the timings and the items do not match.
	drift float64
}

// split deals every item that is not in the roster to exactly one shard, whatever is wrong with the timings.
func (s *Shard) split(count int) split {
	roster := collect.Map(s.roster, canonical)
	names, asGiven := s.itemsOutside(roster)
	timings, timingsErr := readTimings(s.TimingsFile, s.Suite)
	if s.granularity() == ByFile {
		slices.Sort(names) // jobs may list files in different orders, and must all make the same split
		timings = shards.ByFile(timings, slices.Concat(names, roster))
	} else {
		timings = shards.ByTest(timings, slices.Concat(names, roster))
	}
	weighed, mismatch := shards.Weigh(names, timings, roster)
	if mismatch.Any() {
		s.warnOfMismatch(mismatch.String(), timingsErr)
	}
	parts, loads := shards.Split(weighed, count)
	for i, part := range parts {
		parts[i] = collect.Map(part, func(name string) string { return asGiven[name] })
	}
	return split{parts: parts, loads: loads, drift: mismatch.Drift()}
}

// itemsOutside returns the canonical name of each item that is not in the roster, once, and how each was first spelled.
func (s *Shard) itemsOutside(roster []string) (names []string, asGiven map[string]string) {
	taken := make(map[string]bool, len(s.items))
	for _, name := range roster {
		taken[name] = true
	}
	asGiven = make(map[string]string, len(s.items))
	for _, item := range s.items {
		name := canonical(item)
		if taken[name] {
			continue
		}
		taken[name] = true
		asGiven[name] = item
		names = append(names, name)
	}
	return names, asGiven
}

func (s *Shard) granularity() Granularity {
	if s.Granularity != Guess {
		return s.Granularity
	}
	if slices.ContainsFunc(s.items, func(item string) bool { return testid.ID(item).HasGroup() }) {
		return ByTest
	}
	return ByFile
}

func (s *Shard) warnOfMismatch(mismatch string, timingsErr error) {
	message := cmp.Or(s.Suite, s.TimingsFile, "shards") + ": " + mismatch
	if timingsErr != nil {
		message += "; " + timingsErr.Error()
	}
	s.Step.Annotate(actions.Warning, timingsTitle, "%s", message)
	s.Step.Summary(md.Text(timingsTitle + ": " + message))
}

// partsOf names each shard of a split as --part would, and adds the roster.
func (s *Shard) partsOf(made split) []shards.Part {
	var parts []shards.Part
	for i, items := range made.parts {
		position := Position{Index: i + 1, Count: len(made.parts)}
		parts = append(parts, shards.Part{Name: position.String(), Items: items})
	}
	if len(s.roster) > 0 {
		parts = append(parts, shards.Part{Name: "fast", Items: s.roster})
	}
	return parts
}

func (s *Shard) checkDrift(made split) error {
	if s.Strict && made.drift > s.Config.MaxDrift {
		return fault.Violationf("the timings have drifted by %s, and shards.max_drift is %s; refresh them",
			words.Percent(made.drift), words.Percent(s.Config.MaxDrift))
	}
	return nil
}

func (s *Shard) checkBalance(made split) (faults []string) {
	if err := s.checkDrift(made); err != nil {
		faults = append(faults, err.Error())
	}
	if skew := stats.Skew(made.loads); skew > s.Config.MaxSkew+skewTolerance {
		faults = append(faults, fmt.Sprintf("the predicted skew is %s, and shards.max_skew is %s",
			words.Percent(skew), words.Percent(s.Config.MaxSkew)))
	}
	return faults
}
