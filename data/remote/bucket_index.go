package remote

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/s3"
)

// The names under a bucket's prefix. docs/s3.md describes them to those who query a bucket.
const (
	indexName = "almanac-index.jsonl.gz"
	// indexCopyName is written after each commit, and read only if the index is missing or damaged.
	indexCopyName = "almanac-index-copy.jsonl.gz"
	filesFolder   = "almanac-files/"
	probeName     = "almanac-probe"
	// sweptName holds the epoch of the last sweep that ran to its end.
	sweptName = "almanac-swept"
)

const (
	// bucketLayout is the version of the names above and of the index.
	bucketLayout = 1
	// earlierVersions is how many versions an index keeps before its latest.
	earlierVersions = 20
	// epochLength is the time between two sweeps, each of which lists every object.
	epochLength = 7 * 24 * time.Hour
)

var errLaterLayout = errors.New("it was written by a later release; upgrade almanac")

// bucketIndex is stored as lines of JSON: the header, and then each file.
type bucketIndex struct {
	indexHeader
	files []bucketFile
}

type indexHeader struct {
	Layout int `json:"layout"`
	// Version counts the commits. It is 0 before the first.
	Version int `json:"version"`
	// Oldest is the first version that can still be read.
	Oldest int `json:"oldest"`
	// Pushes has the ids of the last commits, by which a push that got no reply knows its own.
	Pushes     []string  `json:"pushes"`
	Epoch      int       `json:"epoch"`
	EpochBegan time.Time `json:"epoch_began"`
	// Dropped is the last epoch that began as history was dropped.
	Dropped int `json:"dropped"`
}

