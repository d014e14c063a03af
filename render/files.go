package render

import (
	"bytes"
	"io"
	"sync"

	"almanac/analyze"
	"almanac/internal/parallel"
	"almanac/render/chart"
	"almanac/render/doc"
	"almanac/render/pages"
)

// HistoryPath is where a site has what `ci tests` reads.
const HistoryPath = "history.json"

// Files is content by its path from the site's root.
type Files = map[string][]byte

// file is one file of the site. Its content is made late, so that all files can be made in parallel.
type file struct {
	path    string
	produce func() ([]byte, error)
	content []byte
}

// plan lists the files of a site. Of two with one path, the later wins.
type plan []*file

func (p *plan) add(path string, produce func() ([]byte, error)) {
	*p = append(*p, &file{path: path, produce: produce})
}

// addInfallible adds a file whose making cannot fail.
func (p *plan) addInfallible(path string, produce func() []byte) {
	p.add(path, func() ([]byte, error) { return produce(), nil })
}

func (p *plan) makeFiles() (Files, error) {
	err := parallel.Each(*p, func(f *file) (err error) {
		f.content, err = f.produce()
		return err
	})
	if err != nil {
		return nil, err
	}
	files := make(Files, len(*p))
	for _, f := range *p {
		files[f.path] = f.content
	}
	return files, nil
}

// Files renders the whole site.
func (s *Site) Files() (Files, error) {
	var p plan
	if err := s.addAssets(&p); err != nil {
		return nil, err
	}
	mainPages := pages.Main(s.Record)
	p.add("report.json", func() ([]byte, error) { return asJSON(s.Record) })
	p.addInfallible("report.md", func() []byte { return []byte(s.markdownFile(mainPages)) })
	menu := pages.Menu(mainPages, pages.Views(s.Record))
	s.laterRows = findLaterRows(menu)
	s.addSectionFiles(&p, menu)
	s.addDrawnFiles(&p)

	if !s.isPinned() {
		archive := pages.Archive(s.Nights, s.Pins)
		menu = append(menu, archive)
		s.addLiveFiles(&p)
		s.addPages(&p, pages.Nights(s.Nights), menu)
	}
	s.addPages(&p, menu, menu)
	s.addPages(&p, pages.Unlisted(s.Record), menu)
	s.addDetailPages(&p, menu)
	return p.makeFiles()
}

func chartPath(s *doc.Section) string { return "charts/" + s.ID + ".svg" }

func csvPath(s *doc.Section) string { return "tables/" + s.ID + ".csv" }

// addSectionFiles adds an image for each chart of the main pages, and the rows of each table that is no excerpt.
func (s *Site) addSectionFiles(p *plan, mainPages []doc.Page) {
	for _, page := range mainPages {
		for _, section := range page.Sections {
			if page.IsOff() || section.Empty() {
				continue
			}
			if section.Chart != nil {
				p.addInfallible(chartPath(&section), func() []byte { return chartImage(&section) })
			}
			if section.Table != nil && !section.IsExcerpt() {
				p.addInfallible(csvPath(&section), func() []byte { return tableCSV(section.Table) })
				p.add(rowsPath(&section), func() ([]byte, error) { return s.rowsScript(&page, &section) })
			}
		}
	}
}

// chartImage has no links, as it is shown away from the site.
func chartImage(section *doc.Section) []byte {
	unlinked := section.Chart.Relinked(func(string) string { return "" })
	return chart.SVG(unlinked, section.Title)
}

// addLiveFiles adds what follows the present, and so has no place in a pinned report.
func (s *Site) addLiveFiles(p *plan) {
	p.add("feed.xml", s.feed)
	p.add("timings.json", s.timingsFile)
	p.add(HistoryPath, func() ([]byte, error) { return asJSON(s.Record.TestHistory()) })
	for _, badge := range pages.Badges(s.Record) {
		p.addInfallible("badges/"+badge.Name+".svg", func() []byte { return chart.Badge(badge) })
	}
	s.addFormerPages(p)
}

func (s *Site) addPages(p *plan, all, menu []doc.Page) {
	for _, page := range all {
		p.add(page.Path, func() ([]byte, error) { return s.html(&page, menu) })
	}
}

func (s *Site) addDetailPages(p *plan, menu []doc.Page) {
	for _, detail := range pages.Details(s.Record) {
		p.add(detail.Path, func() ([]byte, error) {
			page := detail.Page()
			return s.html(&page, menu)
		})
	}
}

func asJSON(value any) ([]byte, error) {
	return wrappedJSON("", value, "")
}

// spareBuffers is where files grow. What is kept is a copy with no room to spare, as a whole site is held in memory.
var spareBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// borrowBuffer returns an empty buffer, which goes back to spareBuffers.
func borrowBuffer() *bytes.Buffer {
	buffer := spareBuffers.Get().(*bytes.Buffer)
	buffer.Reset()
	return buffer
}

// wrappedJSON puts a value between two texts.
func wrappedJSON(before string, value any, after string) ([]byte, error) {
	const indented = false
	out := borrowBuffer()
	defer spareBuffers.Put(out)
	out.WriteString(before)
	err := analyze.WriteJSON(out, value, indented)
	out.WriteString(after)
	return bytes.Clone(out.Bytes()), err
}

// timingsFile can be by far the largest file, so it is written where it stays.
func (s *Site) timingsFile() ([]byte, error) {
	const indented = false
	size := bytes.MinRead
	for _, suite := range s.Record.Runtime.Suites {
		size += len(suite.Name) + suite.Timings.Bytes()
	}
	out := bytes.NewBuffer(make([]byte, 0, size+size/16))
	err := analyze.WriteJSON(streamed{out}, s.Record.Timings(), indented)
	return out.Bytes(), err
}

// streamed hides that a writer is a bytes.Buffer, which the JSON encoder would make larger than it need be.
type streamed struct{ io.Writer }
