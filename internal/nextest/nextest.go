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

func (o override) retries() (bool, error) {
	if o.Retries == nil {
		return false, nil
	}
	count := o.Retries
	if policy, isTable := count.(map[string]any); isTable {
		count = policy["count"]
	}
	number, isNumber := count.(int64)
	if !isNumber {
		return false, errors.New("its retries must be a whole number with no quotes, or a table with such a count")
	}
	return number > 0, nil
}

// retried is the override's filter. found is false if it retries no test.
func (o override) retried() (filter Filter, found bool, err error) {
	// Without a filter it is about a platform, and like a profile's own retries it lists no test.
	if o.Filter == "" {
		return filter, false, nil
	}
	retries, err := o.retries()
	if !retries {
		return filter, false, err
	}
	filter, err = ParseFilter(o.Filter)
	return filter, err == nil, err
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
			filter, found, err := o.retried()
			if err != nil {
				unread = append(unread, fmt.Errorf("the filter %q: %w", o.Filter, err))
			}
			if found {
				filters = append(filters, filter)
			}
		}
	}
	return filters, errors.Join(unread...)
}
