// Package render presents a record: as a site, as markdown, and as the files around them.
package render

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"almanac/analyze"
	"almanac/internal/parallel"
	"almanac/internal/words"
	"almanac/render/chart"
	"almanac/render/doc"
	"almanac/render/pages"
)

//go:embed assets
var assets embed.FS

// Files is content by path.
type Files = map[string][]byte

// Site is a record and what surrounds it.
type Site struct {
	Record *analyze.Record
	// URL is where the site is published, ending in a slash, or "".
	URL    string
	Nights []analyze.Night // oldest first
	Pins   []pages.Pin
	// Pin is the name of a pinned report, which draws its charts without a script and has no archive.
	Pin     string
	Command string // that reproduces it
}

func (s *Site) address(path string) string {
	if s.URL == "" {
		return ""
	}
	return s.URL + path
}

func (s *Site) runURL(id int64) string {
	if !isAbsolute(s.Record.RepoURL) {
		return ""
	}
	return s.Record.RepoURL + "/actions/runs/" + strconv.FormatInt(id, 10)
}

func (s *Site) window() string {
	text := pages.Span(s.Record.Window)
	if harvested := s.Record.Coverage.Harvested; harvested != 0 {
		text += " · harvested up to " + doc.When(harvested).Text
	}
	return text
}

type notice struct {
	text, code string
	tone       doc.Tone
}

// notices is what a reader must know before trusting any figure.
func (s *Site) notices() []notice {
	r := s.Record
	var all []notice
	if r.Synthetic {
		all = append(all, notice{text: "This is synthetic data, made up for the demo.", tone: doc.Info})
	}
	if s.Pin != "" {
		all = append(all, notice{fmt.Sprintf("Pinned as %s on %s by almanac %s; it never changes. With the constants that it lists, this reproduces it:", s.Pin, r.Generated.Date(), r.Version), s.Command, doc.Info})
	}
	if !r.Coverage.Complete {
		all = append(all, notice{text: "Gaps: " + words.List(r.Coverage.Missing(), 2) + ".", tone: doc.Warn})
	}
	if f := &r.Filter; f.Any() {
		only := slices.Concat(f.Events, f.Workflows, f.Branches)
		for _, id := range f.Runs {
			only = append(only, fmt.Sprint("run ", id))
		}
		all = append(all, notice{"Only the runs of", strings.Join(only, ", "), doc.Info})
	}
	if r.Trial != nil {
		all = append(all, notice{"Judged with constants that are not the configured ones:", strings.Join(r.Trial.Settings, " "), doc.Info})
	}
	return all
}

// Files renders the whole site.
func (s *Site) Files() (Files, error) {
	files, err := s.assets()
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var jobs []func() error
	add := func(path string, make func() ([]byte, error)) {
		jobs = append(jobs, func() error {
			content, err := make()
			mu.Lock()
			defer mu.Unlock()
			files[path] = content
			return err
		})
	}
	add("report.json", func() ([]byte, error) { return asJSON(s.Record) })
	main := pages.Main(s.Record)
	add("report.md", func() ([]byte, error) { return []byte(s.markdown(main, true)), nil })
	menu, all := main, main
	if s.Pin == "" {
		archive := pages.Archive(s.Nights, s.Pins)
		menu, all = append(slices.Clone(main), archive[0]), slices.Concat(main, archive)
		add("feed.xml", s.feed)
		add("timings.json", func() ([]byte, error) { return asJSON(s.Record.Timings()) })
		maps.Copy(files, badges(&s.Record.Headline))
		s.addFormerPages(files)
	}
	for i := range all {
		add(all[i].Path, func() ([]byte, error) { return s.html(&all[i], menu) })
	}
	for _, page := range main {
		for _, section := range page.Sections {
			switch {
			case section.Empty() || page.Off != "":
			case section.Chart != nil:
				add("charts/"+section.ID+".svg", func() ([]byte, error) { return chart.SVG(section.Chart, section.Title), nil })
			case section.More == "":
				add("tables/"+section.ID+".csv", func() ([]byte, error) { return tableCSV(section.Table), nil })
			}
		}
	}
	for _, detail := range pages.Details(s.Record) {
		add(detail.Path, func() ([]byte, error) { return s.html(new(detail.Page()), menu) })
	}
	return files, parallel.Each(jobs, func(job func() error) error { return job() })
}

func asJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	err := analyze.WriteJSON(&out, value, false)
	return out.Bytes(), err
}

func (s *Site) assets() (Files, error) {
	files := Files{}
	return files, fs.WalkDir(assets, "assets", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (s.Pin == "" || !strings.Contains(path, "charts")) {
			files[path], err = assets.ReadFile(path)
		}
		return err
	})
}

// Tonight is the snapshot that a nightly run keeps.
func (s *Site) Tonight() analyze.Night {
	night, known := s.Record.Night(s.Nights), map[string]bool{}
	for _, earlier := range s.Nights {
		for _, path := range earlier.Pages {
			known[path] = true
		}
	}
	for _, detail := range pages.Details(s.Record) {
		if !known[detail.Path] {
			night.Pages = append(night.Pages, detail.Path)
		}
	}
	return night
}

// addFormerPages keeps every address that a night published alive. Today's pages then replace these.
func (s *Site) addFormerPages(files Files) {
	for _, night := range s.Nights {
		page := fmt.Appendf(nil, `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Not in today's report</title>`+
			`<link rel="icon" href="../assets/icon.svg"><link rel="stylesheet" href="../assets/site.css"><main><h1>Not in today's report</h1>`+
			`<p>This test or job-run has nothing to show in the present window. It first appeared on <a href="../%s">%s</a>, and `+
			`<code>almanac report --until %[2]s</code> builds that page again. <a href="../index.html">Today's overview</a></p></main></html>`+"\n",
			pages.NightPath(&night), night.At.Date())
		for _, path := range night.Pages {
			if strings.HasPrefix(path, "tests/") || strings.HasPrefix(path, "job-runs/") {
				files[path] = page
			}
		}
	}
}
