package render

import (
	"path"
	"regexp"
)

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
