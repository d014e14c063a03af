package ci

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/workflows"
	"almanac/harvest"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// reading is what a job's reports hold.
type reading struct {
	cases []testreport.Case
	// troubles is what went wrong outside any test, a damaged report included.
	troubles []miss
}

func (t *Tests) readReports() (reading, error) {
	var read reading
	var reports []artifact.File
	for _, file := range t.Files {
		contents, err := artifact.ReadPath(file, t.repeatsIn(file))
		if err != nil {
			return reading{}, err
		}
		reports = append(reports, contents.Reports...)
		read.troubles = append(read.troubles, troublesIn(file, contents)...)
	}
	read.cases = artifact.Cases(reports)
	return read, nil
}

func troublesIn(file string, contents *artifact.Contents) []miss {
	var troubles []miss
	add := func(kind missKind, text string) { troubles = append(troubles, miss{kind: kind, text: text}) }
	for _, damage := range contents.Damage {
		add(failed, damage)
	}
	blanks := blankReports(file)
	for _, blank := range blanks {
		add(failed, blank+" is empty, as after a crash.")
	}
	for _, report := range contents.Reports {
		for _, problem := range report.Problems {
			add(failed, problem.File+" failed outside any test: "+problem.Message)
		}
	}
	hasTests := func(report artifact.File) bool { return len(report.Cases) > 0 }
	switch {
	case len(troubles) > 0:
	case contents.Empty() && mayBeReport(file):
		add(failed, file+" is not a test report.")
	case !slices.ContainsFunc(contents.Reports, hasTests):
		add(doubtful, file+" has no test.")
	}
	return troubles
}

// mayBeReport goes by a file's name, for when its content does not tell.
func mayBeReport(file string) bool {
	return slices.Contains([]string{".xml", ".trx", ".json", ".jsonl"}, strings.ToLower(filepath.Ext(file)))
}

// blankReports finds the files of no bytes at a path. In a folder, only those that are named like reports count.
func blankReports(root string) []string {
	var blanks []string
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error { // all of it was just read
		if err != nil || !entry.Type().IsRegular() || file != root && !mayBeReport(file) {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Size() == 0 {
			blanks = append(blanks, file)
		}
		return err
	})
	return blanks
}

// repeatsIn says how the harvest will read a test that a file has twice, which depends on the name of its artifact.
// While that name is in doubt it takes the reading that hides no failure.
func (t *Tests) repeatsIn(file string) junit.Repeats {
	settings := &t.Config.Harvest
	if t.Artifact != "" {
		return harvest.Repeats(settings, t.Artifact)
	}
	names := artifactsOf(file, t.Uploads)
	mayBeSeparate := func(name string) bool { return mayMatch(settings.RepeatsAreSeparate, name) }
	if slices.ContainsFunc(names, mayBeSeparate) || settings.RepeatsAreSeparate.Match(file) {
		return junit.Separate
	}
	if collect.Count(names, settings.RepeatsAreRetries.Match) == len(names) {
		return junit.Retries
	}
	return junit.ByProducer
}

// artifactsOf names the uploads that may hold a file. If none does, it gives one name of which nothing is known.
func artifactsOf(file string, uploads []workflows.Upload) []string {
	file = path.Clean(filepath.ToSlash(file))
	mayHold := func(uploaded string) bool {
		// The step may run in a sub-folder, so its path may be only the end of the upload's.
		uploaded = strings.ReplaceAll(path.Clean(uploaded), workflows.Unknown, "*")
		asGlobs := config.Globs{config.Glob(uploaded), config.Glob(uploaded + "/*"), config.Glob(path.Base(uploaded))}
		return asGlobs.Match(file) || strings.HasPrefix(uploaded, file+"/")
	}
	var names []string
	for _, upload := range uploads {
		if slices.ContainsFunc(upload.Paths, mayHold) {
			names = append(names, upload.Name)
		}
	}
	if len(names) == 0 {
		return []string{workflows.Unknown}
	}
	return names
}

// mayMatch reports whether a glob could match a name that is known only in part, going by how both start.
func mayMatch(globs config.Globs, name string) bool {
	known, _, partly := strings.Cut(name, workflows.Unknown)
	if !partly {
		return globs.Match(name)
	}
	return slices.ContainsFunc(globs, func(glob config.Glob) bool {
		start := string(glob)
		if wildcard := strings.IndexAny(start, "*?"); wildcard >= 0 {
			start = start[:wildcard]
		}
		return strings.HasPrefix(start, known) || strings.HasPrefix(known, start)
	})
}
