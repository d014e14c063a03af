package ci

import (
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"almanac/analyze"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/suggest"
	"almanac/internal/words"
)

// readTimings reads the seconds that each file or test takes. suite is "" for all suites.
func readTimings(path, suite string) (map[string]float64, error) {
	if path == "" {
		return nil, errors.New("there is no --timings file")
	}
	text, err := clean.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var own analyze.Timings
	if err := json.Unmarshal(text, &own); err == nil && own.Version > 0 {
		return timingsOfSuite(own, suite)
	}
	return parseFlatTimings(text)
}

// timingsOfSuite reads the site's timings.json. Of several suites with the same test, the last by name wins.
func timingsOfSuite(own analyze.Timings, suite string) (map[string]float64, error) {
	names := collect.SortedKeys(own.Suites)
	if suite != "" {
		if own.Suites[suite] == nil {
			return nil, fmt.Errorf(
				"it has no suite of that name, only %s%s",
				words.List(names, 5),
				suggest.Hint(suite, names),
			)
		}
		return own.Suites[suite], nil
	}
	timings := map[string]float64{}
	for _, name := range names {
		maps.Copy(timings, own.Suites[name])
	}
	return timings, nil
}

// parseFlatTimings reads the files of pytest-split and Knapsack.
func parseFlatTimings(text []byte) (map[string]float64, error) {
	var listed map[string]*float64
	if err := json.Unmarshal(text, &listed); err != nil {
		return nil, fmt.Errorf("the file must be one JSON object of names and seconds: %w", err)
	}
	timings := make(map[string]float64, len(listed))
	for _, name := range collect.SortedKeys(listed) {
		seconds := listed[name]
		if seconds == nil || *seconds < 0 {
			return nil, fmt.Errorf("the timing of %s is not a number of seconds", name)
		}
		timings[canonical(name)] += *seconds
	}
	return timings, nil
}
