package config_test

import (
	"strings"
	"testing"

	"almanac/internal/config"
)

func TestABadPriceIsNamed(t *testing.T) {
	tests := map[string]string{
		`big = -0.1`:          `cost.prices."big" is -0.1, but must be from 0 to 100`,
		`big = nan`:           `cost.prices."big" is NaN`,
		`" , " = 0.1`:         "names no label",
		`big = "cheap"`:       "line 2: this key takes a number, not a TOML string",
		`ubuntu-24.04 = 0.01`: "line 2: this key takes a number; put a name that has a dot in quotes",
	}
	for line, want := range tests {
		_, err := config.Parse("almanac.toml", []byte("[cost.prices]\n"+line))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", line, err, want)
		}
	}
}

func TestAStarPricesWhatNoOtherKeyDoes(t *testing.T) {
	c, err := config.Parse("almanac.toml", []byte("[cost.prices]\n'*' = 1\n'small-*' = 0.1"))
	if err != nil {
		t.Fatal(err)
	}
	for labels, want := range map[string]float64{"": 1, "big": 1, "linux,Small-2": 0.1} {
		if got, found := c.Cost.PriceOf(config.SplitLabels(labels)); !found || got != want {
			t.Errorf("the price of %q is %g, want %g", labels, got, want)
		}
	}
}
