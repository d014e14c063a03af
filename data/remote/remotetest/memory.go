package remotetest

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/collect"
)

// Memory is the plainest Backend, for tests that need many pushes. The zero value has no version.
type Memory struct {
	mu     sync.Mutex
	latest *version
}

type version struct {
	files  map[string][]byte
	before *version
}

func (m *Memory) String() string {
	return "a remote in memory"
}

// current is nil, and not a Version that holds nil, if there is no version.
func (m *Memory) current() remote.Version {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.latest == nil {
		return nil
	}
	return m.latest
}

// Read implements remote.Backend.
func (m *Memory) Read(_ context.Context, use func(remote.Version) error) error {
	return use(m.current())
}

// Update implements remote.Backend.
func (m *Memory) Update(_ context.Context, prepare func(remote.Version) (data.Outgoing, error)) (bool, error) {
	for {
		seen := m.current()
		out, err := prepare(seen)
		if err != nil {
			return false, err
		}
		base, _ := seen.(*version)
		next, err := base.with(out)
		if err != nil || next == nil {
			return false, err
		}
		if m.swap(base, next) {
			return true, nil
		}
	}
}

func (m *Memory) swap(base, next *version) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.latest != base {
		return false
	}
	m.latest = next
	return true
}

// with is the version that follows v, which may be nil. It is nil if nothing changes.
func (v *version) with(out data.Outgoing) (*version, error) {
	var old map[string][]byte
	if v != nil {
		old = v.files
	}
	next := &version{files: map[string][]byte{}, before: v}
	maps.Copy(next.files, old)
	for _, path := range out.Remove {
		delete(next.files, path)
	}
	for path, source := range out.Put {
		next.files[path] = source.Content
		if source.Content == nil {
			var err error
			if next.files[path], err = os.ReadFile(source.Path); err != nil {
				return nil, err
			}
		}
	}
	if out.DropHistory {
		next.before = nil
	} else if maps.EqualFunc(old, next.files, bytes.Equal) {
		return nil, nil
	}
	return next, nil
}

func (v *version) ReadFile(path string) ([]byte, error) {
	content, found := v.files[path]
	if !found {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return slices.Clone(content), nil
}

func (v *version) List() ([]string, error) {
	return collect.SortedKeys(v.files), nil
}

func (v *version) Earlier() ([]data.Files, error) {
	var earlier []data.Files
	for before := v.before; before != nil; before = before.before {
		earlier = append(earlier, before)
	}
	return earlier, nil
}
