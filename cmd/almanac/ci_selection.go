package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analyze/shards"
	"almanac/analyze/unique"
	"almanac/cmd/almanac/internal/ci"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/render/actions"
)

// maxShards is far above the 256 jobs that a matrix may have.
const maxShards = 9999

var shardForm = regexp.MustCompile(`^(\d{1,4})/(\d{1,4})$`)

func parseShard(text string) (index, count int, err error) {
	if m := shardForm.FindStringSubmatch(text); m != nil {
		index, _ = strconv.Atoi(m[1])
		count, _ = strconv.Atoi(m[2])
	}
	if index < 1 || index > count {
		return 0, 0, usagef("--shard %q is not a shard; write I/N with I from 1 to N, like 2/4", text)
	}
	return index, count, nil
}

func (a *app) ciShard() *cobra.Command {
	var s ci.Shard
	var shard, granularity, roster string
	var parts []string
	c := &cobra.Command{
		Use: "shard", Short: "Print one shard's share of the items on stdin", Args: arguments(0, 0),
		Long: "Read files or test ids from stdin, one a line, and print those of one shard. Every item lands in exactly\none shard, whatever is wrong with the timings. With --prove, check a whole split instead.",
		Example: `  git ls-files 'tests/test_*.py' | almanac ci shard --timings timings.json --shard 2/4
  almanac ci shard --prove 2 --part 1/2=one.txt --part 2/2=two.txt < all.txt`,
		RunE: a.configured(func(c *cobra.Command, cfg *config.Config, _ []string) (err error) {
			index, prove := 0, c.Flags().Changed("prove")
			if prove && (s.Count < 1 || s.Count > maxShards || shard != "") {
				return usagef("--prove takes the number of shards, and no --shard")
			} else if !prove {
				if index, s.Count, err = parseShard(shard); err != nil {
					return err
				}
			}
			if !slices.Contains([]string{"", "file", "test"}, granularity) {
				return usagef("--granularity must be file or test")
			}
			if s.Items, err = ci.ReadList(a.stdin); err == nil && roster != "" {
				s.Roster, err = ci.ReadListFile(roster)
			}
			if err != nil {
				return err
			}
			if len(s.Items) == 0 {
				return usagef("there is nothing to select; pipe the files or test ids to stdin, one a line")
			}
			hasTests := slices.ContainsFunc(s.Items, func(item string) bool { return testid.ID(item).HasGroup() })
			s.Config, s.Step, s.ByFile = &cfg.Shards, actions.FromEnv(a.stderr), granularity == "file" || granularity == "" && !hasTests
			if !prove {
				return s.Select(a.stdout, index)
			}
			given, err := readParts(parts)
			if err != nil {
				return err
			}
			return s.Prove(given)
		}),
	}
	f := c.Flags()
	f.StringVar(&s.Timings, "timings", "", "a `FILE` of timings: the site's timings.json, or one of pytest-split or Knapsack")
	f.StringVar(&s.Suite, "suite", "", "the `SUITE` to take from timings.json (default: all)")
	f.StringVar(&shard, "shard", "", "this shard, as `I/N`")
	f.StringVar(&granularity, "granularity", "", "the `KIND` of item: file or test (default: test if an item has ::)")
	f.StringVar(&roster, "roster", "", "a `FILE` of items that the fast job runs, and no shard does")
	f.BoolVar(&s.Strict, "strict", false, "exit 3 if the timings have drifted past shards.max_drift")
	f.IntVar(&s.Count, "prove", 0, "check that `N` shards and the roster are disjoint, and cover stdin")
	f.StringArrayVar(&parts, "part", nil, "for --prove, what a job really selects, as `NAME=FILE`; NAME is I/N or fast")
	return c
}

func readParts(specs []string) ([]shards.Part, error) {
	var parts []shards.Part
	for _, spec := range specs {
		name, path, found := strings.Cut(spec, "=")
		if !found {
			return nil, usagef("--part %q: write NAME=FILE, like 1/2=one.txt", spec)
		}
		items, err := ci.ReadListFile(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, shards.Part{Name: name, Items: items})
	}
	return parts, nil
}

var jobForm = regexp.MustCompile(`^(.+)@([^@=]+)=(.+)$`)

func (a *app) ciUnique() *cobra.Command {
	var baseFile string
	c := &cobra.Command{
		Use: "unique JOB@RUNS-ON=FILE...", Short: "Check that no two jobs of one OS tier select the same test", Args: arguments(1, -1),
		Long:    "Check that no two jobs of one OS tier select the same test. A FILE is a job's test reports, or a list of\nits test ids, one a line. A check that would prove nothing fails.",
		Example: "  almanac ci unique fast@ubuntu-latest=fast.txt battery@ubuntu-latest=battery.xml",
		RunE: a.configured(func(_ *cobra.Command, cfg *config.Config, specs []string) error {
			var jobs []unique.Job
			for _, spec := range specs {
				job, err := readJob(spec, &cfg.Unique)
				if err != nil {
					return err
				}
				jobs = append(jobs, job)
			}
			var base *config.Unique
			if baseFile != "" {
				before, err := config.Load(baseFile)
				if err != nil {
					return asUsage(err)
				}
				base = &before.Unique
			}
			return ci.Unique(jobs, &cfg.Unique, base, a.step())
		}),
	}
	c.Flags().StringVar(&baseFile, "base-config", "", "the base branch's configuration `FILE`, to check that the allowlist has not grown")
	return c
}

func readJob(spec string, c *config.Unique) (job unique.Job, err error) {
	m := jobForm.FindStringSubmatch(spec)
	if m == nil {
		return job, usagef("%q is not a job; write it like unit@ubuntu-latest=tests.txt", spec)
	}
	if job.Name, job.Tier = m[1], unique.Tier(strings.Split(m[2], ","), c.Tiers); job.Tier == "" {
		return job, usagef("the runner %s names no OS; give it a tier under [unique.tiers]", m[2])
	}
	if job.Tests, err = ci.Selected(m[3]); err != nil {
		return job, fmt.Errorf("job %s: %w", job.Name, err)
	}
	return job, nil
}
