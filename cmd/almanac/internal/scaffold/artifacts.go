package scaffold

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/parallel"
	"almanac/internal/words"
)

// A survey downloads no more than this, so that it stays quick and cheap.
const (
	maxSamples    = 40
	maxSampleSize = 32 << 20
)

// artifactFamily is the recent artifacts whose names differ only by numbers and the like.
type artifactFamily struct {
	glob string
	// sample is the first of them that GitHub lists.
	sample gh.Artifact
	// useful is set if the harvest should read them, and finding says why.
	useful  bool
	finding string
}

// readByDefault reports whether the harvest would choose them by their name alone.
func (f *artifactFamily) readByDefault() bool { return config.Suggestive(f.sample.Name) }

// findArtifacts looks into one artifact of each family. Those whose names suggest reports come first.
func findArtifacts(ctx context.Context, client *gh.Client) ([]*artifactFamily, error) {
	byGlob, err := listFamilies(ctx, client)
	if err != nil {
		return nil, err
	}
	var likely, unlikely []*artifactFamily
	for _, glob := range collect.SortedKeys(byGlob) {
		family := byGlob[glob]
		family.useful = family.readByDefault()
		family.finding = "not sampled, so judged by its name"
		if family.useful {
			likely = append(likely, family)
		} else {
			unlikely = append(unlikely, family)
		}
	}
	families := append(likely, unlikely...)
	err = parallel.Each(collect.First(families, maxSamples), func(family *artifactFamily) error {
		return family.lookInside(ctx, client)
	})
	return families, err
}

func listFamilies(ctx context.Context, client *gh.Client) (map[string]*artifactFamily, error) {
	byGlob := map[string]*artifactFamily{}
	err := client.Walk(ctx, gh.AllArtifacts, nil, func(page *gh.Page) bool {
		for _, listed := range page.Artifacts {
			alwaysRead := strings.HasPrefix(listed.Name, config.MeasurementsArtifact)
			if listed.Expired || alwaysRead {
				continue
			}
			if glob := globFor(listed.Name, listed.Run.ID); byGlob[glob] == nil {
				byGlob[glob] = &artifactFamily{glob: glob, sample: listed}
			}
		}
		return page.Number < surveyPages
	})
	return byGlob, err
}

const separators = "-_. "

var numbers = regexp.MustCompile(`\d+(?:[._-]\d+)*`)

// globFor matches the name of a run's artifact in other runs too, and in the other legs of its matrix.
func globFor(name string, run int64) string {
	glob := withoutRunParts(clean.Name(name), run)
	glob = numbers.ReplaceAllString(glob, "*")
	return strings.ReplaceAll(glob, "**", "*")
}

// withoutRunParts ends a name with * where it begins to vary from run to run, such as at a commit or a date.
// If that is at its very start, the rest stands between two stars.
func withoutRunParts(name string, run int64) string {
	stable := history.StableName(&history.Run{Run: data.Run{ID: run}}, name)
	if stable == name {
		return name
	}
	prefix := strings.TrimRight(commonPrefix(stable, name), separators)
	if prefix == "" {
		return "*" + strings.TrimLeft(stable, separators) + "*"
	}
	return prefix + "*"
}

func commonPrefix(a, b string) string {
	length := 0
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	return a[:length]
}

// lookInside downloads the sample. One that holds nothing to read leaves the family judged by its name.
func (f *artifactFamily) lookInside(ctx context.Context, client *gh.Client) error {
	if f.sample.Size > maxSampleSize {
		f.finding = fmt.Sprintf(
			"too large to sample (%s), so judged by its name",
			humanize.IBytes(uint64(f.sample.Size)),
		)
		return nil
	}
	content, err := client.Download(ctx, f.sample.ID, f.sample.Digest, artifact.MaxSize)
	if errors.Is(err, gh.ErrExpired) || errors.Is(err, gh.ErrCorrupt) {
		f.noteUnreadable(err)
		return nil
	}
	if err != nil {
		return err
	}
	contents, err := artifact.Read(&data.Artifact{Name: f.sample.Name}, content, junit.ByProducer)
	switch {
	case err != nil:
		f.noteUnreadable(err)
	case contents.Traces != nil:
		f.useful = true
		f.finding = "a headroom bundle with " + words.Count(len(contents.Traces.Samples), "sample")
	case len(contents.Reports) > 0:
		f.useful = true
		f.finding = describeReports(contents.Reports)
	default:
		f.finding = "no test report or series"
	}
	return nil
}

func (f *artifactFamily) noteUnreadable(err error) {
	f.finding = fmt.Sprintf("judged by its name, as the sample cannot be read: %v", err)
}

func describeReports(reports []artifact.File) string {
	var counts testreport.Counts
	counts.Add(artifact.Cases(reports))
	text := words.Count(counts.Tests, "test") + " as " + reports[0].Format
	if producer := reports[0].HidesRetries; producer != "" && counts.Retries == 0 {
		text += "; " + producer + " may hide retries, see docs/formats.md"
	}
	return text
}
