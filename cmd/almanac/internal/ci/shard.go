package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/analyze"
	"almanac/analyze/shards"
	"almanac/analyze/stats"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/suggest"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// Shard selects one shard's items, or proves a whole split.
type Shard struct {
	Config *config.Shards
	// Step takes the warnings, which must stay apart from the items.
	Step           actions.Step
	Items, Roster  []string
	Timings, Suite string
	ByFile         bool
	Count          int
	// Strict makes drift of the timings a violation.
	Strict bool
}

const shardTitle = "shard timings"

// ReadList reads one item a line. Blank lines are none.
func ReadList(r io.Reader) ([]string, error) {
	var items []string
	err := testreport.EachLine(clean.Reader(r), func(line []byte) error {
		if item := strings.TrimSpace(string(line)); item != "" {
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

// key is how the timings name an item, however `find` or Windows spelled it.
func key(item string) string {
	id := testid.ID(item)
	file := strings.TrimPrefix(strings.ReplaceAll(id.Group(), `\`, "/"), "./")
	return string(testid.New(file, id.Name()))
}

func keys(items []string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = key(item)
	}
	return all
}

// split deals every item that is not in the roster to exactly one shard, whatever is wrong with the timings.
func (s *Shard) split() (parts [][]string, loads []float64, err error) {
	roster, spelled := keys(s.Roster), map[string]string{}
	for _, name := range roster {
		spelled[name] = name
	}
	var names []string
	for _, item := range s.Items {
		if spelled[key(item)] == "" {
			names, spelled[key(item)] = append(names, key(item)), item
		}
	}
	timings, problem := s.readTimings()
	if s.ByFile {
		slices.Sort(names)
		timings = shards.ByFile(timings, slices.Concat(names, roster))
	} else {
		timings = shards.ByTest(timings, slices.Concat(names, roster))
	}
	items, mismatch := shards.Weigh(names, timings, roster)
	if mismatch.Any() {
		message := cmp.Or(s.Suite, s.Timings, "shards") + ": " + mismatch.String()
		if problem != nil {
			message += "; " + problem.Error()
		}
		s.Step.Annotate(actions.Warning, shardTitle, "%s", message)
		s.Step.Summary(md.Text(shardTitle + ": " + message))
	}
	parts, loads = shards.Split(items, s.Count)
	for _, part := range parts {
		for i, name := range part {
			part[i] = spelled[name]
		}
	}
	if s.Strict && mismatch.Drift() > s.Config.MaxDrift {
		err = Violation("the timings have drifted by %s, and shards.max_drift is %s; refresh them", words.Percent(mismatch.Drift()), words.Percent(s.Config.MaxDrift))
	}
	return parts, loads, err
}

// readTimings reads almanac's timings.json, or the flat objects of pytest-split and Knapsack.
func (s *Shard) readTimings() (map[string]float64, error) {
	if s.Timings == "" {
		return nil, errors.New("there is no --timings file")
	}
	text, err := clean.ReadFile(s.Timings)
	if err != nil {
		return nil, err
	}
	var own analyze.Timings
	var table map[string]*float64
	timings := map[string]float64{}
	if json.Unmarshal(text, &own) == nil && own.Version > 0 {
		if s.Suite != "" && own.Suites[s.Suite] == nil {
			return nil, fmt.Errorf("it has no suite of that name, only %s%s", words.List(collect.SortedKeys(own.Suites), 5), suggest.Hint(s.Suite, collect.SortedKeys(own.Suites)))
		}
		for _, name := range collect.SortedKeys(own.Suites) {
			if s.Suite == "" || s.Suite == name {
				maps.Copy(timings, own.Suites[name])
			}
		}
	} else if err := json.Unmarshal(text, &table); err != nil {
		return nil, fmt.Errorf("the file must be one JSON object of names and seconds: %w", err)
	}
	for _, name := range collect.SortedKeys(table) {
		if table[name] == nil || *table[name] < 0 {
			return nil, fmt.Errorf("the timing of %s is not a number of seconds", name)
		}
		timings[key(name)] += *table[name]
	}
	return timings, nil
}

// Select writes the items of one shard, counted from 1.
func (s *Shard) Select(out io.Writer, index int) error {
	parts, _, drifted := s.split()
	own := parts[index-1]
	if len(own) == 0 {
		s.Step.Annotate(actions.Notice, shardTitle, "Shard %d/%d is empty, and must run nothing.", index, s.Count)
	} else if _, err := io.WriteString(out, strings.Join(own, "\n")+"\n"); err != nil {
		return err
	}
	return cmp.Or(s.Step.Output("count", fmt.Sprint(len(own)), "empty", fmt.Sprint(len(own) == 0)), drifted)
}

// Prove checks what the jobs really select against the items, which were listed independently.
// With no parts, it checks the split that Select would make, and that split's balance.
func (s *Shard) Prove(parts []shards.Part) error {
	var faults []string
	if len(parts) == 0 {
		own, loads, err := s.split()
		if err != nil {
			faults = append(faults, err.Error())
		}
		if skew := stats.Skew(loads); skew > s.Config.MaxSkew+1e-12 {
			faults = append(faults, fmt.Sprintf("the predicted skew is %s, and shards.max_skew is %s", words.Percent(skew), words.Percent(s.Config.MaxSkew)))
		}
		for i, items := range own {
			parts = append(parts, shards.Part{Name: fmt.Sprintf("%d/%d", i+1, s.Count), Items: items})
		}
		if len(s.Roster) > 0 {
			parts = append(parts, shards.Part{Name: "fast", Items: s.Roster})
		}
	}
	for i := range parts {
		parts[i].Items = keys(parts[i].Items)
	}
	faults = append(shards.Prove(parts, s.Count, keys(s.Items), keys(s.Roster)), faults...)
	return report(s.Step, "almanac ci shard", faults, fmt.Sprintf("The %s are disjoint, and cover all %s.", words.Count(len(parts), "part"), words.Count(len(s.Items), "item")))
}
