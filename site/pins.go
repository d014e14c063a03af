package site

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/internal/collect"
)

const (
	// pinFolder holds the pinned reports in the site, a folder each.
	pinFolder = "reports/"
	// In the store a pin is one zip, so that it is written whole or not at all.
	pinExtension = ".zip"
	// maxPinBytes keeps that zip well under the 100 MiB that GitHub accepts for one file.
	maxPinBytes = 64 << 20
)

var pinName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,78}[A-Za-z0-9])?$`)

// CheckPinName refuses a name that could not be a folder on every system.
func CheckPinName(name string) error {
	if !pinName.MatchString(name) {
		return fmt.Errorf("--pin %q: use up to 80 letters, digits, dots and dashes, like adr-0042", name)
	}
	return nil
}

// PinPath is the folder of a pinned report in the site, with its slash.
func PinPath(name string) string {
	return pinFolder + name + "/"
}

// isPinned reports whether a file of the site belongs to a pinned report.
func isPinned(file string) bool {
	return strings.HasPrefix(file, pinFolder)
}

// pinsOf is the folder of a repository's pins among the store's write-once files.
func pinsOf(repo string) string {
	return strings.ToLower(repo) + "/pins/"
}

// PinNames lists the pinned reports.
func PinNames(store *data.Store, repo string) []string {
	folder := pinsOf(repo)
	var names []string
	for _, stored := range store.OpaqueNames(folder) {
		file := strings.TrimPrefix(stored, folder)
		names = append(names, strings.TrimSuffix(file, pinExtension))
	}
	return names
}

// Pin freezes a report in the store. A name can be used once.
func Pin(store *data.Writer, repo, name string, files Files) error {
	for _, taken := range PinNames(store.Store, repo) {
		// Names that differ only in case are one folder on some systems.
		if strings.EqualFold(name, taken) {
			return fmt.Errorf("a report is already pinned as %s, and a pin never changes; choose another name", name)
		}
	}
	packed, err := pack(files)
	if err != nil {
		return err
	}
	if len(packed) > maxPinBytes {
		const remedy = "pin a shorter window, or filter it with --workflow"
		return fmt.Errorf("the report is over %d MiB even compressed; %s", maxPinBytes>>20, remedy)
	}
	return store.PutOpaque(pinsOf(repo)+name+pinExtension, packed)
}

// AddPins adds the files of every pinned report.
func AddPins(store *data.Store, repo string, files Files) error {
	for _, name := range PinNames(store, repo) {
		packed, err := store.Opaque(pinsOf(repo) + name + pinExtension)
		if err != nil {
			return err
		}
		if err := unpack(packed, PinPath(name), files); err != nil {
			return fmt.Errorf("pinned report %s: %w", name, err)
		}
	}
	return nil
}

// pack zips files. The same files always give the same bytes.
func pack(files Files) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range collect.SortedKeys(files) {
		member, err := archive.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(files[name]); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// unpack adds the files of a zip to into, under folder.
func unpack(packed []byte, folder string, into Files) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		if !fs.ValidPath(file.Name) {
			return fmt.Errorf("%q is not a path inside it", file.Name)
		}
		member, err := file.Open()
		if err != nil {
			return err
		}
		content, err := io.ReadAll(member)
		if err != nil {
			return err
		}
		into[folder+file.Name] = content
	}
	return nil
}
