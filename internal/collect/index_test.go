package collect

import (
	"strconv"
	"testing"
)

func TestAnIndexFindsWhatWasAddedAndNothingElse(t *testing.T) {
	hashes := map[string]func(string) Hash{
		"a good hash":      HashOf,
		"one for all keys": func(string) Hash { return 7 },
		"of two parts":     func(key string) Hash { return HashOf(key[:1]).With(HashOfBytes([]byte(key[1:]))) },
	}
	for name, hashOf := range hashes {
		var index Index
		var keys []string
		find := func(key string) (int32, bool) {
			return index.Find(hashOf(key), func(position int32) bool { return keys[position] == key })
		}
		for i := range 300 {
			key := strconv.Itoa(i)
			if position, found := find(key); found {
				t.Fatalf("%s: found %s at %d before it was added", name, key, position)
			}
			index.Add(hashOf(key), int32(len(keys)))
			keys = append(keys, key)
		}
		for want, key := range keys {
			if got, found := find(key); !found || int(got) != want {
				t.Errorf("%s: got %s at %d (found: %t), want it at %d", name, key, got, found, want)
			}
		}
	}
}