// bucketFile is one content of a path.
type bucketFile struct {
	Path string `json:"path"`
	// Stamp is EPOCH-RANDOM, and ends the name of the object.
	Stamp string `json:"stamp"`
	// Sum is that of the data.Source, and CRC is the index's own check of the object.
	Sum string `json:"sum"`
	CRC uint32 `json:"crc32"`
	// Added is the first version that has it. Removed is the first that has it no more, or 0.
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func newBucketFile(path, sum string, content []byte, epoch int) bucketFile {
	stamp := strconv.Itoa(epoch) + "-" + randomName()
	return bucketFile{Path: path, Stamp: stamp, Sum: sum, CRC: crc32.ChecksumIEEE(content)}
}

func randomName() string {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	return hex.EncodeToString(random[:])
}

// objectName ends with the stamp, so that a glob for *.parquet finds nothing, and not several contents of one file.
func (f bucketFile) objectName() string {
	return filesFolder + f.Path + "." + f.Stamp
}

func (f bucketFile) describes(content []byte) bool {
	return crc32.ChecksumIEEE(content) == f.CRC
}

func (f bucketFile) isIn(version int) bool {
	return f.Added <= version && (f.Removed == 0 || version < f.Removed)
}

var stampPattern = regexp.MustCompile(`^(\d{1,9})-[0-9a-f]{16}$`)

// epochOf reads an object's name. It is not ok for an object that almanac did not write.
func epochOf(objectName string) (epoch int, ok bool) {
	match := stampPattern.FindStringSubmatch(objectName[strings.LastIndex(objectName, ".")+1:])
	if match == nil {
		return 0, false
	}
	epoch, err := strconv.Atoi(match[1])
	return epoch, err == nil
}

func isOfEpoch(objectName string, epoch int) bool {
	found, ok := epochOf(objectName)
	return ok && found == epoch
}

// filesIn gives the files of one version, by path.
func (x bucketIndex) filesIn(version int) map[string]bucketFile {
	files := make(map[string]bucketFile, len(x.files))
	for _, file := range x.files {
		if file.isIn(version) {
			files[file.Path] = file
		}
	}
	return files
}

// objectNames is the set of the objects of every version that is kept.
func (x bucketIndex) objectNames() map[string]bool {
	names := make(map[string]bool, len(x.files))
	for _, file := range x.files {
		names[file.objectName()] = true
	}
	return names
}

// indexChange is what one commit does.
type indexChange struct {
	push        string
	at          time.Time
	put         []bucketFile
	remove      []string
	dropHistory bool
}

func (x bucketIndex) followedBy(change indexChange) bucketIndex {
	next := bucketIndex{indexHeader: x.headerAfter(change)}
	ended := map[string]bool{}
	for _, path := range change.remove {
		ended[path] = true
	}
	for _, file := range change.put {
		ended[file.Path] = true
	}
	for _, file := range x.files {
		if file.Removed == 0 && ended[file.Path] {
			file.Removed = next.Version
		}
		if file.Removed == 0 || file.Removed > next.Oldest {
			next.files = append(next.files, file)
		}
	}
	for _, file := range change.put {
		file.Added = next.Version
		next.files = append(next.files, file)
	}
	return next
}

func (h indexHeader) headerAfter(change indexChange) indexHeader {
	next := h
	next.Layout = bucketLayout
	next.Version++
	next.Oldest = max(h.Oldest, next.Version-earlierVersions, 1)
	next.Pushes = append(slices.Clone(h.Pushes[max(0, len(h.Pushes)-earlierVersions):]), change.push)
	now := change.at.UTC().Truncate(time.Second)
	// A clock that was once far ahead must not put off every sweep.
	sweepIsDue := h.Version > 0 && now.Sub(h.EpochBegan).Abs() >= epochLength
	if sweepIsDue || change.dropHistory {
		next.Epoch++
	}
	if h.Version == 0 || next.Epoch != h.Epoch {
		next.EpochBegan = now
	}
	if change.dropHistory {
		next.Oldest = next.Version
		next.Dropped = next.Epoch
	}
	return next
}

func (x bucketIndex) encode() ([]byte, error) {
	var stored bytes.Buffer
	packer, err := gzip.NewWriterLevel(&stored, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	lines := jsontext.NewEncoder(packer)
	if err := json.MarshalEncode(lines, x.indexHeader); err != nil {
		return nil, err
	}
	for _, file := range x.files {
		if err := json.MarshalEncode(lines, file); err != nil {
			return nil, err
		}
	}
	err = packer.Close()
	return stored.Bytes(), err
}

// decodeIndex relies on gzip's own checksum to notice damage.
func decodeIndex(stored []byte) (bucketIndex, error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return bucketIndex{}, err
	}
	var x bucketIndex
	lines := jsontext.NewDecoder(unpacked)
	if err := json.UnmarshalDecode(lines, &x.indexHeader); err != nil {
		return bucketIndex{}, err
	}
	if x.Layout > bucketLayout {
		return bucketIndex{}, errLaterLayout
	}
	if x.Layout < 1 || x.Oldest < 1 || x.Version < x.Oldest {
		return bucketIndex{}, errors.New("it is no index of a store")
	}
	for {
		var file bucketFile
		err := json.UnmarshalDecode(lines, &file)
		if errors.Is(err, io.EOF) {
			return x, nil
		}
		if err != nil {
			return bucketIndex{}, err
		}
		if !fs.ValidPath(file.Path) || !stampPattern.MatchString(file.Stamp) {
			return bucketIndex{}, fmt.Errorf("it lists %q, which is no file of a store", file.objectName())
		}
		x.files = append(x.files, file)
	}
}

// bucketHead is the index as it was read or written. It is of version 0 if the prefix has none.
type bucketHead struct {
	bucketIndex
	stored []byte
	// tag is that of the index's own object, even if that is damaged.
	tag        s3.ETag
	isFromCopy bool
	// latest has the files of its version, by path. It is nil in a head that was just written.
	latest map[string]bucketFile
}

func (b Bucket) readHead(ctx context.Context) (bucketHead, error) {
	var head bucketHead
	var damage error
	for _, name := range []string{indexName, indexCopyName} {
		object, err := b.Client.Get(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return bucketHead{}, err
		}
		if object.ETag == "" {
			return bucketHead{}, fmt.Errorf("the server of %s gives no ETag: %w", b, s3.ErrUnsafe)
		}
		if name == indexName {
			head.tag = object.ETag
		}
		if head.bucketIndex, err = decodeIndex(object.Content); err == nil {
			head.stored = object.Content
			head.isFromCopy = name == indexCopyName
			return head, nil
		}
		if errors.Is(err, errLaterLayout) {
			return bucketHead{}, fmt.Errorf("%s/%s: %w", b, name, err)
		}
		damage = fmt.Errorf("%s/%s is damaged (%w), and has no whole copy; "+
			"restore it from a backup, or push a machine's store to another prefix", b, name, err)
	}
	return head, damage
}

// writeHead commits. It fails with s3.ErrChanged unless base is still the head.
func (b Bucket) writeHead(ctx context.Context, base bucketHead, next bucketIndex) (bucketHead, error) {
	stored, err := next.encode()
	if err != nil {
		return bucketHead{}, err
	}
	if err := b.Client.Replace(ctx, indexName, base.tag, stored); err != nil {
		return bucketHead{}, err
	}
	b.copyIndex(ctx, stored)
	return bucketHead{bucketIndex: next, stored: stored}, nil
}

func (b Bucket) copyIndex(ctx context.Context, stored []byte) {
	_ = b.Client.Put(ctx, indexCopyName, stored) // the commit stands without it, and the next one writes it again
}
