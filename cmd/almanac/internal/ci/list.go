package ci

import (
	"io"
	"os"
	"strings"

	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

// readList reads one item a line, and skips blank lines.
func readList(r io.Reader) ([]string, error) {
	var items []string
	err := testreport.EachLine(clean.Reader(r), func(line []byte) error {
		if item := strings.TrimSpace(string(line)); item != "" {
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

func readListFile(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readList(file)
}

// canonical is a file's path or a test's id as reports spell it: with no "./" from `find`, and no "\" from Windows.
func canonical(item string) string {
	id := testid.ID(item)
	file := strings.ReplaceAll(id.Group(), `\`, "/")
	file = strings.TrimPrefix(file, "./")
	return string(testid.New(file, id.Name()))
}
