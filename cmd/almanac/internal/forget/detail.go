package forget

import (
	"bytes"
	"html"
	"regexp"

	"almanac/render"
	"almanac/render/pages"
)

var tag = regexp.MustCompile(`<[^>]*>`)

// eachTextOfSite calls visit with all that a site says: the strings of its record, and those of its detail, which
// the record lacks. Its other pages only present these.
func eachTextOfSite(files render.Files, visit func(text string)) error {
	for name, content := range files {
		var err error
		switch {
		case name == recordFile:
			err = eachString(content, visit)
		case render.IsDataPath(name):
			err = eachString(argumentOf(content), visit)
		case pages.IsProfilePath(name):
			for _, text := range tag.Split(string(content), -1) {
				visit(html.UnescapeString(text))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// argumentOf is the JSON in a script that is one call of a function.
func argumentOf(script []byte) []byte {
	_, argument, _ := bytes.Cut(script, []byte("("))
	return bytes.TrimRight(argument, ");\n")
}
