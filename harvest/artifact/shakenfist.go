package artifact

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/harvest/headroom/bundle"
)

// This file finds the traces of a headroom bundle, which is what Shaken Fist's CI uploads.

var traceFiles = []string{bundle.SeriesFile, bundle.CensusFile, bundle.LabelFile, bundle.WaitsFile}

func isTrace(name string) bool {
	return slices.Contains(traceFiles, path.Base(name))
}

// isBundleZip reports whether a zip is a bundle, even one that has lost its traces. name is the zip's own.
func isBundleZip(name string, archive *zip.Reader) bool {
	folder := "bundle/traces/"
	if path.Base(name) == "bundle.zip" {
		folder = "bundle/"
	}
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, folder) })
}

// isWantedInBundle passes over the logs that make up most of a bundle, which are not worth unpacking to look at.
func isWantedInBundle(name string) bool {
	if path.Ext(name) == ".xml" {
		return true
	}
	return isTrace(name) && path.Base(path.Dir(name)) == "traces"
}

// bundleFiles gathers the traces of one artifact.
type bundleFiles struct {
	reader *bundle.Reader // nil until the artifact is known to be a bundle
	seen   []string       // the files' base names
}

func (b *bundleFiles) start(a *data.Artifact) {
	if b.reader == nil {
		b.reader = bundle.NewReader(a.RunID, a.ID)
	}
}

func (b *bundleFiles) traces() *data.Traces {
	if b.reader == nil {
		return nil
	}
	return &b.reader.Traces
}

func (u *unpacking) readTrace(name string, open opener) {
	u.bundle.start(u.artifact)
	base := path.Base(name)
	if slices.Contains(u.bundle.seen, base) {
		u.Damage = append(u.Damage, name+": only the first file of this name was read")
		return
	}
	u.bundle.seen = append(u.bundle.seen, base)
	u.bundle.reader.Member(base, func() (io.ReadCloser, error) {
		source, err := open()
		if err != nil {
			return nil, err
		}
		return readCloser{Reader: u.files.limit(source), Closer: source}, nil
	})
}

type readCloser struct {
	io.Reader
	io.Closer
}
