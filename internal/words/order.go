package words

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var numbersAndText = regexp.MustCompile(`[0-9]+|[^0-9]+`)

// CompareNaturally orders names as a reader would: whatever their case, and with "shard 2" before "shard 10".
func CompareNaturally(a, b string) int {
	parts := func(name string) []string { return numbersAndText.FindAllString(strings.ToLower(name), -1) }
	return cmp.Or(slices.CompareFunc(parts(a), parts(b), compareParts), strings.Compare(a, b))
}

func compareParts(a, b string) int {
	isNumber := func(part string) bool { return '0' <= part[0] && part[0] <= '9' }
	if isNumber(a) && isNumber(b) {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}
