package site

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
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

// pinOf names the pinned report that a file of the site belongs to, or is "".
func pinOf(file string) string {
	rest, isPinned := strings.CutPrefix(file, pinFolder)
	if !isPinned {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// withdrawalsOf is the folder that has a small file for each of a repository's withdrawn pins.
func withdrawalsOf(repo string) string {
	return strings.ToLower(repo) + "/withdrawn/"
}

func withdrawnPins(store *data.Store, repo string) []string {
	return collect.Map(store.OpaqueNames(withdrawalsOf(repo)), path.Base)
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

// CheckPinIsFree refuses a name that has been used. Names that differ only in case are one folder on some systems.
func CheckPinIsFree(store *data.Store, repo, name string) error {
	isSame := func(other string) bool { return strings.EqualFold(name, other) }
	if slices.ContainsFunc(withdrawnPins(store, repo), isSame) {
		return fmt.Errorf("the pin %s was withdrawn, and may still be cited; choose another name", name)
	}
	if slices.ContainsFunc(PinNames(store, repo), isSame) {
		return fmt.Errorf("a report is already pinned as %s, and a pin never changes; choose another name", name)
	}
	return nil
}

// Pin freezes a report in the store, under the label's repository. A name can be used once.
func Pin(store *data.Writer, label Label, name string, files Files) error {
	if err := CheckPinIsFree(store.Store, label.Repo, name); err != nil {
		return err
	}
	packed, err := pack(labelled(files, label))
	if err != nil {
		return err
	}
	if len(packed) > maxPinBytes {
		const remedy = "pin a shorter window, or filter it with --workflow"
		return fmt.Errorf("the report is over %d MiB even compressed; %s", maxPinBytes>>20, remedy)
	}
	return store.PutOpaque(pinsOf(label.Repo)+name+pinExtension, packed)
}

// Withdraw removes a pin from the store for good. Every later site and publication then removes it too.
func Withdraw(store *data.Writer, repo, name string) error {
	if err := putOnce(store, withdrawalsOf(repo)+name, []byte("withdrawn\n")); err != nil {
		return err
	}
	err := store.WithdrawOpaque(pinsOf(repo) + name + pinExtension)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Pinned is a pinned report, read from the store.
type Pinned struct {
	Name string
	// Label is zero for a pin of store format 1.
	Label Label
	// Files are named from the pin's own folder.
	Files Files
	// Packed is the pin as it is stored.
	Packed []byte
}

// ReadPin reads a pinned report.
func ReadPin(store *data.Store, repo, name string) (*Pinned, error) {
	packed, err := store.Opaque(pinsOf(repo) + name + pinExtension)
	if err != nil {
		return nil, err
	}
	pin := &Pinned{Name: name, Files: Files{}, Packed: packed}
	err = unpack(packed, pin.Files)
	if text, found := pin.Files[labelFile]; found {
		pin.Label, err = labelFrom(text, err)
	}
	if err != nil {
		return nil, fmt.Errorf("pinned report %s: %w", name, err)
	}
	return pin, nil
}

// AddTo adds the pin's files to those of a site.
func (p *Pinned) AddTo(site Files) {
	for name, content := range p.Files {
		site[PinPath(p.Name)+name] = content
	}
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

// unpack adds the files of a zip to into.
func unpack(packed []byte, into Files) error {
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
		into[file.Name] = content
	}
	return nil
}
