package render

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"almanac/render/pages"
)

//go:embed assets
var assets embed.FS

// staticFiles is the same for every site, and so is made once. Nothing may change its contents.
var staticFiles = sync.OnceValues(func() (Files, error) {
	terms, err := asScript("defineTerms", pages.Terms())
	if err != nil {
		return nil, err
	}
	files := Files{"assets/terms.js": terms}
	err = fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files[name], err = readAsset(name)
		return err
	})
	return files, err
})

// addAssets adds nothing to a site that uses its organisation's.
func (s *Site) addAssets(p *plan) error {
	if s.orgRoot() != "" {
		return nil
	}
	files, err := staticFiles()
	for name, content := range files {
		drawsCharts := name == "assets/charts.js" || strings.HasPrefix(name, "assets/echarts/")
		if !s.isPinned() || !drawsCharts {
			p.addInfallible(name, func() []byte { return content })
		}
	}
	return err
}

var (
	// commentLines matches a comment that has its lines to itself.
	commentLines = regexp.MustCompile(`(?m)^ *(//.*|/\*([^*]|\*+[^*/])*\*+/)\n`)
	indentation  = regexp.MustCompile(`(?m)^[ \n]+`)
)

// readAsset gives the site's own scripts and style sheets without comments and indentation, which are a third of them.
// None of them may therefore have a string that spans lines.
func readAsset(name string) ([]byte, error) {
	content, err := assets.ReadFile(name)
	isOwnCode := path.Dir(name) == "assets" && (path.Ext(name) == ".js" || path.Ext(name) == ".css")
	if err != nil || !isOwnCode {
		return content, err
	}
	return indentation.ReplaceAll(commentLines.ReplaceAll(content, nil), nil), nil
}
