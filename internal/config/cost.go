package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// highestPrice is far above that of any runner, in dollars a minute.
const highestPrice = 100

// Cost holds the prices that almanac cannot know.
type Cost struct {
	// Prices is in US dollars a minute. A key is a glob of one label, or several with commas between them.
	Prices map[string]float64 `toml:"prices" json:"prices" doc:"US dollars a minute by runner label, in place of GitHub's list prices"`
}

// SplitLabels reads labels that are joined by commas. Their case and order mean nothing to GitHub, so they come back
// in lower case, ascending.
func SplitLabels(joined string) []string {
	labels := collect.Map(strings.Split(strings.ToLower(joined), ","), strings.TrimSpace)
	return collect.Distinct(collect.Filter(labels, func(label string) bool { return label != "" }))
}

// PriceOf finds the configured price of a job, given its labels as SplitLabels does. Of the keys that fit, the one with
// the most labels decides, then one without a wildcard, and then the dearest. "*" comes last.
func (c *Cost) PriceOf(labels []string) (dollars float64, found bool) {
	var best priceKey
	for key, price := range c.Prices {
		candidate := priceKey{globs: SplitLabels(key), exact: !strings.ContainsAny(key, "*?"), dollars: price}
		if candidate.fits(labels) && (!found || candidate.goesBefore(best)) {
			best = candidate
			found = true
		}
	}
	return best.dollars, found
}

type priceKey struct {
	globs   []string
	exact   bool
	dollars float64
}

// fits reports whether each of the key's globs matches a label. Only "*" fits a job that has none.
func (k priceKey) fits(labels []string) bool {
	for _, glob := range k.globs {
		if glob != "*" && !slices.ContainsFunc(labels, Glob(glob).Match) {
			return false
		}
	}
	return true
}

func (k priceKey) goesBefore(other priceKey) bool {
	switch {
	case len(k.globs) != len(other.globs):
		return len(k.globs) > len(other.globs)
	case k.exact != other.exact:
		return k.exact
	case k.globs[0] == "*" && other.globs[0] != "*":
		return false
	case k.globs[0] != "*" && other.globs[0] == "*":
		return true
	}
	return k.dollars > other.dollars
}

func (c *Cost) check() error {
	for _, key := range collect.SortedKeys(c.Prices) {
		price := c.Prices[key]
		if len(SplitLabels(key)) == 0 {
			return fmt.Errorf(`cost.prices has the key %q, which names no label; write it like "gpu-large" = 0.05`, key)
		}
		if math.IsNaN(price) || price < 0 || price > highestPrice {
			const format = "cost.prices.%q is %g, but must be from 0 to %d dollars a minute"
			return fmt.Errorf(format, key, price, highestPrice)
		}
	}
	return nil
}
