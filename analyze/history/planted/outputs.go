package planted

import (
	"fmt"
	"strings"

	"almanac/data"
)

// What some tools print when they fail.
const (
	CompileError = "cart/total.go:12:9: undefined: rounding"
	DiskFull     = "cp: error writing '/tmp/image.tar': No space left on device"
	Unreachable  = "curl: (6) Could not resolve host: packages.example"
)

// GoTestsFail is what go test prints when some tests of the package shop fail with one message.
// Their ids are shop::NAME.
func GoTestsFail(message string, names ...string) string {
	var output strings.Builder
	for _, name := range names {
		fmt.Fprintf(&output, "--- FAIL: %s (0.01s)\n    cart_test.go:9: %s\n", name, message)
	}
	return output.String() + "FAIL\nFAIL\tshop\t0.02s"
}

// Printing is an attempt of the one job test. It fails with some output, or succeeds if that is empty.
func Printing(output string) Attempt {
	conclusion := data.Failure
	if output == "" {
		conclusion = data.Success
	}
	return Attempt{
		Conclusion: conclusion,
		Jobs:       []Job{{Name: "test", Conclusion: conclusion, Seconds: 60, Output: output}},
	}
}
