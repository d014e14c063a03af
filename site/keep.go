package site

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/internal/utc"
)

const (
	pinFolder = "reports/"
	// maxPin keeps a pin well under the 100 MiB that GitHub accepts for one file.
	maxPin = 64 << 20
)

var pinName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,78}[A-Za-z0-9])?$`)

// CheckPinName refuses a name that could not be a folder everywhere.
func CheckPinName(name string) error {
	if !pinName.MatchString(name) {
		return fmt.Errorf("--pin %q: use up to 80 letters, digits, dots and dashes, like adr-0042", name)
	}
	return nil
}

// PinPath is the folder of a pinned report in the site, with its slash.
func PinPath(name string) string { return pinFolder + name + "/" }

// PinNames lists the pinned reports.
func PinNames(store *data.Store, repo string) []string {
	names := store.OpaqueNames(pinsOf(repo))
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, pinsOf(repo)), ".zip")
	}
	return names
}

// Pin freezes a report in the store. A name can be used once.
func Pin(store *data.Writer, repo, name string, files Files) error {
	// Names that differ only in case are one folder on some systems.
	if slices.ContainsFunc(PinNames(store.Store, repo), func(other string) bool { return strings.EqualFold(name, other) }) {
		return fmt.Errorf("a report is already pinned as %s, and a pin never changes; choose another name", name)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(path)
		if err == nil {
			_, err = w.Write(files[path])
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	if packed.Len() > maxPin {
		return fmt.Errorf("the report is over %d MiB even compressed; pin a shorter window, or filter it with --workflow", maxPin>>20)
	}
	return store.PutOpaque(pinsOf(repo)+name+".zip", packed.Bytes())
}

// AddPins adds the files of every pinned report.
func AddPins(store *data.Store, repo string, files Files) error {
	for _, name := range PinNames(store, repo) {
		packed, err := store.Opaque(pinsOf(repo) + name + ".zip")
		if err != nil {
			return err
		}
		if err := unpack(packed, PinPath(name), files); err != nil {
			return fmt.Errorf("pinned report %s: %w", name, err)
		}
	}
	return nil
}

func unpack(packed []byte, prefix string, files Files) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if !fs.ValidPath(f.Name) {
			return fmt.Errorf("%q is not a path inside it", f.Name)
		}
		member, err := f.Open()
		if err != nil {
			return err
		}
		if files[prefix+f.Name], err = io.ReadAll(member); err != nil {
			return err
		}
	}
	return nil
}

// In the store, a pin is one zip, so that it is written whole or not at all.
func pinsOf(repo string) string   { return strings.ToLower(repo) + "/pins/" }
func nightsOf(repo string) string { return strings.ToLower(repo) + "/nights/" }

// KeepNight stores a night's snapshot, unless there is one for that instant.
func KeepNight(store *data.Writer, repo string, at utc.Time, snapshot []byte) error {
	err := store.PutOpaque(nightsOf(repo)+at.UTC().Format("2006-01-02T150405Z")+".json", snapshot)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Nights returns the snapshots, oldest first.
func Nights(store *data.Store, repo string) ([][]byte, error) {
	var snapshots [][]byte
	for _, name := range store.OpaqueNames(nightsOf(repo)) {
		snapshot, err := store.Opaque(name)
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, snapshot)
	}
	return snapshots, nil
}
