// Package nextest reads which tests cargo-nextest is told to retry.
package nextest

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"almanac/internal/collect"
)

type configFile struct {
	Profiles map[string]profile `toml:"profile"`
}

type profile struct {
	Overrides []override `toml:"overrides"`
}

type override struct {
	Filter string `toml:"filter"`
	// Retries is a number, or a table with a count.
	Retries any `toml:"retries"`
}

func (o override) retries() bool {
	count := o.Retries
	if policy, isTable := count.(map[string]any); isTable {
		count = policy["count"]
	}
	number, _ := count.(int64)
	return number > 0
}

// Retried gives the filter of each override that retries tests, in any profile of a nextest.toml.
// With an error, it still gives those that it could read.
func Retried(text []byte) ([]Filter, error) {
	var file configFile
	if err := toml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	var filters []Filter
	var unread []error
	for _, name := range collect.SortedKeys(file.Profiles) {
		for _, o := range file.Profiles[name].Overrides {
			// Without a filter it is about a platform, and like a profile's own retries it lists no test.
			if o.Filter == "" || !o.retries() {
				continue
			}
			filter, err := ParseFilter(o.Filter)
			if err != nil {
				unread = append(unread, fmt.Errorf("the filter %q: %w", o.Filter, err))
				continue
			}
			filters = append(filters, filter)
		}
	}
	return filters, errors.Join(unread...)
}
