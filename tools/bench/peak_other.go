//go:build !linux

package main

import (
	"math"
	"os"
)

// Peak memory is measured on Linux only.
func peakMebibytes(*os.ProcessState) float64 { return math.NaN() }
