package suites

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/testid"
)

// Timings is each test's median. Its JSON is an object of seconds, by the test's file and name if the reports give a
// file.
type Timings struct {
	// These go by one order of the tests.
	tests        []testid.ID
	files        []string
	milliseconds []int32
}

// MarshalJSONTo writes the tests in the order of their keys. Of two with one key, it keeps the slower.
func (t Timings) MarshalJSONTo(out *jsontext.Encoder) error {
	type timing struct {
		key          string
		milliseconds int32
	}
	all := make([]timing, len(t.tests))
	for i, id := range t.tests {
		all[i] = timing{key: timingKey(id, t.files[i]), milliseconds: t.milliseconds[i]}
	}
	slices.SortFunc(all, func(a, b timing) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.milliseconds, a.milliseconds))
	})
	if err := out.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, one := range slices.CompactFunc(all, func(a, b timing) bool { return a.key == b.key }) {
		if err := out.WriteToken(jsontext.String(one.key)); err != nil {
			return err
		}
		if err := out.WriteToken(jsontext.Float(inSeconds(one.milliseconds))); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}

// Bytes is about the size of its JSON.
func (t Timings) Bytes() int {
	const aroundName = len(`"":0.123,`)
	size := 0
	for i, id := range t.tests {
		size += len(id) + aroundName
		if t.files[i] != id.Group() {
			size += len(t.files[i])
		}
	}
	return size
}

// timingKey puts a test's file before its id, unless the id begins with it.
func timingKey(id testid.ID, file string) string {
	if file == "" || file == id.Group() {
		return string(id)
	}
	return string(testid.New(file, string(id)))
}
